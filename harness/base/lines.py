"""Reading a file that may be huge and still growing, a line at a time, in bounded memory."""

import os
from collections.abc import Iterator
from typing import BinaryIO

LONGEST = 4 * 1024 * 1024
_CHUNK = 64 * 1024


def forwards(file: BinaryIO, offset: int) -> Iterator[tuple[bytes | None, int]]:
    """Yield each line with the offset after it. An overlong one comes as None. The last may lack its newline."""
    file.seek(offset)
    while line := file.readline(LONGEST):
        offset += len(line)
        if len(line) < LONGEST or line.endswith(b"\n"):
            yield line, offset
            continue
        while not line.endswith(b"\n") and (line := file.readline(LONGEST)):
            offset += len(line)
        yield None, offset


def backwards(file: BinaryIO, floor: int) -> Iterator[tuple[bytes, int]]:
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
            if 1 < line_end - (position + newline) <= LONGEST:
                pieces.append(chunk[newline + 1 : unread])
                yield b"".join(reversed(pieces)), line_end
            pieces = []
            unread = newline
            line_end = position + newline
        if line_end - position <= LONGEST:
            pieces.append(chunk[:unread])
    if 0 < line_end - position <= LONGEST:
        yield b"".join(reversed(pieces)), line_end
