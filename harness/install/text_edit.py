"""Changing a file as a person saved it: its byte order mark, line ends, spacing and comments stay."""

import json
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from typing import Any, NamedTuple

import tomlkit

from harness.base import HarnessError, Json

_DECODER = json.JSONDecoder()
_BEFORE_VALUE = re.compile(r'(?P<lead>\s*)(?P<label>(?P<key>"(?:[^"\\]|\\.)*")\s*:\s*|)')


def ending(text: str) -> str:
    """Return the white space that the text ends in."""
    return text[len(text.rstrip()) :]


class _Member(NamedTuple):
    """One member of an object or a list, as it is written."""

    lead: str  # the white space before it
    label: str  # `"key": `, or nothing in a list
    key: str | None
    value: object
    text: str
    trail: str  # the white space after it


_Wanted = tuple[str | None, object, _Member | None]
"""The key and the value of a new member, and the written one that it continues."""


def rewrite_json(text: str, new: object) -> str:
    first_indent = re.search(r"^[ \t]+(?=\S)", text, re.M)
    unit = first_indent[0] if first_indent else "  "
    body = text.strip()
    return text.replace(body, _patched(body, json.loads(body), new, "", unit), 1)


def _patched(text: str, old: object, new: object, indent: str | None, unit: str) -> str:
    """Return the text of one value, changed from `old` to `new`.

    `indent` is that of the line where the value starts, or None inside a container written on one line.
    """
    if old == new:
        return text
    if old and new and isinstance(old, dict) and isinstance(new, dict):
        members = _members(text)
        by_key = {member.key: member for member in members}
        return _rebuilt(text, members, ((key, value, by_key.get(key)) for key, value in new.items()), unit)
    if old and new and isinstance(old, list) and isinstance(new, list):
        members = _members(text)
        return _rebuilt(text, members, _paired_in_order(members, new), unit)
    return _dumped(new, indent, unit)


def _rebuilt(text: str, members: list[_Member], wanted: Iterator[_Wanted], unit: str) -> str:
    """Return a container with the wanted members, between its own brackets and white space."""
    first = members[0]
    last = members[-1]
    new_lead = last.lead if len(members) > 1 else first.lead or " "
    parts = []
    for key, value, member in wanted:
        if member is None:
            label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
            parts.append(new_lead + label + _dumped(value, _indent_in(new_lead), unit))
        else:
            patched = _patched(member.text, member.value, value, _indent_in(member.lead), unit)
            trail = "" if member is last else member.trail
            parts.append(member.lead + member.label + patched + trail)
    return text[0] + first.lead + ",".join(parts).lstrip() + last.trail + text[-1]


def _indent_in(lead: str) -> str | None:
    return lead.rpartition("\n")[2] if "\n" in lead else None


def _paired_in_order(rest: list[_Member], new: list[object]) -> Iterator[_Wanted]:
    for value in new:
        values_left = [member.value for member in rest]
        if value in values_left:
            position = values_left.index(value)
        elif rest and rest[0].value not in new:
            position = 0  # changed in place
        else:
            yield None, value, None
            continue
        yield None, value, rest[position]
        rest = rest[position + 1 :]


def _members(text: str) -> list[_Member]:
    """Split the text of an object or a list that is not empty."""
    members = []
    position = 1
    while position < len(text) and (start := _BEFORE_VALUE.match(text, position)):
        key = json.loads(start["key"] or "null")
        value, end = _DECODER.raw_decode(text, start.end())
        comma = len(text) - len(text[end:].lstrip())
        members.append(_Member(start["lead"], start["label"], key, value, text[start.end() : end], text[end:comma]))
        position = comma + 1
    return members


def _dumped(value: object, indent: str | None, unit: str) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", "\n" + indent)


def rewrite_toml(text: str, new: Json) -> str:
    end = ending(text) or "\n"
    text = _with_new_keys(text, new)
    document = tomlkit.parse(text)
    _patch_table(document, tomllib.loads(text), new)
    result = tomlkit.dumps(document).rstrip() + end
    if tomllib.loads(result) != new:
        raise HarnessError("its layout cannot be edited safely. Write its dotted keys as [tables].")
    return result


def _with_new_keys(text: str, new: Json) -> str:
    """Put new keys right under their table's header. tomlkit puts them below the comment on the next table."""
    for name, old in tomllib.loads(text).items():
        table = new.get(name)
        if not isinstance(old, dict) or not isinstance(table, dict):
            continue
        headers = list(re.finditer(rf"^\[{re.escape(name)}\].*\n", text, re.M))
        if len(headers) == 1:
            added = {key: value for key, value in table.items() if key not in old and not isinstance(value, dict)}
            text = text[: headers[0].end()] + tomlkit.dumps(added) + text[headers[0].end() :]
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
            for position in reversed(range(len(before))):
                if before[position] not in value:
                    del table[key][position]
            table[key].extend(item for item in value if item not in before)
        else:
            table[key] = value
