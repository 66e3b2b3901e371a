"""Where a sandboxed command leaves a write that it cannot make. The next hook takes it in.

A sandbox opens only the folder in which the session started. For a worktree that holds `.harness/inbox/`. A subfolder
gets an inbox of its own, which exists only while a parcel waits in it. So does a guest's root.
"""

import os
import time
from collections.abc import Callable

from harness.base import files
from harness.base.shapes import Json
from harness.project.paths import Project
from harness.project.shapes import Parcel, ParcelKind

_PREFIX = ".harness-inbox-"
_FOR_THE_RECORD = ("notes", "snapshot", "signals")


def expect_from(project: Project, folder: str) -> None:
    """Note that a session has started in this folder. Its inbox has a random name, so no repository can ship one."""
    folder = os.path.realpath(folder)
    needs_one = folder.startswith(project.root + "/") or (project.is_guest and folder == project.root)
    if not needs_one or folder in map(os.path.dirname, project.inboxes[1:]):
        return
    line = project.relative(f"{folder}/{_PREFIX}{os.urandom(4).hex()}") + "\n"
    files.append(project.inbox_list, os.fsencode(line))


def write_or_leave(project: Project, write: Callable[[], object], kind: ParcelKind, parcel: Parcel) -> None:
    """Call `write`. If it fails, leave the parcel instead, or raise its error if no inbox will take that."""
    try:
        write()
    except OSError:
        # In the main checkout, its own inbox lies beside the file that has just failed.
        is_beside = kind not in _FOR_THE_RECORD and project.root == project.personal_root
        folders = project.inboxes[1:] if is_beside else project.inboxes
        if not _leave_in_one_of(folders, kind, parcel):
            raise


def leave(project: Project, kind: ParcelKind, parcel: Parcel) -> None:
    if not _leave_in_one_of(project.inboxes, kind, parcel):
        raise PermissionError("No inbox can be written to.")


def _leave_in_one_of(folders: list[str], kind: ParcelKind, parcel: Parcel) -> bool:
    name = f"{time.time_ns()}-{os.urandom(4).hex()}.{kind}"
    for folder in filter(_is_usable, folders):
        try:
            files.create(f"{folder}/.gitignore", b"*\n")
            files.write_json(f"{folder}/{name}", parcel)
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
    """Return each parcel with its path, oldest first. They are raw rows, since the agent can write them too."""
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
