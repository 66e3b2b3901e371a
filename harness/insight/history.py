"""Folding transcripts from before the install into sessions, audit logs and snapshots."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from harness import hosts
from harness.base import clock, files, jsonl, lines, steps
from harness.base.shapes import Json, SessionStep
from harness.history import indexing, recording
from harness.hosts import parsing, stream
from harness.memory import entries, store, writer
from harness.project.everywhere import find
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.project.slots import wants
from harness.session import audit, branches, listing, snapshots
from harness.session.catch_up import catch_up
from harness.session.folder import Session

Reason = Literal["subagent", "compressed", "older", "other_project", "unreadable", "forgotten"]
"""Why a file is left out. `subagent` is one whose parent is not there."""

_COMPRESSED = (".jsonl.zst", ".jsonl.gz")


class Imported(TypedDict):
    transcripts: int
    sessions: int
    unchanged: int
    snapshots: int
    subagents: int  # their files, joined or left out
    joined: int
    left_out: dict[Reason, int]
    unreadable_rows: int


@dataclass
class Found:
    """The hosts' files, sorted for one project."""

    sessions: list[str] = field(default_factory=list)  # oldest first
    subagents: list[str] = field(default_factory=list)
    left_out: Counter[Reason] = field(default_factory=Counter)


def transcripts_of(project: Project, seconds: float) -> list[str]:
    """Return this project's transcripts from the hosts' own folders, oldest first, matched by working folder."""
    return search_hosts(project, seconds).sessions


def search_hosts(project: Project, seconds: float) -> Found:
    cutoff = time.time() - seconds
    found = Found()
    for host in hosts.NAMES:
        parser = hosts.transcript(host)
        found.left_out.update("compressed" for ending in _COMPRESSED for _ in parser.history(ending))
        for path in parser.history():
            _sort_in(found, project, host, path, cutoff)
    found.sessions.sort(key=files.modified)
    return found


def _sort_in(found: Found, project: Project, host: str, path: str, cutoff: float) -> None:
    if files.modified(path) < cutoff:
        found.left_out["older"] += 1
        return
    facts = _opening_facts(host, path, {"fork": parsing.no_fork()}) if _can_open(path) else steps.session()
    if not facts["cwd"]:
        found.left_out["unreadable"] += 1
    elif not _is_of(project, facts["cwd"]):
        found.left_out["other_project"] += 1
    elif _last_time(path) < cutoff:
        found.left_out["older"] += 1
    elif facts["subagent"]:
        found.subagents.append(path)
    else:
        found.sessions.append(path)


def _can_open(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def fold_in(
    project: Project, slots: Slots, paths: list[str], progress: Callable[[list[str]], Iterable[str]]
) -> Imported:
    plain = [path for path in paths if not path.endswith(_COMPRESSED)]
    host_of = {path: stream.host_of(path) for path in plain}  # a wrong file stops it before anything is written
    facts = {path: _opening_facts(host, path, {}) for path, host in host_of.items()}
    children = {path: each for path, each in facts.items() if each["subagent"]}
    counts = _no_counts(len(paths), len(children))
    left_out: Counter[Reason] = Counter({"compressed": len(paths) - len(plain)})
    memory = store.Memory(project, slots["archive_after_days"])
    for path in progress([path for path in plain if path not in children]):
        session = Session(project, facts[path]["session"] or _stem(path))
        if recording.is_forgotten(project, session.id):
            left_out["forgotten"] += 1
            continue
        _point_to(session, host_of[path], path)
        counts["joined"] += _adopt(session, children)
        _take_in(memory, session, slots, counts)
    left_out["subagent"] = len(children)
    counts["left_out"] = dict(+left_out)
    indexing.prepare(project)
    return counts


def _no_counts(transcripts: int, subagents: int) -> Imported:
    return {
        "transcripts": transcripts,
        "sessions": 0,
        "unchanged": 0,
        "snapshots": 0,
        "subagents": subagents,
        "joined": 0,
        "left_out": {},
        "unreadable_rows": 0,
    }


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _adopt(session: Session, children: dict[str, SessionStep]) -> int:
    """Take the session's subagents out of `children`, tell it where their files are, and return their number."""
    family = [session.id]
    before = len(children)
    for parent in family:  # it grows, since a subagent may start others
        for path in [path for path, facts in children.items() if (facts["parent"] or facts["session"]) == parent]:
            facts = children.pop(path)
            # A subagent that names no parent bears its parent's id, and has its own in the file's name.
            agent = facts["session"] if facts["parent"] else _stem(path).removeprefix("agent-")
            session.claim(f"{audit.AGENT_FLAG}{agent}", os.fsencode(os.path.abspath(path)))
            family.append(agent)
    return before - len(children)


def _take_in(memory: store.Memory, session: Session, slots: Slots, counts: Imported) -> None:
    """Fold the whole transcript, settle the session, and count what came of it."""
    offset = session.offset
    catch_up(session, seconds=float("inf"))
    counts["unchanged" if session.offset == offset else "sessions"] += 1
    counts["unreadable_rows"] += stream.load_cursor(session.fold["cursor"])["unreadable"]
    if not session.seen_by_hooks and _settle(memory, session, slots):
        counts["snapshots"] += 1
    listing.row(session.project, slots, session.id)  # this saves its lasting row


def _last_time(path: str) -> float:
    """Return the time of the last row. A copied file is newer than its rows."""
    with open(path, "rb") as file:
        for line, _ in lines.backwards(file, 0):
            if seconds := clock.to_seconds(jsonl.text_at(jsonl.parse(line), "timestamp")):
                return seconds
    return files.modified(path)


def _opening_facts(host: str, path: str, cursor: Json) -> SessionStep:
    for step in stream.read(host, path, cursor, seconds=2):
        if step["kind"] == "session" and step["cwd"]:
            return step
    return steps.session()


def _is_of(project: Project, folder: str) -> bool:
    if not folder:
        return False
    if other := find(folder):
        return other.personal_root == project.personal_root
    return f"{os.path.realpath(folder)}/".startswith(project.main + "/")


def _point_to(session: Session, host: str, path: str) -> None:
    if not session.seen_by_hooks or not os.path.exists(session.transcript):
        session.point_to(host, os.path.abspath(path))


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
    if wants(slots, "scratchpad"):
        branches.save(session, summary)
    branches.mark(session, ended)
    return wants(slots, "snapshots") and _save_snapshot(memory, session, slots, ended)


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
