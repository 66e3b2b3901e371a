"""Slots that a teammate's newer harness may have set. They must not stop this one."""

import difflib
import os

from harness.base import files, jsonl, release
from harness.base.shapes import Json

_TYPO = 0.7  # how like a known name an unknown one must be to count as a slip


def rendered_by(root: str) -> str:
    """Return the version that last wrote this project's committed files. Release 0.1 recorded none."""
    return jsonl.text_at(files.read_json(record_file(root)), "rendered_by")


def record_file(root: str) -> str:
    return os.path.join(root, ".harness/installed.json")


def split(values: Json, schema: Json, root: str) -> tuple[Json, list[str]]:
    """Return the values that this version can judge, and a warning for each that it leaves out."""
    known = schema["properties"]
    is_newer = release.is_newer(rendered_by(root))
    kept = {}
    left_out = []
    for name, value in values.items():
        if name not in known and (is_newer or not difflib.get_close_matches(name.lower(), known, cutoff=_TYPO)):
            left_out.append(f"the slot {name}")
        elif is_newer and (unknown := _unknown_choices(value, known[name])):
            left_out.append(f"{', '.join(map(str, unknown))} in the slot {name}")
            if isinstance(value, list) and (rest := [item for item in value if item not in unknown]):
                kept[name] = rest
        else:
            kept[name] = value
    ignored = f"which harness {release.VERSION} does not know. It may be a newer version's, and is ignored."
    return kept, [f"constitution.md has {what}, {ignored}" for what in left_out]


def _unknown_choices(value: object, slot: Json) -> list[object]:
    item = jsonl.object_at(slot, "items")
    choices = slot.get("enum") or item.get("enum") or jsonl.object_at(item, "then").get("enum")
    given = value if isinstance(value, list) else [value]
    return [each for each in given if choices and isinstance(each, str) and each not in choices]
