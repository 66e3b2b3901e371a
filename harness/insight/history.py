"""Folding transcripts from before the install into sessions, audit logs and snapshots."""

import os
import time
from collections.abc import Callable, Iterable
from typing import TypedDict

from harness import hosts
from harness.base import clock, files, jsonl, lines, steps
from harness.base.shapes import SessionStep
from harness.hosts import stream
from harness.memory import entries, store, writer
from harness.project.paths import Project, find
from harness.project.shapes import Slots
from harness.session import branches, scratchpad, snapshots
from harness.session.catch_up import catch_up
from harness.session.folder import Session


class Imported(TypedDict):
    transcripts: int
    sessions: int
    unchanged: int
    snapshots: int
    subagents: int


def transcripts_of(project: Project, seconds: float) -> list[str]:
    """Return this project's transcripts from the hosts' own folders, oldest first, matched by working folder."""
    cutoff = time.time() - seconds
    found = []
    for host in hosts.NAMES:
        for path in hosts.transcript(host).history():
            if files.modified(path) < cutoff or not os.access(path, os.R_OK):
                continue
            facts = _opening_facts(host, path)
            if not facts["subagent"] and _is_of(project, facts["cwd"]) and _last_time(path) >= cutoff:
                found.append(path)
    return sorted(found, key=files.modified)


def fold_in(
    project: Project, slots: Slots, paths: list[str], progress: Callable[[list[str]], Iterable[str]]
) -> Imported:
    host_of = {path: stream.host_of(path) for path in paths}  # a wrong file stops it before anything is written
    counts: Imported = {"transcripts": len(paths), "sessions": 0, "unchanged": 0, "snapshots": 0, "subagents": 0}
    memory = store.Memory(project, slots["archive_after_days"])
    for path in progress(paths):
        facts = _opening_facts(host_of[path], path)
        if facts["subagent"]:  # it bears its parent's session id
            counts["subagents"] += 1
            continue
        session = Session(project, facts["session"] or os.path.basename(path).removesuffix(".jsonl"))
        if _fold(session, host_of[path], path):
            counts["sessions"] += 1
        else:
            counts["unchanged"] += 1
        if not session.seen_by_hooks and _settle(memory, session, slots):
            counts["snapshots"] += 1
    return counts


def _last_time(path: str) -> float:
    """Return the time of the last row. A copied file is newer than its rows."""
    with open(path, "rb") as file:
        for line, _ in lines.backwards(file, 0):
            if seconds := clock.to_seconds(jsonl.text_at(jsonl.parse(line), "timestamp")):
                return seconds
    return files.modified(path)


def _opening_facts(host: str, path: str) -> SessionStep:
    for step in stream.read(host, path, {}, seconds=2):
        if step["kind"] == "session" and step["cwd"]:
            return step
    return steps.session()


def _is_of(project: Project, folder: str) -> bool:
    if not folder:
        return False
    if other := find(folder):
        return other.main == project.main
    return f"{os.path.realpath(folder)}/".startswith(project.main + "/")


def _fold(session: Session, host: str, path: str) -> bool:
    """Fold the whole transcript. Return whether it held anything new."""
    offset = session.offset
    if not session.seen_by_hooks or not os.path.exists(session.transcript):
        session.point_to(host, os.path.abspath(path))
    catch_up(session, seconds=float("inf"))
    return session.offset != offset


def _settle(memory: store.Memory, session: Session, slots: Slots) -> bool:
    """Leave an imported session as its hooks would have, dated by its last step. Return whether a snapshot is new."""
    summary = session.summary
    ended = clock.to_seconds(summary["updated"]) or files.modified(session.transcript)
    start = find(summary["first_cwd"] or "/")
    session.note_place(start.root if start else summary["first_cwd"], summary["branch"])
    if os.path.exists(session.audit_log):
        os.utime(session.audit_log, (ended, ended))
    if not branches.counts_as_work(session, summary) or session.last_snapshot == clock.stamp(ended):
        return False
    if "scratchpad" not in slots["disable"]:
        scratchpad.save(session, summary)
    branches.mark(session, ended)
    return "snapshots" not in slots["disable"] and _save_snapshot(memory, session, slots, ended)


def _save_snapshot(memory: store.Memory, session: Session, slots: Slots, ended: float) -> bool:
    fields = snapshots.of_session(memory, session, session.summary, slots)
    fields["source"] = "import"
    fields["prev_session_id"] = None
    entry = entries.snapshot(fields, ts=clock.stamp(ended), seed=f"{session.id} {ended}")
    is_new = not memory.find(entry["id"])
    if is_new:
        writer.save_personal(memory.project, [entry])
    session.mark_snapshot(entry["ts"])
    return is_new
