"""Housekeeping that hooks do on the side: taking in the inbox, and pruning old sessions."""

import time

from harness.base import clock, files, jsonl
from harness.base.shapes import Json
from harness.base.text import safe_name
from harness.project import inbox, slots
from harness.project.paths import Project
from harness.session.folder import Session

KEPT_DAYS = 90  # of a working folder


def skill_log(project: Project, session_id: str) -> str:
    return project.personal(f"metrics/sessions/{safe_name(session_id)}.jsonl")


def take_in_inbox(project: Project) -> None:
    """Carry out what sandboxed commands left. The agent can write parcels, so none of them names a path."""
    for path, parcel in inbox.pending(project):
        try:
            _take_in(project, path.rpartition(".")[2], parcel)
        except (KeyError, TypeError, AttributeError):
            if content := files.read_bytes(path):  # otherwise a parallel hook has taken it in
                files.replace(project.committed(f"inbox/.unreadable-{path.rpartition('/')[2]}"), content)
        files.remove(path)
    inbox.remove_emptied(project)


def _take_in(project: Project, kind: str, parcel: Json) -> None:
    from harness.base.locks import HOOK_PATIENCE

    if kind == "entries":
        from harness.memory import writer

        writer.save_personal(project, parcel["rows"], HOOK_PATIENCE)
        return
    if kind == "team":
        from harness.project import team_files

        team_files.append_once(project, parcel["file"], parcel["lines"], HOOK_PATIENCE)
        return
    session = Session(project, parcel["session"])
    if kind == "notes":
        session.add_notes(parcel["notes"], HOOK_PATIENCE)
    elif kind == "snapshot":
        session.mark_snapshot(parcel["ts"])
    elif kind == "claim":
        session.claim(parcel["flag"], parcel["key"].encode())
    elif kind == "log" and session.claim(f"log-{parcel['key']}"):
        jsonl.append(skill_log(project, session.id), [parcel["row"]])


def prune_daily(project: Project) -> None:
    """Remove what has grown too old, once a day and whenever `history_days` changes.

    Age is counted up to the run before this one, so a clock that is wrong for less than a day removes nothing.
    """
    settings = slots.current(project)
    stamp = project.personal("state/pruned")
    kept_for = str(settings["history_days"] or "")
    now = time.time()
    last_run = files.modified(stamp)
    if abs(now - last_run) < clock.DAY and files.read_text(stamp) == kept_for:
        return
    from harness.session import retention

    last_known = max(last_run, files.modified(project.in_force("constitution.md")))
    if retention.remove_what_is_due(project, settings, min(now, last_known), KEPT_DAYS):
        files.replace(stamp, kept_for.encode())  # otherwise the next start goes on
