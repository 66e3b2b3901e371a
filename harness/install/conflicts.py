"""A record that git left with conflict markers. It is our own bookkeeping, so we join its two sides ourselves."""

import re

from harness.base.shapes import Json

_CONFLICT = re.compile(r"^<{7}.*?\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\n(?P<theirs>.*?)^>{7}.*?(?:\n|\Z)", re.M | re.S)


def sides(text: str) -> list[str]:
    """Return the text of each side, or just the text if it has no conflict."""
    if not _CONFLICT.search(text):
        return [text]
    return [_without_stray_commas(_CONFLICT.sub(rf"\g<{side}>", text)) for side in ("ours", "theirs")]


def joined(ours: Json, theirs: Json) -> Json:
    """Return all that either side says we added. Where they give a file two marks, ours stands."""
    record = theirs | ours
    record["files"] = theirs.get("files", {}) | ours.get("files", {})
    record["merged"] = theirs.get("merged", {}) | ours.get("merged", {})
    for path, other in theirs.get("merged", {}).items():
        entry = record["merged"][path]
        for key in ("added", "made"):
            entry[key] = entry[key] + [item for item in other[key] if item not in entry[key]]
    return record


def _without_stray_commas(text: str) -> str:
    """Git merges the lines round a conflict from both sides, so a table's last line may have gained a comma."""
    return re.sub(r",(\n\s*\})", r"\1", text)
