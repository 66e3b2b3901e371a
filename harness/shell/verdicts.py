"""Giving each check on a line its own verdict, from the line's one exit code and its output.

An exit code that is known to be a check's own comes first, then what the check reported. Else it has no verdict.
"""

from __future__ import annotations

import re
from functools import cached_property

from harness.base.steps import Check, Link
from harness.shell import argv, reports
from harness.shell.argv import Kind
from harness.shell.checks import ignores_failures, kind_of, runs_others, tool_words

_SEARCHERS = ("grep", "egrep", "rg")
_FILLED = 0.5  # of the lines that `head` or `tail` lets through, since blank ones are not counted
# These neither fail nor write errors, as a rule.
_HARMLESS = ("", "cd", "pushd", "echo", "printf", "true", "set", "pwd", "sleep", "source", ".")
_SILENT_WHEN_CONTENT = ("go build ", "go vet ", "tsc ", "npx tsc ")
_TELL_OF_FAILURE = ("make", "just", "task", "mise", "pnpm", "yarn", "bun")  # in a last line, unlike npm or a script
_LAST_LINES = 6
_STATUS = r"\$\?|\$\{?(?:PIPESTATUS|pipestatus)(?:\[\d\])?\}?"
_GIVING_UP = ("error: ", "✗ ", "❌ ", "Traceback (most recent")  # any program might write these
_STACK_ENDS = ("at ", "}", "Node.js v", "Bun v")
# The kinds of check that may have written each kind of failure, the likeliest first.
_WRITERS: dict[Kind, tuple[Kind, ...]] = {
    "test": ("test", "all", "build"),
    "types": ("types", "build", "all", "test", "lint"),
    "lint": ("lint", "all", "types", "build"),
    "format": ("format", "lint", "all"),
    "build": ("build", "types", "all", "test", "lint"),
    "all": (),
}


def judge(checks: list[Check], chain: list[Link], lines: list[str], *, succeeded: bool) -> None:
    """Fill in `passed` for each check."""
    runs = [_Run(checks[link["check"]], chain, at, lines) for at, link in enumerate(chain) if link["check"] is not None]
    runs = [run for run in runs if not run.is_launched()]
    for run in runs:
        run.guarded = [other for other in runs if not run.link["masked"] and run.at < other.at <= run.end]
        run.passed = run.known_verdict(lines, succeeded=succeeded)
    for start in dict.fromkeys(run.start for run in runs if run.passed is None):
        _blame_for_reports([run for run in runs if run.start == start])
    if not succeeded and not _has_failure(runs):
        _blame_for_exit_code(runs, lines)
    for run in runs:
        if run.passed is None and run.is_shown_to_pass(runs, succeeded=succeeded):
            run.passed = True
        run.check["passed"] = None if run.passed and ignores_failures(run.words) else run.passed


def ends_with_a_search(chain: list[Link]) -> bool:
    """Tell whether the line's exit code may be that of a `grep`, which fails when it finds nothing."""
    programs = [chain[-1]["program"], *(words[0] for words in chain[-1]["filters"] if words)]
    return programs[-1] in _SEARCHERS


class _Run:
    """A check in its place on the line, with its part of the output."""

    def __init__(self, check: Check, chain: list[Link], at: int, lines: list[str]) -> None:
        self.check = check
        self.words = check["words"]
        self.kind = kind_of(self.words)
        self.chain = chain
        self.at = at
        self.link = chain[at]
        self.joint = chain[at - 1]["then"] if at else ";"  # what joins it to the link before
        self.filters = [words for words in self.link["filters"] if words]
        self.end = at  # the last of the links that `&&` joins to it
        while self.end + 1 < len(chain) and chain[self.end]["then"] == "&&":
            self.end += 1
        self.ends_the_line = self.end + 1 == len(chain)  # so the line stops if its pipeline fails
        self.has_the_last_word = _are_harmless(chain[at + 1 :])
        self.start, stop = _span(chain, at, lines)
        self.lines = lines[self.start : stop]
        echoed = {link["says"] for link in chain}
        self.own_lines = [line for line in self.lines if line not in echoed]
        self.guarded: list[_Run] = []  # the checks that run only if this one passes
        self.passed: bool | None = None
        self.in_doubt = False  # a failure was reported that may be its own

    @cached_property
    def reported_a_pass(self) -> bool:
        return reports.passes(self.lines, self.kind) > 0

    @cached_property
    def failures(self) -> dict[Kind, list[str]]:
        return reports.failures(self.lines)

    def is_launched(self) -> bool:
        """Tell whether it was left to run in the background."""
        is_awaited = any(link["program"] == "wait" for link in self.chain[self.end :])
        return self.chain[self.end]["then"] == "&" and not is_awaited

    def was_cut_by(self, cutter: str) -> bool:
        """Tell whether `head` or `tail` may have left some of its output out."""
        return any(len(self.lines) >= _FILLED * _lines_kept(words) for words in self.filters if words[0] == cutter)

    def is_named_in(self, lines: list[str]) -> bool:
        """Tell whether the lines name its task or its last path."""
        names = [word.strip("./") for word in self.words[1:] if not word.startswith("-")]
        if not names or not names[-1]:
            return False
        name = re.compile(rf"(?<![\w:-]){re.escape(names[-1])}(?![\w-]|:[a-z])")
        return any(map(name.search, lines))

    def let_another_run(self) -> bool:
        """Tell whether a check of another kind was heard from after this one's `&&`, so that this one passed."""
        later = (other for other in self.guarded if self.kind not in ("all", other.kind))
        return any(other.kind in other.failures or other.reported_a_pass for other in later)

    def known_verdict(self, lines: list[str], *, succeeded: bool) -> bool | None:
        """Return the verdict that its own exit code gives, or the way that `&& echo good || echo bad` went."""
        if number := self._echoed_status(lines):
            return number == "0"
        if self.link["masked"]:
            return None
        if succeeded and self.link["decisive"] and not self._hides_a_failure():
            return True
        if self.joint == "||":
            return None
        on_success = self.chain[self.at + 1 : self.end + 1]
        if any(link["says"] in lines for link in on_success):
            return True
        has_fallback = not self.ends_the_line and self.chain[self.end]["then"] == "||"
        if has_fallback and self.chain[self.end + 1]["says"] in lines and _are_harmless(on_success):
            return False
        return None

    def _echoed_status(self, lines: list[str]) -> str:
        """Return the number in the output of an `echo "exit: $?"` that follows the check."""
        says = self.chain[self.at + 1]["says"] if self.at + 1 < len(self.chain) else ""
        pieces = re.split(_STATUS, says) if "$" in says else []
        if len(pieces) != 2 or (self.link["masked"] and "$?" in says):
            return ""
        form = re.compile(r"(\d+)".join(map(re.escape, pieces)))
        statuses = [match[1] for match in map(form.fullmatch, lines) if match]
        earlier = sum(link["says"] == says for link in self.chain[: self.at])
        return statuses[earlier] if earlier < len(statuses) else ""

    def _hides_a_failure(self) -> bool:
        """Tell whether a launcher ended on a failure, or a task on failed tests, and did not pass the exit code on."""
        if len(tool_words(self.words)) < len(self.words):
            has_failed = bool(reports.failures(self.lines[-_LAST_LINES:]))
        else:
            has_failed = runs_others(self.words) and "test" in reports.failures(self.lines[-3:])
        return has_failed and not reports.passes(self.lines[-1:], "test")

    def is_shown_to_pass(self, runs: list[_Run], *, succeeded: bool) -> bool:
        """Tell whether the output says that it passed, when its exit code is lost and it reported no failure."""
        if any(other.passed is False and self in other.guarded for other in runs):
            return False
        if any(other.passed is not None for other in self.guarded):
            return True
        if self.in_doubt:
            return False
        if self._is_a_silent_compiler():  # so it passed, if it has started
            is_reached = self.ends_the_line or _are_harmless(self.chain[: self.at])
            return succeeded and (self.joint == ";" or (self.joint == "&&" and is_reached))
        alike = [other for other in runs if (other.start, other.kind) == (self.start, self.kind)]
        return self._passes_shown() >= sum(other.passed is not False for other in alike)

    def _passes_shown(self) -> int:
        """Return the number of lines by which it may have said that all of it passed."""
        is_task = runs_others(self.words)  # it may run several tools, and the verdict of one is only a part
        if any(map(_picks_from_lines, self.filters)):
            return 0
        is_one_project = self.words[0] == "dotnet" and "".join(self.words[2:3]).endswith(("proj", "Tests", "Tests/"))
        totals = self.lines if is_one_project else reports.without_subtotals(self.lines)
        # It is at the end of the output that a run says that some part of it failed.
        if self.was_cut_by("head") or not all(map(_keeps_failures, self.filters)):
            return 0 if is_task else reports.passes(totals, self.kind, in_part=False)
        lines = totals if self.was_cut_by("tail") else self.lines
        fails_in_silence = is_task and self.kind not in ("test", "build") and self.words[0] not in _TELL_OF_FAILURE
        return reports.passes(self.own_lines[-1:] if fails_in_silence else lines, self.kind)

    def _is_a_silent_compiler(self) -> bool:
        """Tell whether a compiler that cannot fail without a word wrote none, with nothing in the way to drop one."""
        is_compiler = " ".join([*self.words, ""]).startswith(_SILENT_WHEN_CONTENT)
        drops_nothing = all(words[0] in ("head", "tail") and _lines_kept(words) > 2 for words in self.filters)
        is_heard = drops_nothing and not self.link["diverted"]
        return is_compiler and is_heard and all(map(reports.is_routine, self.own_lines))

    def ended_on_an_error(self) -> bool:
        if not self.has_the_last_word or self.reported_a_pass:
            return False
        shows_a_diff = self.kind == "format" and any(line.startswith("+") for line in self.lines)
        if shows_a_diff or any(line.startswith(_GIVING_UP) for line in self.lines):
            return True
        if not any(map(reports.is_exception, self.lines)):
            return False
        if self.kind in ("lint", "types", "format"):  # they run none of the project's code, so the error is their own
            return True
        if self.kind == "test" and (self.was_cut_by("head") or any(words[0] in _SEARCHERS for words in self.filters)):
            return False  # tests log errors, and this is not their end
        last = "".join(self.own_lines[-1:])  # after an error that was only logged, the work goes on
        return last.startswith(_STACK_ENDS) or reports.is_exception(last) or "failed" in last.lower()


def _lines_kept(words: list[str]) -> int:
    """Return how many lines a `head` or `tail` lets through, or 0 if that is not plain."""
    count = "".join(words[1:]).lstrip("-n") or "10"
    return int(count) if count.isdecimal() else 0


def _are_harmless(links: list[Link]) -> bool:
    return all(link["program"] in _HARMLESS for link in links)


def _span(chain: list[Link], at: int, lines: list[str]) -> tuple[int, int]:
    """Return where the lines start and stop that stand between the headings echoed before and after this link."""
    start = 0
    for index, link in enumerate(chain):
        if link["says"] in lines[start:]:
            position = lines.index(link["says"], start)
            if index > at:
                return start, position
            start = position + 1
    return start, len(lines)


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


def _has_failure(runs: list[_Run]) -> bool:
    return any(run.passed is False for run in runs)


def _blame_for_exit_code(runs: list[_Run], lines: list[str]) -> None:
    """Mark a check as failed if nothing else on the line is likely to have failed."""
    suspects = [run for run in runs if run.passed is None and not run.link["masked"] and run.ends_the_line]
    found_no_folder = any("cd:" in line and ("o such file" in line or "can't cd" in line) for line in lines[:3])
    if not suspects or not suspects[-1].has_the_last_word or ends_with_a_search(suspects[-1].chain) or found_no_folder:
        return
    unproven = [run for run in suspects if not run.reported_a_pass and not run.let_another_run()]
    # A compiler that fails says so in a form that is known, so a failure without one is likelier another's.
    likely = [run for run in unproven if run.kind not in ("build", "types")]
    (likely or unproven or suspects[-1:])[0].passed = False


def _blame_for_reports(runs: list[_Run]) -> None:
    """Share out the failures in one part of the output among the checks without a verdict that wrote to it."""
    group = [run for run in runs if run.passed is None]
    last = group[-1]
    # A check that has failed already may have written these too, as tests do a compiler's errors.
    anyones = ("build", "all", "types") if all(run.kind in ("test", "lint") for run in group) else ("build", "all")
    for kind in _WRITERS:
        if kind not in last.failures or (kind in anyones and _has_failure(runs)):
            continue
        suspects = _suspects(kind, group, last.failures[kind])
        named = [run for run in suspects if run.is_named_in(last.failures[kind])]
        for run in named or suspects[:1]:
            run.passed = False
        for run in suspects:
            run.in_doubt = not named
    if not _has_failure(runs) and last.ended_on_an_error():
        last.passed = False


def _suspects(kind: Kind, group: list[_Run], lines: list[str]) -> list[_Run]:
    """Return the checks that most likely wrote these lines, which report this kind of failure."""
    if kind in ("build", "types"):  # leave out those that a compiler's errors cannot have come from
        able = [run for run in group if not (run.kind == "test" and run.reported_a_pass)]
        if all("_test.go:" in line for line in lines):
            able = [run for run in able if run.words[:2] != ["go", "build"]]
        group = able or group
    group = [run for run in group if not run.let_another_run()]
    # Tests and formatters report on each part, whereas the others say that they passed only if all of it did.
    group = [run for run in group if run.kind in ("test", "format", "all") or not run.reported_a_pass] or group
    for writer in _WRITERS[kind]:
        if suspects := [run for run in group if run.kind == writer]:
            return suspects
    return [run for run in group if kind == "all" or not run.reported_a_pass]
