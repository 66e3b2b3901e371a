"""Grading a session, a transcript or a file of entries, and comparing grades."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Literal, TypedDict

from harness import hosts
from harness.base import COARSE, ESTIMATED, REAL, HarnessError, Json, clock, jsonl, tokens_of_calls
from harness.base.locks import locked
from harness.base.steps import Step
from harness.hosts import stream
from harness.insight import cleo, coding
from harness.insight.scoring import DIMENSIONS, FULL, Dimension, DimensionName
from harness.project import Project
from harness.session import Session, all_sessions, audit, listing, lookup
from harness.session.catch_up import as_its_parents, catch_up_if_writable
from harness.session.summary import Summary, of_steps

Rubric = Literal["coding", "cleo"]
Letter = Literal["A", "B", "C", "D", "F"]
_LOWEST_SCORES: dict[Letter, int] = {"A": 90, "B": 75, "C": 60, "D": 45, "F": 0}
_GROUPS = ("host", "model", "branch")
_METRICS = [metric for host in hosts.NAMES for metric in hosts.facts(host).TOKEN_METRICS]
_CUMULATIVE = (2, "2", "AGGREGATION_TEMPORALITY_CUMULATIVE")
_NOT_BLANK = re.compile(r"\S")


class DimensionScore(TypedDict):
    score: int
    max: int
    evidence: list[str]


class Grade(TypedDict):
    """The keys in camel case are CLEO's."""

    sessionId: str
    totalScore: int
    maxScore: int
    letter: Letter | None  # None for a session that did no work, and so has no grade
    dimensions: dict[DimensionName, DimensionScore]
    flags: list[str]
    timestamp: str
    entryCount: int
    evaluator: Literal["auto"]
    rubric: Rubric
    tokens: int
    confidence: str  # a label of `harness.base`
    score_per_1k_tokens: float | None
    flags_by_dimension: dict[DimensionName, list[str]]


class Side(TypedDict):
    """The means of one session or a group of them. `sessions` counts those that have a grade."""

    name: str
    sessions: int
    totalScore: float
    dimensions: dict[DimensionName, float]
    tokens: int
    confidence: str
    score_per_1k_tokens: float | None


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
    spent = exported_tokens(path, grade["sessionId"])
    points = _per_thousand(grade["totalScore"], spent) if grade["letter"] else None
    return {**grade, "tokens": spent, "confidence": REAL, "score_per_1k_tokens": points}


def _of_steps(session_id: str, steps: Sequence[Step], summary: Summary) -> Grade:
    calls = coding.calls_in(steps)
    began_earlier = bool(summary["parent"]) or summary["subagent"] or summary["midway"]
    dimensions = coding.score(steps, summary["first_cwd"], is_fork=began_earlier)
    did_work = any(call["outcome"] in coding.RAN for call in calls)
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


# Token counts from an OTLP JSON export


def exported_tokens(path: str, session_id: str) -> int:
    """Return the session's tokens. A delta that was exported twice counts once, a cumulative series by its highest."""
    highest: dict[str, float] = {}
    try:
        for total in _token_sums(path):
            for series, count in _counts(total, session_id):
                highest[series] = max(highest.get(series, 0), count)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(f"{path} is not an OTLP JSON export of metrics: {error}.") from None
    if not highest:
        raise HarnessError(f"{path} holds no {' or '.join(_METRICS)} for the session {session_id}.")
    return round(sum(highest.values()))


def _counts(total: Json, session_id: str) -> Iterator[tuple[str, float]]:
    """Yield each of the session's counts, after a name that it shares with those that it repeats or includes."""
    is_cumulative = total.get("aggregationTemporality") in _CUMULATIVE
    for point in total.get("dataPoints", ()):
        labels = {label["key"]: label["value"].get("stringValue") for label in point.get("attributes", ())}
        if labels.get("session.id") != session_id:
            continue
        end = None if is_cumulative else point.get("timeUnixNano")
        series = str([sorted(labels.items()), point.get("startTimeUnixNano"), end])
        yield series, float(point.get("asDouble", point.get("asInt", 0)))


def _token_sums(path: str) -> Iterator[Json]:
    """Yield the sums of the metrics that count tokens. OTLP leaves out any list that is empty."""
    text = Path(path).read_text(encoding="utf-8-sig")
    at = 0
    while start := _NOT_BLANK.search(text, at):  # a collector writes one export after another
        export, at = json.JSONDecoder().raw_decode(text, start.start())
        for resource in export.get("resourceMetrics", ()):
            for scope in resource.get("scopeMetrics", ()):
                yield from (metric["sum"] for metric in scope.get("metrics", ()) if metric["name"] in _METRICS)
