"""What `init` has added, for the next `init` and for `uninstall`."""

import json
import re
from collections.abc import Mapping
from typing import cast

from harness.base import HarnessError, Json, files, fingerprint
from harness.install import merge, text_edit
from harness.install.plan import Plan
from harness.install.shapes import InstallRecord
from harness.project import Project, rendering

FILE_NAME = "installed.json"
SHARED = f".harness/{FILE_NAME}"
PERSONAL = f".harness/state/{FILE_NAME}"
_CONFLICT = re.compile(r"^<{7}.*?\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\n(?P<theirs>.*?)^>{7}.*?(?:\n|\Z)", re.M | re.S)


def is_local(project: Project) -> bool:
    """Return whether this checkout or the main one was installed with --local."""
    return any(files.read_json(f"{base}/{PERSONAL}").get("local") for base in (project.root, project.main))


class Record:
    """One record file. Its verbs plan a change to a file and note it."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan = plan
        self._path = path
        blank = InstallRecord(merged={}, files={}, constitution=None, rendered_by="", local=False, hook="", folders=[])
        self.content = cast(InstallRecord, {**blank, **self._stored()})
        self.merged = self.content["merged"]
        self.files = self.content["files"]
        self._is_in_conflict = len(self._sides()) > 1
        if self._is_in_conflict:
            self._take_marks_that_fit()
            plan.notes.append(f"Resolved the merge conflict in {path}. `git add` it.")

    def save(self) -> None:
        """Plan the record's file. One that already says the same stays as it is laid out."""
        content = _without_empty(self.content)
        text = _formatted(content)
        if not self._is_in_conflict and json.loads(text) == _without_empty(self._stored()):
            return
        mode = files.PRIVATE if self._path == PERSONAL else files.SHARED
        self._plan.write(self._path, text if content else None, mode)

    def merge(self, path: str, wanted: Json, mode: int = files.SHARED) -> None:
        """Make `wanted` our part of a file that we share with the user."""
        if not wanted and path not in self.merged:
            return
        text, ours, notes = merge.merge(path, self._plan.read(path), wanted, self.merged.pop(path, {}))
        self._plan.write(path, text, mode)
        self._plan.notes.extend(notes)
        if ours:
            self.merged[path] = ours

    def is_untouched(self, path: str) -> bool:
        """Return whether the file is absent, or as we wrote it but for line ends and learned paragraphs."""
        text = self._plan.read(path)
        return text is None or self.files.get(path) == _mark(text)

    def own(self, path: str, text: str, mode: int = files.SHARED) -> bool:
        """Write a whole file, keeping its learned paragraphs. Return False if the user has another one, which stays."""
        current = self._plan.read(path)
        mark = _mark(text)
        if current is None or _mark(current) != mark:
            if not self.is_untouched(path):
                return False
            for paragraph in _learned_paragraphs(current):
                text = rendering.add_paragraph(path, text, paragraph)
            self._plan.write(path, text, mode)
        self.files[path] = mark
        return True

    def disown(self, path: str) -> None:
        """Forget a whole file, and remove it unless it holds something of the user's."""
        if self.is_untouched(path) and not _learned_paragraphs(self._plan.read(path)):
            self._plan.write(path, None)
        else:
            self._plan.notes.append(f"Kept {path}, which has been edited.")
        del self.files[path]

    def take_out_all(self) -> None:
        """Take our part out of every shared file, and disown every whole one."""
        for path in list(self.merged):
            self.merge(path, {})
        for path in list(self.files):
            self.disown(path)

    def _sides(self) -> list[Json]:
        text = text_edit.plain(self._plan.read(self._path) or "")
        try:
            return [merge.parse(self._path, side) for side in _sides_of_conflict(text)]
        except HarnessError as error:
            way_out = f"Restore it with `git checkout HEAD -- {self._path}`, or delete it, and run this again."
            raise HarnessError(f"{error}\n{way_out}") from None

    def _stored(self) -> Json:
        ours, *others = self._sides()
        return _joined(ours, others[0]) if others else ours

    def _take_marks_that_fit(self) -> None:
        """Git has merged the files themselves, and may have taken the other side's."""
        for path, mark in self._sides()[-1].get("files", {}).items():
            if mark == _mark(self._plan.read(path) or ""):
                self.files[path] = mark


def _without_empty(content: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in content.items() if value}


def _formatted(content: dict[str, object]) -> str:
    """Return JSON with a line for each file, which git merges easily."""
    lines = []
    for key, value in sorted(content.items()):
        if isinstance(value, dict):
            inner = ",\n".join(f"    {json.dumps(name)}: {json.dumps(value[name])}" for name in sorted(value))
            lines.append(f"  {json.dumps(key)}: {{\n{inner}\n  }}")
        else:
            lines.append(f"  {json.dumps(key)}: {json.dumps(value)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _learned_paragraphs(text: str | None) -> list[str]:
    _, learned = rendering.split_paragraphs(text or "")
    return list(learned.values())


def _mark(text: str) -> str:
    unlearned, _ = rendering.split_paragraphs(text)
    return fingerprint(text_edit.plain(unlearned))


def _sides_of_conflict(text: str) -> list[str]:
    """Return the text of each side, or just the text if it has no conflict."""
    if not _CONFLICT.search(text):
        return [text]
    return [_without_stray_commas(_CONFLICT.sub(rf"\g<{side}>", text)) for side in ("ours", "theirs")]


def _joined(ours: Json, theirs: Json) -> Json:
    """Return all that either side says we added. Where they give a file two marks, ours stands."""
    record = theirs | ours
    record["files"] = theirs.get("files", {}) | ours.get("files", {})
    record["merged"] = theirs.get("merged", {}) | ours.get("merged", {})
    for path, other in theirs.get("merged", {}).items():
        entry = record["merged"][path]
        for key in ("added", "made"):
            entry[key] = entry[key] + [item for item in other[key] if item not in entry[key]]
    return record


def _without_stray_commas(text: str) -> str:
    """Git merges the lines round a conflict from both sides, so a table's last line may have gained a comma."""
    return re.sub(r",(\n\s*\})", r"\1", text)
