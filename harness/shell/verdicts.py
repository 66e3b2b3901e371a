"""Giving each check on a line its own verdict, from the line's one exit code and its output.

An exit code that is known to be a check's own comes first, then what the check reported. Else it has no verdict.
"""

import re

from harness.base.shapes import Check, Link
from harness.shell import argv, signs
from harness.shell.check_blame import blame_for_exit_code, blame_for_reports
from harness.shell.check_kinds import runs_others, tool_words
from harness.shell.check_run import SEARCHERS, Run, are_harmless, ends_with_a_search, lines_kept

_SILENT_WHEN_CONTENT = ("go build ", "go vet ", "tsc ", "npx tsc ")
_TELL_OF_FAILURE = ("make", "just", "task", "mise", "pnpm", "yarn", "bun")  # in a last line, unlike npm or a script
_LAST_LINES = 6
_STATUS = r"\$\?|\$\{?(?:PIPESTATUS|pipestatus)(?:\[\d\])?\}?"


def judge(checks: list[Check], chain: list[Link], lines: list[str], *, succeeded: bool) -> None:
    """Fill in `passed` for each check."""
    runs = _awaited_runs(checks, chain, lines)
    for run in runs:
        run.passed = _known_verdict(run, lines, succeeded=succeeded)
    blame_for_reports(runs)
    if not succeeded and not any(run.passed is False for run in runs):
        blame_for_exit_code(runs, lines)
    for run in runs:
        if run.passed is None and _is_shown_to_pass(run, runs, succeeded=succeeded):
            run.passed = True
        run.check["passed"] = run.passed


def only_a_search_failed(checks: list[Check], chain: list[Link], lines: list[str]) -> bool:
    """Tell whether the line's exit code is that of a `grep` that found nothing, after checks that did not fail."""
    return ends_with_a_search(chain) and (not lines or all(check["passed"] for check in checks))


def _awaited_runs(checks: list[Check], chain: list[Link], lines: list[str]) -> list[Run]:
    runs = [Run(checks[link["check"]], chain, at, lines) for at, link in enumerate(chain) if link["check"] is not None]
    return [run for run in runs if not run.is_launched()]


def _known_verdict(run: Run, lines: list[str], *, succeeded: bool) -> bool | None:
    """Return the verdict that the check's own exit code gives."""
    number = _echoed_status(run, lines)
    if number:
        return number == "0"
    if succeeded and run.link["decisive"] and not run.link["masked"] and not _hides_a_failure(run):
        return True
    is_fallback = run.at > 0 and run.chain[run.at - 1]["then"] == "||"
    return None if run.link["masked"] or is_fallback else _echoed_verdict(run, lines)


def _echoed_status(run: Run, lines: list[str]) -> str:
    """Return the number in the output of an `echo "exit: $?"` that follows the check."""
    says = run.chain[run.at + 1]["says"] if run.at + 1 < len(run.chain) else ""
    if "$" not in says or (run.link["masked"] and "$?" in says):
        return ""
    pieces = re.split(_STATUS, says)
    if len(pieces) != 2:
        return ""
    form = re.compile(rf"{re.escape(pieces[0])}(\d+){re.escape(pieces[1])}")
    statuses = [match[1] for match in map(form.fullmatch, lines) if match]
    earlier = sum(link["says"] == says for link in run.chain[: run.at])
    return statuses[earlier] if earlier < len(statuses) else ""


def _echoed_verdict(run: Run, lines: list[str]) -> bool | None:
    """Return which way `&& echo good || echo bad` went."""
    on_success = run.chain[run.at + 1 : run.end + 1]
    if any(link["says"] in lines for link in on_success):
        return True
    has_fallback = not run.ends_the_line() and run.chain[run.end]["then"] == "||"
    if has_fallback and run.chain[run.end + 1]["says"] in lines and are_harmless(on_success):
        return False
    return None


def _hides_a_failure(run: Run) -> bool:
    """Tell whether a launcher ended on a failure, or a task on failed tests, and did not pass the exit code on."""
    words = run.check["words"]
    if len(tool_words(words)) < len(words):
        has_failed = bool(signs.failures(run.lines[-_LAST_LINES:]))
    else:
        has_failed = runs_others(words) and "test" in signs.failures(run.lines[-3:])
    return has_failed and not signs.passes(run.lines[-1:], "test")


def _is_shown_to_pass(run: Run, runs: list[Run], *, succeeded: bool) -> bool:
    """Tell whether the output says that a check passed, whose exit code is lost and which reported no failure."""
    if any(other.passed is False and other.guards(run) for other in runs):
        return False
    if any(other.passed is not None and run.guards(other) for other in runs):
        return True
    if run.in_doubt:
        return False
    if _is_a_silent_compiler(run):
        return succeeded and run.has_started()
    alike = [other for other in runs if (other.start, other.kind) == (run.start, run.kind)]
    return _passes_shown(run) >= sum(other.passed is not False for other in alike)


def _passes_shown(run: Run) -> int:
    """Return the number of lines by which the check may have said that all of it passed."""
    is_task = runs_others(run.check["words"])  # it may run several tools, and the verdict of one is only a part
    if not _would_show_a_failure(run):
        return 0 if is_task else signs.passes(run.lines, run.kind, in_part=False)
    fails_in_silence = is_task and run.kind not in ("test", "build") and run.check["words"][0] not in _TELL_OF_FAILURE
    return signs.passes(run.own_lines()[-1:] if fails_in_silence else run.lines, run.kind)


def _is_a_silent_compiler(run: Run) -> bool:
    """Tell whether a compiler that cannot fail without a word wrote none, with nothing in the way to drop one."""
    is_compiler = " ".join([*run.check["words"], ""]).startswith(_SILENT_WHEN_CONTENT)
    drops_nothing = all(words[0] in ("head", "tail") and lines_kept(words) > 2 for words in run.filters)
    if not is_compiler or not drops_nothing or run.link["diverted"]:
        return False
    return all(map(signs.is_routine, run.own_lines()))


def _would_show_a_failure(run: Run) -> bool:
    """Tell whether the filters keep the end of the output, where a run says that some part of it failed."""
    return not run.was_cut_short() and all(map(_keeps_failures, run.filters))


def _keeps_failures(words: list[str]) -> bool:
    if words[0] in SEARCHERS:
        return ("fail" in " ".join(words).lower()) != ("-v" in argv.flags(words))
    return words[0] in ("head", "tail", "tee", "cat", "cut", "sort", "uniq")
