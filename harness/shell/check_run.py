"""A check in its place on a line: what it is joined to, and which part of the output may be its own."""

from __future__ import annotations

import re

from harness.base.shapes import Check, Link
from harness.shell import signs
from harness.shell.check_kinds import kind_of

SEARCHERS = ("grep", "egrep", "rg")
_FILLED = 0.5  # of the lines that `head` lets through, since blank ones are not counted
# These neither fail nor write errors, as a rule.
_HARMLESS = ("", "cd", "pushd", "echo", "printf", "true", "set", "pwd", "sleep", "source", ".")


class Run:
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
        return are_harmless(self.chain[self.at + 1 :])

    def guards(self, other: Run) -> bool:
        """Tell whether the other check runs only if this one passes."""
        return not self.link["masked"] and self.at < other.at <= self.end

    def reported_a_pass(self) -> bool:
        return signs.passes(self.lines, self.kind) > 0

    def was_cut_short(self) -> bool:
        """Tell whether `head` may have cut off its verdict."""
        return any(len(self.lines) >= _FILLED * lines_kept(words) for words in self.filters if words[0] == "head")

    def own_lines(self) -> list[str]:
        """Return its lines without those that the line echoes."""
        echoed = [link["says"] for link in self.chain]
        return [line for line in self.lines if line not in echoed]

    def has_started(self) -> bool:
        """Tell whether it has run, given that the line succeeded."""
        joint = self.chain[self.at - 1]["then"] if self.at else ";"
        return joint == ";" or (joint == "&&" and (self.ends_the_line() or are_harmless(self.chain[: self.at])))

    def is_searched(self) -> bool:
        return any(words[0] in SEARCHERS for words in self.filters)

    def is_named_in(self, lines: list[str]) -> bool:
        """Tell whether the lines name its task or its last path."""
        names = [word.strip("./") for word in self.check["words"][1:] if not word.startswith("-")]
        if not names or not names[-1]:
            return False
        name = re.compile(rf"(?<![\w:-]){re.escape(names[-1])}(?![\w-]|:[a-z])")
        return any(map(name.search, lines))


def lines_kept(words: list[str]) -> int:
    """Return how many lines a `head` or `tail` lets through, or 0 if that is not plain."""
    count = "".join(words[1:]).lstrip("-n") or "10"
    return int(count) if count.isdecimal() else 0


def are_harmless(links: list[Link]) -> bool:
    return all(link["program"] in _HARMLESS for link in links)


def ends_with_a_search(chain: list[Link]) -> bool:
    """Tell whether the line's exit code may be that of a `grep`, which fails when it finds nothing."""
    programs = [chain[-1]["program"], *(words[0] for words in chain[-1]["filters"] if words)]
    return programs[-1] in SEARCHERS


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
