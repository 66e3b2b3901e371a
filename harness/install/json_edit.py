"""Giving JSON text a new value while leaving every unchanged part as it was written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


@dataclass
class _Member:
    """One member of an object or a list, as it is written."""

    lead: str  # the white space before it
    label: str  # `"key": `, or nothing in a list
    key: str | None
    value: object
    text: str
    trail: str  # the white space after it


@dataclass
class _Wanted:
    """One member of the new value, and the written one that it continues."""

    key: str | None
    value: object
    written: _Member | None


def rewrite(text: str, new: object) -> str:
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
    if not old or not new:
        return _dumped(new, indent, unit)
    if isinstance(old, dict) and isinstance(new, dict):
        members = _members(text)
        return _rebuilt(text, members, _paired_by_key(members, new), unit)
    if isinstance(old, list) and isinstance(new, list):
        members = _members(text)
        return _rebuilt(text, members, _paired_in_order(members, new), unit)
    return _dumped(new, indent, unit)


def _rebuilt(text: str, members: list[_Member], wanted: Iterator[_Wanted], unit: str) -> str:
    """Return a container with the wanted members, between its own brackets and white space."""
    first = members[0]
    last = members[-1]
    new_lead = last.lead if len(members) > 1 else first.lead or " "
    parts = []
    for each in wanted:
        member = each.written
        if member is None:
            label = "" if each.key is None else json.dumps(each.key, ensure_ascii=False) + ": "
            parts.append(new_lead + label + _dumped(each.value, _indent_in(new_lead), unit))
        else:
            value = _patched(member.text, member.value, each.value, _indent_in(member.lead), unit)
            trail = "" if member is last else member.trail
            parts.append(member.lead + member.label + value + trail)
    return text[0] + first.lead + ",".join(parts).lstrip() + last.trail + text[-1]


def _indent_in(lead: str) -> str | None:
    return lead.rpartition("\n")[2] if "\n" in lead else None


def _paired_by_key(members: list[_Member], new: dict[str, object]) -> Iterator[_Wanted]:
    by_key = {member.key: member for member in members}
    for key, value in new.items():
        yield _Wanted(key, value, by_key.get(key))


def _paired_in_order(members: list[_Member], new: list[object]) -> Iterator[_Wanted]:
    rest = members
    for value in new:
        values_left = [member.value for member in rest]
        if value in values_left:
            position = values_left.index(value)
        elif rest and rest[0].value not in new:
            position = 0  # changed in place
        else:
            yield _Wanted(None, value, None)
            continue
        yield _Wanted(None, value, rest[position])
        rest = rest[position + 1 :]


def _members(text: str) -> list[_Member]:
    """Split the text of an object or a list that is not empty."""
    members = []
    position = 1
    while position < len(text):
        start = _after_space(text, position)
        key = None
        value_start = start
        if text.startswith("{"):
            key, key_end = _DECODER.raw_decode(text, start)
            colon = _after_space(text, key_end)
            value_start = _after_space(text, colon + 1)
        value, value_end = _DECODER.raw_decode(text, value_start)
        separator = _after_space(text, value_end)
        member = _Member(
            lead=text[position:start],
            label=text[start:value_start],
            key=key,
            value=value,
            text=text[value_start:value_end],
            trail=text[value_end:separator],
        )
        members.append(member)
        position = separator + 1
    return members


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _dumped(value: object, indent: str | None, unit: str) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", "\n" + indent)
