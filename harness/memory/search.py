"""Ranked search with no index: BM25 over word starts, run on the files' bytes so that only the winners are parsed."""

from __future__ import annotations

import math
import re
from collections import Counter

from harness import files, jsonl
from harness.memory import entries, store, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.shapes import Json

_SATURATION, _LENGTH_PENALTY, _COVERAGE_BONUS = 1.2, 0.3, 0.5
_MOST_TERMS = 24


def search(memory: store.Memory, query: str, *, deep: bool, limit: int) -> list[Json]:
    patterns = [_pattern(term) for term in _terms(query)]
    hot = sorted(memory.entries if deep else memory.recent, key=lambda entry: entry["ts"], reverse=True)
    sources = [b"".join(map(files.encode, hot))]
    if deep:
        sources += [_unescaped(files.read_bytes(path)) for path in reversed(store.archive_files(memory.project))]
    found: dict[tuple[str, str, str], Json] = {}
    for line in _ranked(sources, patterns):
        if len(found) >= limit:
            break
        if (row := jsonl.parse(line)) and entries.complete(row)["kind"] != entries.RETIREMENT:
            found.setdefault(entries.identity(row), memory.marked(row))
    return list(found.values())


def _terms(query: str) -> list[str]:
    """A path also counts as a whole, so that `src/a.py` beats another file in `src`."""
    paths = [word.strip("\"'`(),.?!:").lower().removeprefix("./") for word in query.split()]
    paths = [path for path in paths if path.isascii() and ("/" in path or "." in path or "_" in path)]
    parts = words.terms(query) or words.split(query)
    return list(dict.fromkeys(paths + parts))[:_MOST_TERMS]


def _pattern(term: str) -> re.Pattern[bytes]:
    """The term comes first, because the engine can then skip ahead to it."""
    spelt = re.escape(term.encode())
    if words.is_wide(term[0]):
        return re.compile(spelt)
    if not term.isascii():  # bytes.lower() leaves such letters alone
        forms = {form.encode().lower() for form in (term, term.capitalize(), term.upper())}
        return re.compile(b"|".join(map(re.escape, sorted(forms))))
    starts_word = rb"(?:(?<![a-z0-9\\]%s)|(?<=\\[nt]%s))" % (spelt, spelt)
    is_content = rb'(?![a-z_]*":)(?<!"source":"%s)(?<!"source": "%s)' % (spelt, spelt)
    return re.compile(spelt + starts_word + is_content + rb"(?![a-z0-9])" * (len(term) < 3))


def _unescaped(content: bytes) -> bytes:
    """Other tools write Chinese as \\u escapes."""
    if b"\\u" not in content:
        return content
    lines = content.split(b"\n")
    return b"\n".join(files.encode(jsonl.parse(line))[:-1] if b"\\u" in line else line for line in lines)


def _ranked(sources: list[bytes], patterns: list[re.Pattern[bytes]]) -> Iterator[bytes]:
    # A line is known by where it ends in all the sources laid end to end.
    hits: list[Counter[int]] = [Counter() for _ in patterns]
    content = b"\n".join([b"", *sources, b""])
    lowered = content.lower()
    for pattern, counts in zip(patterns, hits, strict=True):
        counts.update([lowered.find(b"\n", match.end()) for match in pattern.finditer(lowered)])
    total = content.count(b"\n")
    scores: dict[int, float] = {}
    rarities = [math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5)) for counts in hits]
    for counts, rarity in zip(hits, rarities, strict=True):
        for end in counts:
            scores[end] = scores.get(end, 0) + rarity

    def line_at(end: int) -> bytes:
        return content[content.rfind(b"\n", 0, end) + 1 : end]

    def score(end: int) -> float:
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(line_at(end)) * total / len(content))
        matched = [(counts[end], rarity) for counts, rarity in zip(hits, rarities, strict=True) if end in counts]
        plain = sum(rarity * count * (_SATURATION + 1) / (count + damping) for count, rarity in matched)
        return plain * (1 + _COVERAGE_BONUS * len(matched) / len(hits))

    # The words that a line holds pick the contenders, a batch at a time. Only those are scored in full.
    contenders = sorted(scores, key=scores.__getitem__, reverse=True)
    for start in range(0, len(contenders), 2000):
        yield from map(line_at, sorted(contenders[start : start + 2000], key=lambda end: (-score(end), end)))
