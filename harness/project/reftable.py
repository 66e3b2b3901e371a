"""Reading a symbolic ref from git's reftable format, which git's `technical/reftable` page describes."""

import io
import os
from collections.abc import Iterator

from harness.base import files

_SYMBOLIC = 3
_BLOCK_HEADER = 4
_Ref = tuple[bytes, bytes]  # a name, and its target if it is symbolic


def target(git_dir: str, name: str) -> str:
    """Return the ref that `name` points to. It is empty if there is no such symbolic ref, or the table is damaged."""
    for _ in range(3):
        try:
            return _newest_target(f"{git_dir}/reftable", name.encode()).decode(errors="replace")
        except FileNotFoundError:
            continue  # git has just merged the tables, and listed them anew
        except (IndexError, OverflowError):
            break
    return ""


def _newest_target(folder: str, name: bytes) -> bytes:
    for table in reversed(files.read_text(f"{folder}/tables.list").split()):
        with open(f"{folder}/{table}", "rb", buffering=0) as file:
            for key, value in _block_for(file.fileno(), name):
                if key == name:
                    return value
                if key > name:
                    break
    return b""


def _block_for(descriptor: int, name: bytes) -> Iterator[_Ref]:
    """Return the refs of the last block that does not start after the name, since they are in order."""
    header = os.pread(descriptor, 28, 0)
    block_size = int.from_bytes(header[5:8])
    hash_size = 32 if header[24:] == b"s256" else 20
    start = 0
    skip = 24 if header[4] == 1 else 28  # the first block includes the file's header
    found = b""
    while (block_header := os.pread(descriptor, _BLOCK_HEADER, start + skip)).startswith(b"r"):
        length = int.from_bytes(block_header[1:])
        block = os.pread(descriptor, length, start)[skip + _BLOCK_HEADER :]
        first = next(_refs(block, hash_size), None)
        if not first or first[0] > name:
            break
        found = block
        is_padded = os.pread(descriptor, 1, start + length) == b"\0"
        start += max(block_size, length) if is_padded else length
        skip = 0
    return _refs(found, hash_size)


def _refs(block: bytes, hash_size: int) -> Iterator[_Ref]:
    """Each name is stored as what it adds to a part of the name before."""
    restarts = int.from_bytes(block[-2:])
    stream = io.BytesIO(block)
    name = b""
    while stream.tell() < len(block) - 2 - 3 * restarts:
        shared = _number(stream)
        added, kind = divmod(_number(stream), 8)
        name = name[:shared] + stream.read(added)
        _number(stream)  # when it was updated
        # The other kinds hold nothing, an object, or a tag and what it peels to.
        value = stream.read(_number(stream) if kind == _SYMBOLIC else kind * hash_size)
        yield name, value if kind == _SYMBOLIC else b""


def _number(stream: io.BytesIO) -> int:
    byte = stream.read(1)[0]
    number = byte & 0x7F
    while byte & 0x80:
        byte = stream.read(1)[0]
        number = ((number + 1) << 7) | (byte & 0x7F)
    return number
