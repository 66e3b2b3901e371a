"""Copilot CLI writes its transcript only once 0.1 s have passed without a new row.

So a hook sees nothing of a run of quick calls, however long that is, unless it waits.
"""

import os
import time

from harness.base import lines

# The longest waits, in seconds.
WAIT_AT_STOP = 0.4  # the payload lacks the reply; what comes later is read by the next hook
WAIT_AT_COMPACTION = 5.0  # what is missing now is missing from the snapshot, and from what the model is told next
_STAMP = b'"timestamp":"'


def await_rows(transcript: str, moment: str, seconds: float) -> None:
    """Wait until all that happened before the moment is written. The host logs the start of a hook at that time."""
    deadline = time.monotonic() + seconds
    while os.path.isfile(transcript) and _last_time(transcript) < moment and time.monotonic() < deadline:
        time.sleep(0.01)


def _last_time(transcript: str) -> str:
    """It is empty while the last row is half written."""
    with open(transcript, "rb", buffering=0) as file:
        line, _ = next(lines.backwards(file, 0), (b"", 0))
    return time_of(line)


def time_of(line: bytes) -> str:
    """Return a row's time without parsing it. It stands after the row's data."""
    _, found, rest = line.rpartition(_STAMP)
    return rest.partition(b'"')[0].decode(errors="replace") if found else ""
