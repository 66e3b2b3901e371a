"""Ranking passages by BM25, and sessions by their best passages. Lengths are near equal, so they do not count."""

import heapq
from collections import Counter
from collections.abc import Iterable

from harness.history.index import STRIDE, Index
from harness.history.terms import Idea, Question
from harness.memory.search import rarity

_SATURATION = 1.2
_NEIGHBOUR_SHARE = 0.6  # of a word that only the passage before or after has
_PAIR_WEIGHT = 0.4
_SHARES_OF_THE_BEST = (1, 0.5, 0.25)
_LENGTH_PENALTY = 0.1  # a long session has some match for anything
_CONTENDERS = 500
_MOST_OCCURRENCES = 40_000  # beyond these, the commonest terms are left out; they say the least
_SHORTEST_START = 5
_COMPLETION_WEIGHT = 0.8

Scores = dict[int, float]


class Ranking:
    """The scores of one question. `weights` has each term that counted, with what one occurrence of it is worth."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._lengths = index.lengths()
        self._total = sum(self._lengths.values())
        self.weights: dict[str, float] = {}
        ideas = _affordable(index, [completed(index, idea) for idea in question.ideas()])
        self._of_ideas = [self._scores(idea) for idea in ideas]
        pairs = [set(index.holders(" ".join(pair))) for pair in question.pairs() if self.weights.keys() >= set(pair)]
        self._pairs = [(holders, _PAIR_WEIGHT * rarity(len(holders), self._total)) for holders in pairs]
        self.rough: Scores = {}
        for scores in self._of_ideas:
            for address, score in scores.items():
                self.rough[address] = self.rough.get(address, 0) + score

    def sessions(self, addresses: Iterable[int]) -> list[list[int]]:
        """Return the best of these addresses by session. Both come best first, and the newer first among equals."""
        contenders = heapq.nlargest(_CONTENDERS, addresses, key=lambda address: self.rough.get(address, 0))
        scores = {address: self._score(address) for address in contenders}
        by_session: dict[int, list[int]] = {}
        for address in sorted(scores, key=lambda address: (-scores[address], address)):
            by_session.setdefault(address // STRIDE, []).append(address)
        overall = self._as_wholes(by_session)
        for number, best in by_session.items():
            overall[number] += sum(share * scores[each] for share, each in zip(_SHARES_OF_THE_BEST, best, strict=False))
            overall[number] /= self._lengths[number] ** _LENGTH_PENALTY
        order = sorted(by_session, key=lambda number: (overall[number], self._index.session(number)[2]), reverse=True)
        return [by_session[number] for number in order]

    def _scores(self, idea: Idea) -> Scores:
        best: Scores = {}
        for term, weight in idea.items():
            occurrences = self._index.occurrences(term)
            worth = weight * rarity(len(occurrences), self._total)
            self.weights[term] = worth
            by_count = {count: worth * _saturated(count) for count in set(occurrences.values())}
            for address, count in occurrences.items():
                if by_count[count] > best.get(address, 0):
                    best[address] = by_count[count]
        return best

    def _score(self, address: int) -> float:
        score = sum(worth for holders, worth in self._pairs if address in holders)
        for scores in self._of_ideas:
            beside = max(scores.get(address - 1, 0), scores.get(address + 1, 0))
            score += max(scores.get(address, 0), _NEIGHBOUR_SHARE * beside)
        return score

    def _as_wholes(self, numbers: Iterable[int]) -> Scores:
        """Score each session as one document, since a question's words are often spread over it."""
        usual_length = self._total / max(len(self._lengths), 1)
        wholes = dict.fromkeys(numbers, 0.0)
        for scores in self._of_ideas:
            holders = Counter(address // STRIDE for address in scores)
            worth = rarity(len(holders), len(self._lengths))
            for number in wholes.keys() & holders.keys():
                dilution = (1 + self._lengths[number] / usual_length) / 2
                wholes[number] += worth * _saturated(holders[number] / dilution)
        return wholes


def completed(index: Index, idea: Idea) -> Idea:
    """Add the terms that start with a word that is nowhere whole, such as a short commit hash."""
    completed = dict(idea)
    for term, weight in idea.items():
        is_long_enough = len(term) >= _SHORTEST_START or not term.isascii()
        if weight == 1 and is_long_enough and not index.frequency(term):
            completed |= dict.fromkeys(index.completions(term), _COMPLETION_WEIGHT)
    return completed


def _affordable(index: Index, ideas: list[Idea]) -> list[Idea]:
    """Keep the rarest terms that occur, as many as can be scored quickly. A weak term must be the rarer to stay."""
    weights = {term: weight for idea in ideas for term, weight in idea.items()}
    frequencies = {term: index.frequency(term) for term in weights}
    kept: set[str] = set()
    spent = 0
    for term in sorted(filter(frequencies.get, weights), key=lambda term: frequencies[term] / weights[term] ** 4):
        spent += frequencies[term]
        if kept and spent > _MOST_OCCURRENCES:
            break
        kept.add(term)
    return [{term: weight for term, weight in idea.items() if term in kept} for idea in ideas if kept & idea.keys()]


def _saturated(count: float) -> float:
    return count * (_SATURATION + 1) / (count + _SATURATION)
