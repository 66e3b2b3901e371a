"""Grading a session, a transcript or a file of entries, and comparing grades."""

from pathlib import Path
from statistics import mean

from harness.base import clock, jsonl, tokens
from harness.base.errors import HarnessError
from harness.base.locks import locked
from harness.base.shapes import Json
from harness.hosts import stream
from harness.insight import cleo, coding, otel
from harness.insight.scoring import DIMENSIONS, FULL, Dimension
from harness.project.paths import Project
from harness.session import audit, lookup, overview
from harness.session import summary as summaries
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session, all_sessions

_LETTERS = ((90, "A"), (75, "B"), (60, "C"), (45, "D"), (0, "F"))
_GROUPS = ("host", "model", "branch")


def of_session(session: Session) -> Json:
    summary = catch_up_if_writable(session)
    return _of_steps(session.id, audit.steps(session), summary)


def of_transcript(path: str) -> Json:
    summary, steps = summaries.blank(), []
    for step in stream.whole(path):
        summaries.advance(summary, step)
        if step["kind"] in ("call", "skill", "doc", "plan"):
            steps.append(dict(step))
    return _of_steps(summary.get("session") or Path(path).stem, steps, summary)


def of_entries(path: str) -> Json:
    rows = jsonl.read_strictly(path)
    if wrong := [number for number, row in rows if not (row.get("domain") and row.get("operation"))]:
        raise HarnessError(
            f"{path}:{wrong[0]}: an entry needs `domain` and `operation`. For a host's log, use --transcript."
        )
    entries = [row for _, row in rows]
    named = next((entry["sessionId"] for entry in entries if entry.get("sessionId")), Path(path).stem)
    grade = _assembled(named, "cleo", cleo.score(entries), len(entries))
    return _with_tokens(grade, tokens.from_calls(cleo.acts(entries)), tokens.COARSE)


def with_otel(grade: Json, path: str) -> Json:
    return _with_tokens(grade, otel.tokens_of(path, grade["sessionId"]), tokens.REAL)


def _of_steps(session_id: str, steps: list[Json], summary: Json) -> Json:
    grade = _assembled(session_id, "coding", coding.score(steps), len(coding.calls_in(steps)))
    return _with_tokens(grade, *overview.spend(summary))


def _assembled(session_id: str, rubric: str, dimensions: list[Dimension], count: int) -> Json:
    flags = [flag for dimension in dimensions for flag in dimension.flags]
    if not count:
        dimensions = [Dimension(score=0) for _ in DIMENSIONS]
        flags = ["There are no entries to grade. Grade a session that has made tool calls."]
    total = sum(dimension.score for dimension in dimensions)
    return {
        "sessionId": session_id,
        "totalScore": total,
        "maxScore": FULL * len(DIMENSIONS),
        "letter": next(letter for floor, letter in _LETTERS if total >= floor),
        "dimensions": {
            name: {"score": dimension.score, "max": FULL, "evidence": dimension.evidence}
            for name, dimension in zip(DIMENSIONS, dimensions, strict=True)
        },
        "flags": flags,
        "timestamp": clock.now(),
        "entryCount": count,
        "evaluator": "auto",
        "rubric": rubric,
    }


def _with_tokens(grade: Json, spent: int, label: str) -> Json:
    per_thousand = round(1000 * grade["totalScore"] / spent, 4) if spent else None
    return grade | {"tokens": spent, "confidence": label, "score_per_1k_tokens": per_thousand}


def history_file(project: Project) -> str:
    return project.personal("metrics/GRADES.jsonl")


def save(project: Project, grade: Json) -> None:
    with locked(project.personal("metrics/.lock"), patience=2):
        jsonl.append(history_file(project), [grade])


def side(project: Project, reference: str) -> Json:
    """One side of a comparison: a session, or a group such as `host=codex`, `model=NAME` or `branch=main`."""
    key, separator, value = reference.replace(":", "=", 1).partition("=")
    keys, value = ((key,), value) if separator and key in _GROUPS else (_GROUPS, reference)
    sessions = [each for each in all_sessions(project) if value in map((each.summary | each.read("session")).get, keys)]
    if not sessions and len(keys) == 1:
        raise HarnessError(f"No session has the {key} {value}. `harness sessions` lists them.")
    graded = (
        [grade for grade in map(of_session, sessions) if grade["entryCount"]]
        if sessions
        else [of_session(lookup.named(project, reference))]
    )
    if not graded:
        raise HarnessError(f"No session of {reference} has made a tool call, so there is nothing to compare.")
    score, spent = (mean(grade[name] for grade in graded) for name in ("totalScore", "tokens"))
    return {
        "name": reference,
        "sessions": len(graded),
        "totalScore": round(score, 1),
        "dimensions": {
            name: round(mean(grade["dimensions"][name]["score"] for grade in graded), 1) for name in DIMENSIONS
        },
        "tokens": round(spent),
        "confidence": tokens.REAL if all(grade["confidence"] == tokens.REAL for grade in graded) else tokens.ESTIMATED,
        "score_per_1k_tokens": round(1000 * score / spent, 4) if spent else None,
    }
