"""What the two rubrics share. A point can be lost only together with a flag that says what to do instead."""

from dataclasses import dataclass, field
from typing import Literal, get_args

DimensionName = Literal["sessionDiscipline", "discoveryEfficiency", "taskHygiene", "errorProtocol", "disclosureUse"]
DIMENSIONS: tuple[DimensionName, ...] = get_args(DimensionName)
FULL = 20
LOOKUP_WINDOW = 4  # the calls after one that found nothing, within which a lookup counts as recovery
_POINTS_FOR_SEARCHING = 15


@dataclass
class Dimension:
    score: int = FULL
    evidence: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def lose(self, points: int, flag: str) -> None:
        self.score = max(self.score - points, 0)
        self.flags.append(flag)

    def expect(self, points: int, met: bool, evidence: str, flag: str) -> None:
        """Record the evidence if the expectation is met, and lose the points otherwise."""
        if met:
            self.evidence.append(evidence)
        else:
            self.lose(points, flag)

    def or_else(self, evidence: str) -> "Dimension":
        """Set the evidence to the flags, or to `evidence` if nothing was lost, and return the dimension."""
        self.evidence = self.flags.copy() or [evidence]
        return self


def discovery(finds: int, lists: int, find: str, listing: str) -> Dimension:
    """Take points off if searches are less than 80% of the lookups. `find` and `listing` are the rubric's words."""
    dimension = Dimension(evidence=[f"{find}: {finds}, {listing}: {lists}"])
    lookups = finds + lists
    if lookups and finds / lookups < 0.8:
        lost = _POINTS_FOR_SEARCHING - rounded_share(_POINTS_FOR_SEARCHING, finds, lookups)
        dimension.lose(lost, f"{lists} of {lookups} lookups were {listing}. Use {find} instead.")
    return dimension


def rounded_share(scale: int, part: int, whole: int) -> int:
    """Return `scale * part / whole` with a half rounded up, where `round` would take the even number."""
    return (2 * scale * part + whole) // (2 * whole)
