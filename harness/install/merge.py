"""Merging our settings into a file that we share with the user, and taking them out again."""

import copy
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tomlkit.exceptions import TOMLKitError

from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.base.text import fingerprint
from harness.hosts.setup import HOOK_LAUNCHER, HOOKS_KEY, command_of, handlers
from harness.install import json_edit, toml_edit

_LEGACY_HOOK = re.compile(r"\.harness/scripts/(memory-[\w-]*|scratchpad-[\w-]*|checkpoint-recall|budget-monitor)\.sh")
_OUR_HOOK = re.compile(re.escape(HOOK_LAUNCHER))
_BOM = "\ufeff"
Path = list[str]


def merge(name: str, text: str | None, wanted: Json, record: Json) -> tuple[str | None, Json, list[str]]:
    """The new text, the new record of what is ours in it, and notes for the user. With nothing wanted, it undoes."""
    if text is None and not wanted:
        return None, {}, []
    body = (text or "").removeprefix(_BOM).replace("\r\n", "\n")
    old = parse(name, body)
    edit = _Edit(name, copy.deepcopy(old), record if text is not None else {})
    edit.reconcile(wanted)
    # How the file stood before we came, in the respects that editing cannot keep.
    found = record.get("found") if record and text is not None else None
    found = found or {"existed": text is not None, "end": body[len(body.rstrip()) :], "blank": not body.strip()}
    found |= {"bom": True} if (text or "").startswith(_BOM) else {}
    new_record = {"found": found, "added": edit.added, "made": edit.made} if wanted else {}
    if not wanted and not edit.data and not found["existed"] and "#" not in body:
        return None, {}, edit.notes
    if edit.data == old and not (wanted and found.get("bom")):
        return text, new_record, edit.notes
    body = _rewritten(name, body, edit.data) if edit.data != old else body
    if not wanted and record:
        body = ("" if found["blank"] and not edit.data else body.rstrip()) + found["end"]
    # Codex drops a hooks.json that has a BOM, so the mark is away for as long as we are in the file.
    bom = _BOM * (not wanted and bool(found.get("bom")))
    return bom + (body.replace("\n", "\r\n") if "\r\n" in (text or "") else body), new_record, edit.notes


def parse(name: str, body: str) -> Json:
    try:
        data = tomllib.loads(body) if name.endswith(".toml") else json.loads(body if body.strip() else "{}")
    except json.JSONDecodeError as error:
        raise HarnessError(f"{name}:{error.lineno}: not valid JSON: {error.msg}. Nothing was changed.") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        number = line[1] if line else body.rstrip().count("\n") + 1
        raise HarnessError(f"{name}:{number}: not valid TOML: {error}. Nothing was changed.") from None
    if not isinstance(data, dict):
        raise HarnessError(f"{name}:1: not a JSON object. Nothing was changed.")
    return data


def _rewritten(name: str, body: str, data: Json) -> str:
    if not name.endswith(".toml"):
        return json_edit.rewrite(body if body.strip() else "{}\n", data)
    try:
        return toml_edit.rewrite(body if body.endswith("\n") or not body else body + "\n", data)
    except (HarnessError, TOMLKitError, tomllib.TOMLDecodeError, ValueError) as error:
        raise HarnessError(f"{name}: {error} Nothing was changed.") from None


def _mark(value: object) -> str:
    """The record is committed, so it holds no value."""
    return fingerprint(json.dumps(value, sort_keys=True, default=str))


def _settings(wanted: Json, path: Path) -> Iterator[tuple[Path, Any, bool]]:
    """Each setting with its path, and whether it is an item of a list. A server's definition is one setting."""
    for key, value in wanted.items():
        if isinstance(value, list):
            yield from (([*path, key], item, True) for item in value)
        elif isinstance(value, dict) and not path:
            yield from _settings(value, [key])
        else:
            yield [*path, key], value, False


class _Edit:
    def __init__(self, name: str, data: Json, record: Json) -> None:
        self.name, self.data = name, data
        self.added: list[list[Any]] = list(record.get("added", []))  # [path, mark, is an item]
        self.made: list[Path] = list(record.get("made", []))  # containers that were not there
        self.notes: list[str] = []

    def reconcile(self, wanted: Json) -> None:
        settings = list(_settings({key: value for key, value in wanted.items() if key != HOOKS_KEY}, []))
        still_wanted = [[path, _mark(value), is_item] for path, value, is_item in settings]
        for stale in [entry for entry in self.added if entry not in still_wanted]:
            self._take_out(*stale)
            self.added.remove(stale)
        for path, value, is_item in settings:
            self._put_in(path, value, is_item)
        self._wire(wanted.get(HOOKS_KEY, {}))
        for path in sorted(self.made, key=len, reverse=True):
            if not self._at(path):
                self.made.remove(path)
                if isinstance(parent := self._at(path[:-1]), dict):
                    parent.pop(path[-1], None)

    def _at(self, path: Path) -> Any:
        value: Any = self.data
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _container(self, path: Path, kind: type) -> Any:
        parent = self._container(path[:-1], dict) if len(path) > 1 else self.data
        if path[-1] not in parent:
            parent[path[-1]] = kind()
            self.made += [path] * (path not in self.made)
        if not isinstance(parent[path[-1]], kind):
            shape = "a list" if kind is list else "an object"
            raise HarnessError(
                f"{self.name}: {'.'.join(path)} must be {shape}, or the host drops the file. Nothing was changed."
            )
        return parent[path[-1]]

    def _take_out(self, path: Path, mark: str, is_item: bool) -> None:
        """What the user has changed since is the user's."""
        value = self._at(path)
        if is_item and isinstance(value, list):
            value[:] = [item for item in value if _mark(item) != mark]
        elif not is_item and value is not None and _mark(value) == mark:
            del self._at(path[:-1])[path[-1]]

    def _put_in(self, path: Path, value: object, is_item: bool) -> None:
        holder: Any = (
            self._container(path, list) if is_item else self._container(path[:-1], dict) if path[:-1] else self.data
        )
        if is_item and value not in holder:
            holder.append(value)
        elif not is_item and path[-1] not in holder:
            holder[path[-1]] = value
        else:
            if not is_item and holder[path[-1]] != value:
                self.notes.append(f"Kept your own {'.'.join(path)} in {self.name}; harness would set it otherwise.")
            return
        entry = [path, _mark(value), is_item]
        self.added += [entry] * (entry not in self.added)

    def _wire(self, wanted: Json) -> None:
        """A handler of ours that is already there stays in its place, because Codex ties trust to the position."""
        commands = {event: command_of(handlers(groups[0])[0]) for event, groups in wanted.items()}
        present = self._at([HOOKS_KEY])
        for event, groups in list(present.items()) if isinstance(present, dict) else ():
            if not isinstance(groups, list):
                continue
            _drop(groups, _OUR_HOOK, keep=commands.get(event))
            if wanted and (unwired := _drop(groups, _LEGACY_HOOK)):
                self.notes.append(f"Unwired {unwired} of CCC-MAGI's memory hooks under {event} in {self.name}.")
                if not groups and event not in wanted:
                    del present[event]
        for event, groups in wanted.items():
            existing = self._container([HOOKS_KEY, event], list)
            if not any(command_of(each) == commands[event] for group in existing for each in handlers(group)):
                existing += groups


def _drop(groups: list[Any], unwanted: re.Pattern[str], keep: str | None = None) -> int:
    dropped = 0
    for group in list(groups):
        kept = [
            handler
            for handler in handlers(group)
            if command_of(handler) == keep or not unwanted.search(command_of(handler))
        ]
        if len(kept) < len(handlers(group)):
            dropped += len(handlers(group)) - len(kept)
            group[HOOKS_KEY] = kept
            if not kept:
                groups.remove(group)
    return dropped
