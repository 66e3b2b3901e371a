"""Where a sandboxed command leaves a write that it cannot make. The next hook takes it in.

A sandbox opens only the folder in which the session started. For a worktree that holds `.harness/inbox/`. A subfolder
gets an inbox of its own, which exists only while a pending write waits in it. So does the root of a
repository that only the user-level install serves.
"""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict

from harness.base import Json, files
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.project import Project

_PREFIX = ".harness-inbox-"
_FOR_THE_RECORD = ("notes", "snapshot", "signals")


class PendingEntries(TypedDict):
    rows: Sequence[Mapping[str, object]]


class PendingLog(TypedDict):
    session: str
    row: Mapping[str, object]
    key: str


class PendingClaim(TypedDict):
    session: str
    flag: str
    key: str


class PendingSnapshot(TypedDict):
    session: str
    ts: str
    branch: str


class PendingNotes(TypedDict):
    session: str
    notes: object  # by section


TeamFile = Literal["decisions", "rules"]


class PendingTeam(TypedDict):
    file: TeamFile
    lines: str


PendingKind = Literal["entries", "log", "claim", "snapshot", "notes", "team", "signals"]
PendingWrite = PendingEntries | PendingLog | PendingClaim | PendingSnapshot | PendingNotes | PendingTeam
"""A write that waits in the inbox. Its kind is the ending of its file's name."""


def expect_from(project: Project, folder: str) -> None:
    """Note that a session has started in this folder. Its inbox has a random name, so no repository can ship one."""
    folder = os.path.realpath(folder)
    needs_one = folder.startswith(project.root + "/") or (project.is_global_only and folder == project.root)
    if not needs_one or folder in map(os.path.dirname, project.inboxes[1:]):
        return
    line = project.relative(f"{folder}/{_PREFIX}{os.urandom(4).hex()}") + "\n"
    files.append(project.inbox_list, os.fsencode(line))


def write_or_leave(project: Project, write: Callable[[], object], kind: PendingKind, pending: PendingWrite) -> None:
    """Call `write`. If it fails, leave the pending write instead, or raise its error if no inbox will take that."""
    try:
        write()
    except OSError:
        # In the main checkout, its own inbox lies beside the file that has just failed.
        is_beside = kind not in _FOR_THE_RECORD and project.root == project.personal_root
        folders = project.inboxes[1:] if is_beside else project.inboxes
        if not _leave_in_one_of(folders, kind, pending):
            raise


def leave(project: Project, kind: PendingKind, pending: PendingWrite) -> None:
    if not _leave_in_one_of(project.inboxes, kind, pending):
        raise PermissionError("No inbox can be written to.")


def _leave_in_one_of(folders: list[str], kind: PendingKind, pending: PendingWrite) -> bool:
    name = f"{time.time_ns()}-{os.urandom(4).hex()}.{kind}"
    for folder in filter(_is_usable, folders):
        try:
            files.create(f"{folder}/.gitignore", b"*\n")
            files.write_json(f"{folder}/{name}", pending)
        except OSError:
            continue
        return True
    return False


def _is_usable(folder: str) -> bool:
    """Return False for an inbox whose subfolder has gone, or that a symlink would lead out of the project."""
    if _PREFIX not in folder:
        return True
    return os.path.isdir(os.path.dirname(folder)) and os.path.realpath(folder) == folder


def pending(project: Project, kind: str = "") -> list[tuple[str, Json]]:
    """Return each pending write with its path, oldest first. They are raw rows, since the agent can write them too."""
    folders = filter(_is_usable, project.inboxes)
    found = sorted((name, folder) for folder in folders for name in files.names(folder) if name.endswith(kind))
    return [(f"{folder}/{name}", files.read_json(f"{folder}/{name}")) for name, folder in found]


def remove_emptied(project: Project) -> None:
    """Take the inboxes out of the subfolders again."""
    for folder in filter(_is_usable, project.inboxes[1:]):
        try:
            if os.listdir(folder) == [".gitignore"]:
                os.unlink(f"{folder}/.gitignore")
                os.rmdir(folder)
        except OSError:
            pass  # there is none, or another process is at it


def add_team_lines(project: Project, name: TeamFile, lines: str) -> None:
    """Add lines to the committed file of decisions or of rules, also from inside a sandbox."""
    pending: PendingTeam = {"file": name, "lines": lines}
    write_or_leave(project, lambda: append_team_lines_once(project, name, lines, COMMAND_PATIENCE), "team", pending)


def append_team_lines_once(project: Project, name: TeamFile, lines: str, patience: float) -> None:
    """Append unless the file ends so already: parallel hooks may each take in the same pending write."""
    paths = {
        "decisions": project.committed("memory/decisions.jsonl"),
        "rules": project.in_force(".harness/rules.jsonl"),
    }
    path = paths[name]  # it raises for any other name, which an agent may have written
    # The lock is in this checkout, where a command that is sandboxed in a worktree can take it.
    with locked(project.committed(f"state/{name}.lock"), patience):
        if not files.read_text(path).endswith(lines):
            files.append(path, lines.encode(), files.SHARED, durable=True)
