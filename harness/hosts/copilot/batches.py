"""The calls of one request, which Copilot CLI's transcript lists when it starts their hooks."""

import os

from harness.base import clock, files, jsonl, lines
from harness.hosts.copilot.lag import time_of

_FURTHEST_BACK = 2_000_000  # bytes
_SAME_MOMENT = 0.02  # seconds between the payload's time and the row's


def has_just_one(transcript: str, moment: str, arguments: object) -> bool:
    """Return True only if the request whose hooks began at that moment is known to hold one such call."""
    began = clock.to_seconds(moment) or 0
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb", buffering=0) as file:
        starts = [
            line
            for line, _ in lines.backwards(file, max(files.size(transcript) - _FURTHEST_BACK, 0))
            if line.startswith(b'{"type":"hook.start"') and _is_at(line, began)
        ]
    inputs = [jsonl.object_at(jsonl.object_at(jsonl.parse(line), "data"), "input") for line in starts]
    return sum(call.get("args") == arguments for each in inputs for call in each.get("toolCalls", ())) == 1


def _is_at(line: bytes, moment: float) -> bool:
    return abs((clock.to_seconds(time_of(line)) or 0) - moment) < _SAME_MOMENT
