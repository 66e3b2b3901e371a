"""Finding the project and the session that a call is for."""

import os
import time
from typing import NamedTuple

from harness import api
from harness.hosts import events
from harness.session import lookup
from harness.store.sessions import READER_PREFIX

IDLE_MINUTES = 30


class Caller(NamedTuple):
    project: api.Project
    session: api.Session
    reader: api.Session  # what reads and is capped. Without hooks it has no scratchpad, so it gets the branch's last
    has_hooks: bool


class StandIn:
    """Stands for a session where there are no hooks. Nothing tells of a new chat there, so a long silence does."""

    def __init__(self) -> None:
        self._key = ""
        self._last_served = 0.0

    def caller(self, project: api.Project, named: api.Session | None) -> Caller:
        if time.time() - self._last_served > IDLE_MINUTES * 60:
            self._key = os.urandom(8).hex()
            self.note_served()
        session = named or api.Session(project, f"mcp-{self._key}")
        reader = api.Session(project, f"{READER_PREFIX}{self._key}")
        return Caller(project, session, reader, has_hooks=False)

    def note_served(self) -> None:
        self._last_served = time.time()


def find(folder: str, meta: object, stand_in: StandIn) -> Caller:
    """Open the project anew for each call, since its branch and its settings change while the server runs."""
    project = api.open_project(folder)
    session_id = lookup.take_ticket(project, events.mcp_call_id(meta)) or events.mcp_session_id(meta)
    session = api.Session(project, session_id) if session_id else lookup.calling(project)
    # Not `seen_by_hooks`, which a handoff through this server makes true.
    if not session or not (session.row.command or session.turn["ts"]):
        return stand_in.caller(project, session)
    # The server stays in the folder where it started, while a session may move into a worktree.
    root = session.row.root
    if root != project.root and os.path.isdir(root) and _is_same_clone(api.Project(root), project):
        project = api.open_project(root)
    session = api.Session(project, session.id)
    return Caller(project, session, session, has_hooks=True)


def _is_same_clone(one: api.Project, other: api.Project) -> bool:
    return bool(one.common_dir) and (one.common_dir, one.subfolder) == (other.common_dir, other.subfolder)
