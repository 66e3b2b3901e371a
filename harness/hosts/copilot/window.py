"""Where Copilot CLI compacts: at 80% of the prompt limit that it logs with each request."""

import os

from harness.project.paths import Project

_SHARE = 0.8
_SHARE_AT_WHICH_IT_WAITS = 0.95


def compaction_points(
    project: Project | None, model: str, window: int | None, version: str = ""
) -> list[tuple[int, str]]:
    if not window:
        return []
    chosen = _chosen_share()
    first = (round(window * chosen), "host-settings") if chosen else (round(window * _SHARE), "host-rule")
    later = (round(window * _SHARE_AT_WHICH_IT_WAITS), window)
    return [first, *((point, "host-rule") for point in later if point > first[0])]


def _chosen_share() -> float:
    try:
        share = float(os.environ.get("COPILOT_BACKGROUND_COMPACTION_THRESHOLD", ""))
    except ValueError:
        return 0
    return share if 0 < share <= 1 else 0
