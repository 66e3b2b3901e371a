"""Removing a session's text from the record, from memory, and from the sessions that were handed its scratchpad."""

from harness.base import Json, files, jsonl
from harness.base.locks import locked
from harness.history import indexing
from harness.memory import entries, places
from harness.project import Project, slots
from harness.session import Session, branches, opening, scratchpad, upkeep
from harness.store import backup, migration, sessions

FORGOTTEN = "(forgotten)"


def forget(session: Session) -> int:
    """Remove the session for good, and return how many snapshots it had. A run that was interrupted can be repeated."""
    project = session.project
    record = session.record
    migration.migrate(project)  # old files that could not go until now
    upkeep.take_in_inbox(project)
    quoting = sessions.quoting(record, session.id)
    snapshots = _drop_snapshots(session, quoting)
    project.rewrite(upkeep.skill_log(project, session.id), None)
    project.back_up()  # or `git clean` would bring back the files as they were
    with record.writing():
        for later_id, lines in quoting.items():
            _take_out(Session(project, later_id), lines)
        sessions.forget(record, session.id)
        sessions.release_all(record, sessions.PROJECT, sessions.DELIVERED)
        sessions.release_all(record, sessions.PROJECT, opening.STORY_FLAG)
    indexing.erase(project, session.id)
    _drop_caches(project)
    backup.erase_deleted(project, record)
    return snapshots


def ids_with_snapshots(project: Project) -> set[str]:
    rows = (row for path in _snapshot_files(project) for row in jsonl.read(path))
    return {jsonl.text_at(row, "session") for row in rows if row.get("kind") == entries.SNAPSHOT} - {""}


def _snapshot_files(project: Project) -> list[str]:
    return [*places.recall_files(project), *places.archive_files(project)]


def _drop_snapshots(session: Session, quoting: dict[str, list[str]]) -> int:
    def change(row: Json) -> Json | None:
        if row.get("kind") != entries.SNAPSHOT:
            return row
        if row.get("session") == session.id:
            return None
        lines = quoting.get(jsonl.text_at(row, "session"))
        return _snapshot_without(row, lines) if lines else row

    with locked(places.lock_file(session.project)):
        for path in _snapshot_files(session.project):
            files.remove_torn(path)
        dropped = [row for path in _snapshot_files(session.project) for row in jsonl.change_rows(path, change)]
    return len({jsonl.text_at(row, "id") for row in dropped})


def _snapshot_without(snapshot: Json, lines: list[str]) -> Json:
    cleaned = snapshot.copy()
    for key in ("focus", "next_intent"):
        if isinstance(snapshot.get(key), str):
            cleaned[key] = _without(snapshot[key], lines)
    for key in ("objective", "context"):
        if isinstance(snapshot.get(key), list):
            cleaned[key] = [line for line in snapshot[key] if _without(str(line), lines) == line]
    return cleaned


def _take_out(later: Session, lines: list[str]) -> None:
    """Take those inherited lines out of a later session's row and listing."""
    inherited = {name: [line for line in found if line not in lines] for name, found in later.row.inherited.items()}
    origins = {line: origin for line, origin in later.row.origins.items() if line not in lines}
    sessions.update(later.record, later.id, inherited=inherited, origins=origins)
    listing = sessions.listing(later.record, later.id)
    if not listing:
        return
    for shown in (listing["overview"], *listing["former"]):
        shown["objective"] = _without(shown["objective"], lines)
        shown["title"] = _without(shown["title"], lines)
    for name, found in listing["scratchpad"].items():
        listing["scratchpad"][name] = [_without(line, lines) for line in found]
    listing["basis"] = ""
    sessions.save_listing(later.record, listing)


def _without(text: str, lines: list[str]) -> str:
    """A title starts with a piece of a line, and an objective has several lines in it."""
    piece = text.partition(scratchpad.TITLE_JOINER)[0].rstrip("…").casefold()
    if piece and any(piece in line.casefold() for line in lines):
        return FORGOTTEN
    for line in lines:
        text = text.replace(line, FORGOTTEN)
    return text


def _drop_caches(project: Project) -> None:
    """Drop whatever may quote any session, and is made again when it is needed."""
    slots.drop_other_caches(project)
    files.remove_torn(project.personal(branches.COPY))
    if not branches.foreign_copy(project):
        files.remove(project.personal(branches.COPY))
        if newest := next(branches.latest_first(project), None):
            branches.publish(newest)
