"""The changes of an `init` or `uninstall` that has begun, so that the next run can finish them after a kill.

A record and the files that it speaks of cannot change in one step. The journal is in the user's folder, where neither
an agent nor a repository can put one.
"""

import contextlib
import os
import stat
from pathlib import Path
from typing import TypedDict

from harness.base import files, fingerprint
from harness.project import Project, user_path


class Write(TypedDict):
    path: str
    before: str | None  # a fingerprint; None if there was no such file
    after: str | None
    mode: int
    keeps_mode: bool  # it is the mode of the file that is replaced, and so not cut by the umask


def write_of(path: str, before: str | None, after: str | None, mode_if_new: int) -> Write:
    exists = os.path.exists(path)
    mode = stat.S_IMODE(os.stat(path).st_mode) if exists else mode_if_new
    mark = None if before is None else fingerprint(_encoded(before))
    return Write(path=path, before=mark, after=after, mode=mode, keeps_mode=exists)


def is_open(project: Project) -> bool:
    return os.path.exists(_path(project))


def begin(project: Project, writes: list[Write]) -> None:
    files.replace(_path(project), files.encode({"writes": writes}), durable=True)


def close(project: Project) -> None:
    files.remove(_path(project))
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(_path(project)))


def finish(project: Project) -> bool:
    """Make the writes that an interrupted run left undone. Return whether there was such a run."""
    if not is_open(project):
        return False
    writes: list[Write] = files.read_json(_path(project)).get("writes", [])
    for write in writes:
        files.remove_torn(write["path"])
        # A file that the user has edited since stays as it is.
        if _mark_on_disk(write["path"]) in (write["before"], _mark_after(write)):
            make(project, write)
    return True


def make(project: Project, write: Write) -> None:
    path = write["path"]
    if write["after"] is None:
        Path(path).unlink(missing_ok=True)
        _remove_empty_folders(project, Path(path).parent)
        return
    if "/.harness/" not in path:  # there, `files` makes the folders, and keeps the personal ones private
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, _encoded(write["after"]), write["mode"])
    if write["keeps_mode"]:
        os.chmod(path, write["mode"])


def _path(project: Project) -> str:
    return user_path(f"unfinished/{fingerprint(project.root)}.json")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _mark_on_disk(path: str) -> str | None:
    return fingerprint(files.read_bytes(path)) if os.path.exists(path) else None


def _mark_after(write: Write) -> str | None:
    return None if write["after"] is None else fingerprint(_encoded(write["after"]))


def _remove_empty_folders(project: Project, folder: Path) -> None:
    with contextlib.suppress(OSError):
        while Path(project.root) in folder.parents and ".git" not in folder.parts:
            if folder.exists():
                folder.rmdir()
            folder = folder.parent
