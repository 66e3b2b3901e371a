"""What goes with age: working folders that have long been idle, and history only after `history_days`."""

import time

from harness.base import clock, files
from harness.history import store
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session import lasting, listing, lookup
from harness.session.folder import Session, all_sessions

_SECONDS = 0.3
_LARGEST_TRANSCRIPT = 20_000_000  # bytes that a session start may have to fold, to save a story


def remove_what_is_due(project: Project, slots: Slots, present: float, working_days: int) -> bool:
    """Remove what is too old at that time. Return False if time ran out, and some is left."""
    expired = _expired(project, present - slots["history_days"] * clock.DAY) if slots["history_days"] else []
    idle = [each for each in all_sessions(project) if _is_idle(each, present - working_days * clock.DAY)]
    deadline = time.monotonic() + _SECONDS
    for session in expired:
        store.remove(project, session.id)
        session.remove_folder()
        lasting.remove(project, session.id)
        if time.monotonic() > deadline:
            return False
    for session in idle:
        if session.exists and files.size(session.transcript) < _LARGEST_TRANSCRIPT:
            listing.row(project, slots, session.id)
            session.remove_folder()
        if time.monotonic() > deadline:
            return False
    return True


def _is_idle(session: Session, cutoff: float) -> bool:
    """An imported session was last active long ago, but its files are as new as the import."""
    if session.last_active >= cutoff:
        return False
    written = [files.modified(f"{session.folder}/{name}") for name in files.names(session.folder)]
    return max(written, default=files.modified(session.folder)) < cutoff


def _expired(project: Project, cutoff: float) -> list[Session]:
    sessions = [Session(project, session_id) for session_id in lookup.known_ids(project)]
    oldest_kept = clock.stamp(cutoff)
    return [session for session in sessions if _last_activity(session) < oldest_kept]


def _last_activity(session: Session) -> str:
    """A session that was just resumed is newer than its row."""
    known = listing.last_known_time(session, lasting.read(session.project, session.id))
    return max(known, clock.stamp(session.last_active))
