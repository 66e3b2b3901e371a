"""Finding the decisions and failures that bear on a prompt or a file. Both run every turn, so they read digests."""

from __future__ import annotations

from harness.cache import cached
from harness.memory import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.project import Project
    from harness.shapes import Json

MOST_HINTS = 3
_PAST = ("last time", "previously", "earlier", "we decided", "did we", "remind me", "之前", "上次", "以前")
_BAR, _BAR_FOR_THE_PAST = 2.0, 1.0
_MOST_TERMS = 60


def for_prompt(project: Project, days: float, prompt: str) -> list[tuple[str, str]]:
    """Ids with their manifest lines, best first."""
    from harness.memory import words
    from harness.memory.everyday import weight

    def describe(entry: Json) -> list[str]:
        from harness.memory import entries

        about = " ".join([entries.headline(entry), str(entry.get("feature") or ""), *entries.listed(entry, "tags")])
        main = words.terms(about[:2000])
        more = [term for term in words.terms(str(entry.get("details") or "")[:1000]) if term not in main]
        return [f" {' '.join(main)} |  {' '.join(more)} "]

    keys, lines = _digest(project, days, "prompt-hints", describe)
    total = len(lines)
    wanted = words.terms(prompt[:4000])[:_MOST_TERMS]
    scores: dict[int, float] = {}
    for term in wanted:
        holders = _holders(keys, f" {term} ".encode(), most=max(total // 8, 4))
        # A word that many notes share says little about which one is meant.
        rarity = weight(term) * (1 if len(holders) <= max(total // 50, 2) else 0.7)
        for number, in_headline in holders.items():
            scores[number] = scores.get(number, 0) + rarity * (1 if in_headline else 0.6)
    bar = _BAR_FOR_THE_PAST if any(phrase in prompt.lower() for phrase in _PAST) else _BAR
    bar *= max(len(wanted) / 12, 1) ** 0.5  # a long prompt meets a note's words by chance
    bar = max(bar, 0.6 * max(scores.values(), default=0))
    best = sorted((number for number in scores if scores[number] >= bar), key=lambda number: (-scores[number], number))
    return [_hint(lines[number]) for number in best[:20]]


def for_files(project: Project, days: float, paths: list[str]) -> list[tuple[str, str]]:
    """Ids with their manifest lines, newest first. `paths` are relative to the project."""
    from harness import globs

    def describe(entry: Json) -> list[str]:
        from harness.memory import entries

        named = [project.relative(name).removeprefix("./").rstrip("/") for name in entries.listed(entry, "files")]
        return [f"{'*' if globs.is_glob(name) else '='}{name}\t" for name in named if name.isprintable()]

    keys, lines = _digest(project, days, "file-hints", describe)
    numbers: set[int] = set()
    for path in paths:
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            numbers.update(_holders(keys, f"\n={'/'.join(parts[:depth])}\t".encode(errors="replace")))
    for row in keys.split(b"\n*")[1:]:
        pattern, _, number = row.partition(b"\n")[0].decode().partition("\t")
        if any(globs.matches(pattern, path) for path in paths):
            numbers.add(int(number.strip()))
    return [_hint(lines[number]) for number in sorted(numbers)[:20]]


def _digest(
    project: Project, days: float, name: str, describe: Callable[[Json], list[str]]
) -> tuple[bytes, list[bytes]]:
    """Rows of `key<TAB>number` to search, and the manifest line of each number."""

    def build(outdated: bytes) -> bytes:
        from harness.memory import entries

        notes = [entry for entry in store.Memory(project, days).live if entry["kind"] in ("decision", "failure")]
        notes.sort(key=lambda entry: entry["ts"], reverse=True)
        keys = "".join(f"\n{key}\t{number}" for number, entry in enumerate(notes) for key in describe(entry))
        return (keys + "\n\0" + "\n".join(map(entries.line, notes))).encode(errors="replace")

    keys, _, lines = cached(project, name, store.note_sources(project), build).partition(b"\0")
    return keys, lines.split(b"\n")


def _holders(keys: bytes, needle: bytes, most: int = 10_000) -> dict[int, bool]:
    """The numbers of the rows that hold `needle`, and whether it stands before their `|`. None if over `most` do."""
    found, at = {}, keys.find(needle)
    while at >= 0:
        end = keys.index(b"\n", at + 1)
        found[int(keys[keys.rindex(b"\t", at, end) : end])] = keys.find(b"|", at, end) >= 0
        if len(found) > most:
            return {}
        at = keys.find(needle, end)
    return found


def _hint(line: bytes) -> tuple[str, str]:
    text = line.decode()
    return text[1:].partition("]")[0], text
