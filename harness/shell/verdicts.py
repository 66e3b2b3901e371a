"""Giving each check on a line its own verdict, from the line's one exit code and its output.

An exit code that is known to be a check's own comes first, then what the check reported, then its silence.
"""

from __future__ import annotations

import re

from harness.shell import signs
from harness.shell.check_kinds import runs_others
from harness.shell.check_run import (
    Run,
    counts_errors,
    end_of_conjunction,
    ends_with_a_search,
    is_launched,
    is_silence_a_pass,
    was_cut_short,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Check, Link
    from harness.shell.check_kinds import Kind

_SURE = ("", "cd", "pushd", "echo", "printf", "true", "set", "pwd", "sleep", "source", ".")
_STATUS = r"\$\?|\$\{?(?:PIPESTATUS|pipestatus)(?:\[\d\])?\}?"
# The kinds of check that may have written each kind of failure, the likeliest first.
_WRITERS: dict[Kind, tuple[Kind, ...]] = {
    "test": ("test", "all", "build"),
    "types": ("types", "build", "all", "lint", "test"),
    "lint": ("lint", "all", "types", "build"),
    "format": ("format", "lint", "all"),
    "build": ("build", "types", "all", "lint", "test"),
}


def judge(checks: list[Check], chain: list[Link], lines: list[str], *, succeeded: bool) -> None:
    """Fill in `passed` for each check."""
    runs = [
        Run(checks[link["check"]], chain, at, lines)
        for at, link in enumerate(chain)
        if link["check"] is not None and not is_launched(chain, at)
    ]
    for run in runs:
        run.passed = _by_exit_code(run, chain, lines, succeeded=succeeded)
        if counts_errors(run):
            run.passed = run.lines[0] == "0"
    _blame_by_reports([run for run in runs if run.passed is None], runs, chain)
    if not succeeded and not any(run.passed is False for run in runs):
        _blame_for_exit_code(runs, chain, lines)
    for run in runs:
        if run.passed is None and not _was_skipped(run, runs, chain):
            run.passed = _passed_without_complaint(run, runs, chain, succeeded=succeeded) or None
        run.check["passed"] = run.passed


def only_a_search_failed(checks: list[Check], chain: list[Link], lines: list[str]) -> bool:
    """Tell whether the line's exit code is that of a `grep` that found nothing, after checks that did not fail."""
    return ends_with_a_search(chain) and (not lines or all(check["passed"] for check in checks))


def _by_exit_code(run: Run, chain: list[Link], lines: list[str], *, succeeded: bool) -> bool | None:
    """Return what the check's own exit code was, if the line returned or echoed it."""
    status = _echoed_status(run, chain, lines)
    if status:
        return status == "0"
    if run.link["masked"] or (run.at and chain[run.at - 1]["then"] == "||"):
        return None
    end = end_of_conjunction(chain, run.at)
    if any(link["says"] in lines for link in chain[run.at + 1 : end + 1] if link["says"]):
        return True
    if end + 1 == len(chain):
        return True if succeeded and not _hides_failed_tests(run) else None
    fallback = chain[end + 1]["says"]
    is_alone = all(link["program"] in _SURE for link in chain[run.at + 1 : end + 1])
    return False if chain[end]["then"] == "||" and fallback and fallback in lines and is_alone else None


def _echoed_status(run: Run, chain: list[Link], lines: list[str]) -> str:
    """Return the number in the output of an `echo "exit: $?"` that follows the check."""
    says = chain[run.at + 1]["says"] if run.at + 1 < len(chain) else ""
    if "$" not in says or (run.link["masked"] and "$?" in says):
        return ""
    pieces = re.split(_STATUS, says)
    if len(pieces) != 2:
        return ""
    form = re.compile(rf"{re.escape(pieces[0])}(\d+){re.escape(pieces[1])}")
    statuses = [match[1] for match in map(form.fullmatch, lines) if match]
    earlier = sum(link["says"] == says for link in chain[: run.at])
    return statuses[earlier] if earlier < len(statuses) else ""


def _hides_failed_tests(run: Run) -> bool:
    """Tell whether a script or a task ended on failed tests, and did not pass their exit code on."""
    if not runs_others(run.check["words"]):
        return False
    last = run.lines[-3:]
    return "test" in signs.failures(last) and "test" not in signs.passes(last[-1:])


def _blame_by_reports(open_runs: list[Run], runs: list[Run], chain: list[Link]) -> None:
    """Mark as failed the checks that wrote the failures in the output."""
    for start in dict.fromkeys(run.span.start for run in open_runs):
        group = [run for run in open_runs if run.span.start == start]
        reported = signs.failures(group[0].lines)
        for kind, writers in _WRITERS.items():
            if kind in reported and not _is_explained(kind, runs, start):
                _blame_one(_suspects(group, writers, runs, chain), reported[kind])
        if _is_explained("all", runs, start):
            continue
        if "all" in reported:
            _blame_one([run for run in group if not _let_another_run(run, runs, chain)], reported["all"])
        elif signs.has_loose_error(group[0].lines) and _owns_loose_errors(group[-1], chain):
            group[-1].passed = False


def _is_explained(kind: Kind, runs: list[Run], start: int) -> bool:
    """Tell whether a check that is known to have failed accounts for a report that any tool might write."""
    return kind in ("build", "all") and any(run.passed is False and run.span.start == start for run in runs)


def _owns_loose_errors(run: Run, chain: list[Link]) -> bool:
    """Tell whether the check is the last that can have written an error, and never said that it passed."""
    return all(link["program"] in _SURE for link in chain[run.at + 1 :]) and not run.reported_a_pass()


def _suspects(group: list[Run], writers: tuple[Kind, ...], runs: list[Run], chain: list[Link]) -> list[Run]:
    possible = [run for run in group if not _let_another_run(run, runs, chain)]
    # Tests report each part, whereas the others say that they passed only if all of it did.
    possible = [run for run in possible if run.kind in ("test", "all") or not run.reported_a_pass()] or possible
    for writer in writers:
        suspects = [run for run in possible if run.kind == writer]
        if suspects:
            return suspects
    return [run for run in possible if not run.reported_a_pass()]


def _blame_one(suspects: list[Run], lines: list[str]) -> None:
    """Mark as failed the suspects that the lines name, or else the first."""
    named = [run for run in suspects if run.is_named_in(lines)]
    for run in named or suspects[:1]:
        run.passed = False
    for run in suspects:
        run.in_doubt = not named


def _let_another_run(run: Run, runs: list[Run], chain: list[Link]) -> bool:
    """Tell whether a check of another kind was heard from after this one's `&&`, so that this one passed."""
    if run.link["masked"] or run.kind == "all":
        return False
    end = end_of_conjunction(chain, run.at)
    later = [other for other in runs if run.at < other.at <= end and other.kind != run.kind]
    return any(other.kind in signs.failures(other.lines) or other.reported_a_pass() for other in later)


def _blame_for_exit_code(runs: list[Run], chain: list[Link], lines: list[str]) -> None:
    """Mark a check as failed if nothing after it on the line is likely to have failed."""
    if any(re.search(r"\bcd:.*(o such file|can't cd)", line) for line in lines[:3]):
        return
    last = max((at for at, link in enumerate(chain) if link["program"] not in _SURE), default=0)
    suspects = [
        run
        for run in runs
        if run.passed is None and not run.link["masked"] and end_of_conjunction(chain, run.at) + 1 == len(chain)
    ]
    if suspects and suspects[-1].at == last and not (suspects[-1].link["filters"] and ends_with_a_search(chain)):
        unproven = [run for run in suspects if not run.reported_a_pass() and not _let_another_run(run, runs, chain)]
        # A compiler that fails says so in a form that is known, so a failure without one is likelier another's.
        likely = [run for run in unproven if run.kind not in ("build", "types")]
        (likely or unproven or suspects[-1:])[0].passed = False


def _was_skipped(run: Run, runs: list[Run], chain: list[Link]) -> bool:
    failed = (other for other in runs if other.passed is False and not other.link["masked"])
    return any(other.at < run.at <= end_of_conjunction(chain, other.at) for other in failed)


def _passed_without_complaint(run: Run, runs: list[Run], chain: list[Link], *, succeeded: bool) -> bool:
    """Tell whether a check that reported no failure can be taken to have passed."""
    end = end_of_conjunction(chain, run.at)
    later = [other for other in runs if run.at < other.at <= end]
    if not run.link["masked"] and any(other.passed is not None for other in later):
        return True
    shares_lines = run.kind not in ("test", "all") and run is not runs[-1]  # the lines may be a later check's
    reports_in_parts = run.check["words"][0] in ("go", "cargo") or runs_others(run.check["words"])
    is_cut = was_cut_short(run) and not shares_lines
    if run.in_doubt or (is_cut and reports_in_parts and run.kind == "test"):
        return False
    if run.reported_a_pass():
        return True
    may_not_have_run = not succeeded and end + 1 == len(chain) and not ends_with_a_search(chain)
    return not is_cut and not may_not_have_run and is_silence_a_pass(run)
