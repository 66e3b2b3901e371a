"""Finding which of a line's checks wrote a failure, or gave the line its exit code."""

from harness.shell import signs
from harness.shell.argv import Kind
from harness.shell.check_run import Run, ends_with_a_search

# The kinds of check that may have written each kind of failure, the likeliest first.
_WRITERS: dict[Kind, tuple[Kind, ...]] = {
    "test": ("test", "all", "build"),
    "types": ("types", "build", "all", "test", "lint"),
    "lint": ("lint", "all", "types", "build"),
    "format": ("format", "lint", "all"),
    "build": ("build", "types", "all", "test", "lint"),
    "all": (),
}


def blame_for_reports(runs: list[Run]) -> None:
    """Mark as failed those checks without a verdict that wrote the failures in the output."""
    groups: dict[int, list[Run]] = {}
    for run in runs:
        if run.passed is None:
            groups.setdefault(run.start, []).append(run)
    for group in groups.values():
        _blame_within(group, runs)


def blame_for_exit_code(runs: list[Run], lines: list[str]) -> None:
    """Mark a check as failed if nothing else on the line is likely to have failed."""
    suspects = [run for run in runs if run.passed is None and not run.link["masked"] and run.ends_the_line()]
    if not suspects or not suspects[-1].has_the_last_word():
        return
    if not ends_with_a_search(suspects[-1].chain) and not _found_no_folder(lines):
        _likeliest(suspects, runs).passed = False


def _found_no_folder(lines: list[str]) -> bool:
    return any("cd:" in line and ("o such file" in line or "can't cd" in line) for line in lines[:3])


def _likeliest(suspects: list[Run], runs: list[Run]) -> Run:
    unproven = [run for run in suspects if not run.reported_a_pass() and not _let_another_run(run, runs)]
    # A compiler that fails says so in a form that is known, so a failure without one is likelier another's.
    likely = [run for run in unproven if run.kind not in ("build", "types")]
    return (likely or unproven or suspects[-1:])[0]


def _blame_within(group: list[Run], runs: list[Run]) -> None:
    """Share out the failures in one part of the output among the checks that wrote to it."""
    last = group[-1]
    reported = signs.failures(last.lines)
    for kind, writers in _WRITERS.items():
        if kind in reported and not _is_explained(kind, group, runs):
            _blame(_suspects(_able_to_write(kind, group, reported[kind]), writers, runs), reported[kind])
    errors = [*reported.get("types", []), *reported.get("build", [])]
    if len(errors) > len(set(errors)):
        _blame_compilers(_not_ruled_out(_able_to_write("build", group, errors), runs))
    if not _has_failure(runs, last.start) and _ended_on_an_error(last):
        last.passed = False


def _is_explained(kind: Kind, group: list[Run], runs: list[Run]) -> bool:
    """Tell whether a check that has failed already may have written this too, as tests do a compiler's errors."""
    is_anyones = kind in ("build", "all") or (kind == "types" and all(run.kind in ("test", "lint") for run in group))
    return is_anyones and _has_failure(runs, group[-1].start)


def _able_to_write(kind: Kind, group: list[Run], lines: list[str]) -> list[Run]:
    """Leave out the checks that a compiler's errors cannot have come from."""
    if kind not in ("build", "types"):
        return group
    able = [run for run in group if not (run.kind == "test" and run.reported_a_pass())]
    if all("_test.go:" in line for line in lines):
        able = [run for run in able if run.check["words"][:2] != ["go", "build"]]
    return able or group


def _blame_compilers(group: list[Run]) -> None:
    """Mark each check that compiles the code, since the same errors were written more than once."""
    for run in group:
        compiles = run.kind in ("build", "types") or (run.check["words"][0] == "cargo" and run.kind != "format")
        if compiles and not run.reported_a_pass():
            run.passed = False


def _has_failure(runs: list[Run], start: int) -> bool:
    return any(run.passed is False and run.start == start for run in runs)


def _ended_on_an_error(run: Run) -> bool:
    if not run.has_the_last_word() or run.reported_a_pass():
        return False
    shows_a_diff = run.kind == "format" and any(line.startswith("+") for line in run.lines)
    if shows_a_diff or signs.has_loose_error(run.lines):
        return True
    if not signs.has_exception(run.lines):
        return False
    if run.kind in ("lint", "types", "format"):  # they run none of the project's code, so the error is their own
        return True
    if run.kind == "test" and (run.was_cut_short() or run.is_searched()):  # tests log errors, and this is not their end
        return False
    return signs.ends_on_an_error(run.own_lines())


def _suspects(group: list[Run], writers: tuple[Kind, ...], runs: list[Run]) -> list[Run]:
    possible = _not_ruled_out(group, runs)
    for writer in writers:
        suspects = [run for run in possible if run.kind == writer]
        if suspects:
            return suspects
    return [run for run in possible if not run.reported_a_pass()] if writers else possible


def _not_ruled_out(group: list[Run], runs: list[Run]) -> list[Run]:
    possible = [run for run in group if not _let_another_run(run, runs)]
    return list(filter(_may_have_failed, possible)) or possible


def _may_have_failed(run: Run) -> bool:
    """Tests and formatters report on each part, whereas the others say that they passed only if all of it did."""
    return run.kind in ("test", "format", "all") or not run.reported_a_pass()


def _blame(suspects: list[Run], lines: list[str]) -> None:
    """Mark as failed the suspects that the lines name, or else the first."""
    named = [run for run in suspects if run.is_named_in(lines)]
    for run in named or suspects[:1]:
        run.passed = False
    for run in suspects:
        run.in_doubt = not named


def _let_another_run(run: Run, runs: list[Run]) -> bool:
    """Tell whether a check of another kind was heard from after this one's `&&`, so that this one passed."""
    if run.kind == "all":
        return False
    later = [other for other in runs if run.guards(other) and other.kind != run.kind]
    return any(other.kind in signs.failures(other.lines) or other.reported_a_pass() for other in later)
