"""Merging our settings and hooks into a file that we share with the user, and taking them out again.

A record says which settings are ours. Our hooks are known by their command, so they need none.
"""

import copy
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from tomlkit.exceptions import TOMLKitError

from harness.base import HarnessError, Json, fingerprint
from harness.hosts.setup import HOOK_LAUNCHER, HOOKS_KEY, command_of, handlers
from harness.install import text_edit
from harness.install.shapes import Added, Found, KeyPath, MergeRecord

_Container = TypeVar("_Container", list[object], Json)
_OUR_HOOK = re.compile(re.escape(HOOK_LAUNCHER))
_LEGACY_HOOK = re.compile(r"\.harness/scripts/(memory-[\w-]*|scratchpad-[\w-]*|checkpoint-recall|budget-monitor)\.sh")


@dataclass
class _Setting:
    path: KeyPath
    value: object
    is_item: bool

    @property
    def entry(self) -> Added:
        return Added(self.path, _mark(self.value), self.is_item)


class _SettingsEdit:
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


def _wire_hooks(edit: _SettingsEdit, wanted: dict[str, list[Json]]) -> None:
    """Make the wanted groups, given by event, the only ones of ours.

    A handler that is already there stays in its place, because a host may tie its trust to the position.
    """
    commands = {event: command_of(handlers(groups[0])[0]) for event, groups in wanted.items()}
    present = edit.value_at([HOOKS_KEY])
    if isinstance(present, dict):
        _unwire_outdated(edit, present, commands)
    for event, groups in wanted.items():
        existing = edit.ensure_list([HOOKS_KEY, event])
        wired = [command_of(handler) for group in existing for handler in handlers(group)]
        if commands[event] not in wired:
            existing.extend(groups)


def _unwire_outdated(edit: _SettingsEdit, present: Json, commands: dict[str, str]) -> None:
    """Drop our handlers that are no longer wanted and, if any are wanted, those of CCC-MAGI that they replace."""
    for event, groups in list(present.items()):
        if not isinstance(groups, list):
            continue
        _drop(groups, _OUR_HOOK, keep=commands.get(event))
        if not commands:
            continue
        if count := _drop(groups, _LEGACY_HOOK):
            edit.notes.append(f"Unwired {count} of CCC-MAGI's memory hooks under {event} in {edit.name}.")
            if not groups and event not in commands:
                del present[event]


def _drop(groups: list[Json], unwanted: re.Pattern[str], keep: str | None = None) -> int:
    """Remove the matching handlers, and each group that this empties. Return the number of handlers removed."""
    count = 0
    for group in groups.copy():
        before = handlers(group)
        kept = [each for each in before if command_of(each) == keep or not unwanted.search(command_of(each))]
        if len(kept) == len(before):
            continue
        count += len(before) - len(kept)
        group[HOOKS_KEY] = kept
        if not kept:
            groups.remove(group)
    return count


def merge(name: str, text: str | None, wanted: Json, record: MergeRecord) -> tuple[str | None, MergeRecord, list[str]]:
    """Return the new text, the new record of what is ours in it, and notes for the user.

    With nothing wanted, it takes out what is ours. A text of None means that there is no such file.
    """
    if text is None:
        record = {}  # it speaks of a file that has since been deleted
    found = _as_found(text, record)
    text = text or ""
    edit = _SettingsEdit(name, parse(name, text_edit.plain(text)), record)
    edit.set_settings({key: value for key, value in wanted.items() if key != HOOKS_KEY})
    _wire_hooks(edit, wanted.get(HOOKS_KEY, {}))
    edit.remove_emptied_containers()
    if not wanted:
        return _text_without_us(text, edit, found, was_recorded=bool(record)), {}, edit.notes
    new_record = MergeRecord(found=found, added=edit.added, made=edit.made)
    return _text_with_us(text, edit, found), new_record, edit.notes


def parse(name: str, body: str) -> Json:
    """Return the content of a JSON or TOML file, or raise an error that names the line."""
    if name.endswith(".toml"):
        return _parse_toml(name, body)
    try:
        data = json.loads(body) if body.strip() else {}
    except json.JSONDecodeError as error:
        raise HarnessError(f"{name}:{error.lineno}: not valid JSON: {error.msg}. Nothing was changed.") from None
    if not isinstance(data, dict):
        raise HarnessError(f"{name}:1: not a JSON object. Nothing was changed.")
    return data


def _parse_toml(name: str, body: str) -> Json:
    try:
        return tomllib.loads(body)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        number = line[1] if line else body.rstrip().count("\n") + 1
        raise HarnessError(f"{name}:{number}: not valid TOML: {error}. Nothing was changed.") from None


def _as_found(text: str | None, record: MergeRecord) -> Found:
    if "found" in record:
        found = record["found"].copy()
    else:
        body = text_edit.plain(text or "")
        found = Found(existed=text is not None, end=text_edit.trailing_space(body), blank=not body.strip())
    if text and text.startswith(text_edit.BOM):
        found["bom"] = True
    return found


def _text_with_us(text: str, edit: _SettingsEdit, found: Found) -> str:
    """Return the edited text. A host may drop a file that has a BOM, so the mark is away while we are in it."""
    if not edit.is_changed and "bom" not in found:
        return text
    body = text_edit.plain(text)
    if edit.is_changed:
        body = _rewritten(edit.name, body, edit.data)
    return text_edit.with_line_ends_of(text, body)


def _text_without_us(text: str, edit: _SettingsEdit, found: Found, *, was_recorded: bool) -> str | None:
    """Return the text as we found it, with what the user has added since. None if the file was all ours."""
    has_comments = "#" in text
    if not (found["existed"] or edit.data or has_comments):
        return None
    if not edit.is_changed:
        return text
    body = _rewritten(edit.name, text_edit.plain(text), edit.data)
    if was_recorded:
        is_blank_again = found["blank"] and not edit.data
        body = found["end"] if is_blank_again else body.rstrip() + found["end"]
    if "bom" in found:
        body = text_edit.BOM + body
    return text_edit.with_line_ends_of(text, body)


def _rewritten(name: str, body: str, data: Json) -> str:
    if not name.endswith(".toml"):
        return text_edit.rewrite_json(body if body.strip() else "{}\n", data)
    try:
        return text_edit.rewrite_toml(text_edit.with_last_line_ended(body), data)
    except (HarnessError, TOMLKitError, ValueError) as error:
        raise HarnessError(f"{name}: {error} Nothing was changed.") from None
