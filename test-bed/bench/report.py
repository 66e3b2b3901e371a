"""The benchmark's figures, whether they meet the targets, and the tables of docs/performance.md."""

import os
import platform
from dataclasses import dataclass, field
from statistics import median

_HOOK_MEMORY_TARGET = 60
IMPORT_MEMORY_TARGET = 100
_LEARN_MEMORY_TARGET = 200
LEARN = "`learn`"
SEARCH = "`search`"
SEARCH_AFTER_FORGETTING = "The first `search` after `forget --session`"
_GROWTH_TARGETS = {LEARN: 10, "`GET /patterns`": 2, "`audit`": 2}  # with ten times the sessions
_AFTER_FORGETTING_TARGET = 2  # times any search
_UNNOTICED_SECONDS = 0.2  # below this, a ratio is noise


@dataclass
class Row:
    label: str
    target: float | None
    ratios: list[float] = field(default_factory=list)  # one for each column
    other_targets: dict[int, float | None] = field(default_factory=dict)  # of the columns that have their own

    def targets(self) -> list[float | None]:
        return [self.other_targets.get(column, self.target) for column in range(len(self.ratios))]


@dataclass
class HookFigures:
    columns: list[str] = field(default_factory=list)
    rows: dict[str, Row] = field(default_factory=dict)
    floors: list[float] = field(default_factory=list)  # seconds
    peaks: list[float] = field(default_factory=list)  # MB


@dataclass
class ReportFigures:
    counts: list[int]  # of sessions
    seconds: dict[str, list[float]] = field(default_factory=dict)  # by command or request, one for each count
    learn_peak_mb: float = 0  # at the last count

    def limit(self, label: str) -> float | None:
        """Return the seconds that it may take at the last count."""
        if label == SEARCH_AFTER_FORGETTING:
            return _AFTER_FORGETTING_TARGET * self.seconds[SEARCH][-1]
        if label not in _GROWTH_TARGETS:
            return None
        return max(_GROWTH_TARGETS[label] * self.seconds[label][0], _UNNOTICED_SECONDS)

    def meet_targets(self) -> bool:
        is_quick = all(taken[-1] <= (self.limit(label) or taken[-1]) for label, taken in self.seconds.items())
        return is_quick and self.learn_peak_mb <= _LEARN_MEMORY_TARGET


def meets_targets(figures: HookFigures) -> bool:
    if any(peak > _HOOK_MEMORY_TARGET for peak in figures.peaks):
        return False
    cells = [cell for row in figures.rows.values() for cell in zip(row.ratios, row.targets(), strict=True)]
    return all(ratio <= target for ratio, target in cells if target)


def machine() -> str:
    return f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def of_hooks(figures: HookFigures) -> str:
    table = _table(["Command", "Target", *figures.columns], [_cells(row) for row in figures.rows.values()])
    text = f"{table}\n\nThe floor was {median(figures.floors) * 1000:.1f} ms."
    if figures.peaks:
        text += f" The peak memory of a hook was {max(figures.peaks):.0f} MB (target {_HOOK_MEMORY_TARGET})."
    return text


def of_reports(figures: ReportFigures) -> str:
    rows = []
    for label, taken in figures.seconds.items():
        limit = figures.limit(label)
        rows.append([label, *(f"{seconds:.2f}" for seconds in taken), f"{limit:.2f}" if limit else "none"])
    table = _table(["Seconds", *(f"{count:,} sessions" for count in figures.counts), "Target"], rows)
    return f"{table}\n\n`learn` peaked at {figures.learn_peak_mb:.0f} MB (target {_LEARN_MEMORY_TARGET})."


def of_import(transcript_mb: int, peak_mb: float) -> str:
    return f"Importing a transcript of {transcript_mb} MB peaked at {peak_mb:.0f} MB (target {IMPORT_MEMORY_TARGET})."


def _cells(row: Row) -> list[str]:
    target = "; ".join(f"{each}×" if each else "none" for each in dict.fromkeys(row.targets()))
    return [row.label, target, *(f"{ratio:.2f}×" for ratio in row.ratios)]


def _table(heads: list[str], rows: list[list[str]]) -> str:
    rule = "|" + "---|" * len(heads)
    return "\n".join([_line(heads), rule, *map(_line, rows)])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
