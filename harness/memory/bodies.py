"""An entry in full, as text."""

import json

from harness.base.text import printable
from harness.memory import entries
from harness.memory.shapes import Entry

_IN_THE_LINE = ("id", "kind", "feature", "personal", *entries.LOCAL_KEYS)


def body(entry: Entry) -> str:
    """Return the manifest line and each other key that has a value, indented so that none passes for our line."""
    lines = [entries.line(entry)]
    for key, value in entry.items():
        if key in _IN_THE_LINE or value in (None, "", []):
            continue
        if isinstance(value, list):
            lines.append(f"  {key}:")
            lines.extend(f"    - {_as_text(item)}" for item in value)
        else:
            lines.append(f"  {key}: {_as_text(value)}")
    return "\n".join(printable(line).replace("\n", "\n      ") for line in lines)


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_as_text(item)}" for key, item in value.items() if item not in (None, ""))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
