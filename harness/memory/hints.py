"""Finding the decisions and failures that bear on a prompt or a file. Both run every turn, so they read digests."""

from __future__ import annotations

from harness.base import globs
from harness.memory.places import note_sources
from harness.project.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.base.shapes import Json
    from harness.project.paths import Project

MOST_HINTS = 3
_PAST = ("last time", "previously", "earlier", "we decided", "did we", "remind me", "之前", "上次", "以前")
_BAR, _BAR_FOR_THE_PAST = 1.0, 0.75  # one telling word in a headline, or a few common ones
_MOST_TERMS = 60


class _Digest:
    """A cached text: rows of `key<TAB>place` to search, then the manifest lines, newest first, at those places."""

    def __init__(self, project: Project, days: float, name: str, describe: Callable[[Json], list[str]]) -> None:
        def build(outdated: bytes) -> bytes:
            from harness.memory import entries
            from harness.memory.store import Memory

            notes = [entry for entry in Memory(project, days).live if entry["kind"] in ("decision", "failure")]
            keys, lines = [], bytearray()
            for entry in sorted(notes, key=lambda entry: str(entry["ts"]), reverse=True):
                keys += [f"\n{key}\t{len(lines)}" for key in describe(entry)]
                lines += f"{entries.line(entry)}\n".encode(errors="replace")
            return f"{len(notes)}{''.join(keys)}\n\0".encode(errors="replace") + lines

        self._text = cached(project, name, note_sources(project), build)
        self._end = self._text.index(b"\0")
        self.total = int(self._text[: self._text.index(b"\n")])

    def rows(self, needle: str, most: int = 10_000) -> list[tuple[str, int]]:
        """Each key from where `needle` starts, with its place. None at all if over `most` hold it."""
        text, wanted, found = self._text, needle.encode(errors="replace"), []
        at = text.find(wanted, 0, self._end)
        while at >= 0:
            end = text.index(b"\n", at + 1)
            key, _, place = text[at:end].decode().rpartition("\t")
            found.append((key, int(place)))
            if len(found) > most:
                return []
            at = text.find(wanted, end, self._end)
        return found

    def hint(self, place: int) -> tuple[str, str]:
        start = self._end + 1 + place
        line = self._text[start : self._text.index(b"\n", start)].decode()
        return line[1:].partition("]")[0], line


def for_prompt(project: Project, days: float, prompt: str) -> list[tuple[str, str]]:
    """Ids with their manifest lines, best first."""
    from harness.memory import words
    from harness.memory.everyday import weight

    def describe(entry: Json) -> list[str]:
        from harness.memory import entries

        about = " ".join([entries.headline(entry), str(entry.get("feature") or ""), *entries.listed(entry, "tags")])
        main = words.terms(about[:2000])
        more = [term for term in words.terms(str(entry.get("details") or "")[:1000]) if term not in main]
        return [f" {' '.join(main)} | {' '.join(more)} "]

    digest, wanted = _Digest(project, days, "prompt-hints", describe), words.terms(prompt[:4000])[:_MOST_TERMS]
    scores: dict[int, float] = {}
    for term in wanted:
        rows = digest.rows(f" {term} ", most=max(digest.total // 8, 15))
        # A word that many notes share says little about which one is meant.
        rarity = weight(term) * (1 if len(rows) <= max(digest.total // 50, 2) else 0.85)
        for rest, place in rows:
            scores[place] = scores.get(place, 0) + rarity * (1 if "|" in rest else 0.5)
    bar = _BAR_FOR_THE_PAST if any(phrase in prompt.lower() for phrase in _PAST) else _BAR
    # A long prompt, or a large memory, brings more matches by chance.
    bar *= (max(len(wanted) / 12, 1) * max(digest.total / 100, 1)) ** 0.25
    bar = max(bar, 0.7 * max(scores.values(), default=0))
    best = sorted((place for place in scores if scores[place] >= bar), key=lambda place: (-scores[place], place))
    return list(map(digest.hint, best[:20]))


def for_files(project: Project, days: float, paths: list[str]) -> list[tuple[str, str]]:
    """Ids with their manifest lines, newest first. `paths` are relative to the project."""

    def describe(entry: Json) -> list[str]:
        from harness.memory import entries

        names = [project.relative(name) for name in entries.listed(entry, "files") if name.isprintable()]
        return [f"{_fixed_start(name)}\t{name}" for name in names]

    digest, places = _Digest(project, days, "file-hints", describe), set[int]()
    for path in paths:
        parts = path.split("/")
        for depth in range(len(parts) + 1):
            rows = digest.rows(f"\n{'/'.join(parts[:depth])}\t")
            places.update(place for key, place in rows if globs.matches(key.partition("\t")[2], path))
    return list(map(digest.hint, sorted(places)[:20]))


def _fixed_start(pattern: str) -> str:
    """The folders before a glob's first wildcard, under which it is looked up."""
    parts = pattern.removeprefix("./").rstrip("/").split("/")
    return "/".join(parts[: next((at for at, part in enumerate(parts) if globs.is_glob(part)), None)])
