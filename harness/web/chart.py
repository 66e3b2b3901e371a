"""Where the marks of the context chart go. The template draws them as SVG."""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from harness.base import clock
from harness.base.steps import Step

WIDTH = 960
HEIGHT = 260
_LEFT = 72
_RIGHT = WIDTH - 130  # leaves room for the labels of the thresholds
_TOP = 22
_BOTTOM = HEIGHT - 26
_MOST_POINTS = 600
_MOST_TICKS = 8


class Chart(TypedDict):
    width: int
    height: int
    left: int
    right: int
    top: float
    bottom: float
    ceiling: int  # the tokens at the top
    points: list[tuple[float, float, int]]  # x, y and tokens
    captions: list[str]  # one for each point
    levels: list[tuple[str, int, float]]  # each threshold's label, tokens and y
    compactions: list[float]  # x
    requests: int
    ticks: list[tuple[int, float]]  # a request's number and x
    start: str
    end: str


class _Count(NamedTuple):
    request: float  # from 1. What a compaction leaves lies half way between two requests
    used: int
    ts: str


def layout(steps: Iterable[Step], limit: int | None, thresholds: list[int]) -> Chart | None:
    """Return the chart of a session's context use by request, or None if its steps hold no count."""
    counts, compactions = _counts_and_compactions(steps)
    if not counts:
        return None
    places = [count.request for count in counts] + compactions
    first = min(places)
    last = max(places)
    requests = int(last)
    ceiling = max(limit or 1, *(count.used for count in counts))

    def x(request: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (request - first) / ((last - first) or 1), 1)

    def y(tokens: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * tokens / ceiling, 1)

    shown = _peaks(counts)
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "left": _LEFT,
        "right": _RIGHT,
        "top": y(ceiling),
        "bottom": y(0),
        "ceiling": ceiling,
        "points": [(x(count.request), y(count.used), count.used) for count in shown],
        "captions": [_caption(count) for count in shown],
        "levels": [(label, tokens, y(tokens)) for label, tokens in _levels(limit, thresholds)],
        "compactions": [x(request) for request in compactions],
        "requests": requests,
        "ticks": [(request, x(request)) for request in _round_numbers(requests)],
        "start": counts[0].ts,
        "end": counts[-1].ts,
    }


def _counts_and_compactions(steps: Iterable[Step]) -> tuple[list[_Count], list[float]]:
    counts = []
    compactions = []
    requests = 0
    for step in steps:
        if step["kind"] != "tokens" and step["kind"] != "compaction":
            continue
        used = step.get("used")  # a caller may pass rows as they are stored, without their empty keys
        if step["kind"] == "compaction":
            compactions.append(requests + 0.5)
        if used is None:
            continue
        is_request = step["kind"] == "tokens" and not step.get("fresh")
        if is_request:
            requests += 1
        counts.append(_Count(requests if is_request else requests + 0.5, used, clock.normal(step.get("ts"))))
    return counts, compactions


def _caption(count: _Count) -> str:
    name = f"Request {count.request}" if count.request % 1 == 0 else "After compaction"
    return f"{name}: {count.used:,} tokens, {clock.to_the_minute(count.ts)}"


def _round_numbers(requests: int) -> list[int]:
    """Return the first request, and a few evenly spaced ones."""
    strides = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if requests <= stride * _MOST_TICKS)
    return sorted({1, *range(stride, requests + 1, stride)}) if requests else []


def _peaks(counts: list[_Count]) -> list[_Count]:
    """Thin out a long session, keeping the highest count of each stretch."""
    stride = math.ceil(len(counts) / _MOST_POINTS)
    stretches = [counts[at : at + stride] for at in range(0, len(counts), stride)]
    return [max(stretch, key=lambda count: count.used) for stretch in stretches]


def _levels(limit: int | None, thresholds: list[int]) -> list[tuple[str, int]]:
    if not limit:
        return []
    return [(f"{percent}%", limit * percent // 100) for percent in thresholds]
