"""What the output of tests, compilers and linters says about how they went.

Each form is a pattern for the start of a line, so that a test's name or a logged "ERROR" is none.
"""

import re

from harness.base.redact import redacted_line
from harness.shell.argv import Kind

_SOME = r"[1-9]\d*"

# Before each form of a failure stand its cues: a line can match only if it has one of them, in lower case.
# So a hook compiles few patterns, or none.
# `all` is a runner's word that its task failed, or a program that did not start.
_FORMS: dict[Kind, tuple[tuple[str, str], ...]] = {
    "test": (
        ("fail", r"(--- |\[ *\d+%\] )?FAIL(ED)?(:|\t|$| +(\S+ )?\S*[/(\[|]| +\S+\.\w| +(test|Required))"),
        (" fail| error", r"(\S+::.+|test .+ \.\.\.|\S+ > .+|\S+ \(\S+\) \.\.\.) (FAILED|FAIL|ERROR)(?![\w:])"),
        # pytest and unittest
        ("error", r"ERROR (collecting |\S+\.py(::| - |$))"),
        ("error", r"ERROR: (\w+ \([\w.]+\)|file or directory|not found: |usage: )"),
        ("= failures|= errors|interrupted", r"=+ (FAILURES|ERRORS) =+|!+ Interrupted: "),
        (" e   |conftest", r"E {3}\s*\S|ImportError while loading conftest"),
        ("%]", r"(\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]"),
        ("failed|error", rf"(=+ )?(\d+ \w+, )*{_SOME} (failed|errors?)(, \d+ [\w ]+)* in \d"),
        ("no test", r"No test(s| files) found|(=+ )?no tests ran"),
        # jest, vitest, mocha, playwright, bun, deno and node
        ("fail", rf"(Tests?( Suites| Files)?|Summary|Results?|Total|DONE)\W.*\b{_SOME} (failed|failures?)\b"),
        ("fail", rf"(\d+ (passed|tests completed)[,;] )?{_SOME} (failed|failing|fail)( \(.*\)|,.*)?$"),
        ("fail|not ok|errors", rf"[#ℹ] fail {_SOME}|not ok \d+(?!.*# (TODO|SKIP))|\(fail\) |Errors +{_SOME} errors?$"),
        ("✕|×|✖|✘|●", r"[✕×✖✘] .+(\d ?m?s\)?$| > )|● (?!Console)"),
        ("⎯|❯", r"⎯+ (Failed|Unhandled)|❯ .+ \| \d+ failed"),
        # cargo and go
        ("fail", r"test result: FAILED|error: (test|doctest|test run) failed|failures:$"),
        ("panic|assertionerror|data race", r"panic: |thread .* panicked at |AssertionError\b|WARNING: DATA RACE"),
        # rspec, minitest, ExUnit, JUnit, dotnet, PHPUnit and ctest
        ("failure|error", rf"\d+ (examples?|tests?|runs), (.*, )?{_SOME} (failures?|errors?)"),
        ("failures|errors", rf"(\[\w+\] )?Tests( run)?: \d+, .*(Failures|Errors): {_SOME}"),
        ("failed|failures!", r"Failed! +- |FAILURES!|The following tests FAILED|\*\* TEST .*FAILED"),
        ("! ", rf"[^!:]+! +[-–] [^:]+: +{_SOME}, "),  # dotnet, in any language
        ("' failed", r"Test (Case|Suite) '.*' failed"),
        ("失败", rf"(测试|结果).*(失败[:： ]*{_SOME}|(?<!通过 )(?<!通过: )(?<!\d){_SOME} ?个?失败)"),
    ),
    "types": (
        ("error", r"(\S.*[:-] )?error TS\d+|Type error: |TS\d+ \[ERROR\]|\S+\.pyi?:\d+(:\d+)?(:| -) error: "),
        ("error", rf"Found {_SOME} errors? in |{_SOME} errors?, \d+ warnings?, \d+ |svelte-check found {_SOME} error"),
        ("diagnostic", rf"Found {_SOME} diagnostics?"),
    ),
    "lint": (
        ("issue|.go:", rf"{_SOME} issues?[:.]|\S+\.go:\d+(:\d+)?: .* \([a-z]\w+\)$"),
        ("level=error|vet: ", r"level=error |vet: "),
        ("error", rf"✖ \d+ problems? \({_SOME} error|\d+:\d+ +[Ee]rror:? "),
        ("too many|oops", r"ESLint found too many|Oops! Something went wrong"),
        ("error", rf"Found (\d+ warnings? and )?{_SOME} errors?(\.| \(\d+ fixed, {_SOME} remaining)"),
        ("some errors", r"× Some errors were"),
        (".py:|.pyi:|.ipynb:", r"\S+:\d+:\d+: [A-Z]+\d+:? "),  # ruff, flake8 and pylint
        ("fixable", r"\[\*\] \d+ fixable"),
        ("-d warnings", r"= (note: `-D clippy::|help: to override `-D warnings` add `#\[allow\(clippy::)"),
        ("[*]|`", r"[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]"),
        ("━| x |×", r"\S+ (lint/\w+/\w+|parse|format) .*━|[x×] [\w-]+\([\w/-]+\): "),  # biome and oxlint
        ("..failed|offense| line ", rf".+\.{{5}}Failed$|\d+ files? inspected, {_SOME} offenses?|In \S+ line \d+:$"),
    ),
    "format": (
        ("reformat|diff in", r"[Ww]ould reformat|\d+ files? would be reformatted|Diff in \S+"),
        ("code style", r"\[warn\] Code style issues"),
    ),
    "build": (
        (".go:|go: ", r"\S+\.go:\d+:\d+: |go: .*(cannot find|not found|no required|errors parsing|updates to go.mod)"),
        ("error", r"error(\[\w+\]: |: could not compile|: aborting|: linking)|For more information about \w+ error"),
        ("error", r"\S+\.(c|cc|cpp|h|hpp|m|java|swift|zig|rs):\d+(:\d+)?: (fatal )?error\b|\S.*: error [A-Z]+\d+:"),
        (".kt|[error]", r"e: \S+\.kts?:|\[ERROR\] (COMPILATION|Failed to execute|\S+\.java|.*\[Help \d\])"),
        ("fail", r"(\[\w+\] |\*\* )?BUILD FAIL|Build FAILED|FAILURE: |Failed to compile|[x✗>] Build failed"),
        ("error", r"error during build|✘ \[ERROR\]|ERROR in \S|> Build error|(Syntax|Indentation)Error: "),
        (" err|failures)|failure)", rf"{_SOME} Err\w*\(s\)$|\({_SOME} failures?\)$"),  # dotnet and xcodebuild
        ("ninja", r"ninja: build stopped"),
    ),
    "all": (
        ("***", r"g?make(\[\d+\])?: \*\*\* "),
        ("failed|aborted", r"task: Failed to run|error: [Rr]ecipe .* failed|rake aborted"),
        ("failed|no task", r"(mise )?ERROR +(task failed|no task|run failed)|Failed: +\S+#|NX .* failed"),
        ("err|elifecycle", r"npm (ERR!|error) |\[?ELIFECYCLE|ERR_PNPM_|error Command failed|error: script .* exited"),
        ("error: ", r"error: (no such command|could not find|no test target|package ID)"),
        ("error: failed", r"error: failed to (parse|load|run|sel)"),
        ("fail", r"\S+: FAIL code|evaluation failed|nox > .* failed"),
        ("not found|no module", r"(line \d+: |[^\s:]+: ?){1,4}(command not found|not found$|No module named )"),
    ),
}


# A tool's verdict on its whole run. Those under `all` may close a run of any kind.
_VERDICTS: dict[Kind, str] = {
    "test": (
        r"(=+ )?\d+ passed.* in \d|(Tests:?|Pytest:) .*\d+ passed|OK( \(.*\))?$|([#ℹ] fail 0|0 fail)$|ok \| \d+ passed"
        r"|\d+ (examples?|tests?|runs), (.*, )?0 failures|Summary .* tests? run: \d+ passed|\*\* TEST .*SUCCEEDED"
        r"|(?i:(\[\w+\])?\W*(all (\d+ )?|100% )tests passed)"
        r"|\S+! +[-–] [^:]+: +0, [^:]+: +[1-9]"  # dotnet, in any language
    ),
    "types": r"Success: no issues|0 errors, |(svelte-check f|F)ound 0 errors",
    "lint": (
        r"0 issues|All checks passed|Found .*\b0 (errors|remaining)|✖ \d+ problems? \(0 errors|✔ No ESLint"
        r"|.* no offenses detected|Your code has been rated at 10\.00|Finished .*target\(s\)"
    ),
    "format": r"All matched files use|\d+ files? (already formatted|would be left unchanged)",
    "build": r"Finished .*target\(s\)|\*\* .*BUILD SUCCEEDED|Build (succeeded|complete!)|0 Err\w*(\(s\))?$",
    "all": r"(\[INFO\] )?BUILD SUCCESS|Tasks: +(?P<done>\d+) successful, (?P=done) total|congratulations",
}
# These tell of one package, file or stage, and another may have failed.
_PARTS_PASSED: dict[Kind, str] = {
    "test": (
        r"ok  ?\t|(--- )?PASS\b|test result: ok|.*\[100%\]|.*\b(0 failures|Failures: 0)|.*(?<![未不没])通过"
        r"|\d+ pass(ing\b|$|ed\b(?! \())|✓ +\d+ "  # playwright's `2 passed (3s)` comes after its failures
    ),
    "lint": r"Checked \d+ files? in ",
    "types": r"Finished .*target\(s\)",
    "build": r".*\b(built in |[Cc]ompiled successfully)",
}
_NO_CUES = (" 0 fail", " 0 error", " 0 issue", " fail 0", " no issue", "xfail", "[no test files]")
# A test that passes may print these, and a flaky one is marked as failed before its retry.
_DOUBTFUL = r"AssertionError|panic: |thread |E {3}|[✕×✘●] |FAIL(ED)?: |.*not found$|.*No module named|SyntaxError"
_CLEAN_TALLY = r"(=+ |Tests:? +|test result: ok\. )?(\d+ skipped, )?\d+ passed\b"
# Put before a line by `grep -n`, mise, turbo and pnpm.
_PREFIX = r"(\d+[:-](?!\d))?(\[[a-z][\w:.-]*\] |[@\w/.-]+:[a-z][\w:-]*: |[\w/.-]+ (test|build|lint|typecheck)\S*: )?\s*"
_ERROR_STARTS = ("error:", "ERROR", "fatal: ", "panic: ", "FAIL", "✗ ", "❌ ", "nothing to commit", "no changes added")
_ERROR_PHRASES = ("No such file", "Permission denied", "not permitted", "command not found")
_COMPLAINT = r"[a-z(][\w./()-]*(:\d+)?: (?!\.)|(?i:.*\b(error|unknown)\b.*: )"  # as in `grep: bad option`
_ADVICE = ("hint:", "note:", "warning:", "usage:")
_NOT_OUTPUT = ("Exit code ", "(Bash completed with no output)", "Shell cwd was reset to ")  # a host adds these
_MOST_LINES = 2000
_MOST_ERRORS = 5


def lines_of(output: str) -> list[str]:
    """Return the lines that say something, without colours. Of a very long output, only both ends."""
    first, *coded = output.split("\x1b[")  # a letter ends each code
    lines = (first + "".join(piece.lstrip("0123456789;?")[1:] for piece in coded)).splitlines()
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    stripped = (line.strip()[:400] for line in lines)
    return [line for line in stripped if line and not line.startswith(_NOT_OUTPUT)]


def failures(lines: list[str]) -> dict[Kind, list[str]]:
    """Return the lines that report a failure, by the kind of check that writes them."""
    telling = [line for line in lines if not is_routine(line)]
    text = f" {' '.join(telling)} ".lower()
    for harmless in _NO_CUES:
        text = text.replace(harmless, " ")
    every = ((kind, cues.split("|"), form) for kind, forms in _FORMS.items() for cues, form in forms)
    patterns = [(kind, re.compile(form)) for kind, cues, form in every if any(cue in text for cue in cues)]
    if not patterns:
        return {}
    if any(re.match(_CLEAN_TALLY, line) for line in telling if "passed" in line):
        telling = [line for line in telling if not re.match(_DOUBTFUL, line)]
    found: dict[Kind, list[str]] = {}
    for line in telling:
        spellings = {line, _without_prefix(line)}
        if kind := next((kind for kind, pattern in patterns for each in spellings if pattern.match(each)), None):
            found.setdefault(kind, []).append(line)
    return found


def passes(lines: list[str], kind: Kind | None, *, in_part: bool = True) -> int:
    """Return how many lines say that a check of this kind passed or, with `in_part`, that some of it did."""
    tables = (_VERDICTS, _PARTS_PASSED) if in_part else (_VERDICTS,)
    forms = [form for table in tables for of, form in table.items() if kind in (of, "all") or of == "all"]
    matches = re.compile("|".join(forms)).match
    return sum(bool(matches(line) or matches(_without_prefix(line))) for line in lines)


def without_subtotals(lines: list[str]) -> list[str]:
    """Drop tallies that may follow a failure unawares: dotnet's of one project, and jest's of the files that loaded."""
    has_files = any("Test Suites: " in line or "Test Files " in line for line in lines)
    subtotal = r"! +[-–] [^:]+: +0, " + ("" if has_files else r"|Tests:? .*(\d total|\(\d+\))$")
    return [line for line in lines if not re.search(subtotal, line)]


def error_lines(lines: list[str], *, of_a_check: bool) -> list[str]:
    """Return the few lines of a failed command's output that best say what went wrong."""
    reports = failures(lines) if of_a_check else {}
    reported = {line for found in reports.values() for line in found}
    telling = [line for line in lines if (line in reported or _tells_of_an_error(line)) and not _is_heading(line)]
    return [redacted_line(line, 200) for line in list(dict.fromkeys(telling or _likely_errors(lines)))[:_MOST_ERRORS]]


def _likely_errors(lines: list[str]) -> list[str]:
    """A program complains before its help (argparse after it), and otherwise first or last."""
    for at, line in enumerate(lines):
        if line.lower().startswith("usage:") and ": error: " not in lines[-1]:
            return [lines[max(at - 1, 0)]]
    said = [line for line in lines if not line.startswith(_ADVICE)] or lines
    return [line for line in said[:1] + said[-3:] if re.match(_COMPLAINT, line)] or said[-2:]


def _without_prefix(line: str) -> str:
    return re.sub(_PREFIX, "", line, count=1)


def is_routine(line: str) -> bool:
    """Tell whether the line only names something that runs or passed, which may have any word in its name."""
    if line.endswith("%]"):
        marks = line.rpartition("[")[0].split()[-1:]
        return marks == ["PASSED"] or not "".join(marks).strip(".sxX")
    return line.startswith(("ok ", "? ", "=== RUN", "--- PASS", "PASS", "✓", "✔")) or line.endswith("... ok")


def is_exception(line: str) -> bool:
    name, colon, _ = line.partition(": ")
    is_named = bool(colon) and name.partition(" [")[0].endswith(("Error", "Exception")) and name.count(" ") < 2
    return is_named or line.startswith("Traceback (most recent")


def _tells_of_an_error(line: str) -> bool:
    place = line.partition(": ")[0]
    is_placed = " " not in place and "." in place and place.rpartition(":")[2].isdigit()  # as in `a.go:9: …`
    is_worded = line.startswith(_ERROR_STARTS) or any(phrase in line for phrase in _ERROR_PHRASES)
    return is_placed or is_worded or is_exception(line)


def _is_heading(line: str) -> bool:
    return len(line.split()) < 2 or line.startswith(("Traceback", "===", "⎯")) or line.endswith("%]")
