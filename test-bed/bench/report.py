"""The benchmark's figures, whether they meet the targets, and the tables of docs/performance.md."""

import os
import platform
from dataclasses import dataclass, field
from statistics import median

_HOOK_MEMORY_TARGET = 60
_IMPORT_MEMORY_TARGET = 100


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
    seconds: dict[str, float]  # by command or request
    transcript_mb: int
    import_peak_mb: float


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
    rows = [[f"`{label}`", f"{seconds:.2f}"] for label, seconds in figures.seconds.items()]
    table = _table(["With 1,000 sessions and 100,000 log lines", "Seconds"], rows)
    peak = f"{figures.import_peak_mb:.0f} MB (target {_IMPORT_MEMORY_TARGET})"
    return f"{table}\n\nImporting a transcript of {figures.transcript_mb} MB peaked at {peak}."


def _cells(row: Row) -> list[str]:
    target = "; ".join(f"{each}×" if each else "none" for each in dict.fromkeys(row.targets()))
    return [row.label, target, *(f"{ratio:.2f}×" for ratio in row.ratios)]


def _table(heads: list[str], rows: list[list[str]]) -> str:
    rule = "|" + "---|" * len(heads)
    return "\n".join([_line(heads), rule, *map(_line, rows)])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
