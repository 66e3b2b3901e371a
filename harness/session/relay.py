"""How `harness continue` hands a story to the SessionStart of the host that it becomes.

It is a file and no variable, since a host may run its hooks from a server that was started earlier.
"""

import os
import time

from harness.base import clock, files, jsonl
from harness.base.text import fingerprint
from harness.project.paths import Project
from harness.session.story_shapes import Carried

_FOLDER = "history/relay"


def leave(project: Project, host: str, carried: Carried) -> None:
    """Leave it for the next new session of that host in this checkout, for as long as this process lives."""
    files.write_json(_path(project, host), {"pid": os.getpid(), **carried})


def take(project: Project, host: str) -> Carried | None:
    """Return what was left, once. A host that was quit before its first prompt leaves nothing to a later one."""
    path = _path(project, host)
    left = files.read_json(path)
    if not left:
        return None
    is_recent = time.time() - files.modified(path) < clock.DAY  # process ids are used again
    files.remove(path)
    if not is_recent or not _is_running(jsonl.number_at(left, "pid")):
        return None
    return {"text": left["text"], "inherited": left["inherited"]}


def drop_all(project: Project) -> None:
    folder = project.outside(_FOLDER)
    for name in files.names(folder):
        files.remove(f"{folder}/{name}")


def _path(project: Project, host: str) -> str:
    return project.outside(f"{_FOLDER}/{host}-{fingerprint(project.root)}.json")


def _is_running(pid: int | None) -> bool:
    if not pid:
        return False
    try:
        os.kill(pid, 0)  # no signal is sent
    except OSError:
        return False
    return True
