"""Reading a symbolic ref from git's reftable format, which git's `technical/reftable` page describes."""

from __future__ import annotations

import os

from harness.base import files

_DELETION = 0
_SYMBOLIC = 3
_BLOCK_HEADER = 4


def target(git_dir: str, name: str) -> str:
    """Return the ref that `name` points to. It is empty if there is no such symbolic ref, or the table is damaged."""
    for _ in range(3):
        try:
            return _newest_target(f"{git_dir}/reftable", name.encode()).decode(errors="replace")
        except FileNotFoundError:
            continue  # git has just merged the tables, and listed them anew
        except IndexError:
            break
    return ""


def _newest_target(folder: str, name: bytes) -> bytes:
    for table in reversed(files.read_text(f"{folder}/tables.list").split()):
        descriptor = os.open(f"{folder}/{table}", os.O_RDONLY)
        try:
            found = _target_in_table(descriptor, name)
        finally:
            os.close(descriptor)
        if found is not None:
            return found
    return b""


def _target_in_table(descriptor: int, name: bytes) -> bytes | None:
    """Return None if the table says nothing of this ref."""
    block = _block_for(descriptor, name)
    while block and block.has_more():
        key, value = block.next_record()
        if key == name:
            return value
        if key > name:
            break
    return None


def _block_for(descriptor: int, name: bytes) -> _Block | None:
    """Return the last block that does not start after the name, since refs are in order."""
    header = os.pread(descriptor, 28, 0)
    block_size = int.from_bytes(header[5:8])
    hash_size = 32 if header[24:] == b"s256" else 20
    start = 0
    skip = 24 if header[4] == 1 else 28  # the first block includes the file's header
    found = None
    while (block_header := os.pread(descriptor, _BLOCK_HEADER, start + skip)).startswith(b"r"):
        length = int.from_bytes(block_header[1:])
        data = os.pread(descriptor, length, start)[skip + _BLOCK_HEADER :]
        first_key, _ = _Block(data, hash_size).next_record()
        if first_key > name:
            break
        found = _Block(data, hash_size)
        is_padded = os.pread(descriptor, 1, start + length) == b"\0"
        start += max(block_size, length) if is_padded else length
        skip = 0
    return found


class _Block:
    """A block's records, read in order. Each key is stored as what it adds to a part of the key before."""

    def __init__(self, data: bytes, hash_size: int) -> None:
        self._data = data
        self._hash_size = hash_size
        self._position = 0
        self._key = b""
        restarts = int.from_bytes(data[-2:])
        self._end = len(data) - 2 - 3 * restarts

    def has_more(self) -> bool:
        return self._position < self._end

    def next_record(self) -> tuple[bytes, bytes]:
        """Return a ref's name, and its target if it is symbolic."""
        shared = self._number()
        added, kind = divmod(self._number(), 8)
        self._key = self._key[:shared] + self._take(added)
        self._number()  # when it was updated
        if kind == _SYMBOLIC:
            return self._key, self._take(self._number())
        if kind != _DELETION:
            self._take(kind * self._hash_size)  # the object, and for a tag what it peels to
        return self._key, b""

    def _take(self, count: int) -> bytes:
        self._position += count
        return self._data[self._position - count : self._position]

    def _number(self) -> int:
        byte = self._take(1)[0]
        number = byte & 0x7F
        while byte & 0x80:
            byte = self._take(1)[0]
            number = ((number + 1) << 7) | (byte & 0x7F)
        return number
