"""Which branch a session's work belongs to, and the copy of the newest scratchpad that is kept for people."""

import os
import time
from collections.abc import Iterator

from harness.base import clock, files
from harness.project import Project
from harness.session import Session, scratchpad
from harness.session.catch_up import catch_up_if_writable
from harness.session.summary import Summary
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import Section, Sections, Stay

COPY = "state/scratchpad.md"
_MOST_TRIED = 200
_MOMENT = 0.001


def mark_end_of_turn(session: Session) -> None:
    """A switch that the transcript did not show is dated as early as it can be, so that the turn's work follows it."""
    stays = sessions.stays(session.record, session.id)
    if stays and stays[-1].branch != session.branch:
        session.mark_work(stays[-1].worked_at + _MOMENT)
    session.mark_work()


def branch_at(stays: list[Stay], ts: str) -> str:
    """Return where a session with these stays, of which there must be one, was at that time."""
    seconds = (clock.to_seconds(ts) or 0) + _MOMENT / 2
    return next((stay for stay in reversed(stays) if stay.since <= seconds), stays[0]).branch


def worked_on(session: Session) -> list[str]:
    """Return the branches that its scratchpad is about, the chief one first.

    That is where it is, and the feature branch of its last change or note. To return to main is not to work there.
    """
    stays = sessions.stays(session.record, session.id)
    if not stays:
        return [session.branch]
    last = stays[-1]
    last_change = max([session.summary["edit_ts"], *(note["ts"] for note in session.notes.values())])
    changed_on = branch_at(stays, last_change) if last_change else last.branch
    if not session.project.feature_of(changed_on):
        return [last.branch]
    last_prompt = max(session.summary["prompt_ts"], session.turn["ts"])
    has_stayed = last_prompt > last_change and branch_at(stays, last_prompt) == last.branch
    return [last.branch, changed_on] if has_stayed or session.project.feature_of(last.branch) else [changed_on]


def is_in_another_checkout(session: Session) -> bool:
    root = session.row.root
    if root == session.project.root or not os.path.isdir(root):
        return False
    return Project(root).personal_root == session.project.personal_root


def counts_as_work(session: Session, summary: Summary) -> bool:
    if summary["changes"] or session.notes:
        return True
    return not session.headless and scratchpad.has_begun(session, summary)


def latest_first(project: Project, other_than: str = "") -> Iterator[Session]:
    """Yield the sessions whose work belongs to the present branch. A detached HEAD is shared with no other worktree."""
    deadline = time.monotonic() + 0.5
    branch = project.branch
    for session_id in sessions.on_branch(records.of(project), branch, _MOST_TRIED):
        session = Session(project, session_id)
        if session_id == other_than or (not branch and is_in_another_checkout(session)):
            continue
        summary = catch_up_if_writable(session, max(deadline - time.monotonic(), 0.01))
        if counts_as_work(session, summary) and branch in worked_on(session):
            yield session


def publish(session: Session) -> Sections:
    """Write the copy of the scratchpad, which only the main checkout has. Return what it was made of."""
    sections = scratchpad.sections(session, session.summary)
    if session.project.root == session.project.main and counts_as_work(session, session.summary):
        adopt_foreign_copy(session.project)
        files.replace(session.project.personal(COPY), scratchpad.render(sections).encode(errors="replace"))
    return sections


def adopt_foreign_copy(project: Project) -> None:
    """CCC-MAGI's one scratchpad stands where our copy goes, so it becomes a snapshot before it is written over."""
    text = foreign_copy(project)
    if not text:
        return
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
    written = clock.stamp(files.modified(project.personal(COPY)))
    entry = entries.complete(entries.make(entries.SNAPSHOT, fields, ts=written, seed=text))
    _, snapshots_file = places.recall_files(project)
    if entry["id"].encode() not in files.read_bytes(snapshots_file):
        writer.save_personal(project, [entry], HOOK_PATIENCE)


def _section_of(text: str, name: Section) -> str:
    return text.partition(f"## {scratchpad.HEADINGS[name]}")[2].partition("\n#")[0].strip()


def foreign_copy(project: Project) -> str:
    text = files.read_text(project.personal(COPY))
    return "" if text.startswith(f"{scratchpad.TITLE}\n") else text.strip()
