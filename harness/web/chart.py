"""Where the marks of the context chart go. The template draws them as SVG."""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from harness.base import clock
from harness.base.shapes import Step

WIDTH = 960
HEIGHT = 260
_LEFT = 64
_RIGHT = WIDTH - 130  # leaves room for the labels of the thresholds
_TOP = 22
_BOTTOM = HEIGHT - 26
_MOST_POINTS = 600


class Chart(TypedDict):
    width: int
    height: int
    left: int
    right: int
    top: float
    bottom: float
    ceiling: int  # the tokens at the top
    points: list[tuple[float, float, int]]  # x, y and tokens
    levels: list[tuple[str, int, float]]  # each threshold's label, tokens and y
    compactions: list[float]  # x
    start: str
    end: str


class _Count(NamedTuple):
    seconds: float
    used: int


def layout(steps: Iterable[Step], limit: int | None, thresholds: list[int]) -> Chart | None:
    """Return the chart of a session's context use, or None if its steps hold no count."""
    counts, compactions = _counts_and_compactions(steps)
    if not counts:
        return None
    times = [count.seconds for count in counts] + compactions
    start = min(times)
    end = max(times)
    ceiling = max(limit or 1, *(count.used for count in counts))

    def x(seconds: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (seconds - start) / ((end - start) or 1), 1)

    def y(tokens: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * tokens / ceiling, 1)

    return {
        "width": WIDTH,
        "height": HEIGHT,
        "left": _LEFT,
        "right": _RIGHT,
        "top": y(ceiling),
        "bottom": y(0),
        "ceiling": ceiling,
        "points": [(x(seconds), y(used), used) for seconds, used in _peaks(counts)],
        "levels": [(label, tokens, y(tokens)) for label, tokens in _levels(limit, thresholds)],
        "compactions": [x(seconds) for seconds in compactions],
        "start": clock.stamp(start),
        "end": clock.stamp(end),
    }


def _counts_and_compactions(steps: Iterable[Step]) -> tuple[list[_Count], list[float]]:
    counts = []
    compactions = []
    for step in steps:
        if step["kind"] != "tokens" and step["kind"] != "compaction":
            continue
        seconds = clock.to_seconds(step.get("ts"))
        if seconds is None:
            continue
        if step["kind"] == "compaction":
            compactions.append(seconds)
        used = step.get("used")  # a caller may pass rows as they are stored, without their empty keys
        if used is not None:
            counts.append(_Count(seconds, used))
    return counts, compactions


def _peaks(counts: list[_Count]) -> list[_Count]:
    """Thin out a long session, keeping the highest count of each stretch."""
    stride = math.ceil(len(counts) / _MOST_POINTS)
    stretches = [counts[at : at + stride] for at in range(0, len(counts), stride)]
    return [max(stretch, key=lambda count: count.used) for stretch in stretches]


def _levels(limit: int | None, thresholds: list[int]) -> list[tuple[str, int]]:
    if not limit:
        return []
    return [(f"{percent}%", limit * percent // 100) for percent in thresholds]
