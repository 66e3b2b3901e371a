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
_KEYS_WITHOUT_TEXT = (b'"id', b'"ts', b'"kind', b'"source', b'"session', b'"host', b"_id", b'"supersedes', b'"marker')


def search(memory: reader.Memory, query: str, *, deep: bool, limit: int, snapshots: bool = True) -> list[Entry]:
    """Return the best matches, and the newer first among equals. `deep` searches the archive too."""
    found: dict[Identity, Entry] = {}
    sources = _sources(memory, deep=deep)
    for line in best_lines(sources if snapshots else list(map(_without_snapshots, sources)), _terms(query)):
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


def is_in_any(notes: list[Entry], word: str) -> bool:
    return any(best_lines([b"".join(map(files.encode, notes))], _terms(word)))


def _without_snapshots(source: bytes) -> bytes:
    kind = f'"{entries.SNAPSHOT}"'.encode()
    return b"".join(line for line in source.splitlines(keepends=True) if kind not in line)


def _sources(memory: reader.Memory, *, deep: bool) -> list[bytes]:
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
    stems += [word[: words.SHORT_HASH] for word in bare_words if words.is_hash(word)]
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


# BM25 over the starts of words, run on the bytes of JSON lines so that only the winners need parsing.


def best_lines(sources: list[bytes], terms: list[str]) -> Iterator[bytes]:
    """Yield the lines that hold any term, best first. Equals keep their order."""
    corpus = _Corpus(sources, terms)
    # The words that a line holds pick the contenders, a batch at a time. Only those are scored in full.
    contenders = corpus.roughly_ranked()
    for start in range(0, len(contenders), _BATCH):
        batch = contenders[start : start + _BATCH]
        batch.sort(key=lambda address: (-corpus.score(address), address))
        yield from map(corpus.line_at, batch)


class _Term:
    """A stem to look for, and the addresses of the lines that hold it."""

    def __init__(self, term: str) -> None:
        self._start = _shared_start(term).encode(errors="replace")
        self.pattern = re.compile(_pattern(term, self._start))
        self.addresses: set[int] = set()
        self._lines_searched = 0

    def add_lines_of(self, lowered: bytes, first_address: int, line_count: int) -> None:
        self._lines_searched += line_count
        at = lowered.find(self._start)  # `find` skips ahead several times as fast as a pattern can
        while at >= 0:
            if self.pattern.match(lowered, at) and _is_in_text(lowered, at):
                at = lowered.find(b"\n", at)
                self.addresses.add(first_address + at)
            at = lowered.find(self._start, at + 1)

    def count_in(self, line: bytes) -> int:
        count = 0
        at = line.find(self._start)
        while at >= 0:
            if self.pattern.match(line, at) and _is_in_text(line, at):
                count += 1
            at = line.find(self._start, at + 1)
        return count

    @property
    def rarity(self) -> float:
        holders = len(self.addresses)
        return math.log(1 + (self._lines_searched - holders + 0.5) / (holders + 0.5))


def _lowered(lines: bytes) -> bytes:
    """Return the lines in lower case and without accents, each as long as it was."""

    def plain(match: re.Match[bytes]) -> bytes:
        text = words.without_accents(match[0].decode(errors="replace")).lower()
        return text.encode()[: len(match[0])].ljust(len(match[0]))

    return (lines if lines.isascii() else _FROM_A_CASED_LETTER.sub(plain, lines)).lower()


def _is_in_text(lowered: bytes, at: int) -> bool:
    """Return whether this place is in what someone wrote, and not in an id, a time or the like."""
    return not lowered.endswith(_KEYS_WITHOUT_TEXT, 0, lowered.rfind(b'":', 0, at))


def _shared_start(term: str) -> str:
    return term[:-1] if _endings(term) else term


def _endings(term: str) -> bytes:
    """Return the pattern for the stem's last letter, or nothing if all of the word's forms have that letter."""
    if len(term) < 3 or not term.isascii() or not term.isalpha():
        return b""
    return _LAST_LETTERS.get(term[-1], b"")


def _pattern(term: str, start: bytes) -> bytes:
    spelt = re.escape(start)
    if words.is_wide(term[0]):
        return spelt
    pattern = _STARTS_A_WORD + _IS_NO_BARE_VALUE + spelt + _endings(term) + _IS_NO_KEY
    if len(term) < 3:  # too many words start with it
        pattern += _ENDS_A_WORD
    return pattern


class _Corpus:
    """The lines of all sources. A line's address is its source's number times the stride, plus where it ends."""

    def __init__(self, sources: list[bytes], terms: list[str]) -> None:
        self._sources = [source if source.endswith(b"\n") else source + b"\n" for source in sources]
        self._terms = [_Term(term) for term in terms]
        line_counts = [source.count(b"\n") for source in self._sources]
        self._usual_length = sum(map(len, self._sources)) / sum(line_counts)
        for number, source in enumerate(self._sources):
            lowered = _lowered(source)
            for term in self._worth_looking_for():
                term.add_lines_of(lowered, number * _SOURCE_STRIDE, line_counts[number])

    def _worth_looking_for(self) -> list[_Term]:
        """Return the terms that are not plentiful yet, or else the rarest. The others still count in a line's score."""
        scarce = [term for term in self._terms if len(term.addresses) < _PLENTY]
        return scarce or sorted(self._terms, key=lambda term: term.rarity)[-1:]

    def roughly_ranked(self) -> list[int]:
        """Return the addresses of the lines with any term, by the summed rarity of their terms."""
        sums: dict[int, float] = {}
        for term in self._terms:
            rarity = term.rarity
            for address in sorted(term.addresses):
                sums[address] = sums.get(address, 0) + rarity
        return sorted(sums, key=sums.__getitem__, reverse=True)

    def line_at(self, address: int) -> bytes:
        number, end = divmod(address, _SOURCE_STRIDE)
        source = self._sources[number]
        start = source.rfind(b"\n", 0, end) + 1
        return source[start:end]

    def score(self, address: int) -> float:
        line = _lowered(self.line_at(address))
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(line) / self._usual_length)
        present = {term: count for term in self._terms if (count := term.count_in(line))}
        score = sum(term.rarity * count * (_SATURATION + 1) / (count + damping) for term, count in present.items())
        return score * (1 + _COVERAGE_BONUS * len(present) / len(self._terms))
