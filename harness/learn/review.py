"""The review board, where each pattern stands and what it would change, and the check on patterns that were applied."""

from typing import cast

from harness.base import HarnessError, clock, files, jsonl
from harness.base.steps import TOOK_EFFECT
from harness.guard import rules
from harness.learn import applying, changes, contexts, promotion
from harness.learn.evidence import Evidence, as_stored
from harness.learn.ledger import Ledger, editing
from harness.learn.shapes import Answer, Board, Change, Explanation, LedgerEntry, Made, Overview, Recommendation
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
        waiting = ledger.with_status("pending")
        archived = [key for key in waiting if evidence.sessions_since(waiting[key]["seen_at"]) > UNREVIEWED_SESSIONS]
        for pattern_id in archived:
            ledger.archive(pattern_id)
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
    worse = [row["id"] for row in retract]
    return Board(pending=pending, archived=archived, retract=worse, expired=expired, due=bool(text), board=text)


def hide(ledger: Ledger, pattern_id: str, session_id: str, answer: Answer) -> None:
    """Keep a pending pattern out of this session's lists."""
    promotion.open_deferred(ledger, pattern_id)
    entry = ledger.entry(pattern_id)
    if entry["status"] != "pending":
        raise HarnessError(f"{pattern_id} is {entry['status']}, and does not wait for a review.")
    entry.update({"hidden_in": session_id, "answer": answer, "seen_at": clock.now()})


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
    change = entry["applied"] if entry["status"] == "applied" else changes.describe(project, pattern_id, entry, words)
    if "quotes" in change and not for_person:
        change = changes.describe(project, pattern_id, entry, [say("learn.withheld")])
    return {
        **pattern,
        "suggestion": changes.suggestion(entry, words) if for_person else pattern["suggestion"],
        "status": entry["status"],
        "state": _state_of(evidence, entry),
        "fitness": entry.get("fitness"),
        "change": {"files": change["files"], "adds": changes.addition(change)},
        "wouldHaveStopped": [
            {"ts": call["ts"], "session": session_id, "summary": call["summary"]}
            for session_id, _, call in calls_met(project, entry)
            if call["outcome"] in TOOK_EFFECT
        ],
        "words": words if for_person else [],
    }


def calls_met(project: Project, entry: LedgerEntry) -> list[PlacedCall]:
    return sorted(contexts.calls_with(project, entry["context"]), key=lambda call: call.step["ts"])


def overviews(project: Project) -> list[Overview]:
    """Return every pattern with its state as the project's files have it now. Nothing is written."""
    ledger = Ledger(project)
    evidence = as_stored(ledger)
    return [_overview(pattern_id, entry, evidence) for pattern_id, entry in ledger.entries.items()]


def _overview(pattern_id: str, entry: LedgerEntry, evidence: Evidence) -> Overview:
    applied = entry.get("applied")
    times = [each["ts"] for each in evidence.signals if each["context"] == entry["hash"] and each["type"] != "regret"]
    since = sum(ts > applied["ts"] for ts in times) if applied else None
    return {
        **promotion.proposal(pattern_id, entry, evidence),
        "level": changes.level_of(entry),
        "commit": applied["commit"] if applied else None,
        "made": _made(evidence, entry["applied"]) if entry["status"] == "applied" else None,
        "state": _state_of(evidence, entry),
        "files": changes.files_of(entry),
        "is_open": not applying.stands(evidence.project, entry),
        "signals": (len(times) - (since or 0), since),
    }


def _made(evidence: Evidence, change: Change) -> Made | None:
    """Return the rule or the instruction that the pattern added, as it is worded now."""
    if "rule" in change:
        found = (rules.in_words(rule) for rule in rules.load(evidence.project) if rule["id"] == change["rule"]["id"])
        return next((Made(id=each["id"], text=f"{each['subject']}: {each['because']}") for each in found), None)
    notes = evidence.memory.find(change["instruction"]["id"]) if "instruction" in change else []
    return next((Made(id=note["id"], text=entries.headline(note)) for note in notes), None)


def _state_of(evidence: Evidence, entry: LedgerEntry) -> str:
    """Return where the pattern stands, in a few words."""
    if entry["status"] in ("pending", "deferred"):
        return entry.get("answer", "pending")
    if entry["status"] != "applied":
        return entry["status"]
    project = evidence.project
    change = entry["applied"]
    place = applying.whereabouts(project, change)
    if place != "in-force" or "paragraph" in change:  # a host reads a skill without us
        return say(f"learn.state-{place}")
    if project.paused:
        return say("learn.state-paused")
    if "rule" in change:
        return say("learn.state-in-force" if slots.wants(slots.current(project), "rules") else "learn.state-disabled")
    note = change["instruction"]
    if not standing.is_given(evidence.memory, note["id"]):
        return say("learn.state-not-given")
    is_as_approved = _made(evidence, change) == Made(id=note["id"], text=note["summary"])
    return say("learn.state-in-force" if is_as_approved else "learn.state-reworded")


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
    approved = {key: entry["applied"]["ts"] for key, entry in ledger.with_status("applied").items()}
    rows = [row for row in jsonl.read(ledger.path(_RECOMMENDATIONS)) if jsonl.text_at(row, "id") in approved]
    return [cast(Recommendation, row) for row in rows if jsonl.text_at(row, "ts") > approved[row["id"]]]
