"""The calls of one request, which Copilot CLI's transcript lists when it starts their hooks."""

import os

from harness.base import files, jsonl, lines
from harness.hosts.copilot.lag import time_of

_FURTHEST_BACK = 2_000_000  # bytes


def has_just_one(transcript: str, moment: str, arguments: object) -> bool:
    """Return True only if the request whose hooks began at that moment is known to hold one such call."""
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb", buffering=0) as file:
        starts = [
            line
            for line, _ in lines.backwards(file, max(files.size(transcript) - _FURTHEST_BACK, 0))
            if line.startswith(b'{"type":"hook.start"') and time_of(line) >= moment
        ]
    inputs = [jsonl.object_at(jsonl.object_at(jsonl.parse(line), "data"), "input") for line in starts]
    return sum(call.get("args") == arguments for each in inputs for call in each.get("toolCalls", ())) == 1
