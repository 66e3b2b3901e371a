"""Which session a command is about."""

import os
import time

from harness import hosts
from harness.base import files, ids
from harness.base.errors import HarnessError
from harness.base.text import one_line
from harness.history import places, store
from harness.project.paths import Project
from harness.session import lasting
from harness.session.audit import AGENT_FLAG
from harness.session.folder import Session, all_sessions

READER_PREFIX = "mcp-reader-"  # of a folder that only counts the fetches of an MCP client, and is no session
_MOST_PARENTS = 8
_RECENT_BYTES = 2_000_000
_AT_WORK_SECONDS = 60
_LONGEST_WAIT = 1  # seconds; the row usually comes within 0.1


def calling(project: Project) -> Session | None:
    """Return the session whose agent runs this command."""
    return _most_recent([_session_or_parent(project, each) for each in hosts.calling_sessions()])


def _session_or_parent(project: Project, own_id: str) -> Session:
    """A host may give a subagent's shell an id of its own, which no hook sees but the parent's transcript has."""
    session = Session(project, own_id)
    if session.exists:
        return session
    parents = [each for each in all_sessions(project) if each.flags(AGENT_FLAG)]
    latest = sorted(parents, key=lambda each: each.last_active, reverse=True)[:_MOST_PARENTS]
    return _naming(latest, own_id) or _soon_naming(latest, own_id) or session


def _naming(parents: list[Session], own_id: str) -> Session | None:
    return next((each for each in parents if f'"{own_id}"'.encode() in _end_of(each.transcript)), None)


def _soon_naming(parents: list[Session], own_id: str) -> Session | None:
    """A subagent's first command can start before the host has written the row with its id."""
    at_work = [each for each in parents if time.time() - each.last_active < _AT_WORK_SECONDS]
    deadline = time.monotonic() + _LONGEST_WAIT
    while at_work and time.monotonic() < deadline:
        time.sleep(0.02)
        if parent := _naming(at_work, own_id):
            return parent
    return None


def _end_of(transcript: str) -> bytes:
    if not files.size(transcript):
        return b""
    with open(transcript, "rb") as file:
        file.seek(max(files.size(transcript) - _RECENT_BYTES, 0))
        return file.read()


def known_ids(project: Project) -> set[str]:
    """Return every session of which anything is kept: a working folder, a row or history."""
    working = files.names(project.personal("state/sessions"))
    return {*working, *lasting.ids(project), *store.session_ids(project)}


def listed_ids(project: Project) -> list[str]:
    """Return those that were not forgotten. One that was, and goes on, has a working folder again."""
    kept = known_ids(project).difference(forgotten_ids(project))
    return sorted(each for each in kept if not each.startswith(READER_PREFIX))


def forgotten_ids(project: Project) -> list[str]:
    return files.names(os.path.dirname(places.forgotten_mark(project, "any")))


def full_id(reference: str, known: list[str]) -> str:
    """Return the id that is, starts with or ends with the reference. Raise unless exactly one does."""
    session_id = ids.resolved(reference, known, "sessions")
    if not session_id:
        raise HarnessError(f"No session has the id {one_line(reference, 80)}. `harness sessions` lists them.")
    return session_id


def named(project: Project, reference: str) -> Session:
    """Find a session that has its working folder, by its id or by a start or an end of it that fits only one."""
    if (session := Session(project, reference)).exists:
        return session
    session = Session(project, full_id(reference, listed_ids(project)))
    if not session.exists:
        raise HarnessError(
            f"Only the story of {session.id} is left: see `harness show {reference}`.\n"
            "`harness import` brings back the rest while its host has the transcript."
        )
    return session


def named_or_new(project: Project, reference: str) -> Session:
    """Return the one session that fits, or else one with just that id: other tools log under ids of their own."""
    fitting = ids.fitting(reference, listed_ids(project))
    return Session(project, fitting[0] if len(fitting) == 1 else reference)


def latest(project: Project) -> Session | None:
    return _most_recent([each for each in all_sessions(project) if not each.id.startswith(READER_PREFIX)])


def choose(project: Project, reference: str | None) -> Session:
    session = named(project, reference) if reference else calling(project) or latest(project)
    if not session:
        raise HarnessError("There is no session yet. Work in a host first, or run `harness import`.")
    return session


def _most_recent(sessions: list[Session]) -> Session | None:
    return max(sessions, key=lambda session: session.last_active, default=None)
