"""Bringing a session's fold and audit log up to the end of its transcript."""

from __future__ import annotations

import os
import time
from itertools import islice

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.project import health, slots
from harness.session import summary as summaries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.base.shapes import Json, Step
    from harness.session.folder import Session

HOOK_SECONDS = 0.7
_BATCH = 2000
_LOGGED = ("prompt", "call", "skill", "doc", "compaction")


def catch_up(session: Session, seconds: float = HOOK_SECONDS) -> Json:
    """The summary. Steps are logged before the offset is saved, so a kill can only repeat lines, which readers drop."""
    state, path = session.read("fold"), session.transcript
    if not _is_sound(state):
        state.clear()
        state.update(cursor={}, summary=summaries.blank(), agents={})
    summary: Json = state["summary"]
    if not os.path.isfile(path):
        return summary
    from harness.hosts import stream

    if state["cursor"] and not stream.continues(path, state["cursor"]):
        summary = summaries.blank()
        state.update(cursor={}, summary=summary)
    cursor, before = state["cursor"], (state["cursor"].get("oversized", 0), summary.get("compacted_at"))
    moved = _catch_up_agents(session, state["agents"], seconds / 4)
    if files.size(path) != cursor.get("offset"):
        _log(session, _folded(summary, stream.read(session.host, path, cursor, seconds)))
        moved = True
    if moved:
        session.write("fold", state)
    if cursor.get("oversized", 0) > before[0]:
        health.report(session.project, "transcript", f"Skipped a line of over 4 MB in {path}.", harmless=True)
    if summary.get("compacted_at") != before[1]:
        from harness.session.budget import note_compaction

        note_compaction(session, summary)
    return summary


def catch_up_if_writable(session: Session, seconds: float = float("inf")) -> Json:
    """For commands, which may run where they cannot write: they then get the fold without saving it."""
    active = max(files.modified(session.audit_log), files.modified(session.transcript))
    try:
        logged, summary = files.size(session.audit_log), catch_up(session, seconds)
        if files.size(session.audit_log) != logged:  # reading a dead session must not make it look active
            os.utime(session.audit_log, (active, active))
        return summary
    except (OSError, HarnessError):
        from harness.hosts import stream

        state = files.read_json(f"{session.folder}/fold.json")
        if not _is_sound(state):
            state = {"cursor": {}, "summary": summaries.blank()}
        if os.access(session.transcript, os.R_OK):
            for step in stream.read(session.host, session.transcript, state["cursor"], seconds):
                summaries.advance(state["summary"], step)
        session.read("fold").update(state)
        return session.summary


def feed(session: Session, step: Step) -> None:
    """A step from a payload, for a session that keeps no transcript."""
    summaries.advance(catch_up(session), step)
    session.write("fold", session.read("fold"))


def _is_sound(state: Json) -> bool:
    if not all(isinstance(state.get(key), dict) for key in ("cursor", "summary", "agents")):
        return False
    shaped = all(type(state["summary"].get(key)) is type(value) for key, value in summaries.blank().items())
    return shaped and type(state["cursor"].get("offset", 0)) is int


def _folded(summary: Json, steps: Iterable[Step]) -> Iterable[Step]:
    for step in steps:
        summaries.advance(summary, step)
        if step["kind"] in _LOGGED or step.get("used") or step.get("replace"):
            yield step


def _log(session: Session, steps: Iterable[Step]) -> None:
    wanted, remaining = "audit" not in slots.current(session.project)["disable"], iter(steps)
    while batch := list(islice(remaining, _BATCH)):
        jsonl.append(session.audit_log, batch if wanted else ())


def _catch_up_agents(session: Session, cursors: Json, seconds: float) -> bool:
    """A subagent's transcript gives the outcomes of its calls, and nothing else."""
    from harness.hosts import stream

    moved, deadline = False, time.monotonic() + seconds
    for flag in session.flags("agent-"):
        path = files.read_text(session.flag_file(flag))
        cursor = cursors.setdefault(flag, {})
        if os.path.isfile(path) and files.size(path) > cursor.get("offset", 0) and time.monotonic() < deadline:
            steps = stream.read(session.host, path, cursor, deadline - time.monotonic())
            agent: Step = {"agent": flag.removeprefix("agent-")}
            _log(session, (step | agent for step in steps if step["kind"] == "call"))
            for shelf in ("recent", "counted"):  # hundreds of subagents must not swell the parent's state
                cursor["parser"].pop(shelf, None)
            moved = True
    return moved
