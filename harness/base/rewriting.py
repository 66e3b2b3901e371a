"""Changing or dropping rows of a file of JSON lines. The caller holds the file's lock, if it has one."""

from collections.abc import Callable

from harness.base import files, jsonl
from harness.base.shapes import Json


def change_rows(path: str, change: Callable[[Json], Json | None]) -> list[Json]:
    """Put each row through `change`, which returns None to drop it. Return the dropped rows.

    Every other line keeps its bytes, and a file in which nothing changes is not written.
    """
    content = files.read_bytes(path)
    lines = []
    dropped = []
    for line in content.splitlines(keepends=True):
        row = jsonl.parse(line)
        changed = change(row) if row else row
        if changed == row:
            lines.append(line)
        elif changed:
            lines.append(files.encode(changed))
        elif row:
            dropped.append(row)
    if (rewritten := b"".join(lines)) != content:
        files.replace(path, rewritten, durable=True)
    return dropped


def drop_rows(path: str, is_unwanted: Callable[[Json], bool]) -> list[Json]:
    """Drop those rows, and return them."""
    return change_rows(path, lambda row: None if is_unwanted(row) else row)
