"""The review board, a pattern in plain words, and the check on patterns that were applied."""

from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.learn import applying, changes, promotion
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger, editing
from harness.learn.notices import is_review_due
from harness.project.paths import Project
from harness.project.rendering import render
from harness.project.shapes import Slots

_UNREVIEWED_SESSIONS, _TRIAL_SESSIONS = 7, 5
_RECOMMENDATIONS = "retract-recommendations.jsonl"


def board(project: Project, slots: Slots, session_id: str) -> Json:
    signals, record = promotion.gather(project, slots)
    with editing(project) as ledger:
        waiting = {key: entry for key, entry in ledger.entries.items() if entry["status"] == "pending"}
        archived = [key for key in waiting if record.sessions_since(waiting[key]["seen_at"]) > _UNREVIEWED_SESSIONS]
        for pattern_id in archived:
            ledger.archive(pattern_id, clock.now())
        promotion.refresh_fitness(ledger, signals, record)
        pending, retract = ledger.pending(session_id), _open_recommendations(ledger)
        expired = [
            key for key, entry in ledger.entries.items() if entry["status"] == "applied" and ledger.is_expired(key)
        ]
        result = {
            "pending": pending,
            "archived": archived,
            "retract": [row["id"] for row in retract],
            "expired": expired,
        }
        if not is_review_due(ledger, pending) and not retract:
            files.remove(ledger.path("board.md"))
            return result | {"due": False, "board": None}
        rows = [ledger.entries[key] | {"id": key} for key in pending]
        text = render("templates/project/board.md", rows=rows, retract=retract, expired=expired)
        files.replace(ledger.path("board.md"), text.encode())
        return result | {"due": True, "board": text}


def hide(ledger: Ledger, pattern_id: str, session_id: str, answer: str) -> None:
    entry = ledger.entry(pattern_id)
    if entry["status"] != "pending":
        raise HarnessError(f"{pattern_id} is {entry['status']}, and does not wait for a review.")
    entry.update(hidden_in=session_id, answer=answer, seen_at=clock.now())


def explain(project: Project, pattern_id: str) -> Json:
    ledger = Ledger(project)
    applying.notice_removals(ledger)
    pattern, entry = ledger.pattern(pattern_id), ledger.entry(pattern_id)
    change = entry["applied"] if entry["status"] == "applied" else changes.describe(project, pattern_id, entry, None)
    met = Record(project).calls_with(entry["context"])
    stopped = [
        {"ts": call["ts"], "session": session.id, "summary": call["summary"]}
        for session, call in met
        if call["outcome"] == "ok"
    ]
    addition = change.get("paragraph") or files.encode(change["rule"]).decode().strip()
    return pattern | {
        "status": entry["status"],
        "fitness": entry.get("fitness"),
        "change": {"files": change["files"], "adds": addition},
        "wouldHaveStopped": sorted(stopped, key=lambda call: str(call["ts"])),
    }


def retract_check(project: Project, slots: Slots) -> list[Json]:
    signals, record = promotion.gather(project, slots)
    with editing(project) as ledger:
        promotion.refresh_fitness(ledger, signals, record)
        known = {row["id"] for row in _open_recommendations(ledger)}
        for key, entry in ledger.entries.items():
            if entry["status"] != "applied" or key in known:
                continue
            applied, now = entry["applied"], entry["fitness"]["layer1"]
            if record.sessions_since(applied["ts"]) >= _TRIAL_SESSIONS and now > applied["layer1"]:
                row = {"id": key, "ts": clock.now(), "before": applied["layer1"], "now": now}
                jsonl.append(ledger.path(_RECOMMENDATIONS), [row])
        return _open_recommendations(ledger)


def _open_recommendations(ledger: Ledger) -> list[Json]:
    applied = {key: entry["applied"]["ts"] for key, entry in ledger.entries.items() if entry["status"] == "applied"}
    rows = jsonl.read(ledger.path(_RECOMMENDATIONS))
    return [row for row in rows if row.get("id") in applied and str(row.get("ts")) > applied[row["id"]]]
