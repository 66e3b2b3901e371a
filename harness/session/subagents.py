"""What a session's subagents did. Their calls and tokens count as the session's; their context is their own."""

import os
import time
from collections.abc import Iterable, Iterator

from harness import hosts
from harness.base import files
from harness.base.shapes import Json, Step
from harness.hosts import stream
from harness.session import audit
from harness.session.folder import Session

_REMEMBERED = 4  # ids that a subagent's parser keeps, since hundreds of subagents must not swell the parent's state


def new_steps(session: Session, cursors: dict[str, Json], seconds: float) -> list[Step]:
    """Return the steps that have not been read yet, oldest first, and move the cursors along."""
    deadline = time.monotonic() + seconds
    found: list[Step] = []
    for agent, path in _transcripts(session).items():
        cursor = stream.load_cursor(cursors.setdefault(f"{audit.AGENT_FLAG}{agent}", {}))
        left = deadline - time.monotonic()
        if left > 0 and os.path.isfile(path) and files.size(path) > cursor["offset"]:
            found += _as_its_parents(agent, stream.read(session.host, path, cursor, left))
            _trim(cursor["parser"])
    return sorted(found, key=lambda step: step["ts"])


def interleaved(own: Iterable[Step], theirs: list[Step]) -> Iterator[Step]:
    """Yield the session's own steps in their order, with its subagents' between them by time."""
    waiting = theirs[::-1]
    for step in own:
        while waiting and waiting[-1]["ts"] < step["ts"]:
            yield waiting.pop()
        yield step
    yield from reversed(waiting)


def _transcripts(session: Session) -> dict[str, str]:
    told = {flag.removeprefix(audit.AGENT_FLAG): session.flag_text(flag) for flag in session.flags(audit.AGENT_FLAG)}
    return hosts.transcript(session.host).subagents(session.transcript) | told


def _as_its_parents(agent: str, steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if step["inherited"]:
            continue
        if step["kind"] == "tokens":
            step["used"] = None
        if step["kind"] == "call" or step["kind"] == "tokens":
            step["agent"] = agent
            yield step


def _trim(parser: Json) -> None:
    for shelf in ("recent", "counted"):
        if shelf in parser:
            parser[shelf] = dict(list(parser[shelf].items())[-_REMEMBERED:])
