"""Patterns as a person reads them: what approving would change, why it is proposed, and where it stands."""

from harness.base import counted
from harness.learn import applying, changes, evidence, fitness, quotes, said
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger
from harness.learn.shapes import LedgerEntry, Overview, Proposal, Signal
from harness.learn.signals import Signals
from harness.project import Project, say

_MOST_QUOTES = 3


def of_entry(pattern_id: str, entry: LedgerEntry, signals: Signals, record: Record) -> Proposal:
    """Return the pattern in plain words. They include the person's own, so this is not for a model."""
    words = quotes.of_entry(entry, signals, record)
    own = [
        signal for signal in signals.read() if signal["context"] == entry["hash"] and signal["type"] == entry["type"]
    ]
    return {
        "id": pattern_id,
        "proposal": changes.suggestion(entry, instruction_of(entry, words)),
        "evidence": _in_words(entry, own, record),
        "words": words[:_MOST_QUOTES],
        "reason": changes.default_reason(entry, words),
        "accept": f"harness learn approve {pattern_id}",
        "rejected": entry.get("answer") == "rejected",
    }


def instruction_of(entry: LedgerEntry, words: list[str]) -> str:
    """Return the wording that was approved, or else the one that would be."""
    if entry["status"] == "applied" and "instruction" in entry["applied"]:
        return entry["applied"]["instruction"]["summary"]
    return changes.as_instruction(words[0]) if words else ""


def _in_words(entry: LedgerEntry, own: list[Signal], record: Record) -> str:
    if not own:
        return say("learn.evidence-gone")
    sessions = counted(len({signal["session"] for signal in own}), "session")
    last = own[-1]["ts"][:10]
    if entry["type"] == "said":
        return say(f"learn.evidence-{entry['context']['kind']}", sessions=sessions, last=last)
    passed = sum(1 for _ in evidence.unchallenged(record.project, entry["context"], own[0]))
    return say(
        f"learn.evidence-{entry['type']}",
        count=counted(len(own), "time"),
        sessions=sessions,
        last=last,
        passed=counted(passed, "such call"),
    )


def overviews(project: Project) -> list[Overview]:
    """Return every pattern with its state as the project's files have it now. Nothing is written."""
    ledger = Ledger(project)
    if not ledger.entries:
        return []
    record = Record(project)
    signals = said.signals_of(record)
    return [
        {
            **of_entry(pattern_id, entry, signals, record),
            "level": changes.level_of(entry),
            "state": state_of(project, entry),
            "files": changes.files_of(entry),
            "is_open": not applying.stands(project, entry),
            "signals": fitness.before_and_after(entry, signals.read()),
        }
        for pattern_id, entry in ledger.entries.items()
    ]


def state_of(project: Project, entry: LedgerEntry) -> str:
    """Return where the pattern stands, in a few words."""
    if entry["status"] == "applied":
        return say(f"learn.state-{applying.whereabouts(project, entry['applied'])}")
    if entry["status"] in ("pending", "deferred"):
        return entry.get("answer", "pending")
    return entry["status"]
