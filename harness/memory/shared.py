"""What a version of the committed file says. Merges by union can leave several lines for one note."""

from harness.base import jsonl
from harness.memory import entries
from harness.memory.shapes import Row


def read(path: str) -> list[Row]:
    return _current([entries.complete(row) for row in jsonl.read(path) if row])


def parse(text: str) -> list[Row]:
    return _current([entries.complete(row) for row in map(jsonl.parse, text.split("\n")) if row])


def latest_versions(rows: list[Row]) -> list[Row]:
    """Return the rows without those that a later revision replaces."""
    revisions = sorted((row for row in rows if "revised" in row), key=last_change)
    if not revisions:
        return rows
    latest = {(row["id"], row["ts"]): row for row in revisions}
    return [row for row in rows if latest.get((row["id"], row["ts"]), row) is row]


def last_change(row: Row) -> str:
    return str(row.get("revised") or row["ts"])


def is_part_of(row: Row, note_id: str) -> bool:
    """Return whether the row is this note, or the retirement by which it supersedes another."""
    return row["id"] == note_id or (row["kind"] == entries.RETIREMENT and row["by"] == note_id)


def _current(rows: list[Row]) -> list[Row]:
    """Return the latest versions, without what was unshared and has come back with a merge."""
    current = latest_versions([row for row in rows if "unshared" not in row])
    for removal in rows:
        if removal["kind"] == entries.RETIREMENT and "unshared" in removal:
            current = [
                row for row in current if not is_part_of(row, removal["retires"]) or last_change(row) > removal["ts"]
            ]
    return current
