"""What is done once for a clone, or when its files must move. Each takes a lock."""

import contextlib
import os
from pathlib import Path

from harness.base import HarnessError, files
from harness.base.locks import HOOK_PATIENCE, locked
from harness.project import clone, git_backup

_PATIENCE = 2.0  # the hooks of a first session may all come at once
_FOLDERS = (*clone.STORES, "state")
_OF_ONE_CHECKOUT = ("installed.json", "cache")


# Giving a clone its id and its folder outside the project, and telling that folder when the clone has moved.


def claim(git_folder: str, folders: str, provisional: str) -> None:
    """Make the folder of the clone's id, out of the `provisional` one if there is one."""
    refuse_link(git_folder)
    with locked(f"{folders}/.lock", _PATIENCE):
        clone_id = clone.own_id(git_folder, folders) or _new_id(git_folder)
        folder = f"{folders}/{clone_id}"
        if os.path.isdir(provisional) and not os.path.exists(folder):
            os.rename(provisional, folder)
        # Last, so that until the folder is whole every other process waits for the lock.
        files.replace(f"{folder}/{clone.OWNER}", os.fsencode(git_folder))


def refuse_link(git_folder: str) -> None:
    if os.path.islink(git_folder):
        raise HarnessError(f"{git_folder} is a symlink, which harness does not write through. Make it a folder.")


def _new_id(git_folder: str) -> str:
    clone_id = os.urandom(clone.ID_LENGTH // 2).hex()
    files.replace(f"{git_folder}/id", f"{clone_id}\n".encode(), files.SHARED, durable=True)
    return clone_id


# Moving files from where they had to be for a time to where they belong.


def gather(git_dir: str, subfolder: str, git_folder: str) -> None:
    """Move a bare clone's personal files to the git folder from every worktree: any of them may be removed next."""
    with locked(f"{git_folder}/.harness/memory/sessions/.lock"):
        for name in files.names(f"{git_dir}/worktrees"):
            entry = f"{git_dir}/worktrees/{name}"
            dot_git = Path(entry, files.read_text(f"{entry}/gitdir").strip()).resolve()
            move_personal(Path(f"{dot_git.parent}{subfolder}", ".harness"), git_folder)
        files.create(f"{git_folder}/{clone.GATHERED}")


def move_personal(own: Path, git_folder: str) -> None:
    """Move the personal files of one `.harness/` into that of another folder."""
    for source in sorted(path for folder in _FOLDERS for path in (own / folder).rglob("*")):
        relative = source.relative_to(own)
        if _is_shareable(source, relative):
            git_backup.merge(str(source), f"{git_folder}/.harness/{relative}")
            _remove_if_merged(source, f"{git_folder}/.harness/{relative}")


def _is_shareable(source: Path, relative: Path) -> bool:
    if not source.is_file() or source.resolve() != source or source.name.startswith("."):
        return False
    return relative.parts[1] not in _OF_ONE_CHECKOUT


def _remove_if_merged(source: Path, target: str) -> None:
    """A file of which the git folder has another version, such as a second ledger, stays where it is."""
    if source.suffix == ".jsonl" or source.read_bytes() == files.read_bytes(target):
        os.unlink(source)


def move_lines(moves: dict[str, str], lock: str) -> None:
    """Move the lines of each file to the end of its JSONL file. What cannot be written now waits for the next call."""
    with contextlib.suppress(OSError, HarnessError), locked(lock, HOOK_PATIENCE):
        for source, target in moves.items():
            if os.path.isfile(source) and not os.path.islink(source):
                git_backup.merge(source, target)
                files.remove(source)
