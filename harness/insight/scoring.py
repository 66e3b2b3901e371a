"""What the two rubrics share. A point can be lost only together with a flag that says what to do instead."""

from dataclasses import dataclass, field

from harness.insight.shapes import DimensionName

DIMENSIONS: tuple[DimensionName, ...] = (
    "sessionDiscipline",
    "discoveryEfficiency",
    "taskHygiene",
    "errorProtocol",
    "disclosureUse",
)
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


def discovery(finds: int, lists: int, shows: int, names: tuple[str, str, str]) -> Dimension:
    """Score searching over listing, and opening what was found. `names` are the rubric's words for the three."""
    find, listing, show = names
    dimension = Dimension(evidence=[f"{find}: {finds}, {listing}: {lists}"])
    if not finds and not lists:
        dimension.lose(5, f"There were no {find}. Use them to find all that the work touches.")
    lose_for_listing(dimension, finds, lists, (find, listing))
    dimension.expect(5, shows > 0, f"{show}: {shows}", f"There were no {show}. Open what you find before acting on it.")
    return dimension


def lose_for_listing(dimension: Dimension, finds: int, lists: int, names: tuple[str, str]) -> None:
    """Take points off if searches are less than 80% of the lookups."""
    find, listing = names
    lookups = finds + lists
    if lookups and finds / lookups < 0.8:
        lost = _POINTS_FOR_SEARCHING - rounded_share(_POINTS_FOR_SEARCHING, finds, lookups)
        dimension.lose(lost, f"{lists} of {lookups} lookups were {listing}. Use {find} instead.")


def rounded_share(scale: int, part: int, whole: int) -> int:
    """Return `scale * part / whole` with a half rounded up, where `round` would take the even number."""
    return (2 * scale * part + whole) // (2 * whole)
