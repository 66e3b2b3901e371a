"""Searching history, and opening a passage by its id."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from harness.base import ids
from harness.history import excerpts, indexing
from harness.history.index import STRIDE, Index
from harness.history.ranking import Ranking
from harness.history.reading import Excerpt, Stretch
from harness.history.terms import Question
from harness.project import Project

_OF_THE_BEST_SESSION = 3
_ID_OR_PIECE = re.compile(r"his-[0-9a-f-]*|[0-9a-f-]+", re.IGNORECASE)


class Scope(NamedTuple):
    """Which passages may be found."""

    since: str = ""
    host: str = ""
    admits: Callable[[str], bool] | None = None  # is asked with a session's id
    asking: tuple[str, str] = ("", "")  # a session, and the time from which its own words are still in its context


def search(project: Project, question: Question, scope: Scope, limit: int, width: int) -> list[Excerpt]:
    """Return excerpts of at most `width` characters: three of the best session, then one of each of the next."""
    return indexing.ask(project, lambda index: list(_excerpts(index, question, scope, limit, width)))


def fitting(project: Project, reference: str) -> list[Stretch]:
    """Return the passages whose id starts or ends so, but no more than it takes to show that there are several."""
    piece = ids.bare(reference)
    if not _ID_OR_PIECE.fullmatch(piece):
        return []

    def read(index: Index) -> list[Stretch]:
        addresses = index.addresses_by_id(piece)
        return list(filter(None, (index.stretch(addresses[each]) for each in ids.fitting(piece, addresses)[:6])))

    return indexing.ask(project, read)


def _excerpts(index: Index, question: Question, scope: Scope, limit: int, width: int) -> Iterator[Excerpt]:
    ranking = Ranking(index, question)
    phrases = question.patterns
    addresses = set(ranking.rough)
    if phrases:
        resembling = index.resembling(max(question.phrases, key=len))
        addresses = {address for address, text in resembling if all(phrase.search(text) for phrase in phrases)}
    sessions = ranking.sessions(_within(index, addresses, scope))
    chosen = dict(islice(_worth_showing(index, question, _interleaved(sessions)), limit))
    marked = {term: ranking.weights[term] for term in question.to_mark(ranking.weights)}
    for address, stretch in chosen.items():
        after = None if address + 1 in chosen else index.stretch(address + 1)
        following = after["text"] if after and after["turn"] == stretch["turn"] else ""
        text = excerpts.window(stretch["text"], following, width, ranking.weights, phrases)
        marks = excerpts.marks(text, marked, phrases) or excerpts.marks(text, ranking.weights, [])
        is_partial = not question.is_met_in(f"{stretch['text']} {following}")
        yield {**stretch, "text": text, "marks": marks, "partial": is_partial}


def _within(index: Index, addresses: set[int], scope: Scope) -> set[int]:
    if scope.since:
        addresses &= index.since(scope.since)
    addresses -= index.of_session_since(*scope.asking)
    if not scope.host and not scope.admits:
        return addresses
    numbers = set()
    for number in {address // STRIDE for address in addresses}:
        session_id, host, _ = index.session(number)
        if scope.host in ("", host) and (scope.admits is None or scope.admits(session_id)):
            numbers.add(number)
    return {address for address in addresses if address // STRIDE in numbers}


def _interleaved(sessions: list[list[int]]) -> Iterator[int]:
    """Yield the best session's first three, each other session's first, and then the rest in rounds."""
    best, *others = sessions or [[]]
    yield from best[:_OF_THE_BEST_SESSION]
    yield from (addresses[0] for addresses in others)
    for each_round in zip_longest(best[_OF_THE_BEST_SESSION:], *(addresses[1:] for addresses in others)):
        yield from filter(None, each_round)


def _worth_showing(index: Index, question: Question, addresses: Iterable[int]) -> Iterator[tuple[int, Stretch]]:
    """Yield the passages, but none that has only a part of the one name that was asked for."""
    is_one_name = len(question.words) == 1 and len(question.words[0]) > 1 and not question.phrases
    for address in addresses:
        stretch = index.stretch(address)
        if stretch and (not is_one_name or question.is_met_in(stretch["text"])):
            yield address, stretch
