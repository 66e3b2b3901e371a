"""Giving JSON text a new value while leaving every unchanged part as it was written."""

import json
import re
from dataclasses import dataclass
from typing import Any

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


@dataclass
class _Member:
    lead: str  # the white space before it
    label: str  # `"key": `, or nothing in a list
    key: str | None
    value: Any
    text: str
    trail: str


def rewrite(text: str, new: object) -> str:
    indented = re.search(r"^[ \t]+(?=\S)", text, re.M)
    unit = indented[0] if indented else "  "
    body = text.strip()
    return text.replace(body, _patched(body, json.loads(body), new, "", unit), 1)


def _patched(text: str, old: object, new: object, indent: str | None, unit: str) -> str:
    """`indent` is that of the line where the value starts, or None inside a container written on one line."""
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _dumped(new, indent, unit)
    members = _members(text)
    lead = members[-1].lead if len(members) > 1 or "\n" in members[0].lead else members[0].lead or " "
    inner = lead.rpartition("\n")[2] if "\n" in lead else None
    parts = []
    for key, value, member in _paired(members, new):
        if member:
            own = member.lead.rpartition("\n")[2] if "\n" in member.lead else None
            trail = "" if member is members[-1] else member.trail
            parts.append(member.lead + member.label + _patched(member.text, member.value, value, own, unit) + trail)
        else:
            label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
            parts.append(lead + label + _dumped(value, inner, unit))
    return text[0] + members[0].lead + ",".join(parts).lstrip() + members[-1].trail + text[-1]


def _paired(members: list[_Member], new: dict[str, Any] | list[Any]) -> list[tuple[str | None, Any, _Member | None]]:
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(key, value, by_key.get(key)) for key, value in new.items()]
    pairs: list[tuple[str | None, Any, _Member | None]] = []
    rest = members.copy()
    for value in new:
        same = next((at for at, member in enumerate(rest) if member.value == value), None)
        if same is None and rest and rest[0].value not in new:
            same = 0  # changed in place
        pairs.append((None, value, None if same is None else rest[same]))
        rest = rest if same is None else rest[same + 1 :]
    return pairs


def _members(text: str) -> list[_Member]:
    def skip(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    members, at = [], 1
    while at < len(text):
        start = value_start = skip(at)
        key = None
        if text[0] == "{":
            key, after_key = _DECODER.raw_decode(text, start)
            value_start = skip(skip(after_key) + 1)
        value, end = _DECODER.raw_decode(text, value_start)
        members.append(
            _Member(text[at:start], text[start:value_start], key, value, text[value_start:end], text[end : skip(end)])
        )
        at = skip(end) + 1
    return members


def _dumped(value: object, indent: str | None, unit: str) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", "\n" + indent)
