"""Moving files from where they had to be for a time to where they belong."""

import contextlib
import os
from pathlib import Path

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.locks import HOOK_PATIENCE, locked
from harness.project import clone, copies

_FOLDERS = (*clone.STORES, "state")
_OF_ONE_CHECKOUT = ("installed.json", "cache")


def gather(git_dir: str, subfolder: str, shelf: str) -> None:
    """Move a bare clone's personal files to the shelf from every worktree: any of them may be removed next."""
    with locked(f"{shelf}/.harness/memory/sessions/.lock"):
        for name in files.names(f"{git_dir}/worktrees"):
            entry = f"{git_dir}/worktrees/{name}"
            dot_git = Path(entry, files.read_text(f"{entry}/gitdir").strip()).resolve()
            move_personal(Path(f"{dot_git.parent}{subfolder}", ".harness"), shelf)
        files.create(f"{shelf}/{clone.GATHERED}")


def move_personal(own: Path, shelf: str) -> None:
    """Move the personal files of one `.harness/` into that of another folder."""
    for source in sorted(path for folder in _FOLDERS for path in (own / folder).rglob("*")):
        relative = source.relative_to(own)
        if _is_shareable(source, relative):
            copies.merge(str(source), f"{shelf}/.harness/{relative}")
            _remove_if_merged(source, f"{shelf}/.harness/{relative}")


def _is_shareable(source: Path, relative: Path) -> bool:
    if not source.is_file() or source.resolve() != source or source.name.startswith("."):
        return False
    return relative.parts[1] not in _OF_ONE_CHECKOUT


def _remove_if_merged(source: Path, target: str) -> None:
    """A file of which the shelf has another version, such as a second ledger, stays where it is."""
    if source.suffix == ".jsonl" or source.read_bytes() == files.read_bytes(target):
        os.unlink(source)


def move_lines(moves: dict[str, str], lock: str) -> None:
    """Move the lines of each file to the end of its JSONL file. What cannot be written now waits for the next call."""
    with contextlib.suppress(OSError, HarnessError), locked(lock, HOOK_PATIENCE):
        for source, target in moves.items():
            if os.path.isfile(source) and not os.path.islink(source):
                copies.merge(source, target)
                files.remove(source)
