"""Grading a session, a transcript or a file of entries, and comparing grades."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from harness import hosts
from harness.base import COARSE, ESTIMATED, REAL, HarnessError, clock, jsonl, tokens_of_calls
from harness.base.locks import locked
from harness.base.steps import Step
from harness.hosts import stream
from harness.insight import cleo, coding, otel, work
from harness.insight.scoring import DIMENSIONS, FULL, Dimension
from harness.insight.shapes import Grade, Letter, Rubric, Side
from harness.project import Project
from harness.session import Session, all_sessions, audit, listing, lookup
from harness.session.catch_up import as_its_parents, catch_up_if_writable
from harness.session.summary import Summary, of_steps

_LOWEST_SCORES: dict[Letter, int] = {"A": 90, "B": 75, "C": 60, "D": 45, "F": 0}
_GROUPS = ("host", "model", "branch")


def of_session(session: Session) -> Grade:
    """Catch up on the session's transcript, and grade its record."""
    summary = catch_up_if_writable(session)
    return _of_steps(session.id, audit.steps(session), summary)


def of_transcript(path: str) -> Grade:
    """Grade a transcript, with the work of its subagents where their files are beside it."""
    steps = list(stream.whole(path))
    host = stream.host_of(path)
    for agent, file in hosts.transcript(host).subagents(path).items():
        steps += as_its_parents(agent, stream.read(host, file, {}))
    summary = of_steps(steps)
    return _of_steps(summary["session"] or Path(path).stem, steps, summary)


def of_entries(path: str) -> Grade:
    """Grade a file of CLEO's audit entries."""
    entries = []
    for number, row in jsonl.read_strictly(path):
        if not row.get("domain") or not row.get("operation"):
            way_out = "For a host's log, use --transcript."
            raise HarnessError(f"{path}:{number}: an entry needs `domain` and `operation`. {way_out}")
        entries.append(row)
    session_id = next((entry["sessionId"] for entry in entries if entry.get("sessionId")), Path(path).stem)
    spend = (tokens_of_calls(cleo.acts(entries)), COARSE)
    return _grade(session_id, "cleo", cleo.score(entries), len(entries), spend)


def with_otel(grade: Grade, path: str) -> Grade:
    """Return the grade with the session's tokens as an OTLP export counts them."""
    spent = otel.tokens_of(path, grade["sessionId"])
    points = _per_thousand(grade["totalScore"], spent) if grade["letter"] else None
    return {**grade, "tokens": spent, "confidence": REAL, "score_per_1k_tokens": points}


def _of_steps(session_id: str, steps: Sequence[Step], summary: Summary) -> Grade:
    calls = work.calls_of(steps)
    began_earlier = bool(summary["parent"]) or summary["subagent"] or summary["midway"]
    dimensions = coding.score(steps, summary["first_cwd"], is_fork=began_earlier)
    did_work = any(call["outcome"] in work.RAN for call in calls)
    grade = _grade(session_id, "coding", dimensions, len(calls) if did_work else 0, listing.spend(summary))
    return grade if did_work else {**grade, "letter": None, "score_per_1k_tokens": None}


def _grade(session_id: str, rubric: Rubric, dimensions: list[Dimension], count: int, spend: tuple[int, str]) -> Grade:
    flags = [flag for dimension in dimensions for flag in dimension.flags]
    if not count:
        dimensions = [Dimension(score=0) for _ in DIMENSIONS]
        flags = ["There are no entries to grade. Grade a session that has made tool calls."]
    total = sum(dimension.score for dimension in dimensions)
    named = dict(zip(DIMENSIONS, dimensions, strict=True))
    spent, confidence = spend
    return {
        "sessionId": session_id,
        "totalScore": total,
        "maxScore": FULL * len(DIMENSIONS),
        "letter": next(letter for letter, lowest in _LOWEST_SCORES.items() if total >= lowest),
        "dimensions": {key: {"score": one.score, "max": FULL, "evidence": one.evidence} for key, one in named.items()},
        "flags": flags,
        "timestamp": clock.now(),
        "entryCount": count,
        "evaluator": "auto",
        "rubric": rubric,
        "tokens": spent,
        "confidence": confidence,
        "score_per_1k_tokens": _per_thousand(total, spent),
        "flags_by_dimension": {key: one.flags for key, one in named.items()},
    }


def _per_thousand(score: float, spent: float) -> float | None:
    return round(1000 * score / spent, 4) if spent else None


def history_file(project: Project) -> str:
    return project.personal("metrics/GRADES.jsonl")


def save(project: Project, grade: Grade) -> None:
    with locked(project.personal("metrics/.lock"), patience=2):
        jsonl.append(history_file(project), [grade])


def side(project: Project, reference: str) -> Side:
    """Return one side of a comparison: a session, or a group such as `host=codex`, `model=NAME` or `branch=main`."""
    if sessions := _group(project, reference):
        graded = [grade for grade in map(of_session, sessions) if grade["entryCount"]]
    else:
        graded = [of_session(lookup.named(project, reference))]
    if not graded:
        raise HarnessError(f"No session of {reference} has made a tool call, so there is nothing to compare.")
    score = mean(grade["totalScore"] for grade in graded)
    spent = mean(grade["tokens"] for grade in graded)
    return {
        "name": reference,
        "sessions": sum(grade["letter"] is not None for grade in graded),
        "totalScore": round(score, 1),
        "dimensions": {key: round(mean(each["dimensions"][key]["score"] for each in graded), 1) for key in DIMENSIONS},
        "tokens": round(spent),
        "confidence": REAL if all(grade["confidence"] == REAL for grade in graded) else ESTIMATED,
        "score_per_1k_tokens": _per_thousand(score, spent) if graded[0]["letter"] else None,
    }


def _group(project: Project, reference: str) -> list[Session]:
    """Return the sessions that `KEY=VALUE` or `KEY:VALUE` names. A bare value may be of any key, or name none."""
    key, separator, value = reference.casefold().replace(":", "=", 1).partition("=")
    if not separator or key not in _GROUPS:
        return [session for session in all_sessions(project) if reference.casefold() in _groups_of(session).values()]
    sessions = [session for session in all_sessions(project) if _groups_of(session).get(key) == value]
    if not sessions:
        raise HarnessError(f"No session has the {key} {value}. `harness sessions` lists them.")
    return sessions


def _groups_of(session: Session) -> dict[str, str]:
    facts = {"host": session.host, "model": session.model, "branch": session.branch}
    return {key: value.casefold() for key, value in facts.items() if value}
