"""Whether a candidate is worth proposing: most corrections are about something else than the call that they stop."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from harness.base.shapes import CallStep
from harness.guard import rules
from harness.learn import contexts, instructions, sources
from harness.learn.candidates import Candidate
from harness.learn.fitness import Record
from harness.learn.shapes import Context
from harness.learn.signals import Signals
from harness.memory import entries, standing
from harness.memory.store import Memory
from harness.session.folder import Session

_UNCHALLENGED_PER_SIGNAL = 2
_RAN = ("ok", "failed", "not_found")


class Evidence:
    def __init__(self, signals: Signals, record: Record, archive_after_days: float) -> None:
        self.signals = signals
        self.record = record
        self._archive_after_days = archive_after_days

    @cached_property
    def _memory(self) -> Memory:
        return Memory(self.record.project, self._archive_after_days)

    def context_to_propose(self, candidate: Candidate) -> Context | None:
        """Return the candidate's context, if it has enough signals and the record bears them out."""
        context = self.signals.context_of(candidate.signals) if candidate.is_promotable else None
        if context is None:
            return None
        if candidate.type == "said":
            return None if self._is_in_force(candidate, context) else context
        if candidate.type == "regret" and self._is_mere_superseding(candidate):
            return None
        allowed = _UNCHALLENGED_PER_SIGNAL * len(candidate.signals)
        calls = unchallenged(self.record, context, candidate.signals[0]["ts"])
        return None if any(islice(calls, allowed, None)) else context

    def _is_in_force(self, candidate: Candidate, context: Context) -> bool:
        """Return whether the person has already made such a rule or instruction themselves."""
        if context["kind"] == "check":
            return any(rule.get("require") == context["subject"] for rule in rules.load(self.record.project))
        meaning = instructions.meaning_of(self.signals.topics[candidate.context].wordings[0])
        given = [instructions.meaning_of(entries.headline(note)) for note in standing.in_force(self._memory)]
        return any(other.terms and meaning.is_like(other) for other in given)

    def _is_mere_superseding(self, candidate: Candidate) -> bool:
        superseded = self.signals.ids_of(sources.supersessions(self._memory))
        return all(signal["id"] in superseded for signal in candidate.signals)


def unchallenged(record: Record, context: Context, since: str) -> Iterator[CallStep]:
    """Yield the context's calls after a moment that ran and were not undone. Logs are read only as far as needed."""
    for session in sorted(record.sessions, key=lambda session: session.summary["started"], reverse=True):
        for call in _calls_left_standing(record, session):
            if call["ts"] > since and contexts.occurs_in(session, context, call):
                yield call


def _calls_left_standing(record: Record, session: Session) -> Iterator[CallStep]:
    """Yield them from the last to the first. An undoing takes back edits of the turn before it."""
    undone: set[str] = set()
    has_met_a_call = False
    for step in reversed(record.log(session)):
        if step["kind"] == "undo":
            undone = set(map(session.relative, step["edits"]))
            has_met_a_call = False
        elif step["kind"] == "call":
            has_met_a_call = True
            if step["outcome"] in _RAN and undone.isdisjoint(map(session.relative, step["edits"])):
                yield step
        elif has_met_a_call:
            undone = set()
