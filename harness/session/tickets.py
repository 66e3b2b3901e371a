"""How PreToolUse tells our MCP server whose call is coming.

A host may keep the server running across `/clear`, so the session in the server's environment can be an earlier one.
"""

import time

from harness.base import clock, files
from harness.base.text import safe_name
from harness.hosts.events import Event
from harness.project.paths import Project
from harness.session.folder import Session


def leave(session: Session, event: Event) -> None:
    """Save the session's id under the call's, and remove the old tickets of calls that never came."""
    if not event.call_id:
        return
    folder = _folder(session.project)
    for name in files.names(folder):
        if files.modified(f"{folder}/{name}") < time.time() - clock.DAY:
            files.remove(f"{folder}/{name}")
    files.replace(f"{folder}/{safe_name(event.call_id)}", session.id.encode())


def take(project: Project, call_id: str) -> str:
    """Return the id of the session that makes this call, or "" if no hook saw it."""
    path = f"{_folder(project)}/{safe_name(call_id)}"
    session_id = files.read_text(path)
    files.remove(path)
    return session_id


def _folder(project: Project) -> str:
    return project.personal("state/tickets")
