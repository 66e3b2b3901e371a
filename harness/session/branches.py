"""Which session last worked on a branch, and the copy of its scratchpad that is kept for people."""

from __future__ import annotations

import os
import time

from harness.base import files
from harness.base.text import safe_name
from harness.session import scratchpad
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.paths import Project

_ACTIVE_SECONDS = 15 * 60
_KEPT = 10


def _folder(project: Project, branch: str) -> str:
    return project.personal(f"state/branches/{safe_name(branch)}")


def mark(session: Session, when: float | None = None) -> None:
    """An empty file a session, whose time says which is newest. It is written at the prompt, as Stop may not fire."""
    path = f"{_folder(session.project, session.read('session').get('branch', ''))}/{session.id}"
    files.create(path)
    os.utime(path, (when or time.time(),) * 2, follow_symlinks=False)


def counts_as_work(session: Session, summary: Json) -> bool:
    summary = scratchpad.current_summary(session, summary)
    if summary["changes"] or session.read("notes"):
        return True
    return not session.headless and bool(summary["objective"] or summary["follow_up"] or summary["calls"])


def newest(project: Project, other_than: str = "") -> Session | None:
    folder = _folder(project, project.branch)
    names = sorted(files.names(folder), key=lambda name: files.modified(f"{folder}/{name}"), reverse=True)
    deadline = time.monotonic() + 0.5
    for position, name in enumerate(names):
        session = Session(project, name)
        if name == other_than:
            continue
        if counts_as_work(session, catch_up_if_writable(session, max(deadline - time.monotonic(), 0.01))):
            for outdated in names[position + _KEPT :]:
                files.remove(f"{folder}/{outdated}")
            return session
        if not is_active(session):
            files.remove(f"{folder}/{name}")
    return None


def is_active(session: Session) -> bool:
    return not session.read("turn").get("ended") and time.time() - session.last_active < _ACTIVE_SECONDS


def publish(session: Session, summary: Json) -> None:
    text = scratchpad.save(session, summary)
    if counts_as_work(session, summary):
        adopt_foreign_copy(session.project)
        files.replace(_copy(session.project), text.encode(errors="replace"))


def _copy(project: Project) -> str:
    return project.personal("state/scratchpad.md")


def adopt_foreign_copy(project: Project) -> None:
    """CCC-MAGI's one scratchpad stands where our copy goes, so it becomes a snapshot before it is written over."""
    if text := foreign_copy(project):
        from harness.base import clock
        from harness.base.locks import HOOK_PATIENCE
        from harness.memory import entries, places, writer

        def section(name: str) -> str:
            return text.partition(f"## {scratchpad.HEADINGS[name]}")[2].partition("\n#")[0].strip()

        fields: Json = {
            "feature": None,
            "branch": project.branch,
            "focus": section("objective") or "An earlier scratchpad",
        }
        fields |= {"next_intent": section("next"), "details": text[:15_000], "source": "legacy-scratchpad"}
        entry = entries.make(entries.SNAPSHOT, fields, ts=clock.stamp(files.modified(_copy(project))), seed=text)
        if entry["id"].encode() not in files.read_bytes(places.recall_files(project)[1]):
            writer.save_personal(project, [entry], HOOK_PATIENCE)


def foreign_copy(project: Project) -> str:
    text = files.read_text(_copy(project))
    return "" if text.startswith(f"{scratchpad.TITLE}\n") else text.strip()
