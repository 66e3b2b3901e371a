"""Copilot CLI writes its transcript a moment late, and its Stop payload does not have the reply."""

import os
import time

from harness.base import lines

_LONGEST_WAIT = 0.4  # seconds; the rows usually come within 0.1
_STAMP = b'"timestamp":"'


def await_rows(transcript: str, moment: str) -> None:
    """Wait until all that happened before the moment is written. The host logs the start of a hook at that time."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while "" < _last_time(transcript) < moment and time.monotonic() < deadline:
        time.sleep(0.01)


def _last_time(transcript: str) -> str:
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb", buffering=0) as file:
        line, _ = next(lines.backwards(file, 0), (b"", 0))
    return time_of(line)


def time_of(line: bytes) -> str:
    """Return a row's time without parsing it. It stands after the row's data."""
    _, found, rest = line.rpartition(_STAMP)
    return rest.partition(b'"')[0].decode(errors="replace") if found else ""
