"""What the output of tests, compilers and linters says about how they went.

Each pattern is the form of a tool's own report, held to the start of a line, so that a test's name or a logged
"ERROR" is no sign. Patterns are compiled when they are first needed.
"""

from __future__ import annotations

import re

from harness.base.redact import redacted_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.shell.check_kinds import Kind

_SOME = r"[1-9]\d*"
_PLACE = r"\S+\.\w+:\d+"
# `all` is a runner's word that its task failed, or a failure of any program to start or finish.
_FAILURES: dict[Kind, tuple[str, ...]] = {
    "test": (
        r"(--- |\[ *\d+%\] )?FAIL(ED)?(:|\t|$| +(\S+ )?\S*[/(\[|]| +\S+\.\w| +(test|Required))",  # most runners
        r"(\S+::.+|test .+ \.\.\.|\S+ > .+|\S+ \(\S+\) \.\.\.) (FAILED|FAIL|ERROR)\b",
        r"ERROR (collecting |\S+\.py(::| - |$))|ERROR: (\w+ \([\w.]+\)|file or directory|not found: |usage: )",
        r"=+ (FAILURES|ERRORS) =+|!+ Interrupted: |E {3}\s*\S|ImportError while loading conftest",
        r"(\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]",
        rf"(=+ )?(\d+ \w+, )*{_SOME} (failed|errors?)(, \d+ \w+)* in \d",
        rf"(Tests?( Suites| Files)?|Summary|Results?|Total|DONE|ok \||FAILED \|)\W.*\b{_SOME} (failed|failures?)\b",
        rf"(\d+ (passed|tests completed)[,;] )?{_SOME} (failed|failing|fail)( \(.*\)|,.*)?$",  # mocha, bun, playwright
        rf"[#ℹ] fail {_SOME}|not ok \d+(?!.*# (TODO|SKIP))|\(fail\) |Errors +{_SOME} errors?$",
        r"test result: FAILED|error: (test|doctest|test run) failed|failures:$",
        r"[✕×✖✘] .+(\d ?m?s\)?$| > )|● (?!Console)|⎯+ (Failed|Unhandled)|❯ .+ \| \d+ failed",
        r"No test(s| files) found|(=+ )?no tests ran",
        rf"\d+ (examples?|tests?|runs), (.*, )?{_SOME} (failures?|errors?)",  # rspec, minitest, ExUnit
        rf"(\[\w+\] )?Tests( run)?: \d+, .*(Failures|Errors): {_SOME}|Failed! +- |FAILURES!|The following tests FAILED",
        r"panic: |thread .* panicked at |AssertionError\b|WARNING: DATA RACE",
        rf"(测试|结果).*(失败[:： ]*{_SOME}|(?<!通过 )(?<!通过: )(?<!\d){_SOME} ?个?失败)",
    ),
    "types": (
        r"(\S.*[:-] )?error TS\d+",
        r"\S+\.pyi?:\d+(:\d+)?(:| -) error: ",
        rf"Found {_SOME} errors? in |{_SOME} errors?, \d+ warnings?, \d+ |Found {_SOME} diagnostics?",
        rf"Type error: |TS\d+ \[ERROR\]|svelte-check found {_SOME} error",
    ),
    "lint": (
        rf"{_SOME} issues?[:.]|\S+\.go:\d+(:\d+)?: .* \([a-z]\w+\)$|level=error |vet: ",
        rf"✖ \d+ problems? \({_SOME} error|\d+:\d+ +[Ee]rror:? |ESLint found too many|Oops! Something went wrong",
        rf"Found (\d+ warnings? and )?{_SOME} errors?(\.| \(\d+ fixed, {_SOME} remaining)|× Some errors were",
        rf"{_PLACE}:\d+: [A-Z]+\d+:? |[A-Z]{{1,4}}\d{{3,4}} (\[\*\] )?[A-Z`]",  # ruff, flake8, pylint
        r"\S+ (lint/\w+/\w+|parse|format) .*━|[x×] [\w-]+\([\w/-]+\): ",  # biome, oxlint
        rf".+\.{{5}}Failed$|\d+ files? inspected, {_SOME} offenses?|In \S+ line \d+:$|Contracts: .* {_SOME} broken",
    ),
    "format": (r"[Ww]ould reformat|\d+ files? would be reformatted|Diff in \S+|\[warn\] Code style issues",),
    "build": (
        r"For more information about (this|an) error|\[ERROR\] .*\[Help \d\]",
        r"\S+\.go:\d+:\d+: |go: .*(cannot find|not found|no required|errors parsing|updates to go.mod needed)",
        r"error(\[\w+\]: |: could not compile|: aborting due|: linking with)",
        r"\S+\.(c|cc|cpp|h|hpp|m|java|swift|zig|rs):\d+(:\d+)?: (fatal )?error\b|\S.*: error [A-Z]+\d+:|e: \S+\.kts?:",
        r"(\[\w+\] |\*\* )?BUILD FAIL|Build FAILED|\[ERROR\] (COMPILATION|Failed to execute|\S+\.java)|FAILURE: ",
        r"Failed to compile|error during build|✘ \[ERROR\]|ERROR in \S|[x✗] Build failed|> Build (failed|error)",
        r"ninja: build stopped|(Syntax|Indentation)Error: ",
    ),
    "all": (
        r"g?make(\[\d+\])?: \*\*\* |task: Failed to run|error: [Rr]ecipe .* failed|rake aborted",
        r"(mise )?ERROR +(task failed|no task|run failed)|Failed: +\S+#|NX .* failed",
        r"npm (ERR!|error) |ELIFECYCLE|ERR_PNPM_|error Command failed|error: script .* exited",
        r"error: (no such command|could not find `Cargo|no test target|package ID|failed to (parse|load|run|select))",
        r"\S+: FAIL code|evaluation failed|nox > .* failed",
        r"(\S+: ?){1,2}(line \d+: )?(\S+: )?(command not found|not found$)|\S+: No module named ",
    ),
}
_PASSES: dict[Kind, tuple[str, ...]] = {
    "test": (
        r"ok +\t?\S+\s+(\(cached\)|\d)|(--- )?PASS\b|OK( \(.*\))?$|test result: ok|Passed! ",
        r"(=+ |Tests?( Suites| Files)?:? +|Summary .*|ok \| )?(\d+ \w+, )*\d+ (passed|passing|pass)\b",
        r"[#ℹ] fail 0|\d+ (examples?|tests?|runs), (.*, )?0 failures|(\[\w+\] )?Tests run: |100% tests passed|DONE \d",
        r"[.sx]+ +\[100%\]|(测试|结果|所有|全部).*通过",
    ),
    "types": (r"Success: no issues|0 errors, |Found 0 errors",),
    "lint": (r"0 issues|All checks passed|Found \d+ warnings? and 0 errors|✔ No ESLint",),
    "format": (r"All matched files use|\d+ files? (already formatted|would be left unchanged)",),
    "build": (r"Finished .*target|(\[\w+\] )?BUILD SUCCESS|Build succeeded|✓ (built in|Compiled successfully)",),
    "all": (r"Tasks: +\d+ successful|congratulations",),
}
# A test that passes may print these, and a flaky one is marked as failed before its retry.
_DOUBTFUL = r"AssertionError|panic: |thread |E {3}|[✕×✘●] |FAIL(ED)?: |.*not found$|.*No module named|SyntaxError"
_CLEAN_TALLY = r"(=+ |Tests:? +|test result: ok\. )?(\d+ skipped, )?\d+ passed\b"
_CRASH = r"Traceback \(most recent|[\w.]*(Error|Exception)( \[\w+\])?: "
_DETAIL = (
    rf"{_CRASH}|fatal: |panic: |FAIL|[Ee]rror:|ERROR\b|{_PLACE}: |.*(No such file|Permission denied|not permitted)"
)
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
# Put before a line by `grep -n`, mise, turbo and pnpm.
_PREFIX = r"(\d+[:-](?!\d))?(\[[a-z][\w:.-]*\] |[@\w/.-]+:[a-z][\w:-]*: |[\w/.-]+ (test|build|lint|typecheck)\S*: )?\s*"
_MOST_LINES = 2000
_MOST_ERRORS = 5


def lines_of(output: str) -> list[str]:
    """Return the lines that say something, without colours. Of a very long one, only both ends."""
    lines = output.splitlines()
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    plain = ((re.sub(_COLOUR, "", line) if "\x1b" in line else line).strip()[:400] for line in lines)
    return [line for line in plain if line and not line.startswith("Exit code ")]


def failures(lines: list[str]) -> dict[Kind, list[str]]:
    """Return the lines that report a failure, by the kind of check that writes them."""
    if any(re.match(_CLEAN_TALLY, line) for line in lines if "passed" in line):
        lines = [line for line in lines if not re.match(_DOUBTFUL, line)]
    return _sorted_by_kind(lines, _FAILURES)


def passes(lines: list[str]) -> dict[Kind, list[str]]:
    """Return the lines that report that something passed, by the kind of check that writes them."""
    return _sorted_by_kind(lines, _PASSES)


def has_loose_error(lines: list[str]) -> bool:
    """Tell whether there is an error that any program might write, such as an exception that nothing caught."""
    return any(re.match(rf"{_CRASH}|error: |[✗❌] ", line) for line in lines)


def error_lines(lines: list[str], *, of_a_check: bool) -> list[str]:
    """Return the few lines of a failed command's output that best say what went wrong."""
    reports = failures(lines) if of_a_check else {}
    reported = {line for found in reports.values() for line in found}
    detail = re.compile(_DETAIL)
    telling = [line for line in lines if (line in reported or detail.match(line)) and not _is_heading(line)]
    return [redacted_line(line, 200) for line in list(dict.fromkeys(telling or lines[-2:]))[:_MOST_ERRORS]]


def _is_heading(line: str) -> bool:
    return len(line.split()) < 2 or line.startswith(("Traceback", "===", "⎯")) or line.endswith("%]")


def _sorted_by_kind(lines: list[str], table: dict[Kind, tuple[str, ...]]) -> dict[Kind, list[str]]:
    forms = "|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in table.items())
    pattern = re.compile(f"{_PREFIX}(?:{forms})")
    found: dict[Kind, list[str]] = {}
    for match in filter(None, map(pattern.match, lines)):
        kind = next(kind for kind in table if match[kind] is not None)
        found.setdefault(kind, []).append(match.string)
    return found
