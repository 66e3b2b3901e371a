"""Whether a candidate is worth proposing: most corrections are about something else than the call that they stop."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from harness.base.steps import TOOK_EFFECT, CallStep, Step
from harness.guard import rules
from harness.learn import candidates, contexts, instructions, quotes, sources
from harness.learn.candidates import Candidate
from harness.learn.fitness import Record
from harness.learn.shapes import Context, Signal
from harness.learn.signals import Signals
from harness.memory import entries, standing
from harness.memory.reader import Memory
from harness.project import Project
from harness.session import Session, all_sessions, audit

_UNCHALLENGED_PER_SIGNAL = 2
_RAN = (*TOOK_EFFECT, "failed", "not_found")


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
            return None if self._is_covered(candidate, context) else context
        if candidate.type == "regret" and self._is_mere_superseding(candidate):
            return None
        allowed = _UNCHALLENGED_PER_SIGNAL * len(candidate.signals)
        calls = unchallenged(self.record.project, context, candidate.signals[0])
        return None if any(islice(calls, allowed, None)) else context

    def _is_covered(self, candidate: Candidate, context: Context) -> bool:
        """Return whether a rule or an instruction says so already, or another proposal will."""
        if context["kind"] == "check":
            return any(rule.get("require") == context["subject"] for rule in rules.load(self.record.project))
        meaning = instructions.meaning_of(self.signals.topics[candidate.context].wordings[0])
        given = [entries.headline(note) for note in standing.in_force(self._memory)] + self._reasons_of_refusals
        return any(other.terms and meaning.is_like(other) for other in map(instructions.meaning_of, given))

    @cached_property
    def _reasons_of_refusals(self) -> list[str]:
        """The instructions that were typed with refusals from which a rule is proposed."""
        found = []
        for candidate in candidates.ranked(self.signals.read()):
            if candidate.type == "override" and self.context_to_propose(candidate):
                for words in quotes.with_overrides(candidate.signals, self.signals, self.record):
                    found += instructions.in_prompt(words)
        return found

    def _is_mere_superseding(self, candidate: Candidate) -> bool:
        superseded = self.signals.ids_of(sources.supersessions(self._memory))
        return all(signal["id"] in superseded for signal in candidate.signals)


def unchallenged(project: Project, context: Context, first: Signal) -> Iterator[CallStep]:
    """Yield the context's calls since a signal that ran and were not undone. Stop calls this, so no log is loaded."""
    seen = set()
    for session_id in [session.id for session in all_sessions(project)]:
        session = Session(project, session_id)  # a new one, so that what it caches is dropped with it
        for call in _calls_left_standing(session, _steps_back_to(session, first)):
            key = call["id"] or call["ts"]
            if key not in seen and contexts.occurs_in(session, context, call):
                seen.add(key)
                yield call


def _steps_back_to(session: Session, signal: Signal) -> Iterator[Step]:
    """Yield the steps after the signal, from the last to the first. Of those at its very time, the order tells."""
    is_after = session.id == signal["session"]
    for step in _steps_backwards(session, signal["ts"]):
        if step["kind"] == "prompt" and step["ts"] < signal["ts"]:
            return
        if step["ts"] == signal["ts"] and step["kind"] == "call" and step["outcome"] == "refused":
            is_after = False
        if step["ts"] > signal["ts"] or (is_after and step["ts"] == signal["ts"]) or step["kind"] == "undo":
            yield step


def _steps_backwards(session: Session, since: str) -> Iterator[Step]:
    logged = audit.steps_backwards(session, since)
    yield from (step for step in logged if step["kind"] in ("call", "undo", "prompt"))


def _calls_left_standing(session: Session, backwards: Iterator[Step]) -> Iterator[CallStep]:
    """An undoing takes back edits of the turn before it."""
    undone: set[str] = set()
    has_met_a_call = False
    for step in backwards:
        if step["kind"] == "undo":
            undone = set(map(session.relative, step["edits"]))
            has_met_a_call = False
        elif step["kind"] == "call":
            has_met_a_call = True
            if step["outcome"] in _RAN and undone.isdisjoint(map(session.relative, step["edits"])):
                yield step
        elif has_met_a_call:
            undone = set()
