"""What Stop tells the user about learning. Each thing is said once."""

from harness import hosts
from harness.base import fingerprint, one_line
from harness.learn import candidates
from harness.learn.evidence import Evidence
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger
from harness.learn.shapes import LedgerEntry
from harness.learn.signals import Signals
from harness.project import say, slots
from harness.session import Session
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import LEARNING_NEWS, PROJECT

_STRONG_SHARE = 0.75
_MANY_PENDING = 3


def is_review_due(ledger: Ledger, pending: list[str]) -> bool:
    """Return whether many patterns wait, or one with strong evidence."""
    return len(pending) >= _MANY_PENDING or any(_is_strong(ledger.entries[key]) for key in pending)


def _is_strong(entry: LedgerEntry) -> bool:
    if "fitness" not in entry or not entry["fitness"]["ready"]:
        return False
    share = entry["fitness"]["layer2"]
    return share is not None and share >= _STRONG_SHARE


def fresh(session: Session) -> str:
    """Return the notices that the user has not had yet, and mark them as told."""
    sessions.release(session.record, PROJECT, LEARNING_NEWS)
    ledger = Ledger(session.project)
    lines = []
    if subjects := _claim_new_subjects(ledger):
        skill = hosts.facts(session.host).SKILL_PREFIX
        lines.append(say("learn.threshold", context=one_line(", ".join(subjects), 160), skill=skill))
    pending = [key for key in ledger.pending(session.id) if ledger.entries[key].get("answer") != "rejected"]
    if is_review_due(ledger, pending) and _claim_telling(ledger, pending[-1]):
        lines.append(say("learn.review-due"))
    return "\n".join(lines)


def _claim_new_subjects(ledger: Ledger) -> list[str]:
    """Return the untold subjects that have the evidence for a pattern, and no pattern yet."""
    project = ledger.project
    signals = Signals(project)
    ranked = candidates.ranked(signals.read())
    untold = [each for each in ranked if each.is_promotable and _is_untold(ledger, each.id)]
    nameable = [each for each in untold if signals.context_of(each.signals)]
    if not nameable:
        return []
    evidence = Evidence(signals, Record(project), slots.current(project)["archive_after_days"])
    subjects = []
    for candidate in nameable:
        context = evidence.context_to_propose(candidate)
        if context and _claim_telling(ledger, candidate.id):
            subjects.append(context["subject"])
    return subjects


def _is_untold(ledger: Ledger, candidate_id: str) -> bool:
    was_told = sessions.flag(records.of(ledger.project), PROJECT, _told_flag(candidate_id)) is not None
    return not ledger.id_of(candidate_id) and not was_told


def _claim_telling(ledger: Ledger, thing: str) -> bool:
    return sessions.claim(records.of(ledger.project), PROJECT, _told_flag(thing))


def _told_flag(thing: str) -> str:
    return f"learn-told-{fingerprint(thing)}"
