"""Which session last worked on a branch, and the copy of its scratchpad that is kept for people."""

import time

from harness.base import files
from harness.project import Project
from harness.session import Session, scratchpad
from harness.session.catch_up import catch_up_if_writable
from harness.session.summary import Summary
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import Section, Sections

_ACTIVE_SECONDS = 15 * 60
_MOST_TRIED = 200


def mark(session: Session, when: float | None = None) -> None:
    """Note that the session has a turn on its branch. The prompt does so too, as Stop may not fire."""
    sessions.note_work(session.record, session.id, session.branch, when or time.time())


def counts_as_work(session: Session, summary: Summary) -> bool:
    if summary["changes"] or session.notes:
        return True
    return not session.headless and scratchpad.has_begun(session, summary)


def newest(project: Project, other_than: str = "") -> Session | None:
    deadline = time.monotonic() + 0.5
    for session_id in sessions.on_branch(records.of(project), project.branch)[:_MOST_TRIED]:
        session = Session(project, session_id)
        seconds = max(deadline - time.monotonic(), 0.01)
        if session_id != other_than and counts_as_work(session, catch_up_if_writable(session, seconds)):
            return session
    return None


def is_active(session: Session) -> bool:
    return not session.turn["ended"] and time.time() - session.last_active < _ACTIVE_SECONDS


def publish(session: Session, summary: Summary) -> Sections:
    """Write the copy of the scratchpad. Return what it was made of."""
    sections = scratchpad.sections(session, summary)
    if counts_as_work(session, summary):
        adopt_foreign_copy(session.project)
        files.replace(_copy(session.project), scratchpad.render(sections).encode(errors="replace"))
    return sections


def _copy(project: Project) -> str:
    return project.personal("state/scratchpad.md")


def adopt_foreign_copy(project: Project) -> None:
    """CCC-MAGI's one scratchpad stands where our copy goes, so it becomes a snapshot before it is written over."""
    text = foreign_copy(project)
    if not text:
        return
    from harness.base import clock
    from harness.base.locks import HOOK_PATIENCE
    from harness.memory import entries, places, writer

    fields = {
        "feature": None,
        "branch": project.branch,
        "focus": _section_of(text, "objective") or "An earlier scratchpad",
        "next_intent": _section_of(text, "next"),
        "details": text[:15_000],
        "source": "legacy-scratchpad",
    }
    written = clock.stamp(files.modified(_copy(project)))
    entry = entries.complete(entries.make(entries.SNAPSHOT, fields, ts=written, seed=text))
    _, snapshots_file = places.recall_files(project)
    if entry["id"].encode() not in files.read_bytes(snapshots_file):
        writer.save_personal(project, [entry], HOOK_PATIENCE)


def _section_of(text: str, name: Section) -> str:
    return text.partition(f"## {scratchpad.HEADINGS[name]}")[2].partition("\n#")[0].strip()


def foreign_copy(project: Project) -> str:
    text = files.read_text(_copy(project))
    return "" if text.startswith(f"{scratchpad.TITLE}\n") else text.strip()
