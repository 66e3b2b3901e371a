"""Grading a session, a transcript or a file of entries, and comparing grades."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from harness import hosts
from harness.base import COARSE, ESTIMATED, REAL, HarnessError, Json, clock, jsonl, tokens_of_calls
from harness.base.locks import locked
from harness.base.steps import Step
from harness.hosts import stream
from harness.insight import cleo, coding, otel, work
from harness.insight.scoring import DIMENSIONS, FULL, Dimension
from harness.insight.shapes import DimensionName, Grade, Letter, Rubric, Side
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
    steps = [*stream.whole(path), *_subagents_work(path)]
    summary = of_steps(steps)
    return _of_steps(summary["session"] or Path(path).stem, steps, summary)


def _subagents_work(path: str) -> Iterator[Step]:
    host = stream.host_of(path)
    for agent, file in hosts.transcript(host).subagents(path).items():
        yield from as_its_parents(agent, stream.read(host, file, {}))


def of_entries(path: str) -> Grade:
    """Grade a file of CLEO's audit entries."""
    entries = _read_entries(path)
    session_id = next((entry["sessionId"] for entry in entries if entry.get("sessionId")), Path(path).stem)
    spend = (tokens_of_calls(cleo.acts(entries)), COARSE)
    return _grade(session_id, "cleo", cleo.score(entries), len(entries), spend)


def with_otel(grade: Grade, path: str) -> Grade:
    """Return the grade with the session's tokens as an OTLP export counts them."""
    spent = otel.tokens_of(path, grade["sessionId"])
    measured = grade.copy()
    measured["tokens"] = spent
    measured["confidence"] = REAL
    measured["score_per_1k_tokens"] = _per_thousand(grade["totalScore"], spent) if grade["letter"] else None
    return measured


def _read_entries(path: str) -> list[Json]:
    entries = []
    for number, row in jsonl.read_strictly(path):
        if not row.get("domain") or not row.get("operation"):
            raise HarnessError(
                f"{path}:{number}: an entry needs `domain` and `operation`. For a host's log, use --transcript."
            )
        entries.append(row)
    return entries


def _of_steps(session_id: str, steps: Sequence[Step], summary: Summary) -> Grade:
    calls = coding.calls_in(steps)
    began_earlier = bool(summary["parent"]) or summary["subagent"] or summary["midway"]
    dimensions = coding.score(steps, summary["first_cwd"], is_fork=began_earlier)
    did_work = any(call["outcome"] in work.RAN for call in calls)
    grade = _grade(session_id, "coding", dimensions, len(calls) if did_work else 0, listing.spend(summary))
    if not did_work:
        grade["letter"] = None
        grade["score_per_1k_tokens"] = None
    return grade


def _grade(session_id: str, rubric: Rubric, dimensions: list[Dimension], count: int, spend: tuple[int, str]) -> Grade:
    flags = [flag for dimension in dimensions for flag in dimension.flags]
    if not count:
        dimensions = [Dimension(score=0) for _ in DIMENSIONS]
        flags = ["There are no entries to grade. Grade a session that has made tool calls."]
    total = sum(dimension.score for dimension in dimensions)
    spent, confidence = spend
    return {
        "sessionId": session_id,
        "totalScore": total,
        "maxScore": FULL * len(DIMENSIONS),
        "letter": _letter(total),
        "dimensions": {
            name: {"score": dimension.score, "max": FULL, "evidence": dimension.evidence}
            for name, dimension in zip(DIMENSIONS, dimensions, strict=True)
        },
        "flags": flags,
        "timestamp": clock.now(),
        "entryCount": count,
        "evaluator": "auto",
        "rubric": rubric,
        "tokens": spent,
        "confidence": confidence,
        "score_per_1k_tokens": _per_thousand(total, spent),
        "flags_by_dimension": {name: dimension.flags for name, dimension in zip(DIMENSIONS, dimensions, strict=True)},
    }


def _letter(total: int) -> Letter:
    return next(letter for letter, lowest in _LOWEST_SCORES.items() if total >= lowest)


def _per_thousand(score: float, spent: float) -> float | None:
    return round(1000 * score / spent, 4) if spent else None


def history_file(project: Project) -> str:
    return project.personal("metrics/GRADES.jsonl")


def save(project: Project, grade: Grade) -> None:
    with locked(project.personal("metrics/.lock"), patience=2):
        jsonl.append(history_file(project), [grade])


def side(project: Project, reference: str) -> Side:
    """Return one side of a comparison: a session, or a group such as `host=codex`, `model=NAME` or `branch=main`."""
    sessions = _group(project, reference)
    if not sessions:
        return _means(reference, [of_session(lookup.named(project, reference))])
    graded = [grade for grade in map(of_session, sessions) if grade["entryCount"]]
    if not graded:
        raise HarnessError(f"No session of {reference} has made a tool call, so there is nothing to compare.")
    return _means(reference, graded)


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


def _means(name: str, graded: list[Grade]) -> Side:
    score = mean(grade["totalScore"] for grade in graded)
    spent = mean(grade["tokens"] for grade in graded)
    are_all_real = all(grade["confidence"] == REAL for grade in graded)
    return {
        "name": name,
        "sessions": sum(grade["letter"] is not None for grade in graded),
        "totalScore": round(score, 1),
        "dimensions": {dimension: _mean_in(dimension, graded) for dimension in DIMENSIONS},
        "tokens": round(spent),
        "confidence": REAL if are_all_real else ESTIMATED,
        "score_per_1k_tokens": _per_thousand(score, spent) if graded[0]["letter"] else None,
    }


def _mean_in(dimension: DimensionName, graded: list[Grade]) -> float:
    return round(mean(grade["dimensions"][dimension]["score"] for grade in graded), 1)
