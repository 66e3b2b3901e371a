"""Folding transcripts from before the install into sessions, audit logs and snapshots."""

import os
import time
from collections.abc import Callable, Iterable

from harness import hosts
from harness.base import clock, files, jsonl, lines
from harness.base.shapes import Json, Step
from harness.hosts import stream
from harness.memory import entries, store, writer
from harness.project import paths as projects
from harness.project.shapes import Slots
from harness.session import branches, scratchpad, snapshots
from harness.session.catch_up import catch_up
from harness.session.folder import Session


def transcripts_of(project: projects.Project, seconds: float) -> list[str]:
    """Oldest first, from the hosts' own folders, matched by working folder."""
    found, cutoff = [], time.time() - seconds
    for host in hosts.NAMES:
        for path in hosts.transcript(host).history():
            if files.modified(path) >= cutoff and os.access(path, os.R_OK):
                facts = _opening_facts(host, path)
                if not facts.get("subagent") and _is_of(project, facts.get("cwd", "")) and _last_time(path) >= cutoff:
                    found.append(path)
    return sorted(found, key=files.modified)


def _last_time(path: str) -> float:
    """A copied file is newer than its rows."""
    with open(path, "rb") as file:
        times = (clock.to_seconds((jsonl.parse(line) or {}).get("timestamp")) for line, _ in lines.backwards(file, 0))
        return next(filter(None, times), files.modified(path))


def _opening_facts(host: str, path: str) -> Step:
    for step in stream.read(host, path, {}, seconds=2):
        if step["kind"] == "session" and step.get("cwd"):
            return step
    return {}


def _is_of(project: projects.Project, folder: str) -> bool:
    if not folder:
        return False
    if other := projects.find(folder):
        return other.main == project.main
    return f"{os.path.realpath(folder)}/".startswith(project.main + "/")


def fold_in(
    project: projects.Project, slots: Slots, paths: list[str], progress: Callable[[list[str]], Iterable[str]]
) -> Json:
    host_of = {path: stream.host_of(path) for path in paths}  # a wrong file stops it before anything is written
    counts = {"transcripts": len(paths), "sessions": 0, "unchanged": 0, "snapshots": 0, "subagents": 0}
    memory = store.Memory(project, slots["archive_after_days"])
    for path in progress(paths):
        facts = _opening_facts(host_of[path], path)
        if facts.get("subagent"):  # it bears its parent's session id
            counts["subagents"] += 1
            continue
        session = Session(project, facts.get("session") or os.path.basename(path).removesuffix(".jsonl"))
        is_ours = session.seen_by_hooks
        offset = session.offset
        if not is_ours or not os.path.exists(session.transcript):
            session.point_to(host_of[path], os.path.abspath(path))
        summary = catch_up(session, seconds=float("inf"))
        moved = session.offset != offset
        counts["sessions" if moved else "unchanged"] += 1
        if not is_ours:
            counts["snapshots"] += _settle(memory, session, summary, slots)
    return counts


def _settle(memory: store.Memory, session: Session, summary: Json, slots: Slots) -> bool:
    """Leave an imported session as its hooks would have, dated by its last step. True if that took a new snapshot."""
    ended = clock.to_seconds(summary["updated"]) or files.modified(session.transcript)
    start = projects.find(summary.get("first_cwd") or "/")
    session.note_place(start.root if start else summary["first_cwd"], summary["branch"])
    if os.path.exists(session.audit_log):
        os.utime(session.audit_log, (ended, ended))
    if not branches.counts_as_work(session, summary) or session.last_snapshot == clock.stamp(ended):
        return False
    scratchpad.save(session, summary)
    branches.mark(session, ended)
    fields = snapshots.of_session(memory, session, summary, slots) | {"source": "import", "prev_session_id": None}
    entry = entries.make(entries.SNAPSHOT, fields, ts=clock.stamp(ended), seed=f"{session.id} {ended}")
    is_new = not memory.find(entry["id"])
    if is_new:
        writer.save_personal(memory.project, [entry])
    session.mark_snapshot(entry["ts"])
    return is_new
