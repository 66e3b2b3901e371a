"""A check in its place on a line: what it is joined to, and what its filters let through."""

from __future__ import annotations

import re

from harness.shell import signs
from harness.shell.check_kinds import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Check, Link

_SEARCHERS = ("grep", "egrep", "rg")
_PLAIN_FILTERS = (*_SEARCHERS, "tail", "head", "tee", "cat", "cut", "sed", "sort", "uniq")
_FILLED = 0.7  # of the lines that `head` lets through, since blank ones are not counted


class Run:
    """A check, with the part of the output that may be its own."""

    def __init__(self, check: Check, chain: list[Link], at: int, lines: list[str]) -> None:
        self.check = check
        self.at = at
        self.link = chain[at]
        self.kind = kind_of(check["words"])
        self.span = _span(chain, at, lines)
        self.lines = lines[self.span]
        self.passed: bool | None = None
        self.in_doubt = False  # a failure was reported that may be its own

    def reported_a_pass(self) -> bool:
        found = signs.passes(self.lines)
        return bool(found) if self.kind == "all" else self.kind in found

    def is_named_in(self, lines: list[str]) -> bool:
        names = [word.strip("./") for word in self.check["words"][1:] if not word.startswith("-")]
        last_name = re.escape(names[-1]) if names and names[-1] else r"\0"
        return any(re.search(rf"(?<![\w:-]){last_name}(?![\w-]|:[a-z])", line) for line in lines)


def is_launched(chain: list[Link], at: int) -> bool:
    end = end_of_conjunction(chain, at)
    return chain[end]["then"] == "&" and not any(link["program"] == "wait" for link in chain[end:])


def end_of_conjunction(chain: list[Link], at: int) -> int:
    """Return the last link of those that `&&` joins to this one."""
    while at + 1 < len(chain) and chain[at]["then"] == "&&":
        at += 1
    return at


def ends_with_a_search(chain: list[Link]) -> bool:
    """Tell whether the line's exit code may be that of a `grep`, which fails when it finds nothing."""
    programs = [chain[-1]["program"], *(words[0] for words in chain[-1]["filters"] if words)]
    return programs[-1] in _SEARCHERS


def counts_errors(run: Run) -> bool:
    """Tell whether the check's output is boiled down to a number, as by `grep -c error`."""
    if not run.lines or not run.lines[0].isdigit():
        return False
    filters = " | ".join(" ".join(words) for words in run.link["filters"])
    return bool(re.search(r"(?i)^grep -c .*(error|fail)|^grep (?!-v).*(error|fail).*\| wc -l$", filters))


def is_silence_a_pass(run: Run) -> bool:
    """Tell whether a failure would have come through the check's filters."""
    filters = [words for words in run.link["filters"] if words]
    if run.link["diverted"] or any(words[0] not in _PLAIN_FILTERS or "-c" in words for words in filters):
        return False
    searches = [words for words in filters if words[0] in _SEARCHERS]
    if searches:
        return all(re.search(r"(?i) -\w*v|fail|error", " ".join(words)) for words in searches)
    return run.kind != "test"  # tests say that they passed, whereas compilers and linters may say nothing


def was_cut_short(run: Run) -> bool:
    """Tell whether `head` may have cut off the check's verdict."""
    for words in run.link["filters"]:
        if words[:1] == ["head"]:
            count = re.search(r"\d+", " ".join(words))
            return len(run.lines) >= _FILLED * (int(count[0]) if count else 10)
    return False


def _span(chain: list[Link], at: int, lines: list[str]) -> slice:
    """Return the lines between the headings that the line echoes before and after this link."""
    start = 0
    for index, link in enumerate(chain):
        if not link["says"] or link["says"] not in lines[start:]:
            continue
        position = lines.index(link["says"], start)
        if index > at:
            return slice(start, position)
        start = position + 1
    return slice(start, len(lines))
