"""The review board, where each pattern stands and what it would change, and the check on patterns that were applied."""

from typing import cast

from harness.base import HarnessError, clock, files, jsonl
from harness.base.steps import TOOK_EFFECT
from harness.guard import rules
from harness.learn import applying, changes, contexts, promotion
from harness.learn.evidence import Evidence, as_stored
from harness.learn.ledger import Ledger, editing
from harness.learn.shapes import (
    Answer,
    Board,
    Change,
    Explanation,
    LedgerEntry,
    Made,
    Overview,
    PastCall,
    Recommendation,
)
from harness.memory import entries, standing
from harness.project import Project, say, slots
from harness.project.rendering import render
from harness.store.learning import PlacedCall

UNREVIEWED_SESSIONS = 7
_TRIAL_SESSIONS = 5
_RECOMMENDATIONS = "retract-recommendations.jsonl"


def board(project: Project, session_id: str) -> Board:
    """Archive what has waited too long, and write the board if a review is due."""
    evidence = Evidence(project).gather()
    with editing(project) as ledger:
        promotion.withdraw_unfounded(ledger, evidence)
        archived = _archive_unreviewed(ledger, evidence)
        promotion.refresh_fitness(ledger, evidence)
        pending = ledger.pending(session_id)
        retract = _open_recommendations(ledger)
        expired = [key for key in ledger.with_status("applied") if ledger.is_expired(key)]
        text = None
        if retract or ledger.is_review_due(pending):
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


def _archive_unreviewed(ledger: Ledger, evidence: Evidence) -> list[str]:
    archived = []
    for pattern_id, entry in ledger.with_status("pending").items():
        if evidence.sessions_since(entry["seen_at"]) > UNREVIEWED_SESSIONS:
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
    evidence = as_stored(ledger)
    words = evidence.words(evidence.of_entry(entry))
    change = _change_of(project, pattern_id, entry, words, for_person=for_person)
    return {
        **pattern,
        "suggestion": changes.suggestion(entry, words) if for_person else pattern["suggestion"],
        "status": entry["status"],
        "state": _state_of(evidence, entry),
        "fitness": entry.get("fitness"),
        "change": {"files": change["files"], "adds": changes.addition(change)},
        "wouldHaveStopped": _successful_calls(project, entry),
        "words": words if for_person else [],
    }


def _change_of(project: Project, pattern_id: str, entry: LedgerEntry, words: list[str], *, for_person: bool) -> Change:
    change: Change
    if entry["status"] == "applied":
        change = entry["applied"]
    else:
        change = changes.describe(project, pattern_id, entry, None, words)
    if for_person or "quotes" not in change:
        return change
    return changes.describe(project, pattern_id, entry, None, [say("learn.withheld")])


def _successful_calls(project: Project, entry: LedgerEntry) -> list[PastCall]:
    return [
        {"ts": call["ts"], "session": session_id, "summary": call["summary"]}
        for session_id, _, call in calls_met(project, entry)
        if call["outcome"] in TOOK_EFFECT
    ]


def calls_met(project: Project, entry: LedgerEntry) -> list[PlacedCall]:
    return sorted(contexts.calls_with(project, entry["context"]), key=lambda call: call.step["ts"])


def overviews(project: Project) -> list[Overview]:
    """Return every pattern with its state as the project's files have it now. Nothing is written."""
    ledger = Ledger(project)
    if not ledger.entries:
        return []
    evidence = as_stored(ledger)
    return [
        {
            **promotion.proposal(pattern_id, entry, evidence),
            "level": changes.level_of(entry),
            "commit": entry["applied"]["commit"] if "applied" in entry else None,
            "made": _made(evidence, entry),
            "state": _state_of(evidence, entry),
            "files": changes.files_of(entry),
            "is_open": not applying.stands(project, entry),
            "signals": _before_and_after(entry, evidence),
        }
        for pattern_id, entry in ledger.entries.items()
    ]


def _made(evidence: Evidence, entry: LedgerEntry) -> Made | None:
    """Return the rule or the instruction that the pattern added, as it is worded now."""
    if entry["status"] != "applied":
        return None
    change = entry["applied"]
    if "rule" in change:
        found = (rules.in_words(rule) for rule in rules.load(evidence.project) if rule["id"] == change["rule"]["id"])
        return next((Made(id=each["id"], text=f"{each['subject']}: {each['because']}") for each in found), None)
    notes = evidence.memory.find(change["instruction"]["id"]) if "instruction" in change else []
    return next((Made(id=note["id"], text=entries.headline(note)) for note in notes), None)


def _state_of_applied(evidence: Evidence, entry: LedgerEntry) -> str:
    project = evidence.project
    change = entry["applied"]
    place = applying.whereabouts(project, change)
    if place != "in-force" or "paragraph" in change:  # a host reads a skill without us
        return place
    if project.paused:
        return "paused"
    if "rule" in change:
        return place if slots.wants(slots.current(project), "rules") else "disabled"
    instruction = change["instruction"]
    if not standing.is_given(evidence.memory, instruction["id"]):
        return "not-given"
    is_as_approved = _made(evidence, entry) == Made(id=instruction["id"], text=instruction["summary"])
    return place if is_as_approved else "reworded"


def _state_of(evidence: Evidence, entry: LedgerEntry) -> str:
    """Return where the pattern stands, in a few words."""
    if entry["status"] == "applied":
        return say(f"learn.state-{_state_of_applied(evidence, entry)}")
    if entry["status"] in ("pending", "deferred"):
        return entry.get("answer", "pending")
    return entry["status"]


def _before_and_after(entry: LedgerEntry, evidence: Evidence) -> tuple[int, int | None]:
    """Return the overrides or sayings of the pattern's context before its approval and, if it has had one, after."""
    own = [signal for signal in evidence.signals if signal["context"] == entry["hash"]]
    times = [signal["ts"] for signal in own if signal["type"] in ("override", "said")]
    if "applied" not in entry:
        return len(times), None
    before = sum(ts <= entry["applied"]["ts"] for ts in times)
    return before, len(times) - before


def retract_check(project: Project) -> list[Recommendation]:
    """Record each applied pattern under which overrides have risen, and return all such."""
    evidence = Evidence(project).gather()
    with editing(project) as ledger:
        promotion.refresh_fitness(ledger, evidence)
        known = {row["id"] for row in _open_recommendations(ledger)}
        for pattern_id, entry in ledger.with_status("applied").items():
            if pattern_id in known or evidence.sessions_since(entry["applied"]["ts"]) < _TRIAL_SESSIONS:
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
