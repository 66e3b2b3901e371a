"""Listing sessions by their lasting rows, each brought up to date only if its session has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.base import clock, files, globs
from harness.base.errors import HarnessError
from harness.base.text import one_line
from harness.history import places, recording, store
from harness.history.shapes import Part, StoredPart
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.project.slots import wants
from harness.session import audit, blanks, lasting, lookup
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session
from harness.session.story_shapes import Row

_TITLE_LIMIT = 80


class Filter(NamedTuple):
    """What a session must have. What is empty asks nothing."""

    since: str = ""  # a stamp
    file: str = ""  # a path, folder or glob, from the project's root
    branch: str = ""
    host: str = ""


def rows(project: Project, slots: Slots, wanted: Filter) -> Iterator[Row]:
    """Yield the rows that match, newest first. A transcript is read only when its row's turn comes."""
    stored = {session_id: lasting.read(project, session_id) for session_id in lookup.listed_ids(project)}
    sessions = [Session(project, session_id) for session_id in stored]
    sessions.sort(key=lambda session: last_known_time(session, stored[session.id]), reverse=True)
    for session in sessions:
        current = _up_to_date(session, slots, stored[session.id])
        if _matches(current, wanted):
            yield current


def row(project: Project, slots: Slots, session_id: str) -> Row:
    """Return one session's row, up to the end of its transcript."""
    return _up_to_date(Session(project, session_id), slots, lasting.read(project, session_id))


def unsaved_ids(project: Project, slots: Slots) -> list[str]:
    """Return the sessions that should have a lasting row, and have none."""
    if not wants(slots, "history"):
        return []
    return sorted(set(lookup.listed_ids(project)).difference(lasting.ids(project)))


def has_changed(session_row: Row, path: str) -> bool:
    """Return whether the session edited that file, a file of that name or in that folder, or one that fits the glob."""
    if globs.is_glob(path):
        return any(globs.matches(path, edited) for edited in session_row["files"])
    wanted = path.removeprefix("./").rstrip("/")
    if wanted in ("", "."):
        return bool(session_row["files"])
    if "/" not in wanted and any(edited.endswith(f"/{wanted}") for edited in session_row["files"]):
        return True
    return any(f"{edited}/".startswith(f"{wanted}/") for edited in session_row["files"])


def was_on(session_row: Row, branch: str) -> bool:
    return branch == session_row["overview"]["branch"] or branch in session_row["branches"]


def parts(session: Session) -> list[Part]:
    """Return what was said and done: the session's history, or else the little that its audit log holds."""
    return store.read(session.project, session.id)["parts"] or store.completed(_logged_parts(session))


def last_known_time(session: Session, stored: Row | None) -> str:
    """Return when the session was last active, without reading its transcript."""
    if stored:
        return stored["overview"]["updated"]
    history = places.session_file(session.project, session.id)
    return clock.stamp(session.last_active or files.modified(history) or files.modified(session.folder))


def _matches(session_row: Row, wanted: Filter) -> bool:
    shown = session_row["overview"]
    if shown["updated"] < wanted.since:
        return False
    if wanted.host and shown["host"] != wanted.host:
        return False
    if wanted.branch and not was_on(session_row, wanted.branch):
        return False
    return not wanted.file or has_changed(session_row, wanted.file)


def _up_to_date(session: Session, slots: Slots, stored: Row | None) -> Row:
    transcript_size = files.size(stored["transcript"] if stored else session.transcript)
    if stored and stored["basis"] == _basis(session, slots, transcript_size):
        return stored
    current = _remade(session, slots, stored)
    current["basis"] = _basis(session, slots, transcript_size)
    try:
        _save_logged_parts(session)
        lasting.save(session.project, current, slots)
    except (OSError, HarnessError):
        pass  # in a sandbox, reading must still work
    return current


def _basis(session: Session, slots: Slots, transcript_size: int) -> str:
    """Return what changes whenever the row would. Each write of the session's state is a rename in its folder."""
    return f"{files.modified(session.folder)} {transcript_size} {blanks.VERSIONS} {slots['marker_prefix']}"


def _remade(session: Session, slots: Slots, stored: Row | None) -> Row:
    if session.exists:
        current = lasting.made(session, catch_up_if_writable(session), slots, stored)
    else:
        current = stored or _row_from_history(session)
    edits = [part["text"] for part in parts(session) if part["kind"] == "edit"]
    current["files"] = list(dict.fromkeys(edits or current["files"]))
    return current


def _row_from_history(session: Session) -> Row:
    """Return the row of a session whose working folder was lost before its first turn had ended."""
    recorded = store.read(session.project, session.id)
    times = [part["ts"] for part in recorded["parts"]]
    prompts = (part["text"] for part in recorded["parts"] if part["kind"] == "prompt")
    found = lasting.blank(session.id)
    shown = found["overview"]
    shown["host"] = recorded["host"]
    shown["started"] = min(times, default=None)
    shown["updated"] = max(times, default="")
    shown["title"] = one_line(next(prompts, ""), _TITLE_LIMIT)
    return found


def _logged_parts(session: Session) -> list[StoredPart]:
    return [part for step in audit.steps(session) for part in recording.parts_of(step, session.relative)]


def _save_logged_parts(session: Session) -> None:
    """A session from before there was history, whose transcript is gone, has its story in the audit log alone."""
    has_history = files.size(places.session_file(session.project, session.id))
    if not has_history and not files.size(session.transcript):
        recording.append(session.project, session.id, session.host, _logged_parts(session))
