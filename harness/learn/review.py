"""The review board, a pattern in plain words, and the check on patterns that were applied."""

from typing import cast

from harness.base import HarnessError, clock, files, jsonl
from harness.base.steps import TOOK_EFFECT
from harness.learn import applying, changes, promotion, proposals, quotes, said
from harness.learn.evidence import Evidence
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger, editing
from harness.learn.notices import is_review_due
from harness.learn.shapes import (
    Answer,
    Board,
    Change,
    Context,
    Explanation,
    LedgerEntry,
    PastCall,
    Pattern,
    Recommendation,
)
from harness.project import Project, Slots, say
from harness.project.rendering import render

UNREVIEWED_SESSIONS = 7
_TRIAL_SESSIONS = 5
_RECOMMENDATIONS = "retract-recommendations.jsonl"


def board(project: Project, slots: Slots, session_id: str) -> Board:
    """Archive what has waited too long, and write the board if a review is due."""
    signals, record = promotion.gather(project, slots)
    with editing(project) as ledger:
        promotion.withdraw_unfounded(ledger, Evidence(signals, record, slots["archive_after_days"]))
        archived = _archive_unreviewed(ledger, record)
        promotion.refresh_fitness(ledger, signals, record)
        pending = ledger.pending(session_id)
        retract = _open_recommendations(ledger)
        expired = [key for key in ledger.with_status("applied") if ledger.is_expired(key)]
        text = None
        if retract or is_review_due(ledger, pending):
            rows = [{**ledger.entries[key], "id": key} for key in pending]
            text = render("templates/project/board.md", rows=rows, retract=retract, expired=expired)
            files.replace(ledger.path("board.md"), text.encode())
        else:
            files.remove(ledger.path("board.md"))
    return {
        "pending": pending,
        "archived": archived,
        "retract": [row["id"] for row in retract],
        "expired": expired,
        "due": text is not None,
        "board": text,
    }


def _archive_unreviewed(ledger: Ledger, record: Record) -> list[str]:
    archived = []
    for pattern_id, entry in ledger.with_status("pending").items():
        if record.sessions_since(entry["seen_at"]) > UNREVIEWED_SESSIONS:
            ledger.archive(pattern_id, clock.now())
            archived.append(pattern_id)
    return archived


def hide(ledger: Ledger, pattern_id: str, session_id: str, answer: Answer) -> None:
    """Keep a pending pattern out of this session's lists."""
    promotion.open_deferred(ledger, pattern_id)
    entry = ledger.entry(pattern_id)
    if entry["status"] != "pending":
        raise HarnessError(f"{pattern_id} is {entry['status']}, and does not wait for a review.")
    entry["hidden_in"] = session_id
    entry["answer"] = answer
    entry["seen_at"] = clock.now()


def explain(project: Project, pattern_id: str, *, for_person: bool = False) -> Explanation:
    """Return the pattern with its change, the past calls that it would have met and, for a person, their words."""
    ledger = Ledger(project)
    if ledger.entry(pattern_id)["status"] == "deferred":
        with editing(project) as ledger:
            promotion.open_deferred(ledger, pattern_id)
    applying.notice_removals(ledger)
    pattern = ledger.pattern(pattern_id)
    entry = ledger.entry(pattern_id)
    record = Record(project)
    words = quotes.of_entry(entry, said.signals_of(record), record)
    change = _change_of(project, pattern_id, entry, words, for_person=for_person)
    return {
        **pattern,
        "suggestion": _suggestion(pattern, entry, words if for_person else []),
        "status": entry["status"],
        "state": proposals.state_of(project, entry),
        "fitness": entry.get("fitness"),
        "change": {"files": change["files"], "adds": changes.addition(change)},
        "wouldHaveStopped": _successful_calls(record, entry["context"]),
        "words": words if for_person else [],
    }


def _suggestion(pattern: Pattern, entry: LedgerEntry, words: list[str]) -> str:
    return changes.suggestion(entry, proposals.instruction_of(entry, words)) if words else pattern["suggestion"]


def _change_of(project: Project, pattern_id: str, entry: LedgerEntry, words: list[str], *, for_person: bool) -> Change:
    change: Change
    if entry["status"] == "applied":
        change = entry["applied"]
    else:
        change = changes.describe(project, pattern_id, entry, None, words)
    if for_person or "quotes" not in change:
        return change
    return changes.describe(project, pattern_id, entry, None, [say("learn.withheld")])


def _successful_calls(record: Record, context: Context) -> list[PastCall]:
    found: list[PastCall] = [
        {"ts": call["ts"], "session": session.id, "summary": call["summary"]}
        for session, call in record.calls_with(context)
        if call["outcome"] in TOOK_EFFECT
    ]
    return sorted(found, key=lambda call: call["ts"])


def retract_check(project: Project, slots: Slots) -> list[Recommendation]:
    """Record each applied pattern under which overrides have risen, and return all such."""
    signals, record = promotion.gather(project, slots)
    with editing(project) as ledger:
        promotion.refresh_fitness(ledger, signals, record)
        known = {row["id"] for row in _open_recommendations(ledger)}
        for pattern_id, entry in ledger.with_status("applied").items():
            if pattern_id in known or record.sessions_since(entry["applied"]["ts"]) < _TRIAL_SESSIONS:
                continue
            before = entry["applied"]["layer1"]
            now = entry["fitness"]["layer1"]
            if now > before:
                row: Recommendation = {"id": pattern_id, "ts": clock.now(), "before": before, "now": now}
                jsonl.append(ledger.path(_RECOMMENDATIONS), [row])
        return _open_recommendations(ledger)


def _open_recommendations(ledger: Ledger) -> list[Recommendation]:
    """Return those about an applied pattern that were made since its latest approval."""
    applied = ledger.with_status("applied")
    found = []
    for row in jsonl.read(ledger.path(_RECOMMENDATIONS)):
        entry = applied.get(jsonl.text_at(row, "id"))
        if entry and jsonl.text_at(row, "ts") > entry["applied"]["ts"]:
            found.append(cast(Recommendation, row))
    return found
