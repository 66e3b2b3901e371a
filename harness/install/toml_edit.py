"""Giving TOML text a new value while keeping its comments and order."""

import re
import tomllib
from typing import Any

import tomlkit

from harness.base.errors import HarnessError
from harness.base.shapes import Json


def rewrite(text: str, new: Json) -> str:
    ending = text[len(text.rstrip()) :] or "\n"
    document = tomlkit.parse(text := _with_new_keys(text, new))
    _patch(document, tomllib.loads(text), new)
    result = tomlkit.dumps(document).rstrip() + ending
    if tomllib.loads(result) != new:
        raise HarnessError("its layout cannot be edited safely. Write its dotted keys as [tables].")
    return result


def _with_new_keys(text: str, new: Json) -> str:
    """Right under their table's header. tomlkit would put them below the comment that introduces the next table."""
    for name, old in tomllib.loads(text).items():
        headers = list(re.finditer(rf"^\[{re.escape(name)}\].*\n", text, re.M))
        if len(headers) == 1 and isinstance(old, dict) and isinstance(new.get(name), dict):
            added = {key: value for key, value in new[name].items() if key not in old and not isinstance(value, dict)}
            text = text[: headers[0].end()] + tomlkit.dumps(added) + text[headers[0].end() :]
    return text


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
