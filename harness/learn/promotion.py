"""`harness learn`: from signals to briefings and first patterns, and the model's judgement of those."""

import re

from harness.base import HarnessError, clock, counted, files
from harness.learn import applying, changes, signals
from harness.learn.evidence import Evidence
from harness.learn.ledger import Ledger, editing
from harness.learn.shapes import Briefing, Context, LedgerEntry, Level, Pattern, Promotion, Proposal, Status
from harness.learn.signals import Candidate
from harness.project import Project, git, say
from harness.project.rendering import render
from harness.store import sessions
from harness.store.sessions import LEARNING_NEWS, PROJECT

_OPEN: tuple[Status, ...] = ("pending", "deferred")
_MOST_QUOTES = 3


def refresh_fitness(ledger: Ledger, evidence: Evidence) -> None:
    applying.notice_removals(ledger)
    for entry in ledger.with_status("pending", "applied").values():
        entry["fitness"] = evidence.fitness(entry)
    for entry in ledger.entries.values():
        entry.pop("passed", None)  # earlier sessions may have been imported or forgotten
        entry["passed"] = evidence.passed(entry)


def run(
    project: Project, session_id: str, features: list[str], budget: int, *, dry_run: bool, for_person: bool = False
) -> Promotion:
    """Give each candidate that is borne out an id, and as many as the session's budget allows a briefing.

    With `for_person`, the result also has each open pattern in plain words, the person's own among them.
    """
    evidence = Evidence(project).gather(dry_run=dry_run)
    ranked = signals.ranked([signal for signal in evidence.signals if not features or signal["feature"] in features])
    if dry_run:
        ledger = Ledger(project)
        rows = _promote(ledger, evidence, ranked, session_id, budget)
    else:
        with editing(project) as ledger:
            withdraw_unfounded(ledger, evidence)
            rows = _promote(ledger, evidence, ranked, session_id, budget)
            for row in rows:
                if row["status"] == "pending":
                    files.replace(ledger.path(f"queue/{row['id']}.md"), briefing(row).encode())
                    ledger.write_pattern(_pattern(row["id"], ledger.entries[row["id"]]))
        if evidence.record.is_writable:
            sessions.claim(evidence.record, PROJECT, LEARNING_NEWS)
    result: Promotion = {
        "candidates": len(ranked),
        "promoted": sum(row["status"] == "pending" for row in rows),
        "degraded": sum(row["degraded"] for row in rows),
        "deferred": sum(row["status"] == "deferred" for row in rows),
        "patterns": rows,
    }
    if for_person:
        waiting = [row["id"] for row in rows if row["status"] in _OPEN]
        result["proposals"] = [proposal(key, ledger.entries[key], evidence) for key in waiting]
    return result


def withdraw_unfounded(ledger: Ledger, evidence: Evidence) -> None:
    """Archive the open patterns that the record no longer bears out."""
    by_id = {candidate.id: candidate for candidate in signals.ranked(evidence.signals)}
    for pattern_id, entry in ledger.with_status(*_OPEN).items():
        candidate = by_id.get(entry["candidate"])
        if candidate is None or evidence.context_to_propose(candidate) is None:
            open_deferred(ledger, pattern_id)
            ledger.archive(pattern_id)


def open_deferred(ledger: Ledger, pattern_id: str) -> None:
    """Give a deferred pattern its file. The budget limits what a model is asked to judge, not what a person may do."""
    entry = ledger.entry(pattern_id)
    if entry["status"] == "deferred":
        _make_pending(entry, "")
        ledger.write_pattern(_pattern(pattern_id, entry))


def _promote(ledger: Ledger, evidence: Evidence, ranked: list[Candidate], session: str, budget: int) -> list[Briefing]:
    applying.notice_removals(ledger)
    applied = {entry["candidate"]: entry["context"] for entry in ledger.with_status("applied").values()}
    listed: dict[str, Candidate] = {}
    for candidate in ranked:
        context = applied.get(candidate.id) or evidence.context_to_propose(candidate)
        if context is None:
            continue
        pattern_id = _enter(ledger, candidate, context)
        entry = ledger.entries[pattern_id]
        briefed = sum(each.get("briefed_in") == session for each in ledger.entries.values())
        if entry["status"] == "deferred" and briefed < budget:
            _make_pending(entry, session)
        if not ledger.is_hidden(pattern_id, session):
            listed[pattern_id] = candidate
    refresh_fitness(ledger, evidence)
    return [_briefing_row(key, ledger.entries[key], candidate) for key, candidate in listed.items()]


def _enter(ledger: Ledger, candidate: Candidate, context: Context) -> str:
    """Put the candidate into the ledger, or bring its open entry up to date. Return its pattern's id."""
    pattern_id = ledger.id_of(candidate.id) or _next_id(ledger)
    latest: LedgerEntry = {
        "candidate": candidate.id,
        "status": "deferred",
        "type": candidate.type,
        "hash": candidate.hash,
        "context": context,
        "feature": candidate.feature,
        "count": len(candidate.signals),
    }
    entry = ledger.entries.setdefault(pattern_id, latest)
    if entry["status"] in ("archived", "unlearned") and candidate.signals[-1]["ts"] > entry["closed_at"]:
        entry["status"] = "deferred"  # it has happened again since
    if entry["status"] in _OPEN:
        if latest["count"] > entry["count"]:  # an answer was to the evidence of its time
            entry.pop("answer", None)
        entry.update({**latest, "status": entry["status"]})
    return pattern_id


def _next_id(ledger: Ledger) -> str:
    """Return the id after all that this clone or, by git's history, a teammate has used."""
    history = git.attempt(ledger.project.root, "log", "--all", "--grep=^learn: apply P-", "--format=%s").stdout
    names = [name for folder in ("patterns", "archive", "unlearned") for name in files.names(ledger.path(folder))]
    used = re.findall(r"P-(\d+)", " ".join([history, *ledger.entries, *names]))
    return f"P-{max(map(int, used), default=0) + 1:03d}"


def _make_pending(entry: LedgerEntry, session_id: str) -> None:
    """Start the entry at its first level, until the model has judged it."""
    now = clock.now()
    entry.pop("level", None)
    entry.pop("answer", None)
    entry.update({"status": "pending", "briefed_in": session_id, "seen_at": now, "created_at": now})
    entry.update({"level": changes.level_of(entry), "target": None, "source": "heuristic", "confidence": None})


def _briefing_row(pattern_id: str, entry: LedgerEntry, candidate: Candidate) -> Briefing:
    return {
        "id": pattern_id,
        "status": entry["status"],
        "candidateId": candidate.id,
        "signalType": candidate.type,
        "count": len(candidate.signals),
        "sessions": len({signal["session"] for signal in candidate.signals}),
        "features": len({signal["feature"] for signal in candidate.signals}),
        "contextHash": candidate.hash,
        "degraded": entry["status"] == "pending" and entry["source"] == "heuristic",
        "deferred": "budget" if entry["status"] == "deferred" else None,
        "fitness": entry.get("fitness"),
    }


def briefing(row: Briefing) -> str:
    """Return the text from which the model judges a pattern."""
    return render("templates/prompts/briefing.md", **row)


def proposal(pattern_id: str, entry: LedgerEntry, evidence: Evidence) -> Proposal:
    """Return the pattern in plain words. They include the person's own, so this is not for a model."""
    own = evidence.of_entry(entry)
    words = evidence.words(own)
    why = say("learn.evidence-gone")
    if own:
        why = say(
            f"learn.evidence-{entry['context']['kind'] if entry['type'] == 'said' else entry['type']}",
            count=counted(len(own), "time"),
            sessions=counted(len({signal["session"] for signal in own}), "session"),
            last=clock.to_the_day(own[-1]["ts"]),
            passed=counted(evidence.passed(entry)[0], "such call"),
        )
    return {
        "id": pattern_id,
        "proposal": changes.suggestion(entry, words),
        "evidence": why,
        "words": words[:_MOST_QUOTES],
        "reason": changes.default_reason(entry, words),
        "accept": f"harness learn approve {pattern_id}",
        "can_reword": entry["context"]["kind"] == "instruction",
        "rejected": entry.get("answer") == "rejected",
    }


def _pattern(pattern_id: str, entry: LedgerEntry) -> Pattern:
    by_count = round(min(0.2 + 0.05 * entry["count"], 0.5), 2)  # a heuristic is never more than half sure
    return {
        "id": pattern_id,
        "createdAt": entry["created_at"],
        "level": entry["level"],
        "featureRef": entry["feature"],
        "source": entry["source"],
        "degraded": entry["source"] == "heuristic",
        "confidence": by_count if entry["confidence"] is None else entry["confidence"],
        "suggestion": changes.suggestion(entry),
        "evidence": {
            "candidateId": entry["candidate"],
            "signalType": entry["type"],
            "count": entry["count"],
            "topContextHashes": [entry["hash"]],
        },
    }


def submit(ledger: Ledger, pattern_id: str, level: Level, confidence: float, target: str | None) -> None:
    """Replace a pattern by the model's judgement of it."""
    ledger.pattern(pattern_id)  # raises for one that has had no briefing
    entry = ledger.entry(pattern_id).copy()
    if entry["status"] == "applied":
        raise HarnessError(f"{pattern_id} is applied. Run `harness learn --unlearn {pattern_id}` first.")
    if target:
        changes.target_files(ledger.project, target)  # raises for one that the project lacks
    entry.update({"status": "pending", "level": level, "confidence": confidence, "target": target, "source": "llm"})
    ledger.write_pattern(_pattern(pattern_id, entry))
    ledger.entries[pattern_id] = entry
