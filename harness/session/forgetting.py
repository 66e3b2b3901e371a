"""Removing a session's text from its own stores, from memory, and from the copies that other sessions hold."""

from harness import hosts
from harness.base import files, jsonl, rewriting
from harness.base.locks import locked
from harness.base.shapes import Json
from harness.history import store
from harness.memory import entries, places
from harness.project import health
from harness.project.paths import Project
from harness.session import branches, heirs, lasting, listing, lookup, relay, upkeep
from harness.session.folder import Session

_NOT_TEXT_OF_SESSIONS = "slots"  # the cache of the last good constitution, which cannot always be rebuilt


def forget(session: Session) -> int:
    """Remove the session for good, and return how many snapshots it had.

    What it is found by goes last, so that a run that was interrupted can be repeated.
    """
    project = session.project
    upkeep.take_in_inbox(project)
    handed_on = _handed_on(session)
    snapshots = _drop_snapshots(session, handed_on)
    for heir, lines in handed_on.items():
        heirs.disinherit(Session(project, heir), lines)
    project.rewrite(upkeep.skill_log(project, session.id), None)
    project.keep_copies()  # or `git clean` would bring back the files as they were
    store.forget(project, session.id)
    lasting.remove(project, session.id)
    session.remove_folder()
    _drop_copies(project)
    return snapshots


def ids_with_snapshots(project: Project) -> set[str]:
    return {jsonl.text_at(snapshot, "session") for snapshot in _snapshots(project)} - {""}


def _handed_on(session: Session) -> dict[str, list[str]]:
    """Return the lines of this session that each other one has inherited, also at second hand."""
    project = session.project
    rows = {session_id: lasting.read(project, session_id) for session_id in lookup.known_ids(project)}
    inherited = {each: heirs.inherited_lines(Session(project, each), row) for each, row in rows.items()}
    not_its_own = inherited.pop(session.id, [])
    stored: list[object] = [listing.parts(session), rows.get(session.id), session.fold, session.turn, session.notes]
    stored += [snapshot for snapshot in _snapshots(project) if _is_snapshot_of(session, snapshot)]
    wording = heirs.Wording(heirs.texts_in(stored))
    candidates = {line for lines in inherited.values() for line in lines}.difference(not_its_own)
    its_own = set(filter(wording.is_source_of, candidates))
    found = {each: [line for line in lines if line in its_own] for each, lines in inherited.items()}
    return {each: lines for each, lines in found.items() if lines}


def _snapshots(project: Project) -> list[Json]:
    return [row for path in _snapshot_files(project) for row in jsonl.read(path) if row.get("kind") == entries.SNAPSHOT]


def _snapshot_files(project: Project) -> list[str]:
    return [*places.recall_files(project), *places.archive_files(project)]


def _is_snapshot_of(session: Session, row: Json) -> bool:
    return row.get("kind") == entries.SNAPSHOT and row.get("session") == session.id


def _drop_snapshots(session: Session, handed_on: dict[str, list[str]]) -> int:
    def change(row: Json) -> Json | None:
        if _is_snapshot_of(session, row):
            return None
        lines = handed_on.get(jsonl.text_at(row, "session"))
        return heirs.snapshot_without(row, lines) if lines and row.get("kind") == entries.SNAPSHOT else row

    with locked(places.lock_file(session.project)):
        dropped = [row for path in _snapshot_files(session.project) for row in rewriting.change_rows(path, change)]
    return len({jsonl.text_at(row, "id") for row in dropped})


def _drop_copies(project: Project) -> None:
    """Drop whatever may quote any session, and is made again when it is needed."""
    relay.drop_all(project)
    cache = project.personal("state/cache")
    for name in files.names(cache):
        if not name.startswith(_NOT_TEXT_OF_SESSIONS):
            files.remove(f"{cache}/{name}")
    for host in hosts.NAMES:
        path = health.heartbeat(project, host, "session-start")
        if beat := files.read_json(path):
            files.write_json(path, {key: value for key, value in beat.items() if key != "delivered"})
    if not branches.foreign_copy(project):
        files.remove(project.personal("state/scratchpad.md"))
        if newest := branches.newest(project):
            branches.publish(newest, newest.summary)
