"""Giving each check on a line its own verdict, from the line's one exit code and its output.

An exit code that is known to be a check's own comes first, then what the check reported, then its silence.
"""

import re

from harness.base.shapes import Check, Link
from harness.shell import argv, signs
from harness.shell.check_blame import blame_for_exit_code, blame_for_reports
from harness.shell.check_kinds import runs_others
from harness.shell.check_run import SEARCHERS, Run, are_harmless, ends_with_a_search

_PLAIN_FILTERS = (*SEARCHERS, "tail", "head", "tee", "cat", "cut", "sed", "sort", "uniq")
_STATUS = r"\$\?|\$\{?(?:PIPESTATUS|pipestatus)(?:\[\d\])?\}?"
_COUNTS_ERRORS = r"(?i)grep -c .*(error|fail)|grep (?!-v).*(error|fail).*\| wc -l$"


def judge(checks: list[Check], chain: list[Link], lines: list[str], *, succeeded: bool) -> None:
    """Fill in `passed` for each check."""
    runs = _awaited_runs(checks, chain, lines)
    for run in runs:
        run.passed = _known_verdict(run, lines, succeeded=succeeded)
    blame_for_reports(runs)
    if not succeeded and not any(run.passed is False for run in runs):
        blame_for_exit_code(runs, lines)
    for run in runs:
        if run.passed is None and _is_cleared(run, runs, succeeded=succeeded):
            run.passed = True
        run.check["passed"] = run.passed


def only_a_search_failed(checks: list[Check], chain: list[Link], lines: list[str]) -> bool:
    """Tell whether the line's exit code is that of a `grep` that found nothing, after checks that did not fail."""
    return ends_with_a_search(chain) and (not lines or all(check["passed"] for check in checks))


def _awaited_runs(checks: list[Check], chain: list[Link], lines: list[str]) -> list[Run]:
    runs = [Run(checks[link["check"]], chain, at, lines) for at, link in enumerate(chain) if link["check"] is not None]
    return [run for run in runs if not run.is_launched()]


def _known_verdict(run: Run, lines: list[str], *, succeeded: bool) -> bool | None:
    """Return the verdict that the check's own exit code gives, or the line's count of its errors."""
    number = _echoed_status(run, lines) or _count_of_errors(run)
    if number:
        return number == "0"
    is_fallback = run.at > 0 and run.chain[run.at - 1]["then"] == "||"
    if run.link["masked"] or is_fallback:
        return None
    if run.ends_the_line() and succeeded and not _hides_failed_tests(run):
        return True
    return _echoed_verdict(run, lines)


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


def _count_of_errors(run: Run) -> str:
    """Return the number that `grep -c error` and the like made of the check's output."""
    if not run.lines or not run.lines[0].isdigit():
        return ""
    filters = " | ".join(" ".join(words) for words in run.filters)
    return run.lines[0] if re.match(_COUNTS_ERRORS, filters) else ""


def _echoed_verdict(run: Run, lines: list[str]) -> bool | None:
    """Return which way `&& echo good || echo bad` went."""
    on_success = run.chain[run.at + 1 : run.end + 1]
    if any(link["says"] in lines for link in on_success):
        return True
    has_fallback = not run.ends_the_line() and run.chain[run.end]["then"] == "||"
    if has_fallback and run.chain[run.end + 1]["says"] in lines and are_harmless(on_success):
        return False
    return None


def _hides_failed_tests(run: Run) -> bool:
    """Tell whether a script or a task ended on failed tests, and did not pass their exit code on."""
    if not runs_others(run.check["words"]):
        return False
    return "test" in signs.failures(run.lines[-3:]) and "test" not in signs.passes(run.lines[-1:])


def _is_cleared(run: Run, runs: list[Run], *, succeeded: bool) -> bool:
    """Tell whether a check that reported no failure can be taken to have passed."""
    if any(other.passed is False and other.guards(run) for other in runs):
        return False
    if any(other.passed is not None and run.guards(other) for other in runs):
        return True
    # The lines that filled a quiet tool's `head` may be those of the check after it.
    is_cut = run.was_cut_short() and (run.kind in ("test", "all") or run is runs[-1])
    return not run.in_doubt and _output_shows_a_pass(run, is_cut=is_cut, succeeded=succeeded)


def _output_shows_a_pass(run: Run, *, is_cut: bool, succeeded: bool) -> bool:
    if run.reported_a_pass():
        reports_in_parts = run.check["words"][0] in ("go", "cargo") or runs_others(run.check["words"])
        return not (is_cut and reports_in_parts and run.kind == "test")
    may_not_have_run = not succeeded and run.ends_the_line() and not ends_with_a_search(run.chain)
    return not is_cut and not may_not_have_run and _is_silence_a_pass(run)


def _is_silence_a_pass(run: Run) -> bool:
    """Tell whether a failure would have come through the check's filters."""
    if run.link["diverted"] or not all(map(_lets_lines_through, run.filters)):
        return False
    searches = [words for words in run.filters if words[0] in SEARCHERS]
    if searches:
        return all(map(_keeps_failures, searches))
    return run.kind != "test"  # tests say that they passed, whereas compilers and linters may say nothing


def _keeps_failures(search: list[str]) -> bool:
    wanted = " ".join(search).lower()
    return "-v" in argv.flags(search) or "fail" in wanted or "error" in wanted


def _lets_lines_through(words: list[str]) -> bool:
    return words[0] in _PLAIN_FILTERS and "-c" not in words
