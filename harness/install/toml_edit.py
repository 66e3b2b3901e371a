"""Giving TOML text a new value while keeping its comments and order."""

import re
import tomllib
from collections.abc import MutableMapping
from typing import Any

import tomlkit

from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.install import layout


def rewrite(text: str, new: Json) -> str:
    ending = layout.trailing_space(text) or "\n"
    text = _with_new_keys(text, new)
    document = tomlkit.parse(text)
    _patch_table(document, tomllib.loads(text), new)
    result = tomlkit.dumps(document).rstrip() + ending
    if tomllib.loads(result) != new:
        raise HarnessError("its layout cannot be edited safely. Write its dotted keys as [tables].")
    return result


def _with_new_keys(text: str, new: Json) -> str:
    """Put new keys right under their table's header. tomlkit puts them below the comment on the next table."""
    for name, old_table in tomllib.loads(text).items():
        new_table = new.get(name)
        if not isinstance(old_table, dict) or not isinstance(new_table, dict):
            continue
        headers = list(re.finditer(rf"^\[{re.escape(name)}\].*\n", text, re.M))
        if len(headers) != 1:
            continue
        added = {key: value for key, value in new_table.items() if key not in old_table and not isinstance(value, dict)}
        position = headers[0].end()
        text = text[:position] + tomlkit.dumps(added) + text[position:]
    return text


def _patch_table(table: MutableMapping[str, Any], old: Json, new: Json) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        before = old.get(key)
        if before == value:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            _patch_table(table[key], before, value)
        elif isinstance(before, list) and isinstance(value, list):
            _patch_array(table[key], before, value)
        else:
            table[key] = value


def _patch_array(array: list[object], old: list[object], new: list[object]) -> None:
    for position in reversed(range(len(old))):
        if old[position] not in new:
            del array[position]
    for item in new:
        if item not in old:
            array.append(item)
