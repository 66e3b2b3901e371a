"""Giving TOML text a new value while keeping its comments and order."""

import tomllib
from typing import Any

import tomlkit

from harness.errors import HarnessError
from harness.shapes import Json


def rewrite(text: str, new: Json) -> str:
    document = tomlkit.parse(text)
    _patch(document, tomllib.loads(text), new)
    result = tomlkit.dumps(document)
    if tomllib.loads(result) != new:
        raise HarnessError("its layout cannot be edited safely. Write its dotted keys as [tables].")
    return result


def _patch(table: Any, old: Json, new: Json) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        before = old.get(key)
        if key in old and before == value:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            _patch(table[key], before, value)
        elif isinstance(before, list) and isinstance(value, list):
            for at in reversed(range(len(before))):
                if before[at] not in value:
                    del table[key][at]
            for item in value:
                if item not in before:
                    table[key].append(item)
        else:
            table[key] = value
