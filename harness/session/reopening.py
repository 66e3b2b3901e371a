"""After a compaction that no SessionStart follows, the next hook that reaches the model says what that would have."""

import time

from harness import hosts
from harness.memory.store import Memory
from harness.project import health
from harness.project.shapes import Slots
from harness.session import opening
from harness.session.catch_up import catch_up
from harness.session.folder import COMPACTING, Session

_LONGEST_COMPACTION = 600  # seconds; one that has not ended by then has failed


def follow_compaction(session: Session, slots: Slots) -> str:
    """Return where the work stands, once. When the context has shrunk, re-arm what is said once per compaction."""
    announced = session.flag_text(COMPACTING)
    has_ended = announced.isdecimal() and catch_up(session)["compactions"] > int(announced)
    if not has_ended and not _may_be_under_way(session):
        session.drop_compaction()
        return ""
    # What is added while it is under way survives, and so is in the first request that has the summary.
    text = _reopen(session, slots) if session.claim_telling_after_compaction() else ""
    if has_ended:
        session.end_compaction()
    return text


def _may_be_under_way(session: Session) -> bool:
    age = time.time() - session.flag_time(COMPACTING)
    return hosts.facts(session.host).COMPACTS_IN_BACKGROUND and age < _LONGEST_COMPACTION


def _reopen(session: Session, slots: Slots) -> str:
    memory = None
    with health.Guarded(session.project, "after compaction: memory"):
        memory = Memory(session.project, slots["archive_after_days"])
    text, kept = opening.compose(session, slots, memory, "compact", session.command)
    session.note_opening(kept, compacted=False)
    return text
