"""Ranked search over memory, with no index."""

from harness.base import files, jsonl
from harness.memory import entries, places, ranking, store, words
from harness.memory.shapes import Entry, Identity

_MOST_TERMS = 24


def search(memory: store.Memory, query: str, *, deep: bool, limit: int) -> list[Entry]:
    """Return the best matches, and the newer first among equals. `deep` searches the archive too."""
    found: dict[Identity, Entry] = {}
    for line in ranking.best_lines(_sources(memory, deep=deep), _terms(query)):
        if len(found) >= limit:
            break
        row = jsonl.parse(line)
        if not row:
            continue
        entry = entries.complete(row)
        if entry["kind"] != entries.RETIREMENT:
            shown = memory.marked(entry)
            found.setdefault(entries.identity(shown), shown)
    return list(found.values())


def _sources(memory: store.Memory, *, deep: bool) -> list[bytes]:
    """Return the JSON lines to search: what is not archived, then each month from the latest."""
    unarchived = memory.entries if deep else memory.recent
    newest_first = sorted(unarchived, key=lambda entry: entry["ts"], reverse=True)
    sources = [b"".join(map(files.encode, newest_first))]
    if deep:
        for path in reversed(places.archive_files(memory.project)):
            sources.append(_unescaped(files.read_bytes(path)))
    return sources


def _terms(query: str) -> list[str]:
    """Return the query's stems. A path also counts as a whole, so that `src/a.py` beats another file in `src`."""
    bare_words = [word.strip("\"'`(),.?!:").lower().removeprefix("./") for word in query.split()]
    paths = [word for word in bare_words if word.isascii() and any(mark in word for mark in "/._")]
    stems = words.terms(query) or words.split(query)
    return list(dict.fromkeys(paths + stems))[:_MOST_TERMS]


def _unescaped(content: bytes) -> bytes:
    """Return the lines with their characters spelt out. Other tools write Chinese as \\u escapes."""
    if b"\\" not in content or b"\\u" not in content:  # one byte is found much faster than two
        return content
    lines = []
    for line in content.split(b"\n"):
        if b"\\u" in line:
            line = files.encode(jsonl.parse(line)).removesuffix(b"\n")
        lines.append(line)
    return b"\n".join(lines)
