"""Reading a file that may be huge and still growing, a line at a time, in bounded memory."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

LONGEST = 4 * 1024 * 1024
_CHUNK = 64 * 1024


def forwards(file: BinaryIO, offset: int) -> Iterator[tuple[bytes | None, int]]:
    """Each line with the offset after it. One that is too long comes as None. The last may lack its newline."""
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
    """Each line from the last one down to offset `floor`, with the offset after it. Overlong ones are left out."""
    position = end = file.seek(0, os.SEEK_END)
    pieces: list[bytes] = []
    while position > floor:
        size = min(_CHUNK, position - floor)
        position -= size
        file.seek(position)
        chunk, cut = file.read(size), size
        while (newline := chunk.rfind(b"\n", 0, cut)) >= 0:
            if 1 < end - position - newline <= LONGEST:
                yield chunk[newline + 1 : cut] + b"".join(reversed(pieces)), end
            pieces, cut, end = [], newline, position + newline
        if end - position <= LONGEST:
            pieces.append(chunk[:cut])
    if 0 < end - position <= LONGEST:
        yield b"".join(reversed(pieces)), end
