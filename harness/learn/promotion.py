"""`harness learn`: from signals to briefings and first patterns, and the model's judgement of those."""

from harness.base import clock, files
from harness.base.errors import HarnessError, UsageError
from harness.base.shapes import Json
from harness.learn import applying, candidates, changes, sources
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger, editing
from harness.learn.signals import Signals
from harness.learn.watch import NEWS
from harness.memory.store import Memory
from harness.project.paths import Project
from harness.project.rendering import render
from harness.project.shapes import Slots
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import all_sessions


def gather(project: Project, slots: Slots, *, dry_run: bool = False) -> tuple[Signals, Record]:
    """Also what the hooks could not see, such as a revert or a session that died."""
    for session in () if dry_run else all_sessions(project):
        catch_up_if_writable(session)
    signals, record = Signals(project), Record(project)
    signals.read()
    found = sources.regrets_in_memory(Memory(project, slots["archive_after_days"]))
    commits = []
    for session in record.sessions:
        found += sources.overrides(session, record.steps[session.id])
        committing = (step for step in record.steps[session.id] if "commit" in step.get("acts", ()))
        commits += [(session, step) for step in committing if step["outcome"] in ("ok", "failed")]
    (signals.pretend if dry_run else signals.add)(found + sources.reverts(project, commits))
    return signals, record


def refresh_fitness(ledger: Ledger, signals: Signals, record: Record) -> None:
    everything = signals.read()
    applying.notice_removals(ledger)
    for entry in ledger.entries.values():
        if entry["status"] in ("pending", "applied"):
            entry["fitness"] = record.fitness(entry, everything)


def run(project: Project, slots: Slots, session_id: str, features: list[str], budget: int, *, dry_run: bool) -> Json:
    signals, record = gather(project, slots, dry_run=dry_run)
    chosen = [signal for signal in signals.read() if not features or signal.get("feature") in features]
    ranked = [candidate for candidate in candidates.ranked(chosen) if candidate.type != "memory-ref"]
    if dry_run:
        return _promote(Ledger(project), signals, record, ranked, session_id, budget)
    with editing(project) as ledger:
        result = _promote(ledger, signals, record, ranked, session_id, budget)
        for row in result["patterns"]:
            if row["status"] == "pending":
                _write(ledger, row)
    files.create(project.personal(NEWS))
    return result


def _promote(
    ledger: Ledger, signals: Signals, record: Record, ranked: list[candidates.Candidate], session_id: str, budget: int
) -> Json:
    room = budget - sum(entry.get("briefed_in") == session_id for entry in ledger.entries.values())
    listed = []
    for candidate in ranked:
        context = signals.context_of(candidate.signals) if candidate.is_promotable else None
        if not context:
            continue
        pattern_id = ledger.id_of(candidate.id) or ledger.next_id()
        entry = ledger.entries.setdefault(pattern_id, {"candidate": candidate.id, "status": "deferred"})
        if entry["status"] in ("archived", "unlearned") and candidate.signals[-1]["ts"] > entry["closed_at"]:
            entry["status"] = "deferred"  # it has happened again since
        if entry["status"] in ("deferred", "pending"):
            entry.update(type=candidate.type, hash=candidate.context, context=context, feature=candidate.feature)
            entry["count"] = len(candidate.signals)
        if entry["status"] == "deferred" and room > 0:
            room -= 1
            entry.update(status="pending", briefed_in=session_id, seen_at=clock.now(), created_at=clock.now())
            entry.update(level="L1", target=None, source="heuristic", confidence=None)
        if entry["status"] == "pending" and entry.get("hidden_in") == session_id:
            continue
        listed.append((pattern_id, entry, candidate))
    refresh_fitness(ledger, signals, record)
    rows = [_row(*each) for each in listed]
    return {
        "candidates": len(ranked),
        "promoted": sum(row["status"] == "pending" for row in rows),
        "degraded": sum(row["degraded"] for row in rows),
        "deferred": sum(row["status"] == "deferred" for row in rows),
        "patterns": rows,
    }


def _row(pattern_id: str, entry: Json, candidate: candidates.Candidate) -> Json:
    """Ids, counts and hashes alone: the model reads this."""
    row = {"id": pattern_id, "status": entry["status"], "candidateId": candidate.id, "signalType": candidate.type}
    return row | {
        "count": len(candidate.signals),
        "sessions": len(candidate.sessions),
        "features": len({signal.get("feature") for signal in candidate.signals}),
        "contextHash": candidate.context,
        "degraded": entry["status"] == "pending" and entry["source"] == "heuristic",
        "deferred": "budget" if entry["status"] == "deferred" else None,
        "fitness": entry.get("fitness"),
    }


def briefing(row: Json) -> str:
    return render("templates/prompts/briefing.md", **row)


def _write(ledger: Ledger, row: Json) -> None:
    files.replace(ledger.path(f"queue/{row['id']}.md"), briefing(row).encode())
    ledger.write_pattern(_pattern(row["id"], ledger.entries[row["id"]]))


def _pattern(pattern_id: str, entry: Json) -> Json:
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


def submit(project: Project, pattern_id: str, level: str, confidence: float, target: str | None) -> None:
    if (level == "L3") != bool(target):
        raise UsageError(
            "--target names the skill or reviewer of an L3 pattern. L3 needs it, and the others take none."
        )
    with editing(project) as ledger:
        ledger.pattern(pattern_id)
        entry = ledger.entry(pattern_id)
        if entry["status"] == "applied":
            raise HarnessError(
                f"{pattern_id} is applied. Run `harness learn --unlearn {pattern_id}` before changing it."
            )
        if target:
            changes.target_files(project, target)
        judged = {"level": level, "confidence": confidence, "target": target, "source": "llm", "status": "pending"}
        ledger.write_pattern(_pattern(pattern_id, entry | judged))
        entry.update(judged)
