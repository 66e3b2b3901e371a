"""Finding the decisions and failures that bear on a prompt or a file.

Both run every turn, so they search a cached digest, and import what reads memory only to rebuild it.
"""

import os
from collections.abc import Callable

from harness.base import globs
from harness.memory.places import note_sources, strays_flag
from harness.memory.shapes import Note
from harness.project import Project
from harness.project.slots import cached

MOST_HINTS = 3
_MOST_CANDIDATES = 20  # more than are shown, since a session may have seen the first ones
_MOST_TERMS = 60
_ABOUT_THE_PAST = ("last time", "previously", "earlier", "we decided", "did we", "remind me", "之前", "上次", "以前")
_BAR = 1.0  # one telling word in a headline, or a few common ones
_BAR_FOR_THE_PAST = 0.75
_SHARE_OF_THE_BEST = 0.7
_DETAILS_FOLLOW = "|"
_KeysOf = Callable[[Note, list[str]], list[str]]  # is given a note and the patterns of its files


class _Digest:
    """A cached text: the number of notes, rows of `key<TAB>place`, a NUL, and the manifest lines, newest first.

    A place is the offset of a note's line, so a lower place is a newer note. Tabs part its id, its line and its files.
    """

    def __init__(self, project: Project, days: float, name: str, keys_of: _KeysOf) -> None:
        self._root = project.root
        self._text = cached(project, name, _sources(project), lambda _: _digest_text(project, days, keys_of))
        self._end_of_rows = self._text.index(b"\0")
        self.total = int(self._text[: self._text.index(b"\n")])

    def rows(self, needle: str, most: int = 10_000) -> list[tuple[str, int]]:
        """Return each key from where `needle` starts, with its place, or nothing if over `most` hold it."""
        wanted = needle.encode(errors="replace")
        found = []
        start = self._text.find(wanted, 0, self._end_of_rows)
        while start >= 0:
            end = self._text.index(b"\n", start + 1)
            key, _, place = self._text[start:end].decode().rpartition("\t")
            found.append((key, int(place)))
            if len(found) > most:
                return []
            start = self._text.find(wanted, end, self._end_of_rows)
        return found

    def hints(self, places: list[int]) -> list[tuple[str, str]]:
        """Return the id and the manifest line at each of the first places."""
        found = []
        for place in places[:_MOST_CANDIDATES]:
            start = self._end_of_rows + 1 + place
            entry_id, line, *patterns = self._text[start : self._text.index(b"\n", start)].decode().split("\t")
            if patterns:  # files come and go while the digest stays, so this is checked each time
                from harness.memory import entries

                line += f" {entries.STALE_MARK}" if entries.files_are_gone(self._root, patterns) else ""
            found.append((entry_id, line))
        return found


def _sources(project: Project) -> list[str]:
    """Return what a digest follows. Branches count only while some copy's line is missing from this checkout."""
    if not os.path.exists(strays_flag(project)):
        return note_sources(project)
    from harness.memory import shared

    return note_sources(project) + shared.files_of_branches(project)


def _digest_text(project: Project, days: float, keys_of: _KeysOf) -> bytes:
    from harness.memory import entries, standing
    from harness.memory.reader import Memory

    live = Memory(project, days).live
    given = {note["id"] for note in standing.among(live)[: standing.MOST] if not note["files"]}
    notes = [entry for entry in live if entry["kind"] == "decision" or entry["kind"] == "failure"]
    notes = [note for note in notes if note["id"] not in given]
    notes.sort(key=lambda note: note["ts"], reverse=True)
    rows = [str(len(notes))]
    lines = bytearray()
    for note in notes:
        patterns = [project.relative(name) for name in entries.listed(note, "files") if name.isprintable()]
        rows.extend(f"{key}\t{len(lines)}" for key in keys_of(note, patterns))
        here = [] if "on_branch" in note else patterns
        lines += "\t".join([entries.shown_id(note), entries.line(note), *here]).encode(errors="replace") + b"\n"
    return "\n".join(rows).encode(errors="replace") + b"\n\0" + lines


def for_prompt(project: Project, days: float, prompt: str) -> list[tuple[str, str]]:
    """Return the ids and manifest lines of the notes that share telling words with the prompt, best first."""
    from harness.memory import words

    digest = _Digest(project, days, "prompt-hints", _word_keys)
    terms = words.terms(prompt[:4000])[:_MOST_TERMS]
    # A word that many notes share says little about which one is meant.
    few = max(digest.total // 50, 2)
    too_many = max(digest.total // 8, 15)
    scores: dict[int, float] = {}
    for term in terms:
        rows = digest.rows(f" {term} ", most=too_many)
        weight = words.telling_weight(term) * (0.85 if len(rows) > few else 1)
        for rest_of_key, place in rows:
            is_main = _DETAILS_FOLLOW in rest_of_key
            scores[place] = scores.get(place, 0) + (weight if is_main else weight / 2)
    bar = max(_bar(prompt, len(terms), digest.total), _SHARE_OF_THE_BEST * max(scores.values(), default=0))
    places = [place for place, score in scores.items() if score >= bar]
    return digest.hints(sorted(places, key=lambda place: (-scores[place], place)))


def _word_keys(note: Note, _patterns: list[str]) -> list[str]:
    """Return one key: the terms of the headline, feature and tags, then those that only the details have."""
    from harness.memory import entries, words

    about = " ".join([entries.headline(note), str(note["feature"] or ""), *entries.listed(note, "tags")])
    main = words.terms(about[:2000])
    more = [term for term in words.terms(str(note["details"] or "")[:1000]) if term not in main]
    return [f" {' '.join(main)} {_DETAILS_FOLLOW} {' '.join(more)} "]


def _bar(prompt: str, term_count: int, note_count: int) -> float:
    """Return the score that a hint needs. A long prompt, or a large memory, brings more matches by chance."""
    lowered = prompt.lower()
    bar = _BAR_FOR_THE_PAST if any(phrase in lowered for phrase in _ABOUT_THE_PAST) else _BAR
    chances = max(term_count / 12, 1) * max(note_count / 100, 1)
    return bar * float(chances**0.25)


def for_files(project: Project, days: float, paths: list[str]) -> list[tuple[str, str]]:
    """Return the ids and manifest lines of the notes about these project-relative paths, newest first."""
    digest = _Digest(project, days, "file-hints", _file_keys)
    places: set[int] = set()
    for path in paths:
        parts = path.split("/")
        for depth in range(len(parts) + 1):
            rows = digest.rows("\n" + "/".join(parts[:depth]) + "\t")
            places |= {place for key, place in rows if globs.matches(key.partition("\t")[2], path)}
    return digest.hints(sorted(places))


def _file_keys(_note: Note, patterns: list[str]) -> list[str]:
    from harness.memory.entries import fixed_start

    return [f"{fixed_start(plain)}\t{plain}" for pattern in patterns for plain in globs.alternatives(pattern)]
