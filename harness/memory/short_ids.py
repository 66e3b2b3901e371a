"""Finding a note by the start or the end of its id."""

import re

from harness.base import files, ids
from harness.memory import places
from harness.memory.store import Memory

_ID = re.compile(rb'"id": ?"([^"]+)"')


def fitting(memory: Memory, reference: str) -> list[str]:
    """Return the ids, of any tier, that the reference may mean."""
    piece = ids.bare(reference).lower().encode(errors="replace")
    known = [entry["id"] for entry in memory.entries]
    for path in places.archive_files(memory.project):
        content = files.read_bytes(path)
        if piece in content.lower():
            known += [found.decode(errors="replace") for found in _ID.findall(content) if piece in found.lower()]
    return ids.fitting(reference, known)
