"""Where the marks of the context chart go. The template draws them as SVG."""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from harness.base import clock
from harness.base.steps import Step

_MOST_POINTS = 600
_MOST_TICKS = 8


class _Count(NamedTuple):
    request: float  # from 1. What a compaction leaves lies half way between two requests
    used: int
    ts: str

    @property
    def caption(self) -> str:
        name = f"Request {self.request}" if self.request % 1 == 0 else "After compaction"
        return f"{name}: {self.used:,} tokens, {clock.to_the_minute(self.ts)}"


class Chart:
    width = 960
    height = 260
    left = 72
    right = width - 130  # leaves room for the labels of the thresholds
    top = 22
    bottom = height - 26

    def __init__(self, counts: list[_Count], compactions: list[float], limit: int | None, percents: list[int]) -> None:
        places = [count.request for count in counts] + compactions
        self._first = min(places)
        self._last = max(places)
        self.requests = int(self._last)
        self.ceiling = max(limit or 1, *(count.used for count in counts))  # the tokens at the top
        self.points = [(self._x(count.request), self._y(count.used), count) for count in _peaks(counts)]
        levels = [(percent, limit * percent // 100) for percent in percents] if limit else []
        self.levels = [(percent, tokens, self._y(tokens)) for percent, tokens in levels]
        self.compactions = [self._x(request) for request in compactions]
        self.ticks = [(request, self._x(request)) for request in _round_numbers(self.requests)]

    def _x(self, request: float) -> float:
        span = self._last - self._first or 1
        return round(self.left + (self.right - self.left) * (request - self._first) / span, 1)

    def _y(self, tokens: float) -> float:
        return round(self.bottom - (self.bottom - self.top) * tokens / self.ceiling, 1)


def layout(steps: Iterable[Step], limit: int | None, thresholds: list[int]) -> Chart | None:
    """Return the chart of a session's context use by request, or None if its steps hold no count."""
    counts = []
    compactions = []
    requests = 0
    for step in steps:
        if step["kind"] == "compaction":
            compactions.append(requests + 0.5)
        elif step["kind"] != "tokens":
            continue
        if (used := step.get("used")) is not None:  # stored rows lack their empty keys
            is_request = step["kind"] == "tokens" and not step.get("fresh")
            requests += is_request
            counts.append(_Count(requests if is_request else requests + 0.5, used, clock.normal(step.get("ts"))))
    return Chart(counts, compactions, limit, thresholds) if counts else None


def _round_numbers(requests: int) -> list[int]:
    """Return the first request, and a few evenly spaced ones."""
    strides = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if requests <= stride * _MOST_TICKS)
    return sorted({1, *range(stride, requests + 1, stride)}) if requests else []


def _peaks(counts: list[_Count]) -> list[_Count]:
    """Thin out a long session, keeping the highest count of each stretch."""
    stride = math.ceil(len(counts) / _MOST_POINTS)
    return [max(counts[at : at + stride], key=lambda count: count.used) for at in range(0, len(counts), stride)]
