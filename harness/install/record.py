"""What `init` has added, for the next `init` and for `uninstall`."""

import json

from harness.base import files
from harness.base.shapes import Json
from harness.base.text import fingerprint
from harness.install import merge
from harness.install.plan import Plan
from harness.project import paragraphs
from harness.project.paths import Project

SHARED, PERSONAL = ".harness/installed.json", ".harness/state/installed.json"


def is_local(project: Project) -> bool:
    """Whether it was installed with --local."""
    return any(files.read_json(f"{base}/{PERSONAL}").get("local") for base in (project.root, project.main))


class Record:
    """`merged` is our part of each shared file, and `files` the mark of each whole file as we wrote it."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan, self._path = plan, path
        self.content = merge.parse(path, (plan.read(path) or "").removeprefix("\ufeff"))
        self.merged: Json = self.content.setdefault("merged", {})
        self.files: dict[str, str] = self.content.setdefault("files", {})

    def save(self) -> None:
        content = {key: value for key, value in self.content.items() if value}
        if content == {key: value for key, value in json.loads(self._saved() or "{}").items() if value}:
            return
        lines = []
        for key, value in sorted(content.items()):
            if isinstance(value, dict):  # a line for each file keeps merges easy
                inner = ",\n".join(f"    {json.dumps(name)}: {json.dumps(value[name])}" for name in sorted(value))
                lines.append(f"  {json.dumps(key)}: {{\n{inner}\n  }}")
            else:
                lines.append(f"  {json.dumps(key)}: {json.dumps(value)}")
        text = "{\n" + ",\n".join(lines) + "\n}\n" if lines else None
        self._plan.write(self._path, text, files.PRIVATE if self._path == PERSONAL else files.SHARED)

    def _saved(self) -> str:
        return (self._plan.read(self._path) or "").removeprefix("\ufeff").strip()

    def merge(self, path: str, wanted: Json, mode: int = files.SHARED) -> None:
        if not wanted and path not in self.merged:
            return
        text, self.merged[path], notes = merge.merge(path, self._plan.read(path), wanted, self.merged.get(path, {}))
        self._plan.write(path, text, mode)
        self._plan.notes += notes
        if not self.merged[path]:
            del self.merged[path]

    def is_untouched(self, path: str) -> bool:
        """Absent, or as we wrote it but for line ends and learned paragraphs."""
        text = self._plan.read(path)
        return text is None or self.files.get(path) == _mark(text)

    def own(self, path: str, text: str, mode: int = files.SHARED) -> bool:
        """Write a whole file. False if the user has a different one there, which stays."""
        current = self._plan.read(path)
        if current is not None and _mark(current) == _mark(text):
            self.files[path] = _mark(text)
            return True
        if not self.is_untouched(path):
            return False
        self.files[path] = _mark(text)
        for block in paragraphs.split(current or "")[1].values():
            text = paragraphs.add(path, text, block)
        self._plan.write(path, text, mode)
        return True

    def disown(self, path: str) -> None:
        if self.is_untouched(path) and not paragraphs.split(self._plan.read(path) or "")[1]:
            self._plan.write(path, None)
        else:
            self._plan.notes.append(f"Kept {path}, which has been edited.")
        del self.files[path]


def _mark(text: str) -> str:
    return fingerprint(paragraphs.split(text)[0].removeprefix("\ufeff").replace("\r\n", "\n"))
