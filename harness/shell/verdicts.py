"""Giving each check on a line its own verdict, from the line's one exit code and its output.

An exit code that is known to be a check's own comes first, then what the check reported. Else it has no verdict.
"""

from __future__ import annotations

import re

from harness.base.steps import Check, Link
from harness.shell import argv, reports
from harness.shell.argv import Kind
from harness.shell.checks import kind_of, runs_others, tool_words

_SEARCHERS = ("grep", "egrep", "rg")
_FILLED = 0.5  # of the lines that `head` lets through, since blank ones are not counted
# These neither fail nor write errors, as a rule.
_HARMLESS = ("", "cd", "pushd", "echo", "printf", "true", "set", "pwd", "sleep", "source", ".")


class _Run:
    def __init__(self, check: Check, chain: list[Link], at: int, lines: list[str]) -> None:
        self.check = check
        self.kind = kind_of(check["words"])
        self.chain = chain
        self.at = at
        self.link = chain[at]
        self.filters = [words for words in self.link["filters"] if words]
        self.end = _end_of_conjunction(chain, at)  # the last of the links that `&&` joins to it
        self.start, stop = _span(chain, at, lines)
        self.lines = lines[self.start : stop]
        self.passed: bool | None = None
        self.in_doubt = False  # a failure was reported that may be its own

    def is_launched(self) -> bool:
        """Tell whether it was left to run in the background."""
        is_awaited = any(link["program"] == "wait" for link in self.chain[self.end :])
        return self.chain[self.end]["then"] == "&" and not is_awaited

    def ends_the_line(self) -> bool:
        """Tell whether only `&&` follows it, so that the line stops if its pipeline fails."""
        return self.end + 1 == len(self.chain)

    def has_the_last_word(self) -> bool:
        return _are_harmless(self.chain[self.at + 1 :])

    def guards(self, other: _Run) -> bool:
        """Tell whether the other check runs only if this one passes."""
        return not self.link["masked"] and self.at < other.at <= self.end

    def reported_a_pass(self) -> bool:
        return reports.passes(self.lines, self.kind) > 0

    def was_cut_short(self) -> bool:
        """Tell whether `head` may have cut off its verdict."""
        return any(len(self.lines) >= _FILLED * _lines_kept(words) for words in self.filters if words[0] == "head")

    def own_lines(self) -> list[str]:
        """Return its lines without those that the line echoes."""
        echoed = [link["says"] for link in self.chain]
        return [line for line in self.lines if line not in echoed]

    def has_started(self) -> bool:
        """Tell whether it has run, given that the line succeeded."""
        joint = self.chain[self.at - 1]["then"] if self.at else ";"
        return joint == ";" or (joint == "&&" and (self.ends_the_line() or _are_harmless(self.chain[: self.at])))

    def is_searched(self) -> bool:
        return any(words[0] in _SEARCHERS for words in self.filters)

    def is_named_in(self, lines: list[str]) -> bool:
        """Tell whether the lines name its task or its last path."""
        names = [word.strip("./") for word in self.check["words"][1:] if not word.startswith("-")]
        if not names or not names[-1]:
            return False
        name = re.compile(rf"(?<![\w:-]){re.escape(names[-1])}(?![\w-]|:[a-z])")
        return any(map(name.search, lines))


def _lines_kept(words: list[str]) -> int:
    """Return how many lines a `head` or `tail` lets through, or 0 if that is not plain."""
    count = "".join(words[1:]).lstrip("-n") or "10"
    return int(count) if count.isdecimal() else 0


def _are_harmless(links: list[Link]) -> bool:
    return all(link["program"] in _HARMLESS for link in links)


def _ends_with_a_search(chain: list[Link]) -> bool:
    """Tell whether the line's exit code may be that of a `grep`, which fails when it finds nothing."""
    programs = [chain[-1]["program"], *(words[0] for words in chain[-1]["filters"] if words)]
    return programs[-1] in _SEARCHERS


def _end_of_conjunction(chain: list[Link], at: int) -> int:
    while at + 1 < len(chain) and chain[at]["then"] == "&&":
        at += 1
    return at


def _span(chain: list[Link], at: int, lines: list[str]) -> tuple[int, int]:
    """Return where the lines start and stop that stand between the headings echoed before and after this link."""
    start = 0
    for index, link in enumerate(chain):
        if link["says"] not in lines[start:]:
            continue
        position = lines.index(link["says"], start)
        if index > at:
            return start, position
        start = position + 1
    return start, len(lines)


_SILENT_WHEN_CONTENT = ("go build ", "go vet ", "tsc ", "npx tsc ")
_TELL_OF_FAILURE = ("make", "just", "task", "mise", "pnpm", "yarn", "bun")  # in a last line, unlike npm or a script
_LAST_LINES = 6
_STATUS = r"\$\?|\$\{?(?:PIPESTATUS|pipestatus)(?:\[\d\])?\}?"


def judge(checks: list[Check], chain: list[Link], lines: list[str], *, succeeded: bool) -> None:
    """Fill in `passed` for each check."""
    runs = _awaited_runs(checks, chain, lines)
    for run in runs:
        run.passed = _known_verdict(run, lines, succeeded=succeeded)
    _blame_for_reports(runs)
    if not succeeded and not any(run.passed is False for run in runs):
        _blame_for_exit_code(runs, lines)
    for run in runs:
        if run.passed is None and _is_shown_to_pass(run, runs, succeeded=succeeded):
            run.passed = True
        run.check["passed"] = run.passed


def only_a_search_failed(checks: list[Check], chain: list[Link], lines: list[str]) -> bool:
    """Tell whether the line's exit code is that of a `grep` that found nothing, after checks that did not fail."""
    return _ends_with_a_search(chain) and (not lines or all(check["passed"] for check in checks))


def _awaited_runs(checks: list[Check], chain: list[Link], lines: list[str]) -> list[_Run]:
    runs = [_Run(checks[link["check"]], chain, at, lines) for at, link in enumerate(chain) if link["check"] is not None]
    return [run for run in runs if not run.is_launched()]


def _known_verdict(run: _Run, lines: list[str], *, succeeded: bool) -> bool | None:
    """Return the verdict that the check's own exit code gives."""
    number = _echoed_status(run, lines)
    if number:
        return number == "0"
    if succeeded and run.link["decisive"] and not run.link["masked"] and not _hides_a_failure(run):
        return True
    is_fallback = run.at > 0 and run.chain[run.at - 1]["then"] == "||"
    return None if run.link["masked"] or is_fallback else _echoed_verdict(run, lines)


def _echoed_status(run: _Run, lines: list[str]) -> str:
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


def _echoed_verdict(run: _Run, lines: list[str]) -> bool | None:
    """Return which way `&& echo good || echo bad` went."""
    on_success = run.chain[run.at + 1 : run.end + 1]
    if any(link["says"] in lines for link in on_success):
        return True
    has_fallback = not run.ends_the_line() and run.chain[run.end]["then"] == "||"
    if has_fallback and run.chain[run.end + 1]["says"] in lines and _are_harmless(on_success):
        return False
    return None


def _hides_a_failure(run: _Run) -> bool:
    """Tell whether a launcher ended on a failure, or a task on failed tests, and did not pass the exit code on."""
    words = run.check["words"]
    if len(tool_words(words)) < len(words):
        has_failed = bool(reports.failures(run.lines[-_LAST_LINES:]))
    else:
        has_failed = runs_others(words) and "test" in reports.failures(run.lines[-3:])
    return has_failed and not reports.passes(run.lines[-1:], "test")


def _is_shown_to_pass(run: _Run, runs: list[_Run], *, succeeded: bool) -> bool:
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


def _passes_shown(run: _Run) -> int:
    """Return the number of lines by which the check may have said that all of it passed."""
    is_task = runs_others(run.check["words"])  # it may run several tools, and the verdict of one is only a part
    if any(map(_picks_from_lines, run.filters)):
        return 0
    if not _would_show_a_failure(run):
        return 0 if is_task else reports.passes(run.lines, run.kind, in_part=False)
    fails_in_silence = is_task and run.kind not in ("test", "build") and run.check["words"][0] not in _TELL_OF_FAILURE
    return reports.passes(run.own_lines()[-1:] if fails_in_silence else run.lines, run.kind)


def _is_a_silent_compiler(run: _Run) -> bool:
    """Tell whether a compiler that cannot fail without a word wrote none, with nothing in the way to drop one."""
    is_compiler = " ".join([*run.check["words"], ""]).startswith(_SILENT_WHEN_CONTENT)
    drops_nothing = all(words[0] in ("head", "tail") and _lines_kept(words) > 2 for words in run.filters)
    if not is_compiler or not drops_nothing or run.link["diverted"]:
        return False
    return all(map(reports.is_routine, run.own_lines()))


def _would_show_a_failure(run: _Run) -> bool:
    """Tell whether the filters keep the end of the output, where a run says that some part of it failed."""
    return not run.was_cut_short() and all(map(_keeps_failures, run.filters))


def _picks_from_lines(words: list[str]) -> bool:
    """Tell whether a filter may have made `2 passed` of `1 failed, 2 passed`."""
    if words[0] == "cut":
        return not "".join(words[1:]).startswith(("-c1-", "-c-"))
    return words[0] in _SEARCHERS and "-o" in argv.flags(words)


def _keeps_failures(words: list[str]) -> bool:
    if words[0] in _SEARCHERS:
        return ("fail" in " ".join(words).lower()) != ("-v" in argv.flags(words))
    return words[0] in ("head", "tail", "tee", "cat", "cut", "uniq")


# Which check wrote a failure, or gave the line its exit code

# The kinds of check that may have written each kind of failure, the likeliest first.
_WRITERS: dict[Kind, tuple[Kind, ...]] = {
    "test": ("test", "all", "build"),
    "types": ("types", "build", "all", "test", "lint"),
    "lint": ("lint", "all", "types", "build"),
    "format": ("format", "lint", "all"),
    "build": ("build", "types", "all", "test", "lint"),
    "all": (),
}


def _blame_for_reports(runs: list[_Run]) -> None:
    """Mark as failed those checks without a verdict that wrote the failures in the output."""
    groups: dict[int, list[_Run]] = {}
    for run in runs:
        if run.passed is None:
            groups.setdefault(run.start, []).append(run)
    for group in groups.values():
        _blame_within(group, runs)


def _blame_for_exit_code(runs: list[_Run], lines: list[str]) -> None:
    """Mark a check as failed if nothing else on the line is likely to have failed."""
    suspects = [run for run in runs if run.passed is None and not run.link["masked"] and run.ends_the_line()]
    if not suspects or not suspects[-1].has_the_last_word():
        return
    if not _ends_with_a_search(suspects[-1].chain) and not _found_no_folder(lines):
        _likeliest(suspects, runs).passed = False


def _found_no_folder(lines: list[str]) -> bool:
    return any("cd:" in line and ("o such file" in line or "can't cd" in line) for line in lines[:3])


def _likeliest(suspects: list[_Run], runs: list[_Run]) -> _Run:
    unproven = [run for run in suspects if not run.reported_a_pass() and not _let_another_run(run, runs)]
    # A compiler that fails says so in a form that is known, so a failure without one is likelier another's.
    likely = [run for run in unproven if run.kind not in ("build", "types")]
    return (likely or unproven or suspects[-1:])[0]


def _blame_within(group: list[_Run], runs: list[_Run]) -> None:
    """Share out the failures in one part of the output among the checks that wrote to it."""
    last = group[-1]
    reported = reports.failures(last.lines)
    for kind, writers in _WRITERS.items():
        if kind in reported and not _is_explained(kind, group, runs):
            _blame(_suspects(_able_to_write(kind, group, reported[kind]), writers, runs), reported[kind])
    if not _has_failure(runs, last.start) and _ended_on_an_error(last):
        last.passed = False


def _is_explained(kind: Kind, group: list[_Run], runs: list[_Run]) -> bool:
    """Tell whether a check that has failed already may have written this too, as tests do a compiler's errors."""
    is_anyones = kind in ("build", "all") or (kind == "types" and all(run.kind in ("test", "lint") for run in group))
    return is_anyones and _has_failure(runs, group[-1].start)


def _able_to_write(kind: Kind, group: list[_Run], lines: list[str]) -> list[_Run]:
    """Leave out the checks that a compiler's errors cannot have come from."""
    if kind not in ("build", "types"):
        return group
    able = [run for run in group if not (run.kind == "test" and run.reported_a_pass())]
    if all("_test.go:" in line for line in lines):
        able = [run for run in able if run.check["words"][:2] != ["go", "build"]]
    return able or group


def _has_failure(runs: list[_Run], start: int) -> bool:
    return any(run.passed is False and run.start == start for run in runs)


def _ended_on_an_error(run: _Run) -> bool:
    if not run.has_the_last_word() or run.reported_a_pass():
        return False
    shows_a_diff = run.kind == "format" and any(line.startswith("+") for line in run.lines)
    if shows_a_diff or reports.has_loose_error(run.lines):
        return True
    if not reports.has_exception(run.lines):
        return False
    if run.kind in ("lint", "types", "format"):  # they run none of the project's code, so the error is their own
        return True
    if run.kind == "test" and (run.was_cut_short() or run.is_searched()):  # tests log errors, and this is not their end
        return False
    return reports.ends_on_an_error(run.own_lines())


def _suspects(group: list[_Run], writers: tuple[Kind, ...], runs: list[_Run]) -> list[_Run]:
    possible = _not_ruled_out(group, runs)
    for writer in writers:
        suspects = [run for run in possible if run.kind == writer]
        if suspects:
            return suspects
    return [run for run in possible if not run.reported_a_pass()] if writers else possible


def _not_ruled_out(group: list[_Run], runs: list[_Run]) -> list[_Run]:
    possible = [run for run in group if not _let_another_run(run, runs)]
    return list(filter(_may_have_failed, possible)) or possible


def _may_have_failed(run: _Run) -> bool:
    """Tests and formatters report on each part, whereas the others say that they passed only if all of it did."""
    return run.kind in ("test", "format", "all") or not run.reported_a_pass()


def _blame(suspects: list[_Run], lines: list[str]) -> None:
    """Mark as failed the suspects that the lines name, or else the first."""
    named = [run for run in suspects if run.is_named_in(lines)]
    for run in named or suspects[:1]:
        run.passed = False
    for run in suspects:
        run.in_doubt = not named


def _let_another_run(run: _Run, runs: list[_Run]) -> bool:
    """Tell whether a check of another kind was heard from after this one's `&&`, so that this one passed."""
    if run.kind == "all":
        return False
    later = [other for other in runs if run.guards(other) and other.kind != run.kind]
    return any(other.kind in reports.failures(other.lines) or other.reported_a_pass() for other in later)
