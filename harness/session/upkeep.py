"""Housekeeping that hooks do on the side: taking in the inbox, and pruning old sessions."""

import time

from harness.base import Json, clock, files, jsonl, safe_name
from harness.base.locks import HOOK_PATIENCE
from harness.project import Project, Slots, inbox, slots
from harness.session import Session, notes_in
from harness.session.catch_up import has_unread
from harness.store import backup, sessions, steps
from harness.store import record as records
from harness.store.sessions import PROJECT

KEPT_DAYS = 90  # of all but a session's story
_PRUNED = "pruned"  # this flag of the project holds `history_days`
_SECONDS_TO_PRUNE = 0.3
_LARGEST_TRANSCRIPT = 20_000_000  # bytes that a session start may have to read, to save a story


def skill_log(project: Project, session_id: str) -> str:
    return project.personal(f"metrics/sessions/{safe_name(session_id)}.jsonl")


def take_in_inbox(project: Project) -> None:
    """Carry out what sandboxed commands left. The agent can write pending writes, so none of them names a path."""
    for path, pending in inbox.pending(project):
        try:
            _take_in(project, path.rpartition(".")[2], pending)
        except (KeyError, TypeError, AttributeError):
            if content := files.read_bytes(path):  # otherwise a parallel hook has taken it in
                files.replace(project.committed(f"inbox/.unreadable-{path.rpartition('/')[2]}"), content)
        files.remove(path)
    inbox.remove_emptied(project)


def _take_in(project: Project, kind: str, pending: Json) -> None:
    if kind == "entries":
        from harness.memory import writer

        writer.save_personal(project, pending["rows"], HOOK_PATIENCE)
        return
    if kind == "team":
        inbox.append_team_lines_once(project, pending["file"], pending["lines"], HOOK_PATIENCE)
        return
    if kind == "signals":
        steps.add_signals(records.of(project), [row for row in pending["rows"] if _is_signal(row)])
        sessions.claim(records.of(project), PROJECT, sessions.LEARNING_NEWS)
        return
    session = Session(project, pending["session"])
    if kind == "notes":
        session.add_notes(notes_in(pending["notes"]))
    elif kind == "snapshot":
        session.mark_handoff(str(pending["ts"]), str(pending.get("branch", session.branch)))
    elif kind == "claim" and pending["flag"].startswith(("body-", "search-")):
        session.claim(pending["flag"], str(pending["key"]))
    elif kind == "log" and session.claim(f"log-{pending['key']}"):
        jsonl.append(skill_log(project, session.id), [pending["row"]])


def _is_signal(row: Json) -> bool:
    texts = [row[key] for key in ("id", "type", "context", "ts", "session")]
    texts += [row["feature"] or "", row["shape"]["kind"], row["shape"]["subject"], *row["shape"].get("flags", [])]
    return all(isinstance(text, str) for text in texts)


def prune_daily(project: Project) -> None:
    """Remove what has grown too old, once a day and whenever `history_days` changes.

    Age is counted up to the run before this one, so a clock that is wrong for less than a day removes nothing.
    """
    settings = slots.current(project)
    record = records.of(project)
    kept_for = str(settings["history_days"] or "")
    now = time.time()
    last_run = sessions.flag_time(record, PROJECT, _PRUNED)
    if abs(now - last_run) < clock.DAY and sessions.flag(record, PROJECT, _PRUNED) == kept_for:
        return
    present = min(now, max(last_run, files.modified(project.in_force("constitution.md"))))
    if settings["history_days"]:
        _remove_ended(project, present - settings["history_days"] * clock.DAY)
    if _keep_only_stories(project, settings, present - KEPT_DAYS * clock.DAY):
        sessions.set_flag(record, PROJECT, _PRUNED, kept_for)  # otherwise the next start goes on


def _remove_ended(project: Project, before: float) -> None:
    record = records.of(project)
    expired = sessions.ended_before(record, before, clock.stamp(before))
    if not expired:
        return
    with record.writing():
        for session_id in expired:
            sessions.remove(record, session_id)
        sessions.release_all(record, PROJECT, sessions.DELIVERED)  # it may quote them
    backup.drop_index(project)
    files.remove(project.outside(backup.DAMAGED))
    backup.save(project, record)


def _keep_only_stories(project: Project, settings: Slots, idle_since: float) -> bool:
    """Return False if time ran out, and some are left."""
    from harness.session import listing

    record = records.of(project)
    deadline = time.monotonic() + _SECONDS_TO_PRUNE
    for session_id in sessions.idle_ids(record, idle_since):
        if time.monotonic() > deadline:
            return False
        row = sessions.get(record, session_id)
        if has_unread(row) and files.size(row.transcript) > _LARGEST_TRANSCRIPT:
            continue
        listing.row(project, settings, session_id)
        if sessions.get(record, session_id).history_changes:
            sessions.keep_only_story(record, session_id)
        else:
            sessions.remove(record, session_id)
    return True
