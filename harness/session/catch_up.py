"""Bringing the record up to the end of a session's transcript: read the new steps, and store them.

Reading takes the time, and holds no lock. The steps, the summary and the place that was reached share a transaction.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness import hosts
from harness.base import HarnessError, Json, clock, files, filled
from harness.base.steps import Step
from harness.hosts import stream
from harness.project import Project, health
from harness.session import AGENT_FLAG, Session, audit
from harness.session import summary as summaries
from harness.session.summary import Summary
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import SessionRow, Spending
from harness.store.steps import Span

HOOK_SECONDS = 0.7
_SECONDS_A_TRANSACTION = 2.0  # of reading. It bounds the memory, and how long storing keeps the hooks waiting
_BYTES_A_SECOND = 10_000_000  # at least this much of a transcript is read in that time
_LARGEST_TO_READ_AGAIN = 100_000_000  # that is done in one piece
_REMEMBERED = 4  # ids that a subagent's parser keeps, since hundreds of subagents must not swell the parent's state


class News(NamedTuple):
    """What a session's transcripts have gained."""

    steps: list[Step]
    cursor: Json
    agents: dict[str, Json]
    readings: int  # that the session had had before
    starts_over: bool  # the steps are all of the transcript's, from its start
    is_cut_short: bool  # by the time


def read_new_steps(session: Session, seconds: float = HOOK_SECONDS) -> News | None:
    """Return the steps of the session and its subagents that the record lacks, or None if there are none."""
    row = session.row
    size = files.size(session.transcript)
    if not size or not os.path.isfile(session.transcript) or _is_forgotten(session):
        return None
    can_read_all = size < min(seconds * _BYTES_A_SECOND, _LARGEST_TO_READ_AGAIN) and session.record.is_writable
    if can_read_all and (_is_outdated(row) or (row.history_changes and not row.read_to)):
        return _read(session, {}, {}, float("inf"))
    seconds = min(seconds, _SECONDS_A_TRANSACTION)
    cursor = session.reading["cursor"]
    agents = session.reading["agents"]
    if not row.read_to or not stream.continues(session.transcript, cursor):
        return _read(session, {}, {}, seconds)
    if size == row.read_to and not agents and not session.flags(AGENT_FLAG):  # they work while their parent is silent
        return None
    news = _read(session, json.loads(json.dumps(cursor)), json.loads(json.dumps(agents)), seconds)  # on copies
    return news if _offsets(news.cursor, news.agents) != _offsets(cursor, agents) else None


def store_steps(session: Session, news: News | None) -> None:
    """Add the steps to the audit log, to history and to the summary. Call it in a transaction."""
    if news and (sessions.get(session.record, session.id).readings != news.readings or _is_forgotten(session)):
        session.reload()  # another process was quicker
        news = read_new_steps(session)
    if not news:
        return
    folders = (step["cwd"] for step in news.steps if step["kind"] == "session" and step["cwd"])
    start = next(folders, "") if news.starts_over else session.summary["first_cwd"]

    def relative(path: str) -> str:
        inside = session.project.relative(path.removeprefix(f"{session.row.root or start}/"))
        return inside.removeprefix(f"{start}/") if start else inside  # an import may be of a folder that is gone

    span = _span_of(news.steps) if news.starts_over and not news.is_cut_short else None
    audit.log_steps(session, news.steps, replacing=span)
    parts = [part for step in news.steps for part in audit.parts_of(step, relative)]
    audit.add_history(session.project, session.id, parts, replacing=span)
    audit.add_edits(session, news.steps, relative)
    _update_summary(session, news)


def _update_summary(session: Session, news: News) -> None:
    """Fold the steps into the summary, and save it with the place that was reached."""
    seen_before = (session.summary["compacted_at"], session.summary["survived"])
    moves_before = session.summary["moves"]
    spending = _fold(session, news)
    summary = session.summary
    for ts, branch in [move for move in summary["moves"] if move not in moves_before]:
        sessions.note_work(session.record, session.id, branch, clock.to_seconds(ts) or 0)
    if news.starts_over and spending:  # what was spent before it is of an earlier transcript
        sessions.drop_spending(session.record, session.id, since=min(row.ts for row in spending))
    sessions.add_spending(session.record, session.id, spending)
    version = summaries.VERSION if news.starts_over else session.row.summary_version
    last_step = clock.to_seconds(summary["updated"]) or files.modified(session.transcript)
    session.save_reading(version, min(last_step, time.time()))  # reading a dead session must not make it look active
    if (summary["compacted_at"], summary["survived"]) != seen_before:
        from harness.session.budget import note_compaction

        note_compaction(session)


def catch_up(session: Session, seconds: float = HOOK_SECONDS) -> Summary:
    """Read and store, for as long as there is time and more to read."""
    deadline = time.monotonic() + seconds
    while news := read_new_steps(session, seconds):
        try:
            with session.record.writing():
                store_steps(session, news)
        except BaseException:
            session.reload()  # its summary is ahead of the record's
            raise
        if not news.is_cut_short or time.monotonic() > deadline:
            break
    return session.summary


def catch_up_if_writable(session: Session, seconds: float = float("inf")) -> Summary:
    """For commands, which may run where they cannot write: they then get the summary without saving it."""
    try:
        if session.record.is_writable:
            return catch_up(session, seconds)
    except (OSError, HarnessError):
        pass
    if os.access(session.transcript, os.R_OK) and not _is_forgotten(session):
        session.reload()
        reading = session.reading
        goes_on = stream.continues(session.transcript, reading["cursor"])
        _fold(session, _read(session, reading["cursor"] if goes_on else {}, reading["agents"], seconds))
    return session.summary


def catch_up_all(project: Project) -> None:
    """Catch up on each session that has something unread, or whose subagents may have."""
    record = records.of(project)
    yesterday = time.time() - clock.DAY
    for row in sessions.reading_places(record) if record.is_writable else []:
        if has_unread(row) or row.active_at > yesterday:
            catch_up_if_writable(Session(project, row.id))


def catch_up_outdated(project: Project) -> int:
    """Read again what an earlier release stored, also if only its story is left. Return how many a sandbox cannot."""
    record = records.of(project)
    rows = sessions.read_before(record, summaries.VERSION)
    due = [row for row in rows if 0 < files.size(row.transcript) < _LARGEST_TO_READ_AGAIN]
    if not record.is_writable:
        return len(due)
    for row in due:
        catch_up_if_writable(Session(project, row.id))
    return 0


def has_unread(row: SessionRow) -> bool:
    size = files.size(row.transcript)
    can_be_read_again = _is_outdated(row) and size < _LARGEST_TO_READ_AGAIN
    return bool(size) and (size != row.read_to or can_be_read_again)


def feed(session: Session, step: Step) -> None:
    """Take in a step from a payload, for a session that keeps no transcript."""
    with session.record.writing():
        session.reload()
        summaries.advance(session.summary, step)
        session.save_reading(summaries.VERSION, time.time())
        audit.add_history(session.project, session.id, audit.parts_of(step, session.relative))


def subagent_transcripts(session: Session) -> dict[str, str]:
    """Return them by the subagent's id: those beside the session's own, and those that hooks were told of."""
    return hosts.transcript(session.host).subagents(session.transcript) | session.flags(AGENT_FLAG)


def as_its_parents(agent: str, steps: Iterable[Step]) -> Iterator[Step]:
    """Yield a subagent's calls and tokens, which count as the session's. Its context is its own."""
    for step in steps:
        if step["kind"] == "tokens":
            step["used"] = None
        if (step["kind"] == "call" or step["kind"] == "tokens") and not step["inherited"]:
            step["agent"] = agent
            yield step


def _is_forgotten(session: Session) -> bool:
    return not session.row.read_to and sessions.is_forgotten(session.record, session.id)


def _is_outdated(row: SessionRow) -> bool:
    return bool(row.read_to) and row.summary_version < summaries.VERSION


def _offsets(cursor: Json, agents: dict[str, Json]) -> list[object]:
    return [each.get("offset") for each in (cursor, *agents.values())]


def _span_of(steps: list[Step]) -> Span | None:
    times = [step["ts"] for step in steps if step["ts"]]
    agents = {step["agent"] for step in steps if step["kind"] == "call" or step["kind"] == "tokens"}
    return Span(min(times), max(times), sorted(filter(None, agents))) if times else None


def _fold(session: Session, news: News) -> list[Spending]:
    """Advance the session's summary. Return what was spent, each with the branch that it was then on."""
    summary = filled(Summary) if news.starts_over else session.summary
    spending = []
    for step in news.steps:
        summaries.advance(summary, step)
        if step["kind"] == "tokens" and not step["inherited"]:
            spending.append(sessions.spending_of(step, summary["branch"]))
    session.reading = {"cursor": news.cursor, "agents": news.agents, "summary": summary}
    session.summary = summary
    return spending


def _read(session: Session, saved: Json, agents: dict[str, Json], seconds: float) -> News:
    """Read on from these cursors, and move them along."""
    deadline = time.monotonic() + seconds
    cursor = stream.load_cursor(saved)
    starts_over = not cursor["offset"]
    skipped_before = cursor["oversized"]
    if starts_over:
        agents = {}
    delegated = _subagents_steps(session, agents, seconds / 2)
    is_cut_short = time.monotonic() > deadline - seconds / 2
    steps = list(stream.read(session.host, session.transcript, cursor, seconds))
    if delegated:
        from heapq import merge  # unlike a sort, it keeps the session's own steps in their order

        steps = list(merge(steps, delegated, key=lambda step: step["ts"]))
    if cursor["oversized"] > skipped_before:
        cause = f"Skipped a line of over 4 MB in {session.transcript}."
        health.report(session.project, "transcript", cause, harmless=True)
    is_cut_short = is_cut_short or time.monotonic() > deadline
    return News(steps, saved, agents, session.row.readings, starts_over, is_cut_short)


def _subagents_steps(session: Session, cursors: dict[str, Json], seconds: float) -> list[Step]:
    deadline = time.monotonic() + seconds
    found: list[Step] = []
    for agent, path in subagent_transcripts(session).items():
        cursor = stream.load_cursor(cursors.setdefault(f"{AGENT_FLAG}{agent}", {}))
        left = deadline - time.monotonic()
        if left > 0 and os.path.isfile(path) and files.size(path) > cursor["offset"]:
            found += as_its_parents(agent, stream.read(session.host, path, cursor, left))
            for name in cursor["parser"].keys() & {"recent", "counted", "partial"}:
                cursor["parser"][name] = dict(list(cursor["parser"][name].items())[-_REMEMBERED:])
    return sorted(found, key=lambda step: step["ts"])
