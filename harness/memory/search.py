"""Ranked search with no index: BM25 over word starts, run on the files' bytes so that only the winners are parsed."""

from __future__ import annotations

import math
import re

from harness.base import files, jsonl
from harness.memory import entries, places, store, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.base.shapes import Json

_SATURATION, _LENGTH_PENALTY, _COVERAGE_BONUS = 1.2, 0.3, 0.5
_MOST_TERMS, _BATCH = 24, 400


def search(memory: store.Memory, query: str, *, deep: bool, limit: int) -> list[Json]:
    terms = list(map(_Term, _terms(query)))
    hot = sorted(memory.entries if deep else memory.recent, key=lambda entry: entry["ts"], reverse=True)
    sources = [b"".join(map(files.encode, hot))]
    if deep:
        sources += [_unescaped(files.read_bytes(path)) for path in reversed(places.archive_files(memory.project))]
    found: dict[tuple[str, str, str], Json] = {}
    for line in _ranked(sources, terms):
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


class _Term:
    def __init__(self, term: str) -> None:
        forms = {form.encode(errors="replace").lower() for form in (term, term.capitalize(), term.upper())}
        self._forms = sorted(forms)  # several, because bytes.lower() leaves other letters than ASCII alone
        spelt = b"(?:%s)" % b"|".join(map(re.escape, self._forms))
        starts_word = rb'(?:(?<![a-z0-9\\])|(?<=\\[nt]))(?<!"source":")(?<!"source": ")(?<!":)(?<!": )'
        is_no_key = rb'(?![a-z_]*":)' + rb"(?![a-z0-9])" * (len(term) < 3)
        self.pattern = re.compile(spelt if words.is_wide(term[0]) else starts_word + spelt + is_no_key)

    def lines_in(self, lowered: bytes, base: int) -> list[int]:
        """Where each line that holds it ends. `find` skips ahead several times as fast as a pattern can."""
        ends, find, match = [], lowered.find, self.pattern.match
        for form in self._forms:
            at = find(form)
            while at >= 0:
                if match(lowered, at):
                    at = find(b"\n", at)
                    ends.append(base + at)
                at = find(form, at + 1)
        return ends


def _unescaped(content: bytes) -> bytes:
    """Other tools write Chinese as \\u escapes."""
    if b"\\" not in content or b"\\u" not in content:  # one byte is found much faster than two
        return content
    lines = content.split(b"\n")
    return b"\n".join(files.encode(jsonl.parse(line))[:-1] if b"\\u" in line else line for line in lines)


def _ranked(sources: list[bytes], terms: list[_Term]) -> Iterator[bytes]:
    # A line is known by one number: its source in the high bits, and where it ends in the low ones.
    sources = [source if source.endswith(b"\n") else source + b"\n" for source in sources]
    holders: list[set[int]] = [set() for _ in terms]
    for number, source in enumerate(sources):
        lowered = source.lower()
        for term, lines in zip(terms, holders, strict=True):
            lines.update(term.lines_in(lowered, number << 40))
    total = sum(source.count(b"\n") for source in sources)
    usual_length = sum(map(len, sources)) / total
    rarities = [math.log(1 + (total - len(lines) + 0.5) / (len(lines) + 0.5)) for lines in holders]
    rough: dict[int, float] = {}
    for lines, rarity in zip(holders, rarities, strict=True):
        rough.update({line: rough.get(line, 0) + rarity for line in sorted(lines)})

    def text_of(line: int) -> bytes:
        source, end = sources[line >> 40], line & (1 << 40) - 1
        return source[source.rfind(b"\n", 0, end) + 1 : end]

    def score(line: int) -> float:
        text = text_of(line).lower()
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(text) / usual_length)
        present = [at for at, lines in enumerate(holders) if line in lines]
        counts = ((len(terms[at].pattern.findall(text)), rarities[at]) for at in present)
        plain = sum(rarity * count * (_SATURATION + 1) / (count + damping) for count, rarity in counts)
        return plain * (1 + _COVERAGE_BONUS * len(present) / len(terms))

    # The words that a line holds pick the contenders, a batch at a time. Only those are scored in full.
    contenders = sorted(rough, key=rough.__getitem__, reverse=True)
    for start in range(0, len(contenders), _BATCH):
        yield from map(text_of, sorted(contenders[start : start + _BATCH], key=lambda line: (-score(line), line)))
