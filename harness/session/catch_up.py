"""Bringing a session's fold, audit log and history up to the end of its transcript."""

import os
import time
from collections.abc import Iterable, Iterator

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.shapes import Step
from harness.history import recording
from harness.history.shapes import StoredPart
from harness.project import health
from harness.session import audit, blanks
from harness.session.folder import Session
from harness.session.shapes import Fold
from harness.session.summary import Summary, advance

HOOK_SECONDS = 0.7
_PARTS_A_WRITE = 200


def catch_up(session: Session, seconds: float = HOOK_SECONDS) -> Summary:
    """Fold and log what is new. The offset is saved last, so a kill can only repeat lines, which readers drop."""
    if not os.path.isfile(session.transcript) or _is_forgotten(session):
        return session.summary
    from harness.hosts import stream

    state = session.fold
    compaction_before = _last_compaction(state["summary"])
    if session.offset and not stream.continues(session.transcript, state["cursor"]):
        state = blanks.fresh_fold()
    elif _needs_refolding(session):
        _refold(session, seconds)
        return session.summary
    elif not session.offset and files.size(session.transcript):
        state = blanks.fresh_fold()
    elif files.size(session.transcript) == session.offset and not _has_subagents(session):
        return session.summary
    offsets_before = _offsets(state)
    audit.log_steps(session, _recorded(session, state, _folded(session, state, seconds)))
    if _offsets(state) != offsets_before:
        session.save_fold(state)
    if _last_compaction(session.summary) != compaction_before:
        from harness.session.budget import note_compaction

        note_compaction(session, session.summary)
    return session.summary


def catch_up_if_writable(session: Session, seconds: float = float("inf")) -> Summary:
    """For commands, which may run where they cannot write: they then get the fold without saving it."""
    logged = files.modified(session.audit_log)
    active = max(logged, files.modified(session.transcript))
    try:
        summary = catch_up(session, seconds)
        if files.modified(session.audit_log) != logged:  # reading a dead session must not make it look active
            os.utime(session.audit_log, (active, active))
    except (OSError, HarnessError):
        return _fold_unsaved(session, seconds)
    return summary


def feed(session: Session, step: Step) -> None:
    """Fold a step from a payload, for a session that keeps no transcript."""
    advance(session.summary, step)
    recording.append(session.project, session.id, session.host, recording.parts_of(step, session.relative))
    session.save_fold(session.fold)


def _is_forgotten(session: Session) -> bool:
    return not session.offset and recording.is_forgotten(session.project, session.id)


def _last_compaction(summary: Summary) -> tuple[object, object]:
    """Return where the session was compacted, and how far it has run without that."""
    return summary["compacted_at"], summary["survived"]


def _has_subagents(session: Session) -> bool:
    """They may be at work while their parent writes nothing."""
    return bool(session.fold["agents"] or session.flags(audit.AGENT_FLAG))


def _offsets(state: Fold) -> list[object]:
    return [cursor.get("offset") for cursor in (state["cursor"], *state["agents"].values())]


def _needs_refolding(session: Session) -> bool:
    if session.offset:
        return any(session.fold["versions"].get(name, 1) < version for name, version in blanks.VERSIONS.items())
    return audit.has_steps(session)  # the fold was lost


def _refold(session: Session, seconds: float) -> None:
    """Fold from the start, beside the old state. That stays whole until this has reached the end."""
    from harness.base.locks import COMMAND_PATIENCE, locked
    from harness.hosts import stream

    with locked(session.lock_file, min(seconds, COMMAND_PATIENCE)):
        session.reload()
        if not _needs_refolding(session):
            return
        state = session.refold
        if state["versions"] != blanks.VERSIONS or not stream.continues(session.transcript, state["cursor"]):
            session.drop_refold()
            state = blanks.fresh_fold()
        deadline = time.monotonic() + seconds
        audit.log_steps(session, _recorded(session, state, _folded(session, state, seconds)), session.refold_log)
        if time.monotonic() > deadline and state["cursor"]["offset"] < files.size(session.transcript):
            session.save_refold(state)
            return
        summary = state["summary"]
        # Release 0.1 logged a fork's copy of its parent's calls, which are older than the fork.
        audit.take_in_refolded(session, "" if summary["parent"] else summary["started"])
        session.save_fold(state)
        session.drop_refold()


def _fold_unsaved(session: Session, seconds: float) -> Summary:
    session.reload()
    if os.access(session.transcript, os.R_OK) and not _is_forgotten(session):
        for _ in _folded(session, session.fold, seconds):
            pass
    return session.summary


def _folded(session: Session, state: Fold, seconds: float) -> Iterator[Step]:
    """Yield the new steps of the session and its subagents, each after it was folded into `state`."""
    from harness.hosts import stream
    from harness.session import subagents

    cursor = stream.load_cursor(state["cursor"])
    skipped_before = cursor["oversized"]
    delegated = subagents.new_steps(session, state["agents"], seconds / 4)
    for step in subagents.interleaved(stream.read(session.host, session.transcript, cursor, seconds), delegated):
        advance(state["summary"], step)
        yield step
    if cursor["oversized"] > skipped_before:
        cause = f"Skipped a line of over 4 MB in {session.transcript}."
        health.report(session.project, "transcript", cause, harmless=True)


def _recorded(session: Session, state: Fold, steps: Iterable[Step]) -> Iterator[Step]:
    """Yield the steps, and add them to history. If that cannot be written it raises, so that no offset passes them."""

    def relative(path: str) -> str:
        inside = session.relative(path)
        start = state["summary"]["first_cwd"]  # an imported session may have run in a folder that is gone
        return inside.removeprefix(f"{start}/") if start else inside

    parts: list[StoredPart] = []
    for step in steps:
        parts += recording.parts_of(step, relative)
        if len(parts) >= _PARTS_A_WRITE:
            recording.append(session.project, session.id, session.host, parts)
            parts = []
        yield step
    recording.append(session.project, session.id, session.host, parts)
