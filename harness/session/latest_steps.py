"""What a session and its subagents did last, read from the ends of their transcripts.

It goes by no stored state, so it is current within a turn, and as quick for a transcript of any size.
"""

import heapq
import os
from collections.abc import Iterator

from harness.base import files
from harness.base.steps import CallStep, PromptStep
from harness.hosts import stream
from harness.session import Session
from harness.session.catch_up import subagent_transcripts

_FIRST_WINDOW = 256 * 1024
_GROWTH = 4


def newest_first(session: Session) -> Iterator[CallStep | PromptStep]:
    """Yield the person's prompts and everybody's calls, by when they began. It reads only as far back as is asked."""
    if not os.path.isfile(session.transcript):
        return iter(())
    streams = [_backwards(session.host, session.transcript)]
    for path in sorted(filter(os.path.isfile, set(subagent_transcripts(session).values()))):
        streams.append(step for step in _backwards(session.host, path) if step["kind"] == "call")
    return heapq.merge(*streams, key=lambda step: step["ts"], reverse=True)


def _backwards(host: str, path: str) -> Iterator[CallStep | PromptStep]:
    given: set[str] = set()
    window = _FIRST_WINDOW
    start = files.size(path)
    while start > 0:
        start = max(start - window, 0)
        window *= _GROWTH
        found = _steps_from(host, path, start)
        yield from (step for key, step in reversed(found.items()) if key not in given)
        given.update(found)


def _steps_from(host: str, path: str, start: int) -> dict[str, CallStep | PromptStep]:
    """Return the steps after an offset. A call that ended in the background stands where it was launched."""
    cursor = stream.load_cursor({})
    if start:
        list(stream.read(host, path, cursor, seconds=0))  # the first row tells whose file this is
        cursor["offset"] = max(start, cursor["offset"])
    found: dict[str, CallStep | PromptStep] = {}
    for step in stream.read(host, path, cursor):
        if step["kind"] == "prompt":
            found[step["ts"] + step["text"]] = step
        elif step["kind"] == "call":
            key = step["id"] or step["ts"] + step["digest"]
            step["ts"] = found.get(key, step)["ts"]
            found[key] = step
    return found
