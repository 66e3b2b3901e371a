"""Ranked search over memory, with no index."""

import math
import re
from collections.abc import Iterator

from harness.base import files, jsonl
from harness.memory import entries, places, reader, words
from harness.memory.shapes import Entry, Identity

_MOST_TERMS = 24
_SATURATION = 1.2
_LENGTH_PENALTY = 0.3
_COVERAGE_BONUS = 0.5
_BATCH = 400
_PLENTY = 2000  # lines with one word
_SOURCE_STRIDE = 1 << 40

_STARTS_A_WORD = rb"(?:(?<![a-z0-9\\])|(?<=\\[nt]))"
_ENDS_A_WORD = rb"(?![a-z0-9])"
_IS_NO_BARE_VALUE = rb'(?<!":)(?<!": )'  # such as null
_IS_NO_KEY = rb'(?![a-z_]*":)'
_FROM_A_CASED_LETTER = re.compile(rb'[\xc3-\xd6\xe1][^"\n]*')  # in UTF-8, and beyond ASCII; to the end of its text
_LAST_LETTERS = {"e": b"(?:e|ing)", "i": b"[iy]", "l": b"(?:l|ilit)"}  # saving, retry, capability
_TEXTLESS = (b'"id', b'"ts', b'"kind', b'"source', b'"session', b'"host', b"_id", b'"supersedes', b'"marker')  # keys


def search(memory: reader.Memory, query: str, *, deep: bool, limit: int, snapshots: bool = True) -> list[Entry]:
    """Return the best matches, and the newer first among equals. `deep` searches the archive too."""
    newest_first = sorted(memory.entries if deep else memory.recent, key=lambda entry: entry["ts"], reverse=True)
    months = reversed(places.archive_files(memory.project) if deep else [])
    sources = [b"".join(map(files.encode, newest_first)), *(_unescaped(files.read_bytes(path)) for path in months)]
    if not snapshots:
        sources = list(map(_without_snapshots, sources))
    found: dict[Identity, Entry] = {}
    for line in _Corpus(sources, query).best_lines():
        if len(found) >= limit:
            break
        entry = entries.parse(line)
        if entry and entry["kind"] != entries.RETIREMENT:
            shown = memory.marked(entry)
            found.setdefault(entries.identity(shown), shown)
    return list(found.values())


def is_in_any(notes: list[Entry], word: str) -> bool:
    return any(_Corpus([b"".join(map(files.encode, notes))], word).best_lines())


def _without_snapshots(source: bytes) -> bytes:
    kind = f'"{entries.SNAPSHOT}"'.encode()
    return b"".join(line for line in source.splitlines(keepends=True) if kind not in line)


def _terms(query: str) -> list[str]:
    """Return the query's stems. A path also counts as a whole, so that `src/a.py` beats another file in `src`."""
    bare_words = [word.strip("\"'`(),.?!:").lower().removeprefix("./") for word in query.split()]
    paths = [word for word in bare_words if word.isascii() and any(mark in word for mark in "/._")]
    stems = words.terms(query) or words.split(query)
    stems += [word[: words.SHORT_HASH] for word in bare_words if words.is_hash(word)]
    return list(dict.fromkeys(paths + stems))[:_MOST_TERMS]


def _unescaped(content: bytes) -> bytes:
    """Return the lines with their characters spelt out. Other tools write Chinese as \\u escapes."""
    if b"\\" not in content or b"\\u" not in content:  # one byte is found much faster than two
        return content
    lines = content.split(b"\n")
    return b"\n".join(files.encode(jsonl.parse(line)).removesuffix(b"\n") if b"\\u" in line else line for line in lines)


# BM25 over the starts of words, run on the bytes of JSON lines so that only the winners need parsing.


def rarity(holders: int, among: int) -> float:
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


class _Term:
    """A stem to look for, and the addresses of the lines that hold it."""

    def __init__(self, term: str) -> None:
        is_english = len(term) >= 3 and term.isascii() and term.isalpha()
        endings = _LAST_LETTERS.get(term[-1], b"") if is_english else b""
        self._start = (term[:-1] if endings else term).encode(errors="replace")  # what all of the word's forms share
        pattern = re.escape(self._start)
        if not words.is_wide(term[0]):
            pattern = _STARTS_A_WORD + _IS_NO_BARE_VALUE + pattern + endings + _IS_NO_KEY
            if len(term) < 3:  # too many words start with it
                pattern += _ENDS_A_WORD
        self._pattern = re.compile(pattern)
        self.addresses: set[int] = set()
        self._lines_searched = 0

    def add_lines_of(self, lowered: bytes, first_address: int, line_count: int) -> None:
        self._lines_searched += line_count
        self.addresses.update(first_address + end for end in self.places(lowered, once_a_line=True))

    def places(self, lowered: bytes, *, once_a_line: bool = False) -> Iterator[int]:
        """Yield where someone wrote the term, which is not in an id, a time or the like; or the ends of those lines."""
        at = lowered.find(self._start)  # `find` skips ahead several times as fast as a pattern can
        while at >= 0:
            if self._pattern.match(lowered, at) and not lowered.endswith(_TEXTLESS, 0, lowered.rfind(b'":', 0, at)):
                at = lowered.find(b"\n", at) if once_a_line else at
                yield at
            at = lowered.find(self._start, at + 1)

    @property
    def rarity(self) -> float:
        return rarity(len(self.addresses), self._lines_searched)


def _lowered(lines: bytes) -> bytes:
    """Return the lines in lower case and without accents, each as long as it was."""

    def plain(match: re.Match[bytes]) -> bytes:
        text = words.without_accents(match[0].decode(errors="replace")).lower()
        return text.encode()[: len(match[0])].ljust(len(match[0]))

    return (lines if lines.isascii() else _FROM_A_CASED_LETTER.sub(plain, lines)).lower()


class _Corpus:
    """The lines of all sources. A line's address is its source's number times the stride, plus where it ends."""

    def __init__(self, sources: list[bytes], query: str) -> None:
        self._sources = [source if source.endswith(b"\n") else source + b"\n" for source in sources]
        self._terms = [_Term(term) for term in _terms(query)]
        line_counts = [source.count(b"\n") for source in self._sources]
        self._usual_length = sum(map(len, self._sources)) / sum(line_counts)
        for number, source in enumerate(self._sources):
            lowered = _lowered(source)
            # Look for the terms that are not plentiful yet, or else the rarest. The others still count in a score.
            scarce = [term for term in self._terms if len(term.addresses) < _PLENTY]
            for term in scarce or sorted(self._terms, key=lambda term: term.rarity)[-1:]:
                term.add_lines_of(lowered, number * _SOURCE_STRIDE, line_counts[number])

    def best_lines(self) -> Iterator[bytes]:
        """Yield the lines that hold any term, best first. Equals keep their order."""
        sums: dict[int, float] = {}
        for term in self._terms:
            worth = term.rarity
            for address in sorted(term.addresses):
                sums[address] = sums.get(address, 0) + worth
        # The summed rarity of a line's terms picks the contenders, a batch at a time. Only those are scored in full.
        contenders = sorted(sums, key=sums.__getitem__, reverse=True)
        for start in range(0, len(contenders), _BATCH):
            batch = sorted(contenders[start : start + _BATCH], key=lambda address: (-self._score(address), address))
            yield from map(self._line_at, batch)

    def _line_at(self, address: int) -> bytes:
        number, end = divmod(address, _SOURCE_STRIDE)
        source = self._sources[number]
        return source[source.rfind(b"\n", 0, end) + 1 : end]

    def _score(self, address: int) -> float:
        line = _lowered(self._line_at(address))
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(line) / self._usual_length)
        present = {term: count for term in self._terms if (count := len(list(term.places(line))))}
        score = sum(term.rarity * count * (_SATURATION + 1) / (count + damping) for term, count in present.items())
        return score * (1 + _COVERAGE_BONUS * len(present) / len(self._terms))
