"""The record's sessions: their facts, summaries, rows in listings and flags."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from harness.base import Json
from harness.store import Record, placeholders

Section = Literal["objective", "last", "next", "blockers", "context"]
Sections = dict[Section, list[str]]
PROJECT = ""  # as a flag's session
LEARNING_NEWS = "learn-news"  # its flag stands while there are signals or patterns that Stop has not looked at
DELIVERED = "delivered-"  # with a host, it holds what the last SessionStart told the model, for `doctor`
READER_PREFIX = "mcp-reader-"  # of an id that only counts the fetches of an MCP client, and is no session
_WORKING_TABLES = ("summaries", "flags", "steps")
_IS_LISTED = f"id NOT IN forgotten AND id NOT LIKE '{READER_PREFIX}%'"


class SessionRow(NamedTuple):
    id: str
    # Where it runs, as the hooks' payloads said
    host: str = ""
    transcript: str = ""
    model: str = ""
    window: int | None = None
    root: str = ""
    branch: str = ""
    headless: bool | None = None
    seen_by_hooks: bool = False
    only_story: bool = False  # it was idle for so long that just its history and its listing are left
    active_at: float = 0
    turn_at: float = 0
    written_at: float = 0  # later than `active_at` after an import
    # What it was told at its start
    command: str = ""  # what its agent types to run harness
    shown: list[str] = []  # the manifest's ids
    inherited: Sections = {}  # from the scratchpad that it was given
    origins: dict[str, str] = {}  # for each line that it ever inherited, the session whose words they are
    epoch: int = 0  # the number of compactions. Flags that re-arm carry it in their name
    compacted_at_offset: int = -1
    # What happens now
    turn: Json = {}
    notes: Json = {}  # the sections of the scratchpad that the agent wrote
    snapshot_ts: str = ""
    # How far its transcript is read
    read_to: int = 0
    readings: int = 0  # how often the summary was saved, which tells a reader that another was quicker
    summary_version: int = 0
    history_changes: int = 0  # the search index follows it


class SummaryRow(TypedDict):
    cursor: Json
    agents: dict[str, Json]  # a cursor for each subagent
    summary: Any  # `session.summary` knows its keys


class Overview(TypedDict):
    """A session in a few facts."""

    id: str
    host: str
    model: str | None
    branch: str | None
    started: str | None
    updated: str
    title: str
    objective: str
    calls: int
    tokens: int
    tokens_input: int | None  # this and the next two add up to `tokens`; None if the transcript does not split them
    tokens_cache: int | None
    tokens_output: int | None
    confidence: str
    at_least: bool  # the transcript tells less than was spent
    compactions: int
    marker: str


class Listing(TypedDict):
    """What is shown of a session without reading it. With its history, this outlasts all else."""

    overview: Overview
    former: list[Overview]  # of its transcripts before the present one, joined; empty as a rule
    branches: list[str]  # each that it was on at a prompt
    files: list[str]  # edited, from the project's root
    scratchpad: Sections
    folder: str  # where it was started
    resumable: bool  # the transcript is where its host keeps it
    basis: str  # the state that it was made from


class Spending(NamedTuple):
    """Tokens that were spent at one time. `TokensStep` explains the fields."""

    ts: str
    branch: str = ""
    model: str = ""
    spent: int = 0
    input: int = 0
    cache: int = 0
    output: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    size: int = 0
    partial: int = 0


# Sessions


def get(record: Record, session: str) -> SessionRow:
    """Return the session's row, which is blank for one that is unknown."""
    row = record.row("SELECT * FROM sessions WHERE id = ?", session)
    return SessionRow(**row) if row else SessionRow(session)


def update(record: Record, session: str, **changes: Any) -> None:
    """Set these fields, in a new row if there is none."""
    row = SessionRow(session, **changes)
    names = ", ".join(f'"{name}"' for name in row._fields)
    assignments = ", ".join(f'"{name}" = excluded."{name}"' for name in changes)
    statement = f"INSERT INTO sessions ({names}) VALUES ({placeholders(row)}) ON CONFLICT (id) DO UPDATE SET "
    record.change(statement + assignments, *row)


def ids(record: Record) -> list[str]:
    """Return every session of which anything is kept."""
    return record.column("SELECT id FROM sessions ORDER BY id")


def keeps_any(record: Record) -> bool:
    return bool(record.value("SELECT 1 FROM sessions UNION ALL SELECT 1 FROM forgotten LIMIT 1"))


def working_ids(record: Record, since: float = 0) -> list[str]:
    """Return those of which more than the story is kept, the last to be active first."""
    query = "SELECT id FROM sessions WHERE NOT only_story AND active_at >= ? AND id NOT LIKE ? ORDER BY active_at DESC"
    return record.column(query, since, f"{READER_PREFIX}%")


def listed_ids(record: Record) -> list[str]:
    """Return those that were not forgotten, newest first. One that was, and goes on, has a row again."""
    return record.column(
        f"""SELECT id FROM sessions LEFT JOIN listings ON session = id WHERE {_IS_LISTED}
        ORDER BY coalesce(updated, strftime('%Y-%m-%dT%H:%M:%fZ', max(active_at, written_at), 'unixepoch')) DESC, id"""
    )


def reading_places(record: Record) -> list[SessionRow]:
    """Return each working session with just its transcript, how far and by which version it is read, and when."""
    query = "SELECT id, transcript, read_to, summary_version, active_at FROM sessions WHERE NOT only_story"
    return [SessionRow(**row) for row in record.rows(query)]


def read_before(record: Record, version: int) -> list[SessionRow]:
    """Return each session, story or more, that this version of the summary has not read, with just its transcript."""
    query = f"SELECT id, transcript FROM sessions WHERE summary_version < ? AND {_IS_LISTED}"
    return [SessionRow(**row) for row in record.rows(query, version)]


def idle_ids(record: Record, since: float) -> list[str]:
    return record.column("SELECT id FROM sessions WHERE NOT only_story AND max(active_at, written_at) < ?", since)


def ended_before(record: Record, seconds: float, stamp: str) -> list[str]:
    """Return those that were last active before a time, which is given in both forms."""
    query = "SELECT id FROM sessions LEFT JOIN listings ON session = id WHERE active_at < ? AND "
    return record.column(query + "coalesce(updated < ?, written_at < ?)", seconds, stamp, seconds)


def quoting(record: Record, origin: str) -> dict[str, list[str]]:
    """Return the lines of this session that each other one has inherited, also at second hand."""
    found: dict[str, list[str]] = {}
    query = "SELECT sessions.id, key FROM sessions, json_each(origins) WHERE value = ? AND sessions.id != value"
    for row in record.rows(query, origin):
        found.setdefault(row["id"], []).append(row["key"])
    return found


def keep_only_story(record: Record, session: str) -> None:
    with record.writing():
        row = get(record, session)
        _delete(record, session, _WORKING_TABLES)
        kept = SessionRow(session, row.host, row.transcript, only_story=True, active_at=row.active_at)
        kept = kept._replace(origins=row.origins, summary_version=row.summary_version)
        record.put("sessions", kept._replace(history_changes=row.history_changes)._asdict())


def remove(record: Record, session: str) -> None:
    with record.writing():
        _delete(record, session, (*_WORKING_TABLES, "listings", "spending", "parts", "edits", "branch_work"))
        record.change("DELETE FROM sessions WHERE id = ?", session)


def forget(record: Record, session: str) -> None:
    """Remove a session for good. Its id stays, so that neither an import nor a resume brings it back."""
    with record.writing():
        remove(record, session)
        _delete(record, session, ("signals", "rule_hits"))
        mark_forgotten(record, session)


def mark_forgotten(record: Record, session: str) -> None:
    record.put("forgotten", {"session": session})


def forgotten_ids(record: Record) -> list[str]:
    return record.column("SELECT session FROM forgotten")


def is_forgotten(record: Record, session: str) -> bool:
    return bool(record.value("SELECT 1 FROM forgotten WHERE session = ?", session))


def _delete(record: Record, session: str, tables: tuple[str, ...]) -> None:
    for table in tables:
        record.change(f"DELETE FROM {table} WHERE session = ?", session)


# Summaries and listings


def summary(record: Record, session: str) -> SummaryRow:
    row: SummaryRow | None = record.row("SELECT cursor, agents, summary FROM summaries WHERE session = ?", session)
    return row or {"cursor": {}, "agents": {}, "summary": {}}


def save_summary(record: Record, session: str, row: SummaryRow) -> None:
    record.put("summaries", {"session": session, **row})


def unreadable_rows(record: Record, session: str) -> int:
    """Return how many rows of its transcript the parser failed on."""
    return record.value("SELECT json_extract(cursor, '$.unreadable') FROM summaries WHERE session = ?", session) or 0


def listing(record: Record, session: str) -> Listing | None:
    names = ", ".join(Listing.__annotations__)
    row: Listing | None = record.row(f"SELECT {names} FROM listings WHERE session = ?", session)
    return row


def save_listing(record: Record, row: Listing) -> None:
    record.put("listings", {"session": row["overview"]["id"], "updated": row["overview"]["updated"], **row})


def listing_basis(written_at: float, marker_prefix: str) -> str:
    return f"{written_at} {marker_prefix}"


# Spending


def spending_of(step: Mapping[str, Any], branch: str) -> Spending:
    return Spending(branch=branch, **{name: step[name] for name in Spending._fields if name in step})


def add_spending(record: Record, session: str, rows: Iterable[Spending]) -> None:
    statement = f"INSERT INTO spending VALUES (?, {placeholders(Spending._fields)})"
    record.change_each(statement, [(session, *row) for row in rows])


def drop_spending(record: Record, session: str, since: str) -> None:
    record.change("DELETE FROM spending WHERE session = ? AND ts >= ?", session, since)


def spending(record: Record, session: str) -> list[Spending]:
    query = f"SELECT {', '.join(Spending._fields)} FROM spending WHERE session = ? ORDER BY ts"
    return [Spending(**row) for row in record.rows(query, session)]


# Branches


class Stay(NamedTuple):
    """A stretch of a session's work on one branch."""

    branch: str
    since: float
    worked_at: float  # when it was last seen there


def note_work(record: Record, session: str, branch: str, when: float) -> None:
    """Lengthen the stay that the session had at that time, or begin one if that was on another branch."""
    earlier = [stay for stay in stays(record, session) if stay.since <= when]
    stay = earlier[-1] if earlier and earlier[-1].branch == branch else Stay(branch, when, when)
    record.put("branch_work", {"session": session, **stay._asdict(), "worked_at": max(stay.worked_at, when)})


def stays(record: Record, session: str) -> list[Stay]:
    rows = record.rows("SELECT branch, since, worked_at FROM branch_work WHERE session = ? ORDER BY since", session)
    return [Stay(**row) for row in rows]


def on_branch(record: Record, branch: str, most: int = -1) -> list[str]:
    """Return the sessions that have been on the branch, the last to work there first."""
    query = "SELECT session FROM branch_work WHERE branch = ? ORDER BY worked_at DESC LIMIT ?"
    return list(dict.fromkeys(record.column(query, branch, most)))


# Flags: what happens once


def claim(record: Record, session: str, name: str, value: str = "") -> bool:
    """Set the flag, and return True to the first caller only."""
    return bool(record.change("INSERT OR IGNORE INTO flags VALUES (?, ?, ?, ?)", session, name, value, time.time()))


def set_flag(record: Record, session: str, name: str, value: str, when: float | None = None) -> None:
    record.put("flags", {"session": session, "name": name, "value": value, "set_at": when or time.time()})


def flag(record: Record, session: str, name: str) -> str | None:
    value: str | None = record.value("SELECT value FROM flags WHERE session = ? AND name = ?", session, name)
    return value


def flag_time(record: Record, session: str, name: str) -> float:
    return record.value("SELECT set_at FROM flags WHERE session = ? AND name = ?", session, name) or 0


def flags(record: Record, session: str, prefix: str) -> dict[str, str]:
    """Return the values of the flags that start so, by the rest of their names."""
    rows = record.rows("SELECT name, value FROM flags WHERE session = ? AND name GLOB ?", session, f"{prefix}*")
    return {row["name"].removeprefix(prefix): row["value"] for row in rows}


def flagged(record: Record, name: str, since: float) -> list[str]:
    """Return the sessions that have the flag, of those that were active since then."""
    query = "SELECT id FROM sessions CROSS JOIN flags ON session = id WHERE active_at >= ? AND name = ?"
    return record.column(query, since, name)


def release(record: Record, session: str, name: str) -> None:
    record.change("DELETE FROM flags WHERE session = ? AND name = ?", session, name)


def release_all(record: Record, session: str, prefix: str, before: float = float("inf")) -> None:
    record.change("DELETE FROM flags WHERE session = ? AND name GLOB ? AND set_at < ?", session, f"{prefix}*", before)
