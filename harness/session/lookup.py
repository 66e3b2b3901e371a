"""Which session a command is about."""

import time
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from harness import hosts
from harness.base import HarnessError, clock, files, globs, ids, one_line
from harness.project import Project, slots
from harness.session import AGENT_FLAG, Session, branches, latest_sessions
from harness.session.listing import row
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import PROJECT, Listing

_TICKET = "ticket-"
_MOST_ASKED = 30
_RECENT_BYTES = 2_000_000
_AT_WORK_SECONDS = 60
_LONGEST_WAIT = 1  # seconds; the row usually comes within 0.1


def calling(project: Project) -> Session | None:
    """Return the session whose agent runs this command."""
    callers = [_session_or_parent(project, each) for each in hosts.calling_sessions()]
    return max(callers, key=lambda session: session.last_active, default=None)


def _session_or_parent(project: Project, own_id: str) -> Session:
    """A host may give a subagent's shell an id of its own, which no hook sees but the parent's transcript has."""
    session = Session(project, own_id)
    if session.exists:
        return session
    parents = [each for each in latest_sessions(project, _MOST_ASKED) if each.flags(AGENT_FLAG)]
    deadline = time.monotonic() + _LONGEST_WAIT
    while True:
        for parent in parents:
            if f'"{own_id}"'.encode() in _end_of(parent.transcript):
                return parent
        # A subagent's first command can start before the host has written the row with its id.
        parents = [each for each in parents if time.time() - each.last_active < _AT_WORK_SECONDS]
        if not parents or time.monotonic() > deadline:
            return session
        time.sleep(0.02)


def _end_of(transcript: str) -> bytes:
    if not files.size(transcript):
        return b""
    with open(transcript, "rb") as file:
        file.seek(max(files.size(transcript) - _RECENT_BYTES, 0))
        return file.read()


def leave_ticket(session: Session, call_id: str) -> None:
    """Tell our MCP server whose call is coming. It may outlive a `/clear`, and so have an earlier session's id."""
    with session.record.writing():
        sessions.release_all(session.record, PROJECT, _TICKET, before=time.time() - clock.DAY)
        sessions.set_flag(session.record, PROJECT, _TICKET + call_id, session.id)


def take_ticket(project: Project, call_id: str) -> str:
    """Return the id of the session that makes this call, or "" if no hook saw it."""
    record = records.of(project)
    session_id = sessions.flag(record, PROJECT, _TICKET + call_id)
    if session_id:
        sessions.release(record, PROJECT, _TICKET + call_id)
    return session_id or ""


def listed_ids(project: Project) -> list[str]:
    return sessions.listed_ids(records.of(project))


def full_id(reference: str, known: list[str]) -> str:
    """Return the id that is, starts with or ends with the reference. Raise unless exactly one does."""
    session_id = ids.resolved(reference, known, "sessions")
    if not session_id:
        raise HarnessError(f"No session has the id {one_line(reference, 80)}. `harness sessions` lists them.")
    return session_id


def named(project: Project, reference: str) -> Session:
    """Find a session of which more than the story is kept, by its id, or a start or end of it that fits only one."""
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
    """Return the last to be active, but none that is at work in another worktree."""
    every = (Session(project, session_id) for session_id in sessions.working_ids(records.of(project)))
    return next((session for session in every if not branches.is_in_another_checkout(session)), None)


class Filter(NamedTuple):
    """What a session must have. What is empty asks nothing."""

    since: str = ""  # a stamp
    file: str = ""  # a path, folder or glob, from the project's root
    branch: str = ""
    host: str = ""

    def admits(self, listing: Listing) -> bool:
        shown = listing["overview"]
        if shown["updated"] < self.since or self.host not in ("", shown["host"]):
            return False
        if self.branch and not _was_on(listing, self.branch):
            return False
        return not self.file or has_changed(listing, self.file)


def rows(project: Project, wanted: Filter, first: Container[str] = ()) -> Iterator[Listing]:
    """Yield the listings that match: those of `first`, then the newest. Each transcript is read in its turn."""
    in_order = sorted(listed_ids(project), key=lambda each: each not in first)
    settings = slots.current(project)
    return filter(wanted.admits, (row(project, settings, session_id) for session_id in in_order))


def has_changed(listing: Listing, path: str) -> bool:
    """Return whether the session edited that file, a file of that name or in that folder, or one that fits the glob.

    Letter case does not count.
    """
    edits = [edited.casefold() for edited in listing["files"]]
    wanted = path.casefold()
    if globs.is_glob(wanted):
        return any(globs.matches(wanted, edited) for edited in edits)
    wanted = wanted.removeprefix("./").rstrip("/")
    if wanted in ("", "."):
        return bool(edits)
    if "/" not in wanted and any(edited.endswith(f"/{wanted}") for edited in edits):
        return True
    return any(f"{edited}/".startswith(f"{wanted}/") for edited in edits)


def _was_on(listing: Listing, branch: str) -> bool:
    """Return whether the session was on that branch, or on one that fits the glob. Letter case does not count."""
    names = filter(None, [listing["overview"]["branch"], *listing["branches"]])
    return any(fnmatchcase(name.casefold(), branch.casefold()) for name in names)
