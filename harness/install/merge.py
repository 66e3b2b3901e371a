"""Merging our settings and hooks into a file that we share with the user, and taking them out again.

A record says which settings are ours. Our hooks are known by their command, so they need none.
"""

import copy
import functools
import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple, NotRequired, TypedDict, TypeVar

from tomlkit.exceptions import TOMLKitError

from harness.base import BOM, HarnessError, Json, fingerprint, jsonl, with_last_line_ended, with_lf, with_line_ends_of
from harness.hosts.setup import HOOK_LAUNCHER, HOOKS_KEY, command_of, handlers
from harness.install import text_edit

_Container = TypeVar("_Container", list[object], Json)
_KeyPath = list[str]  # the keys that lead to a value
_OUR_HOOK = re.compile(re.escape(HOOK_LAUNCHER))
_LEGACY_HOOK = re.compile(r"\.harness/scripts/(memory-[\w-]*|scratchpad-[\w-]*|checkpoint-recall|budget-monitor)\.sh")


class _Found(TypedDict):
    """How a shared file stood before we came, in the respects that editing cannot keep."""

    existed: bool
    end: str  # the white space that it ended in
    blank: bool
    bom: NotRequired[bool]


class _Added(NamedTuple):
    """A setting that we put in. The record is committed, so it holds a fingerprint and no value."""

    path: _KeyPath
    mark: str
    is_item: bool  # of the list at that path


class MergeRecord(TypedDict, total=False):
    """Our part of one shared file. It has all three keys, or none if we have no part."""

    found: _Found
    added: list[_Added]
    made: list[_KeyPath]  # lists and tables that were not there


def merge(name: str, text: str | None, wanted: Json, record: MergeRecord) -> tuple[str | None, MergeRecord, list[str]]:
    """Return the new text, the new record of what is ours in it, and notes for the user.

    With nothing wanted, it takes out what is ours. A text of None means that there is no such file.
    """
    if text is None:
        record = {}  # it speaks of a file that has since been deleted
    file = _SharedFile(name, text, record)
    file.set_settings({key: value for key, value in wanted.items() if key != HOOKS_KEY})
    file.set_hooks(wanted.get(HOOKS_KEY, {}))
    file.remove_emptied_containers()
    if not wanted:
        return file.text_without_us(was_recorded=bool(record)), {}, file.notes
    return file.text_with_us(), MergeRecord(found=file.found, added=file.added, made=file.made), file.notes


class _SharedFile:
    """A file whose content is being changed."""

    def __init__(self, name: str, text: str | None, record: MergeRecord) -> None:
        self._name = name
        self._text = text or ""
        self._body = with_lf(self._text)
        self._original = parse(name, self._body)
        self._data = copy.deepcopy(self._original)
        as_it_is = _Found(existed=text is not None, end=text_edit.ending(self._body), blank=not self._body.strip())
        self.found = record.get("found", as_it_is).copy()
        if self._text.startswith(BOM):
            self.found["bom"] = True
        self.added = [_Added(*entry) for entry in record.get("added", [])]
        self.made = list(record.get("made", []))
        self.notes: list[str] = []

    def set_settings(self, wanted: Json) -> None:
        """Add the wanted settings, and take out those of ours that are no longer wanted."""
        settings = list(_settings(wanted, []))
        still_wanted = [entry for entry, _ in settings]
        for entry in self.added.copy():
            if entry not in still_wanted:
                self._take_out(entry)
        for entry, value in settings:
            if self._put_in(entry, value) and entry not in self.added:
                self.added.append(entry)

    def set_hooks(self, wanted: dict[str, list[Json]]) -> None:
        """Make the wanted groups, given by event, the only ones of ours. They replace those of CCC-MAGI.

        A handler that is already there stays in its place, because a host may tie its trust to the position.
        """
        commands = {event: command_of(handlers(groups[0])[0]) for event, groups in wanted.items()}
        present = jsonl.object_at(self._data, HOOKS_KEY)
        for event, groups in list(present.items()):
            if not isinstance(groups, list):
                continue
            _drop(groups, _OUR_HOOK, keep=commands.get(event))
            if wanted and (count := _drop(groups, _LEGACY_HOOK)):
                self.notes.append(f"Unwired {count} of CCC-MAGI's memory hooks under {event} in {self._name}.")
                if not groups and event not in wanted:
                    del present[event]
        for event, groups in wanted.items():
            existing: list[object] = self._ensure([HOOKS_KEY, event], [])
            if commands[event] not in [command_of(handler) for group in existing for handler in handlers(group)]:
                existing.extend(groups)

    def remove_emptied_containers(self) -> None:
        """Remove the lists and tables that we made and that hold nothing now."""
        for path in sorted(self.made, key=len, reverse=True):
            table = self._table_of(path)
            if not table.get(path[-1]):
                self.made.remove(path)
                table.pop(path[-1], None)

    def text_with_us(self) -> str:
        """Return the edited text. A host may drop a file that has a BOM, so the mark is away while we are in it."""
        if self._data != self._original:
            return with_line_ends_of(self._text, self._rewritten())
        return with_line_ends_of(self._text, self._body) if "bom" in self.found else self._text

    def text_without_us(self, *, was_recorded: bool) -> str | None:
        """Return the text as we found it, with what the user has added since. None if the file was all ours."""
        has_comments = "#" in self._text
        if not (self.found["existed"] or self._data or has_comments):
            return None
        if self._data == self._original:
            return self._text
        body = self._rewritten()
        if was_recorded:
            is_blank_again = self.found["blank"] and not self._data
            body = self.found["end"] if is_blank_again else body.rstrip() + self.found["end"]
        if "bom" in self.found:
            body = BOM + body
        return with_line_ends_of(self._text, body)

    def _rewritten(self) -> str:
        if not self._name.endswith(".toml"):
            return text_edit.rewrite_json(self._body if self._body.strip() else "{}\n", self._data)
        try:
            return text_edit.rewrite_toml(with_last_line_ended(self._body), self._data)
        except (HarnessError, TOMLKitError, ValueError) as error:
            raise HarnessError(f"{self._name}: {error} Nothing was changed.") from None

    def _table_of(self, path: _KeyPath) -> Json:
        """Return the table that holds the path's last key, or an empty one."""
        return functools.reduce(jsonl.object_at, path[:-1], self._data)

    def _ensure_table_of(self, path: _KeyPath) -> Json:
        return self._ensure(path[:-1], {}) if path[:-1] else self._data

    def _ensure(self, path: _KeyPath, empty: _Container) -> _Container:
        container: _Container = self._ensure_table_of(path).setdefault(path[-1], empty)
        if container is empty and path not in self.made:
            self.made.append(path)
        if not isinstance(container, type(empty)):
            problem = f"{'.'.join(path)} must be {'a list' if empty == [] else 'an object'}, or the host drops the file"
            raise HarnessError(f"{self._name}: {problem}. Nothing was changed.")
        return container

    def _take_out(self, entry: _Added) -> None:
        """Remove a setting of ours, unless the user has changed it since."""
        self.added.remove(entry)
        table = self._table_of(entry.path)
        value = table.get(entry.path[-1])
        if entry.is_item and isinstance(value, list):
            value[:] = [item for item in value if _mark(item) != entry.mark]
        elif not entry.is_item and _mark(value) == entry.mark:
            table.pop(entry.path[-1], None)

    def _put_in(self, entry: _Added, value: object) -> bool:
        """Add the setting, and return whether it was missing."""
        if entry.is_item:
            items: list[object] = self._ensure(entry.path, [])
            if is_missing := value not in items:
                items.append(value)
            return is_missing
        table = self._ensure_table_of(entry.path)
        is_missing = entry.path[-1] not in table
        if table.setdefault(entry.path[-1], value) != value:
            self.notes.append(f"Kept your own {'.'.join(entry.path)} in {self._name}; harness would set it otherwise.")
        return is_missing


def _mark(value: object) -> str:
    return fingerprint(json.dumps(value, sort_keys=True, default=str))


def _settings(wanted: Json, parent: _KeyPath) -> Iterator[tuple[_Added, object]]:
    """Yield each setting with its value. Only the top tables are opened, so a server's definition is one setting."""
    for key, value in wanted.items():
        path = [*parent, key]
        if isinstance(value, list):
            yield from ((_Added(path, _mark(item), is_item=True), item) for item in value)
        elif isinstance(value, dict) and not parent:
            yield from _settings(value, path)
        else:
            yield _Added(path, _mark(value), is_item=False), value


def _drop(groups: list[Json], unwanted: re.Pattern[str], keep: str | None = None) -> int:
    """Remove the matching handlers, and each group that this empties. Return the number of handlers removed."""
    count = 0
    for group in groups.copy():
        before = handlers(group)
        kept = [each for each in before if command_of(each) == keep or not unwanted.search(command_of(each))]
        if kept != before:
            count += len(before) - len(kept)
            group[HOOKS_KEY] = kept
            if not kept:
                groups.remove(group)
    return count


def parse(name: str, body: str) -> Json:
    """Return the content of a JSON or TOML file, or raise an error that names the line."""
    loads = tomllib.loads if name.endswith(".toml") else json.loads
    try:
        data = loads(body) if body.strip() else {}
    except json.JSONDecodeError as error:
        raise HarnessError(f"{name}:{error.lineno}: not valid JSON: {error.msg}. Nothing was changed.") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        number = line[1] if line else body.rstrip().count("\n") + 1
        raise HarnessError(f"{name}:{number}: not valid TOML: {error}. Nothing was changed.") from None
    if not isinstance(data, dict):
        raise HarnessError(f"{name}:1: not a JSON object. Nothing was changed.")
    return data
