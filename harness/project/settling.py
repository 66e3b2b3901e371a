"""What is done once for a clone, or when its files must move. Each takes a lock."""

import contextlib
import os
from pathlib import Path

from harness.base import HarnessError, files
from harness.base.locks import HOOK_PATIENCE, locked
from harness.project import Project, clone, git_backup, user_path

_PATIENCE = 2.0  # the hooks of a first session may all come at once
_FOLDERS = (*clone.STORES, "state")
_OF_ONE_CHECKOUT = ("installed.json", "cache")


def claim(project: Project) -> None:
    """Give the clone its id and its folder outside the project, or tell that folder that the clone has moved."""
    git_folder = project.git_folder
    if not project.is_claimed():
        refuse_link(git_folder)
        provisional = user_path(f"projects/{project.provisional_id()}")
        with locked(user_path("projects/.lock"), _PATIENCE):
            clone_id = clone.own_id(git_folder, user_path("projects")) or _new_id(git_folder)
            folder = user_path(f"projects/{clone_id}")
            if os.path.isdir(provisional) and not os.path.exists(folder):
                os.rename(provisional, folder)
            # Last, so that until the folder is whole every other process waits for the lock.
            files.replace(f"{folder}/{clone.OWNER}", os.fsencode(git_folder))
        files.replace(project.outside(clone.ROOT), os.fsencode(project.main))
    if project.is_bare and not os.path.exists(f"{git_folder}/{clone.GATHERED}"):
        _gather(project)


def refuse_link(git_folder: str) -> None:
    if os.path.islink(git_folder):
        raise HarnessError(f"{git_folder} is a symlink, which harness does not write through. Make it a folder.")


def _new_id(git_folder: str) -> str:
    clone_id = os.urandom(clone.ID_LENGTH // 2).hex()
    files.replace(f"{git_folder}/id", f"{clone_id}\n".encode(), files.SHARED, durable=True)
    return clone_id


def _gather(project: Project) -> None:
    """Move a bare clone's personal files to the git folder from every worktree: any of them may be removed next."""
    with locked(f"{project.git_folder}/.harness/memory/sessions/.lock"):
        for top in project.worktree_tops().values():
            move_personal(Path(top + project.subfolder, ".harness"), project.git_folder)
        files.create(f"{project.git_folder}/{clone.GATHERED}")


def move_personal(own: Path, other: str) -> None:
    """Move the personal files of one `.harness/` into that of another folder."""
    for source in sorted(path for folder in _FOLDERS for path in (own / folder).rglob("*")):
        relative = source.relative_to(own)
        is_plain_file = source.is_file() and source.resolve() == source and not source.name.startswith(".")
        if is_plain_file and relative.parts[1] not in _OF_ONE_CHECKOUT:
            target = f"{other}/.harness/{relative}"
            git_backup.merge(str(source), target)
            # A file of which there is another version, such as a second ledger, stays where it is.
            if source.suffix == ".jsonl" or source.read_bytes() == files.read_bytes(target):
                source.unlink()


def move_waiting_lines(project: Project, waiting: dict[str, str]) -> None:
    """Move the lines that wait for each committed file to its end. What cannot be written now goes on waiting."""
    with contextlib.suppress(OSError, HarnessError), locked(project.committed("state/decisions.lock"), HOOK_PATIENCE):
        for name, place in waiting.items():
            source = project.committed(place)
            if os.path.isfile(source) and not os.path.islink(source):
                git_backup.merge(source, project.committed(name))
                files.remove(source)
