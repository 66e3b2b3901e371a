"""What `init` has added, for the next `init` and for `uninstall`."""

import copy
import json
import re
from collections.abc import Container, Mapping
from typing import TypedDict, cast

from harness.base import HarnessError, Json, files, fingerprint, with_lf
from harness.install import merge
from harness.install.plan import Plan
from harness.project import Project, rendering

FILE_NAME = "installed.json"
SHARED = f".harness/{FILE_NAME}"
PERSONAL = f".harness/state/{FILE_NAME}"
_CONFLICT = re.compile(r"^<{7}.*?\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\n(?P<theirs>.*?)^>{7}.*?(?:\n|\Z)", re.M | re.S)


class Appended(TypedDict):
    """The text that we put at the end of the constitution."""

    existed: bool  # the file
    added: int  # characters
    mark: str


class _Content(TypedDict):
    """An `installed.json`. Empty values are left out of the file."""

    merged: dict[str, merge.MergeRecord]
    files: dict[str, str]  # the mark of each whole file as we wrote it
    constitution: Appended | None
    rendered_by: str  # the version that wrote the files
    local: bool
    hook: str  # a git hook that --local made in the working tree
    folders: list[str]  # those of the hosts that --global made


def is_local(project: Project) -> bool:
    """Return whether this checkout or the main one was installed with --local."""
    return any(files.read_json(f"{base}/{PERSONAL}").get("local") for base in (project.root, project.main))


class Record:
    """One record file. Its verbs plan a change to a file and note it."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan = plan
        self._path = path
        sides = _sides(path, with_lf(plan.read(path) or ""))
        stored = _joined(*sides) if len(sides) > 1 else sides[0]
        blank = _Content(merged={}, files={}, constitution=None, rendered_by="", local=False, hook="", folders=[])
        self.content = cast(_Content, {**blank, **copy.deepcopy(stored)})
        self.merged = self.content["merged"]
        self.files = self.content["files"]
        self._on_disk = _without_empty(stored) if len(sides) == 1 else None
        for theirs in sides[1:]:
            # Git has merged the files themselves, and may have taken the other side's.
            for name, mark in theirs.get("files", {}).items():
                if mark == _mark(plan.read(name) or ""):
                    self.files[name] = mark
            plan.notes.append(f"Resolved the merge conflict in {path}. `git add` it.")

    def save(self) -> None:
        """Plan the record's file. One that already says the same stays as it is laid out."""
        content = _without_empty(self.content)
        text = _formatted(content)
        if json.loads(text) != self._on_disk:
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

    def take_out(self, but_merged: Container[str] = (), but_whole: Container[str] = ()) -> None:
        """Take our part out of each shared file, and remove each whole one that holds nothing of the user's."""
        for path in [path for path in self.merged if path not in but_merged]:
            self.merge(path, {})
        for path in [path for path in self.files if path not in but_whole]:
            if self.is_untouched(path) and not _learned_paragraphs(self._plan.read(path)):
                self._plan.write(path, None)
            else:
                self._plan.notes.append(f"Kept {path}, which has been edited.")
            del self.files[path]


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
    return fingerprint(with_lf(unlearned))


def _sides(path: str, text: str) -> list[Json]:
    """Return the content of each side of a merge conflict, or just the content if there is none."""
    texts = [text]
    if _CONFLICT.search(text):
        # Git merges the lines round a conflict from both sides, so a table's last line may have gained a comma.
        texts = [re.sub(r",(\n\s*\})", r"\1", _CONFLICT.sub(side, text)) for side in (r"\g<ours>", r"\g<theirs>")]
    try:
        return [merge.parse(path, side) for side in texts]
    except HarnessError as error:
        way_out = f"Restore it with `git checkout HEAD -- {path}`, or delete it, and run this again."
        raise HarnessError(f"{error}\n{way_out}") from None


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
