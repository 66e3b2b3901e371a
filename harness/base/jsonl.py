"""Files of one JSON object a line. A line that does not parse is skipped, and stays in the file."""

import json
from collections.abc import Iterable

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.shapes import Json


def parse(line: str | bytes) -> Json | None:
    """Return the line's object, or None if it holds none."""
    if isinstance(line, bytes):
        line = line.decode(errors="replace")
    try:
        row = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def read(path: str) -> list[Json]:
    """Return the objects of a file. A missing file has none."""
    lines = [line for line in files.read_text(path).split("\n") if line]
    try:
        rows = json.loads(f"[{','.join(lines)}]")  # twice as fast as a call per line
    except (ValueError, RecursionError):
        rows = []
    if len(rows) != len(lines):
        rows = [parse(line) for line in lines]
    return [row for row in rows if isinstance(row, dict)]


def numbered(path: str) -> list[tuple[int, Json | None]]:
    """Return each line that is not blank, with its number. None stands for one that does not parse."""
    lines = enumerate(files.read_text(path).split("\n"), 1)
    return [(number, parse(line)) for number, line in lines if line.strip()]


def read_strictly(path: str) -> list[tuple[int, Json]]:
    """Return the numbered rows, or raise at a bad line: for input where skipping it would change the result."""
    rows = []
    for number, row in numbered(path):
        if row is None:
            raise HarnessError(f"{path}:{number}: not a JSON object. The file needs one object a line, in UTF-8.")
        rows.append((number, row))
    return rows


def append(path: str, rows: Iterable[object], mode: int = files.PRIVATE, *, durable: bool = False) -> None:
    if lines := b"".join(map(files.encode, rows)):
        files.append(path, lines, mode, durable=durable)


def text_at(row: object, key: str) -> str:
    """Return the string under a key of a raw row, or "" for anything else."""
    value = row.get(key) if isinstance(row, dict) else None
    return value if isinstance(value, str) else ""


def object_at(row: object, key: str) -> Json:
    """Return the object under a key of a raw row, or an empty one for anything else."""
    value = row.get(key) if isinstance(row, dict) else None
    return value if isinstance(value, dict) else {}


def number_at(row: object, key: str) -> int | None:
    """Return the whole number under a key of a raw row, or None for anything else, such as `true`."""
    value = row.get(key) if isinstance(row, dict) else None
    return value if type(value) is int else None
