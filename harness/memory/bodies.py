"""An entry in full, as text."""

from __future__ import annotations

import json

from harness.base.text import printable
from harness.memory import entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

_IN_THE_LINE = ("id", "kind", "feature", "retired", "superseded_by", "personal")


def body(entry: Json) -> str:
    """Stored text is indented, so none of it can pass for a line of ours."""
    lines = [entries.line(entry)]
    for key, value in entry.items():
        if key in _IN_THE_LINE or value in (None, "", []):
            continue
        if isinstance(value, list):
            lines += [f"  {key}:", *(f"    - {_item(item)}" for item in value)]
        else:
            lines.append(f"  {key}: {_item(value)}")
    return "\n".join(printable(line).replace("\n", "\n      ") for line in lines)


def _item(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_item(item)}" for key, item in value.items() if item not in (None, ""))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
