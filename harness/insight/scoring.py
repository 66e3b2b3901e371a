"""What the two rubrics share. A point can be lost only together with a flag that says what to do instead."""

from dataclasses import dataclass, field

DIMENSIONS = ("sessionDiscipline", "discoveryEfficiency", "taskHygiene", "errorProtocol", "disclosureUse")
FULL = 20
LOOKUP_WINDOW = 4


@dataclass
class Dimension:
    score: int = FULL
    evidence: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def lose(self, points: int, flag: str) -> None:
        self.score = max(self.score - points, 0)
        self.flags.append(flag)

    def expect(self, points: int, met: bool, evidence: str, flag: str) -> None:
        if met:
            self.evidence.append(evidence)
        else:
            self.lose(points, flag)

    def or_else(self, evidence: str) -> "Dimension":
        """For a dimension of deductions: the evidence is what was deducted, or that nothing was."""
        self.evidence = self.flags.copy() or [evidence]
        return self


def discovery(finds: int, lists: int, shows: int, names: tuple[str, str, str]) -> Dimension:
    (find, listing, show), total, dimension = names, finds + lists, Dimension()
    dimension.evidence.append(f"{find}: {finds}, {listing}: {lists}")
    if not total:
        dimension.lose(5, f"There were no {find}. Use them to find all that the work touches.")
    elif finds * 5 < total * 4:
        rounded_half_up = (30 * finds + total) // (2 * total)
        dimension.lose(15 - rounded_half_up, f"{lists} of {total} lookups were {listing}. Use {find} instead.")
    dimension.expect(5, shows > 0, f"{show}: {shows}", f"There were no {show}. Open what you find before acting on it.")
    return dimension
