"""Finding the note that a new one nearly repeats."""

from harness.memory import entries, words
from harness.memory.shapes import Entry, Note

_LEAST_LIKENESS = 0.5  # the share of their words that two headlines have in common


def nearest(note: Note, others: list[Entry]) -> Entry | None:
    terms = set(words.terms(note["summary"]))
    candidates = [other for other in others if other["kind"] != entries.SNAPSHOT]
    best = max(candidates, key=lambda other: (_likeness(terms, other), other["ts"]), default=None)
    return best if best and _likeness(terms, best) >= _LEAST_LIKENESS else None


def _likeness(terms: set[str], other: Entry) -> float:
    other_terms = set(words.terms(entries.headline(other)))
    return len(terms & other_terms) / max(len(terms | other_terms), 1)
