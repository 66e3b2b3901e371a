"""Changes to files, gathered before any is made, so that one bad file stops them all."""

import contextlib
import difflib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.base import files
from harness.base.errors import HarnessError
from harness.project.paths import Project
from harness.project.slot_block import read_document


@dataclass
class _Change:
    shown: str
    before: str | None  # None: no such file
    after: str | None
    mode: int = files.SHARED


class Plan:
    """Paths are absolute, or relative to the project's root."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []
        self._changes: dict[str, _Change] = {}

    def _change(self, path: str) -> _Change:
        absolute = os.path.join(self.project.root, path)
        real = os.path.realpath(absolute)  # a config file may be a link into a dotfiles folder
        if absolute.startswith(self.project.committed("")) and real != absolute:
            raise HarnessError(f"{path} leads through a symlink, which harness does not follow inside .harness/.")
        if real not in self._changes:
            text = read_document(absolute) if os.path.exists(real) else None
            self._changes[real] = _Change(absolute.removeprefix(self.project.root + "/"), text, text)
        return self._changes[real]

    def read(self, path: str) -> str | None:
        return self._change(path).after

    def write(self, path: str, text: str | None, mode: int = files.SHARED) -> None:
        """None removes the file. `mode` is for a new one."""
        change = self._change(path)
        change.after, change.mode = text, mode

    def changed(self) -> list[tuple[str, str]]:
        """Each path with `created`, `updated` or `removed`."""
        return [
            (change.shown, "created" if change.before is None else "removed" if change.after is None else "updated")
            for _, change in self._pending()
        ]

    def diff(self) -> Iterator[str]:
        for _, change in self._pending():
            before, after = ((text or "").splitlines() for text in (change.before, change.after))
            old, new = (os.devnull if text is None else change.shown for text in (change.before, change.after))
            yield from difflib.unified_diff(before, after, old, new, lineterm="")

    def apply(self) -> None:
        for real, change in self._pending():
            nearest = next(folder for folder in Path(real).parents if folder.exists())
            if not os.access(nearest, os.W_OK):
                raise HarnessError(f"Nothing was changed: {change.shown} is in a folder that cannot be written to.")
        for real, change in self._pending():
            if change.after is None:
                os.unlink(real)
                self._remove_empty_folders(Path(real).parent)
                continue
            if "/.harness/" not in real:
                os.makedirs(os.path.dirname(real), exist_ok=True)
            mode = None if change.before is None else os.stat(real).st_mode & 0o7777
            files.replace(real, change.after.encode(errors="surrogateescape"), change.mode)
            if mode is not None:
                os.chmod(real, mode)

    def _pending(self) -> list[tuple[str, _Change]]:
        return [(real, change) for real, change in self._changes.items() if change.before != change.after]

    def _remove_empty_folders(self, folder: Path) -> None:
        with contextlib.suppress(OSError):
            while Path(self.project.root) in folder.parents and ".git" not in folder.parts:
                folder.rmdir()
                folder = folder.parent
