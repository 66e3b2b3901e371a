"""Outcomes that skills log, and their pass rates."""

import os
import time
from collections import Counter, defaultdict
from itertools import chain
from typing import Literal, TypedDict

from harness.base import clock, files, jsonl, when
from harness.base.redact import redacted_line
from harness.insight.scoring import rounded_share
from harness.project import Project, inbox
from harness.project.inbox import PendingLog
from harness.session.upkeep import skill_log

Status = Literal["pass", "fail", "skip"]
DEFAULT_WINDOW = "7d"
_SYNONYMS: dict[Status, str] = {"pass": "ok", "fail": "error", "skip": "skipped"}
STATUSES = {word: status for status, synonym in _SYNONYMS.items() for word in (status, synonym)}

# `pass` is a keyword, so this cannot be a class.
PassRate = TypedDict(
    "PassRate",
    {"skill": str, "window": str, "pass": int, "fail": int, "skip": int, "total": int, "pass_rate": float | None},
)


class SkillOutcome(TypedDict):
    """A line that `harness log` writes."""

    timestamp: str
    skill: str
    phase: str
    final_status: Status
    message: str
    duration_ms: int | None
    project_root: str


def log(
    project: Project, session_id: str, skill: str, phase: str, status: str, message: str, duration: int | None
) -> None:
    """Append an outcome to the session's log. `status` is a key of `STATUSES`, and `duration` is in milliseconds."""
    outcome: SkillOutcome = {
        "timestamp": clock.now(),
        "skill": redacted_line(skill, 100),
        "phase": redacted_line(phase, 100),
        "final_status": STATUSES[status],
        "message": redacted_line(message, 1000),
        "duration_ms": duration,
        "project_root": project.root,
    }
    pending: PendingLog = {"session": session_id, "row": outcome, "key": os.urandom(6).hex()}
    inbox.write_or_leave(project, lambda: jsonl.append(skill_log(project, session_id), [outcome]), "log", pending)


def by_skill(project: Project, window: str) -> dict[str, PassRate]:
    """Return the rate of each skill that logged an outcome within the window, by its name as first spelt."""
    cutoff = when.start_of(window, time.time())
    counts: dict[str, Counter[Status]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    folder = project.personal("metrics/sessions")
    logs = (jsonl.read(f"{folder}/{name}") for name in files.names(folder) if name.endswith(".jsonl"))
    for row in chain.from_iterable(logs):  # other tools write these too
        moment = clock.to_seconds(row.get("timestamp"))
        if isinstance(row.get("skill"), str) and moment is not None and moment >= cutoff:
            status = jsonl.text_at(row, "final_status").strip().lower()
            skill = spellings.setdefault(row["skill"].casefold(), row["skill"])
            counts[skill][STATUSES.get(status, "skip")] += 1
    return {skill: _rate(skill, window, counts[skill]) for skill in sorted(counts)}


def of_skill(project: Project, skill: str, window: str) -> PassRate:
    rates = {name.casefold(): rate for name, rate in by_skill(project, window).items()}
    return rates.get(skill.casefold()) or _rate(skill, window, Counter())


def _rate(skill: str, window: str, counts: Counter[Status]) -> PassRate:
    judged = counts["pass"] + counts["fail"]
    return {
        "skill": skill,
        "window": window,
        "pass": counts["pass"],
        "fail": counts["fail"],
        "skip": counts["skip"],
        "total": counts.total(),
        "pass_rate": counts["pass"] / judged if judged else None,
    }


def ratio(rate: PassRate) -> str:
    """Return a text such as `47 / 50 = 94%`. Skipped outcomes do not count."""
    judged = rate["pass"] + rate["fail"]
    return f"{rate['pass']} / {judged} = {rounded_share(100, rate['pass'], judged)}%" if judged else "no data"


def in_words(rate: PassRate) -> str:
    text = f"{rate['skill']}: {ratio(rate)} (window: {rate['window']})"
    return f"{text}, {rate['skip']} skipped" if rate["skip"] else text
