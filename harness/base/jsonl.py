"""Files of one JSON object a line. A line that does not parse is skipped, and stays in the file."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from harness.base import HarnessError, Json, files

LONGEST_LINE = 4 * 1024 * 1024
_CHUNK = 64 * 1024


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
    return rows_in(files.read_text(path))


def rows_in(text: str) -> list[Json]:
    lines = [line for line in text.split("\n") if line]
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


# Reading a file that may be huge and still growing, a line at a time, in bounded memory.


def lines_forwards(file: BinaryIO, offset: int) -> Iterator[tuple[bytes | None, int]]:
    """Yield each line with the offset after it. An overlong one comes as None. The last may lack its newline."""
    file.seek(offset)
    while line := file.readline(LONGEST_LINE):
        offset += len(line)
        if len(line) < LONGEST_LINE or line.endswith(b"\n"):
            yield line, offset
            continue
        while not line.endswith(b"\n") and (line := file.readline(LONGEST_LINE)):
            offset += len(line)
        yield None, offset


def lines_backwards(file: BinaryIO, floor: int) -> Iterator[tuple[bytes, int]]:
    """Yield each line from the last down to offset `floor`, with the offset after it. Overlong ones are left out."""
    position = file.seek(0, os.SEEK_END)
    line_end = position
    pieces: list[bytes] = []  # what later chunks held of the line at hand, last piece first
    while position > floor:
        size = min(_CHUNK, position - floor)
        position -= size
        file.seek(position)
        chunk = file.read(size)
        unread = size
        while (newline := chunk.rfind(b"\n", 0, unread)) >= 0:
            if 1 < line_end - (position + newline) <= LONGEST_LINE:
                pieces.append(chunk[newline + 1 : unread])
                yield b"".join(reversed(pieces)), line_end
            pieces = []
            unread = newline
            line_end = position + newline
        if line_end - position <= LONGEST_LINE:
            pieces.append(chunk[:unread])
    if 0 < line_end - position <= LONGEST_LINE:
        yield b"".join(reversed(pieces)), line_end


def change_rows(path: str, change: Callable[[Json], Json | None]) -> list[Json]:
    """Put each row through `change`, which returns None to drop it. Return the dropped rows.

    Every other line keeps its bytes, and a file in which nothing changes is not written. The caller holds any lock.
    """
    content = files.read_bytes(path)
    lines = []
    dropped = []
    for line in content.splitlines(keepends=True):
        row = parse(line)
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
