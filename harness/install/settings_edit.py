"""Putting our settings into the content of a shared file, and keeping track of which ones are ours."""

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.base.text import fingerprint
from harness.install.shapes import Added, KeyPath, MergeRecord

_Container = TypeVar("_Container", list[object], Json)


@dataclass
class _Setting:
    path: KeyPath
    value: object
    is_item: bool

    @property
    def entry(self) -> Added:
        return Added(self.path, _mark(self.value), self.is_item)


class SettingsEdit:
    """A copy of a file's content that is being changed. `added` and `made` go into its record."""

    def __init__(self, name: str, original: Json, record: MergeRecord) -> None:
        self.name = name
        self.data = copy.deepcopy(original)
        self.added = [Added(*entry) for entry in record.get("added", [])]
        self.made = list(record.get("made", []))
        self.notes: list[str] = []
        self._original = original

    @property
    def is_changed(self) -> bool:
        return self.data != self._original

    def set_settings(self, wanted: Json) -> None:
        """Add the wanted settings, and take out those of ours that are no longer wanted."""
        settings = list(_settings(wanted, []))
        still_wanted = [setting.entry for setting in settings]
        for entry in self.added.copy():
            if entry not in still_wanted:
                self._take_out(entry)
        for setting in settings:
            if setting.is_item:
                self._append(setting)
            else:
                self._assign(setting)

    def remove_emptied_containers(self) -> None:
        """Remove the lists and tables that we made and that hold nothing now."""
        for path in sorted(self.made, key=len, reverse=True):
            if not self.value_at(path):
                self.made.remove(path)
                self._delete(path)

    def value_at(self, path: KeyPath) -> object:
        value: object = self.data
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def ensure_list(self, path: KeyPath) -> list[object]:
        empty: list[object] = []
        return self._ensure(path, empty, "a list")

    def _ensure_table(self, path: KeyPath) -> Json:
        return self._ensure(path, {}, "an object") if path else self.data

    def _ensure(self, path: KeyPath, empty: _Container, description: str) -> _Container:
        parent = self._ensure_table(path[:-1])
        key = path[-1]
        if key not in parent:
            parent[key] = empty
            if path not in self.made:
                self.made.append(path)
        container: _Container = parent[key]
        if not isinstance(container, type(empty)):
            problem = f"{'.'.join(path)} must be {description}, or the host drops the file"
            raise HarnessError(f"{self.name}: {problem}. Nothing was changed.")
        return container

    def _delete(self, path: KeyPath) -> None:
        parent = self.value_at(path[:-1])
        if isinstance(parent, dict):
            parent.pop(path[-1], None)

    def _take_out(self, entry: Added) -> None:
        """Remove a setting of ours, unless the user has changed it since."""
        self.added.remove(entry)
        value = self.value_at(entry.path)
        if entry.is_item and isinstance(value, list):
            value[:] = [item for item in value if _mark(item) != entry.mark]
        elif not entry.is_item and _mark(value) == entry.mark:
            self._delete(entry.path)

    def _append(self, setting: _Setting) -> None:
        items = self.ensure_list(setting.path)
        if setting.value not in items:
            items.append(setting.value)
            self._record(setting)

    def _assign(self, setting: _Setting) -> None:
        table = self._ensure_table(setting.path[:-1])
        key = setting.path[-1]
        if key not in table:
            table[key] = setting.value
            self._record(setting)
        elif table[key] != setting.value:
            self.notes.append(f"Kept your own {'.'.join(setting.path)} in {self.name}; harness would set it otherwise.")

    def _record(self, setting: _Setting) -> None:
        if setting.entry not in self.added:
            self.added.append(setting.entry)


def _mark(value: object) -> str:
    return fingerprint(json.dumps(value, sort_keys=True, default=str))


def _settings(wanted: Json, parent: KeyPath) -> Iterator[_Setting]:
    """Yield each setting. Only the top tables are opened, so a server's definition is one setting."""
    for key, value in wanted.items():
        path = [*parent, key]
        if isinstance(value, list):
            for item in value:
                yield _Setting(path, item, is_item=True)
        elif isinstance(value, dict) and not parent:
            yield from _settings(value, path)
        else:
            yield _Setting(path, value, is_item=False)
