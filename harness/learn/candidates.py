"""Clustering signals and ranking the clusters. The same signals always give the same order."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from harness.learn.shapes import Signal, SignalType
from harness.learn.signals import THRESHOLDS


@dataclass
class Candidate:
    """The signals of one type and context."""

    type: SignalType
    context: str
    signals: list[Signal]
    weight: float  # TF-IDF, with sessions as the documents

    @property
    def id(self) -> str:
        return f"{self.type}-{self.context}"

    @property
    def sessions(self) -> set[str]:
        return {signal["session"] for signal in self.signals}

    @property
    def feature(self) -> str | None:
        """Return the feature in which it happened most."""
        counts = Counter(signal["feature"] for signal in self.signals)
        return max(counts, key=lambda feature: counts[feature])

    @property
    def is_promotable(self) -> bool:
        return self.type in THRESHOLDS and len(self.signals) >= THRESHOLDS[self.type]


def ranked(signals: list[Signal]) -> list[Candidate]:
    """Return the candidates, those with the most signals first, and then by weight and by age."""
    clusters = defaultdict(list)
    for signal in signals:
        clusters[signal["type"], signal["context"]].append(signal)
    per_session = Counter(signal["session"] for signal in signals)
    found = [
        Candidate(signal_type, context, members, _weight(members, per_session))
        for (signal_type, context), members in clusters.items()
    ]
    return sorted(found, key=_rank)


def _weight(members: list[Signal], per_session: Counter[str]) -> float:
    own = Counter(signal["session"] for signal in members)
    frequency = sum(count / per_session[session] for session, count in own.items())
    rarity = math.log((1 + len(per_session)) / (1 + len(own))) + 1
    return round(rarity * frequency, 6)


def _rank(candidate: Candidate) -> tuple[int, float, str, str]:
    return -len(candidate.signals), -candidate.weight, candidate.signals[0]["ts"], candidate.id
