"""What the output of tests, compilers and linters says about how they went.

Stop reads this for every check, so `re` is loaded only when a line has a cue of a failure.
"""

import re

from harness.base.redact import redacted_line
from harness.shell.check_kinds import Kind
from harness.shell.failure_forms import FORMS

_COUNTED_PASSES = tuple(f"{digit} pass" for digit in "0123456789")
# A space stands for the start or the end of a line too.
_PASSES: dict[Kind, tuple[str, ...]] = {
    "test": (
        *_COUNTED_PASSES,
        *(" ok  \t", " PASS ", " PASS: ", " test result: ok", " OK (", "[100%]", " Passed! ", " fail 0 "),
        *(" 0 failures", " Tests run: ", " tests passed", "通过"),
    ),
    "types": (" Success: no issues", " 0 errors, ", " Found 0 errors"),
    "lint": (" 0 issues", " All checks passed", " and 0 errors", " No ESLint"),
    "format": (" All matched files use", " already formatted", " would be left unchanged"),
    "build": (" target(s) in", " profile target", " BUILD SUCCESS", " Build succeeded", " built in", " Compiled succ"),
    "all": (" successful, ", " congratulations"),
}
_NO_CUES = (" 0 fail", " 0 error", " 0 issue", " fail 0", " no issue", "xfail", "[no test files]")
# A test that passes may print these, and a flaky one is marked as failed before its retry.
_DOUBTFUL = r"AssertionError|panic: |thread |E {3}|[✕×✘●] |FAIL(ED)?: |.*not found$|.*No module named|SyntaxError"
_CLEAN_TALLY = r"(=+ |Tests:? +|test result: ok\. )?(\d+ skipped, )?\d+ passed\b"
# Put before a line by `grep -n`, mise, turbo and pnpm.
_PREFIX = r"(\d+[:-](?!\d))?(\[[a-z][\w:.-]*\] |[@\w/.-]+:[a-z][\w:-]*: |[\w/.-]+ (test|build|lint|typecheck)\S*: )?\s*"
_ERROR_STARTS = ("error:", "ERROR", "fatal: ", "panic: ", "FAIL", "✗ ", "❌ ")
_ERROR_PHRASES = ("No such file", "Permission denied", "not permitted", "command not found")
_STACK_ENDS = ("at ", "}", "Node.js v", "Bun v")
_MOST_LINES = 2000
_MOST_ERRORS = 5


def lines_of(output: str) -> list[str]:
    """Return the lines that say something, without colours. Of a very long output, only both ends."""
    lines = _without_colours(output).splitlines()
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    stripped = (line.strip()[:400] for line in lines)
    return [line for line in stripped if line and not line.startswith("Exit code ")]


def failures(lines: list[str]) -> dict[Kind, list[str]]:
    """Return the lines that report a failure, by the kind of check that writes them."""
    forms = _forms_with_a_cue_in(lines)
    if not forms:
        return {}
    patterns = [(kind, re.compile(pattern)) for kind, pattern in forms]
    found: dict[Kind, list[str]] = {}
    for line in _without_doubtful(lines):
        bare = re.sub(_PREFIX, "", line, count=1)
        kind = next((kind for kind, pattern in patterns if pattern.match(line) or pattern.match(bare)), None)
        if kind:
            found.setdefault(kind, []).append(line)
    return found


def passes(lines: list[str]) -> set[Kind]:
    """Return the kinds of check that report here that something passed."""
    text = f" {' '.join(lines)} "
    kinds = {kind for kind, phrases in _PASSES.items() if any(phrase in text for phrase in phrases)}
    return kinds | {"test"} if "OK" in lines else kinds


def has_loose_error(lines: list[str]) -> bool:
    """Tell whether there is an error that any program might write when it gives up."""
    return any(line.startswith(("error: ", "✗ ", "❌ ", "Traceback (most recent")) for line in lines)


def has_exception(lines: list[str]) -> bool:
    return any(map(_is_exception, lines))


def ends_on_an_error(lines: list[str]) -> bool:
    """Tell whether the last line is an error or its stack. After one that was only logged, the work goes on."""
    last = "".join(lines[-1:])
    return last.startswith(_STACK_ENDS) or _is_exception(last) or "failed" in last.lower()


def error_lines(lines: list[str], *, of_a_check: bool) -> list[str]:
    """Return the few lines of a failed command's output that best say what went wrong."""
    reports = failures(lines) if of_a_check else {}
    reported = {line for found in reports.values() for line in found}
    telling = [line for line in lines if (line in reported or _tells_of_an_error(line)) and not _is_heading(line)]
    return [redacted_line(line, 200) for line in list(dict.fromkeys(telling or lines[-2:]))[:_MOST_ERRORS]]


def _without_colours(output: str) -> str:
    first, *coded = output.split("\x1b[")
    return first + "".join(piece.lstrip("0123456789;?")[1:] for piece in coded)  # a letter ends each code


def _forms_with_a_cue_in(lines: list[str]) -> list[tuple[Kind, str]]:
    text = f" {' '.join(line for line in lines if not _is_routine(line))} ".lower()
    for harmless in _NO_CUES:
        text = text.replace(harmless, " ")
    every = ((kind, cues, pattern) for kind, forms in FORMS.items() for cues, pattern in forms)
    return [(kind, pattern) for kind, cues, pattern in every if any(cue in text for cue in cues.split("|"))]


def _is_routine(line: str) -> bool:
    """Tell whether the line only names something that runs or passed, which may have any word in its name."""
    if line.endswith("%]"):
        marks = line.rpartition("[")[0].split()[-1:]
        return marks == ["PASSED"] or not "".join(marks).strip(".sxX")
    return line.startswith(("ok ", "? ", "=== RUN", "--- PASS", "PASS", "✓", "✔")) or line.endswith("... ok")


def _without_doubtful(lines: list[str]) -> list[str]:
    if any(re.match(_CLEAN_TALLY, line) for line in lines if "passed" in line):
        return [line for line in lines if not re.match(_DOUBTFUL, line)]
    return lines


def _is_exception(line: str) -> bool:
    name, colon, _ = line.partition(": ")
    is_named = bool(colon) and name.partition(" [")[0].endswith(("Error", "Exception")) and name.count(" ") < 2
    return is_named or line.startswith("Traceback (most recent")


def _tells_of_an_error(line: str) -> bool:
    place = line.partition(": ")[0]
    is_placed = " " not in place and "." in place and place.rpartition(":")[2].isdigit()  # as in `a.go:9: …`
    is_worded = line.startswith(_ERROR_STARTS) or any(phrase in line for phrase in _ERROR_PHRASES)
    return is_placed or is_worded or _is_exception(line)


def _is_heading(line: str) -> bool:
    return len(line.split()) < 2 or line.startswith(("Traceback", "===", "⎯")) or line.endswith("%]")
