"""Where the marks of the context chart go. The template draws them as SVG."""

from harness.base import clock
from harness.base.shapes import Json

WIDTH, HEIGHT = 960, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 130, 22, 26
_MOST_POINTS = 600


def layout(steps: list[Json], limit: int | None, thresholds: list[int]) -> Json | None:
    timed = [(clock.to_seconds(step.get("ts")), step) for step in steps if step.get("kind") in ("tokens", "compaction")]
    marks = [(seconds, step) for seconds, step in timed if seconds is not None]
    counts = [(seconds, step["used"]) for seconds, step in marks if step.get("used") is not None]
    if not counts:
        return None
    start, end = min(seconds for seconds, _ in marks), max(seconds for seconds, _ in marks)
    ceiling = max(limit or 1, *(used for _, used in counts))

    def x(seconds: float) -> float:
        return round(_LEFT + (WIDTH - _LEFT - _RIGHT) * (seconds - start) / ((end - start) or 1), 1)

    def y(tokens: float) -> float:
        return round(HEIGHT - _BOTTOM - (HEIGHT - _TOP - _BOTTOM) * tokens / ceiling, 1)

    stride = -(-len(counts) // _MOST_POINTS)
    peaks = [max(counts[at : at + stride], key=lambda count: count[1]) for at in range(0, len(counts), stride)]
    levels = [(f"{percent}%", limit * percent // 100) for percent in thresholds] if limit else []
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "left": _LEFT,
        "right": WIDTH - _RIGHT,
        "top": y(ceiling),
        "bottom": y(0),
        "ceiling": ceiling,
        "points": [(x(seconds), y(used), used) for seconds, used in peaks],
        "levels": [(label, tokens, y(tokens)) for label, tokens in levels],
        "compactions": [x(seconds) for seconds, step in marks if step["kind"] == "compaction"],
        "start": clock.stamp(start),
        "end": clock.stamp(end),
    }
