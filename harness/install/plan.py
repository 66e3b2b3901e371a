"""Changes to files, gathered before any is made, so that one bad file stops them all."""

import difflib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.base import HarnessError, files
from harness.install import journal
from harness.install.shapes import Action, OffLimits
from harness.project import Project
from harness.project.slot_block import read_document


@dataclass
class _Change:
    real_path: str
    shown: str
    before: str | None  # None: no such file
    after: str | None
    mode: int = files.SHARED

    @property
    def action(self) -> Action:
        if self.before is None:
            return "created"
        if self.after is None:
            return "removed"
        return "updated"

    def diff(self) -> Iterator[str]:
        old_name = os.devnull if self.before is None else self.shown
        new_name = os.devnull if self.after is None else self.shown
        old_lines = (self.before or "").splitlines()
        new_lines = (self.after or "").splitlines()
        return difflib.unified_diff(old_lines, new_lines, old_name, new_name, lineterm="")


class Plan:
    """The files as they will stand, and notes for the user. Paths are absolute, or relative to the project's root."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []
        self.off_limits: OffLimits = None
        self._changes: dict[str, _Change] = {}

    def read(self, path: str) -> str | None:
        """Return the text that the file will have, or None if there will be no such file."""
        return self._change(path).after

    def write(self, path: str, text: str | None, mode: int = files.SHARED) -> None:
        """Plan the file's text, or with None its removal. `mode` is for a new file."""
        change = self._change(path)
        change.after = text
        change.mode = mode

    def revert(self, path: str) -> None:
        """Drop what was planned for the file."""
        change = self._change(path)
        change.after = change.before

    def may_change(self, path: str) -> bool:
        return not (self.off_limits and self.off_limits(path))

    def spare_off_limits(self) -> None:
        """Drop what was planned for the files that may not change."""
        for path, _ in self.changed():
            if not self.may_change(path):
                self.revert(path)

    def take_over(self, other: "Plan") -> None:
        """Add the changes of another checkout's plan."""
        for change in other._pending():
            self.write(change.real_path, change.after, change.mode)

    def changed(self) -> list[tuple[str, Action]]:
        return [(change.shown, change.action) for change in self._pending()]

    def diff(self, leave_out: Callable[[str], bool] = lambda path: False) -> Iterator[str]:
        for change in self._pending():
            if not leave_out(change.shown):
                yield from change.diff()

    def apply(self, *, then_more: bool = False) -> None:
        """Make every change, or none if a folder cannot be written to. `then_more` leaves the journal open."""
        for change in self._pending():
            nearest = next(folder for folder in Path(change.real_path).parents if folder.exists())
            if not os.access(nearest, os.W_OK):
                raise HarnessError(f"Nothing was changed: {change.shown} is in a folder that cannot be written to.")
        writes = [journal.write_of(each.real_path, each.before, each.after, each.mode) for each in self._pending()]
        if writes:
            journal.begin(self.project, writes)
        for write in writes:
            journal.make(self.project, write)
        if not then_more:
            journal.close(self.project)

    def _change(self, path: str) -> _Change:
        absolute = os.path.join(self.project.root, path)
        real = os.path.realpath(absolute)  # a config file may be a link into a dotfiles folder
        if absolute.startswith(self.project.committed("")) and real != absolute:
            raise HarnessError(f"{path} leads through a symlink, which harness does not follow inside .harness/.")
        if real not in self._changes:
            text = read_document(absolute) if os.path.exists(real) else None
            shown = absolute if self.project.is_users_store else absolute.removeprefix(self.project.root + "/")
            self._changes[real] = _Change(real, shown, before=text, after=text)
        return self._changes[real]

    def _pending(self) -> list[_Change]:
        return [change for change in self._changes.values() if change.before != change.after]
