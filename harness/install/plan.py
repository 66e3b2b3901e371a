"""Changes to files, gathered before any is made, so that one bad file stops them all.

A record and the files that it speaks of cannot change in one step, so a journal lets the next run finish after a kill.
It is in the user's folder, where neither an agent nor a repository can put one.
"""

import contextlib
import difflib
import os
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from harness.base import HarnessError, files, fingerprint, with_last_line_ended, with_lf
from harness.project import Project, git, user_path
from harness.project.slot_block import read_document


class _Write(TypedDict):
    """A row of the journal."""

    path: str
    before: str | None  # a fingerprint; None if there was no such file
    after: str | None
    mode: int
    keeps_mode: bool  # it is the mode of the file that is replaced, and so not cut by the umask


@dataclass
class Change:
    real_path: str
    path: str  # as it is shown
    before: str | None  # None: no such file
    after: str | None
    mode: int = files.SHARED

    @property
    def action(self) -> str:
        if self.before is None:
            return "created"
        return "removed" if self.after is None else "updated"

    def diff(self) -> Iterator[str]:
        old_name = os.devnull if self.before is None else self.path
        new_name = os.devnull if self.after is None else self.path
        old_lines = (self.before or "").splitlines()
        new_lines = (self.after or "").splitlines()
        return difflib.unified_diff(old_lines, new_lines, old_name, new_name, lineterm="")

    def as_write(self) -> _Write:
        exists = os.path.exists(self.real_path)
        mode = stat.S_IMODE(os.stat(self.real_path).st_mode) if exists else self.mode
        return _Write(path=self.real_path, before=_mark(self.before), after=self.after, mode=mode, keeps_mode=exists)


class Plan:
    """The files as they will stand, and notes for the user. Paths are absolute, or relative to the project's root."""

    def __init__(self, project: Project, *, spares_tracked: bool = False) -> None:
        self.project = project
        self.notes: list[str] = []
        self.off_limits = tracked(project) if spares_tracked else None
        self._changes: dict[str, Change] = {}

    def read(self, path: str) -> str | None:
        """Return the text that the file will have, or None if there will be no such file."""
        return self._change(path).after

    def write(self, path: str, text: str | None, mode: int = files.SHARED) -> None:
        """Plan the file's text, or with None its removal. `mode` is for a new file."""
        change = self._change(path)
        change.after = text
        change.mode = mode

    def set_block(self, path: str, lines: list[str], label: str = "harness") -> None:
        """Make these lines our block in a file of git's. With none, it goes, as does a file that held nothing else."""
        text = self.read(path) or ""
        name = re.escape(label)
        rest = re.sub(rf"^# >>> {name}\r?\n.*?^# <<< {name}(\r?\n|\Z)", "", text, flags=re.M | re.S)
        if lines:
            block = "\n".join([f"# >>> {label}", *lines, f"# <<< {label}"]) + "\n"
            if block not in with_lf(text):
                self.write(path, with_last_line_ended(rest) + block)
        elif rest != text:
            self.write(path, rest or None)

    def hide(self, paths: list[str]) -> None:
        """Have git ignore these paths of ours and no others, in this clone alone."""
        if self.project.top:
            inside = self.project.subfolder
            patterns = [re.sub(r"([*?\[\\])", r"\\\1", f"{inside}/{path}") for path in sorted(paths)]
            self.set_block(f"{self.project.common_dir}/info/exclude", patterns, f"harness{inside}")

    def may_change(self, path: str) -> bool:
        return not (self.off_limits and self.off_limits(path))

    def keep_only(self, is_kept: Callable[[str], bool]) -> None:
        """Drop what was planned for every other file."""
        for change in self.changes():
            if not is_kept(change.path):
                change.after = change.before

    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def changed_paths(self) -> list[str]:
        return [change.path for change in self.changes()]

    def apply(self, *, then_more: bool = False) -> None:
        """Make every change, or none if a folder cannot be written to. `then_more` leaves the journal open."""
        for change in self.changes():
            nearest = next(folder for folder in Path(change.real_path).parents if folder.exists())
            if not os.access(nearest, os.W_OK):
                raise HarnessError(f"Nothing was changed: {change.path} is in a folder that cannot be written to.")
        writes = [change.as_write() for change in self.changes()]
        if writes:
            files.replace(_journal(self.project), files.encode({"writes": writes}), durable=True)
        for write in writes:
            _make(self.project, write)
        if not then_more:
            self.close_journal()

    def close_journal(self) -> None:
        files.remove(_journal(self.project))
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(_journal(self.project)))

    def _change(self, path: str) -> Change:
        absolute = os.path.join(self.project.root, path)
        real = os.path.realpath(absolute)  # a config file may be a link into a dotfiles folder
        if absolute.startswith(self.project.committed("")) and real != absolute:
            raise HarnessError(f"{path} leads through a symlink, which harness does not follow inside .harness/.")
        if real not in self._changes:
            text = read_document(absolute) if os.path.exists(real) else None
            shown = absolute if self.project.is_users_store else absolute.removeprefix(self.project.root + "/")
            self._changes[real] = Change(real, shown, before=text, after=text)
        return self._changes[real]


def tracked(project: Project) -> Callable[[str], bool]:
    """Return a test of whether git tracks a path, or the file that it links to."""
    listed = git.paths(project.top, "ls-files") if project.top else []
    paths = {f"{project.top}/{path}" for path in listed}

    def is_tracked(path: str) -> bool:
        absolute = os.path.join(project.root, path)
        return absolute in paths or os.path.realpath(absolute) in paths

    return is_tracked


def was_interrupted(project: Project) -> bool:
    return os.path.exists(_journal(project))


def finish_interrupted(project: Project) -> None:
    """Make the writes that are left undone. A file that the user has edited since stays as it is."""
    writes: list[_Write] = files.read_json(_journal(project)).get("writes", [])
    for write in writes:
        path = write["path"]
        files.remove_torn(path)
        on_disk = fingerprint(files.read_bytes(path)) if os.path.exists(path) else None
        if on_disk in (write["before"], _mark(write["after"])):
            _make(project, write)


def _journal(project: Project) -> str:
    return user_path(f"unfinished/{fingerprint(project.root)}.json")


def _mark(text: str | None) -> str | None:
    return None if text is None else fingerprint(text.encode(errors="surrogateescape"))


def _make(project: Project, write: _Write) -> None:
    path = write["path"]
    if write["after"] is None:
        Path(path).unlink(missing_ok=True)
        _remove_empty_folders(project, Path(path).parent)
        return
    if "/.harness/" not in path:  # there, `files` makes the folders, and keeps the personal ones private
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, write["after"].encode(errors="surrogateescape"), write["mode"])
    if write["keeps_mode"]:
        os.chmod(path, write["mode"])


def _remove_empty_folders(project: Project, folder: Path) -> None:
    with contextlib.suppress(OSError):
        while Path(project.root) in folder.parents and ".git" not in folder.parts:
            if folder.exists():
                folder.rmdir()
            folder = folder.parent
