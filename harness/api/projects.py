"""Opening a project, and finding one of its sessions."""

import os

from harness.base import HarnessError
from harness.history.reading import Part
from harness.memory.reader import Memory
from harness.project import Project, clone, everywhere, is_wired_globally, slots
from harness.session import Session, latest_sessions, listing, lookup
from harness.store.sessions import Listing


def open_project(folder: str | os.PathLike[str]) -> Project:
    """Return the project that holds the folder.

    Raises `HarnessError` if there is none, or if a newer harness has written it.
    """
    project = everywhere.find(os.fspath(folder))
    if not project:
        raise HarnessError(_why_not_served(os.path.realpath(folder)))
    project.check_format()
    project.settle()
    return project


def _why_not_served(folder: str) -> str:
    if not is_wired_globally():
        return "There is no .harness/ in this folder or above it. Run `harness init` in your project."
    top = clone.repository_top(folder)
    if top and everywhere.is_excluded(folder, Project(top).main):
        return f"This repository is under `exclude` in {slots.users_file()}. Take it out there, or run `harness init`."
    return "This folder is outside a git repository. Go to a project, or make one with `harness init DIR`."


def find_session(project: Project, reference: str | None = None) -> Session:
    """Return the session whose id is, starts with or ends with `reference`; without one, this checkout's latest.

    Raises `HarnessError` unless exactly one fits.
    """
    session = lookup.named(project, reference) if reference else lookup.latest(project)
    if not session and latest_sessions(project, 1):
        raise HarnessError("There are only sessions of other worktrees. Name one that `harness sessions` lists.")
    if not session:
        raise HarnessError("There is no session yet. Work in a host first, or run `harness import`.")
    return session


def row_and_parts(project: Project, reference: str) -> tuple[Listing, list[Part]]:
    session_id = lookup.full_id(reference, lookup.listed_ids(project))
    return listing.row(project, slots.current(project), session_id), listing.parts(Session(project, session_id))


def read_memory(project: Project) -> Memory:
    return Memory(project, slots.current(project)["archive_after_days"])


def reloaded(project: Project, session: Session) -> Session:
    """Return the session as it is on file now. A `Session` keeps what it has read, and a caller may hold it long."""
    return Session(project, session.id)
