"""Folding transcripts from before the install into sessions, audit logs and snapshots."""

import gc
import multiprocessing
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Literal, NamedTuple, TypedDict

from harness import hosts
from harness.base import Json, clock, files, jsonl, safe_name, steps
from harness.base.steps import SessionStep
from harness.history import indexing
from harness.hosts import parsing, stream
from harness.memory import entries, reader, writer
from harness.memory.shapes import Snapshot
from harness.project import Project, Slots, everywhere
from harness.project.everywhere import find
from harness.project.slots import current, wants
from harness.session import AGENT_FLAG, Session, branches, listing, snapshots
from harness.session.catch_up import catch_up, has_unread
from harness.store import backup, sessions
from harness.store import record as records

Reason = Literal["subagent", "compressed", "older", "other_project", "unreadable", "forgotten"]
"""Why a file is left out. `subagent` is one whose parent is not there."""

Progress = Callable[[list[str]], Iterable[str]]
_Taken = tuple[int, int, Snapshot | None]
"""How many of a session's transcripts had something new, how many had not, and its snapshot."""

_COMPRESSED = (".jsonl.zst", ".jsonl.gz")
_MOST_WORKERS = 4  # also on two cores, as each waits for the disk. More would keep the record locked too long
_SESSIONS_WORTH_A_WORKER = 4
_SESSIONS_TO_INDEX_AT_ONCE = 40
_work: list[Callable[[str], _Taken]] = []  # in a worker, what it does


class _Source(NamedTuple):
    host: str
    path: str
    agents: dict[str, str]  # its subagents' transcripts, by their ids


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
    """The hosts' files of one project."""

    project: Project
    sessions: dict[str, str] = field(default_factory=dict)  # each one's id, by its path
    subagents: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        return sorted(self.sessions, key=files.modified) + self.subagents


def search_hosts(only: Project | None, seconds: float) -> tuple[list[Found], Counter[Reason]]:
    """Sort the hosts' transcripts by working folder into this project or all, and count those that are left out."""
    cutoff = time.time() - seconds
    project_of = cache(partial(_project_of, only))
    found = {only.personal_root: Found(only)} if only else {}
    left_out: Counter[Reason] = Counter()
    for host in hosts.NAMES:
        parser = hosts.transcript(host)
        left_out.update("compressed" for ending in _COMPRESSED for _ in parser.history(ending))
        for path in parser.history():
            if files.modified(path) < cutoff:
                left_out["older"] += 1
                continue
            is_readable = files.is_readable(path)
            facts = _first_facts(host, path, find_fork=False) if is_readable else steps.session()
            if not facts["cwd"]:
                left_out["unreadable"] += 1
            elif not (project := project_of(facts["cwd"])):
                left_out["other_project"] += 1
            elif _last_time(path) < cutoff:
                left_out["older"] += 1
            elif facts["subagent"]:
                found.setdefault(project.personal_root, Found(project)).subagents.append(path)
            else:
                found.setdefault(project.personal_root, Found(project)).sessions[path] = _id_of(facts, path)
    return list(found.values()), left_out


def _project_of(only: Project | None, folder: str) -> Project | None:
    project = find(folder)
    folder = os.path.realpath(folder)
    if only:
        is_its = project.personal_root == only.personal_root if project else f"{folder}/".startswith(f"{only.main}/")
        return only if is_its else None
    project = project or everywhere.global_only_at(folder)
    return None if not project or project.paused or everywhere.is_excluded(folder, project.main) else project


def due_at_init(found: Found) -> Found:
    """Return the sessions that history would keep, and that were neither recorded, imported nor forgotten before."""
    project = found.project
    slots = current(project)
    if not wants(slots, "history") or project.paused:
        return Found(project)
    known: set[str] = set()
    if records.exists(project):
        known = {*sessions.ids(records.of(project)), *sessions.forgotten_ids(records.of(project))}
    cutoff = time.time() - slots["history_days"] * clock.DAY if slots["history_days"] else 0
    due = {path: name for path, name in found.sessions.items() if name not in known and _last_time(path) >= cutoff}
    return replace(found, sessions=due)


def fold_in(project: Project, slots: Slots, paths: list[str], progress: Progress) -> Imported:
    plain = [path for path in paths if not path.endswith(_COMPRESSED)]
    host_of = {path: stream.host_of(path) for path in plain}  # a wrong file stops it before anything is written
    facts = {path: _opening_facts(host, path) for path, host in host_of.items()}
    children = {path: each for path, each in facts.items() if each["subagent"]}
    counts = _no_counts(len(paths), len(children))
    left_out: Counter[Reason] = Counter({"compressed": len(paths) - len(plain)})
    record = records.of(project)
    chosen: dict[str, list[_Source]] = {}
    for path in plain:
        if facts[path]["subagent"]:
            continue
        session_id = _id_of(facts[path], path)
        if sessions.is_forgotten(record, session_id):
            left_out["forgotten"] += 1
            continue
        agents = _adopted(session_id, children)
        counts["joined"] += len(agents)
        chosen.setdefault(session_id, []).append(_Source(host_of[path], os.path.abspath(path), agents))
    _take_in_all(project, slots, chosen, progress, counts)
    left_out["subagent"] = len(children)
    counts["left_out"] = dict(+left_out)
    if counts["sessions"]:
        backup.save(project, records.of(project))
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


def _id_of(facts: SessionStep, path: str) -> str:
    return safe_name(facts["session"] or _stem(path))


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _adopted(session_id: str, children: dict[str, SessionStep]) -> dict[str, str]:
    """Take the session's subagents out of `children`, and return their files by their ids."""
    family = [session_id]
    agents = {}
    for parent in family:  # it grows, since a subagent may start others
        for path in [path for path, facts in children.items() if (facts["parent"] or facts["session"]) == parent]:
            facts = children.pop(path)
            # A subagent that names no parent bears its parent's id, and has its own in the file's name.
            agent = facts["session"] if facts["parent"] else _stem(path).removeprefix("agent-")
            agents[agent] = os.path.abspath(path)
            family.append(agent)
    return agents


def _take_in_all(
    project: Project, slots: Slots, chosen: dict[str, list[_Source]], progress: Progress, counts: Imported
) -> None:
    """Read the sessions that have something new, on several cores, and then save their snapshots at once."""
    memory = reader.Memory(project, slots["archive_after_days"])
    due = [session_id for session_id, sources in chosen.items() if _has_news(Session(project, session_id), sources)]
    counts["unchanged"] = sum(len(sources) for session_id, sources in chosen.items() if session_id not in due)
    due.sort(key=lambda session_id: -files.size(chosen[session_id][0].path))  # so that no core ends on a long one
    with records.of(project).writing():  # one commit, in place of one for each
        for session_id in due:
            _point_to(Session(project, session_id), chosen[session_id][0])
    found: list[Snapshot] = []
    with _mapper(partial(_take_in, memory, slots, chosen), len(due)) as mapped:
        results = mapped(due)
        for number, _ in enumerate(progress(due), 1):
            new, unchanged, snapshot = next(results)
            counts["sessions"] += new
            counts["unchanged"] += unchanged
            found += [snapshot] if snapshot else []
            if number % _SESSIONS_TO_INDEX_AT_ONCE == 0:  # meanwhile, since afterwards only one core would work
                indexing.prepare(project)
    _save_snapshots(memory, found, counts)
    for session_id in chosen:
        counts["unreadable_rows"] += sessions.unreadable_rows(records.of(project), session_id)


def _has_news(session: Session, sources: list[_Source]) -> bool:
    is_known = session.exists and [source.path for source in sources] == [session.transcript]
    lacks_snapshot = not session.row.seen_by_hooks and not session.row.snapshot_ts  # an import was interrupted
    return not is_known or has_unread(session.row) or bool(sources[0].agents) or lacks_snapshot


@contextmanager
def _mapper(work: Callable[[str], _Taken], count: int) -> Iterator[Callable[[list[str]], Iterator[_Taken]]]:
    """Yield a `map` of the work. Its processes are forked, so they need no imports and get the work as it is."""
    workers = min(_MOST_WORKERS, count // _SESSIONS_WORTH_A_WORKER)
    if workers < 2:
        yield partial(map, work)
        return
    records.close()
    with multiprocessing.get_context("fork").Pool(workers, _start_worker, [work]) as pool:
        yield partial(pool.imap_unordered, _do_work)


def _start_worker(work: Callable[[str], _Taken]) -> None:
    gc.disable()  # steps form no cycles, and are so many that looking for them takes a good part of the time
    _work.append(work)


def _do_work(session_id: str) -> _Taken:
    return _work[0](session_id)


def _point_to(session: Session, source: _Source) -> None:
    if not session.row.seen_by_hooks or not os.path.exists(session.transcript):
        session.point_to(source.host, source.path)
    for agent, path in source.agents.items():
        session.claim(f"{AGENT_FLAG}{agent}", path)


def _take_in(memory: reader.Memory, slots: Slots, chosen: dict[str, list[_Source]], session_id: str) -> _Taken:
    session = Session(memory.project, session_id)
    new = 0
    for source in chosen[session_id]:
        read_to = session.row.read_to
        _point_to(session, source)
        catch_up(session, seconds=float("inf"))
        new += session.row.read_to != read_to
    with session.record.writing():
        snapshot = None if session.row.seen_by_hooks else _settle(memory, session, slots)
        listing.keep(session, slots)
    return new, len(chosen[session_id]) - new, snapshot


def _last_time(path: str) -> float:
    """Return the time of the last row. A copied file is newer than its rows."""
    with open(path, "rb") as file:
        for line, _ in jsonl.lines_backwards(file, 0):
            if seconds := clock.to_seconds(jsonl.text_at(jsonl.parse(line), "timestamp")):
                return seconds
    return files.modified(path)


def _opening_facts(host: str, path: str) -> SessionStep:
    """A fork may open with its parent's id. Finding it is slow, and needless if the file's name confirms the id."""
    facts = _first_facts(host, path, find_fork=False)
    return facts if facts["session"] == _stem(path) else _first_facts(host, path, find_fork=True)


def _first_facts(host: str, path: str, *, find_fork: bool) -> SessionStep:
    cursor: Json = {} if find_fork else {"fork": parsing.no_fork()}
    for step in stream.read(host, path, cursor, seconds=2):
        if step["kind"] == "session" and step["cwd"]:
            return step
    return steps.session()


def _settle(memory: reader.Memory, session: Session, slots: Slots) -> Snapshot | None:
    """Leave an imported session as its hooks would have, dated by its last step. Return its snapshot, if one is due."""
    summary = session.summary
    ended = clock.to_seconds(summary["updated"]) or files.modified(session.transcript)
    start = find(summary["first_cwd"] or "/")
    session.note_place(start.root if start else summary["first_cwd"], summary["branch"])
    if not branches.counts_as_work(session, summary) or session.row.snapshot_ts == clock.stamp(ended):
        return None
    session.mark_work(ended)
    if not wants(slots, "snapshots"):
        return None
    fields = snapshots.of_session(memory, session, summary, slots)
    fields["source"] = "import"
    fields["prev_session_id"] = None
    return entries.snapshot(fields, ts=clock.stamp(ended), seed=f"{session.id} {ended}")


def _save_snapshots(memory: reader.Memory, found: list[Snapshot], counts: Imported) -> None:
    if not found:
        return
    known = {entry["id"] for entry in memory.with_archive()}
    new = sorted((entry for entry in found if entry["id"] not in known), key=lambda entry: entry["ts"])
    if new:
        writer.save_personal(memory.project, new)
    counts["snapshots"] = len(new)
    record = records.of(memory.project)
    with record.writing():
        for entry in found:
            sessions.update(record, entries.session_of(entry), snapshot_ts=entry["ts"])
