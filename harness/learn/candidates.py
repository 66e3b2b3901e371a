"""Stage 1: clustering signals and ranking the clusters. The same signals always give the same order."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from harness.base.shapes import Json
from harness.learn.signals import THRESHOLDS


@dataclass
class Candidate:
    type: str
    context: str
    signals: list[Json]
    weight: float  # TF-IDF, with sessions as the documents

    @property
    def id(self) -> str:
        return f"{self.type}-{self.context}"

    @property
    def sessions(self) -> set[str]:
        return {signal["session"] for signal in self.signals}

    @property
    def feature(self) -> str | None:
        """The one where it happened most."""
        feature: str | None = Counter(signal.get("feature") for signal in self.signals).most_common(1)[0][0]
        return feature

    @property
    def is_promotable(self) -> bool:
        return len(self.signals) >= THRESHOLDS.get(self.type, math.inf)


def ranked(signals: list[Json]) -> list[Candidate]:
    clusters = defaultdict(list)
    for signal in signals:
        clusters[signal["type"], signal["context"]].append(signal)
    per_session, found = Counter(signal["session"] for signal in signals), []
    for (kind, context), members in clusters.items():
        own = Counter(signal["session"] for signal in members)
        rarity = math.log((1 + len(per_session)) / (1 + len(own))) + 1
        weight = rarity * sum(count / per_session[session] for session, count in own.items())
        found.append(Candidate(kind, context, members, round(weight, 6)))
    return sorted(found, key=lambda each: (-len(each.signals), -each.weight, each.signals[0]["ts"], each.id))
