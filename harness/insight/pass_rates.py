"""Outcomes that skills log, and their pass rates."""

import os
import time
from collections import Counter, defaultdict

from harness.base import clock, files, jsonl
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.project import inbox
from harness.project.paths import Project
from harness.session.upkeep import skill_log

DEFAULT_WINDOW = "7d"
STATUSES = {"pass": "pass", "ok": "pass", "fail": "fail", "error": "fail", "skip": "skip", "skipped": "skip"}


def log(
    project: Project, session_id: str, skill: str, phase: str, status: str, message: str, duration: int | None
) -> None:
    row = {"timestamp": clock.now(), "skill": redacted_line(skill, 100), "phase": redacted_line(phase, 100)}
    full = row | {
        "final_status": STATUSES[status],
        "message": redacted_line(message, 1000),
        "duration_ms": duration,
        "project_root": project.root,
    }
    parcel = {"session": session_id, "row": full, "key": os.urandom(6).hex()}
    inbox.write_or_leave(project, lambda: jsonl.append(skill_log(project, session_id), [full]), "log", parcel)


def by_skill(project: Project, window: str) -> dict[str, Json]:
    cutoff, folder = time.time() - clock.window_seconds(window), project.personal("metrics/sessions")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name in files.names(folder):
        for row in jsonl.read(f"{folder}/{name}") if name.endswith(".jsonl") else ():
            moment = clock.to_seconds(row.get("timestamp"))
            if isinstance(row.get("skill"), str) and moment is not None and moment >= cutoff:
                counts[row["skill"]][STATUSES.get(str(row.get("final_status")).strip().lower(), "skip")] += 1
    return {skill: _rate(skill, window, counts[skill]) for skill in sorted(counts)}


def of_skill(project: Project, skill: str, window: str) -> Json:
    return by_skill(project, window).get(skill) or _rate(skill, window, Counter())


def _rate(skill: str, window: str, counts: Counter[str]) -> Json:
    judged = counts["pass"] + counts["fail"]
    figures = {status: counts[status] for status in ("pass", "fail", "skip")}
    return {
        "skill": skill,
        "window": window,
        **figures,
        "total": counts.total(),
        "pass_rate": counts["pass"] / judged if judged else None,
    }


def ratio(rate: Json) -> str:
    judged = rate["pass"] + rate["fail"]
    return f"{rate['pass']} / {judged} = {(200 * rate['pass'] + judged) // (2 * judged)}%" if judged else "no data"


def in_words(rate: Json) -> str:
    return f"{rate['skill']}: {ratio(rate)} (window: {rate['window']})" + f", {rate['skip']} skipped" * bool(
        rate["skip"]
    )
