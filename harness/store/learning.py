"""What `harness learn` asks of the record. The database does the searching, so that no log is loaded for it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from harness.base import Json, steps
from harness.base.steps import CallStep
from harness.store import Record
from harness.store.steps import IS_CORRECTION

_CALL_COLUMNS = ("ts", "id", "tool", "summary", "outcome")
_SIGNALS = "SELECT * FROM signals WHERE type != 'memory-ref'"


class SessionFacts(NamedTuple):
    id: str
    branch: str
    headless: bool
    started: str  # empty if it has had no prompt and no call, or only its story is left


class PlacedCall(NamedTuple):
    session: str
    position: int | None
    step: CallStep


class Undoing(NamedTuple):
    """The person put these files back. The turn that had edited them lies between the two positions."""

    start: int
    end: int
    edits: list[str]


# Signals


def signals(record: Record) -> list[Any]:
    """Return those that can make a pattern."""
    return record.rows(_SIGNALS)


def signals_like_recent(record: Record, session: str, since: str) -> list[Any]:
    """Return all signals of each context that has had one in this session, or since this time."""
    recent = "SELECT context FROM signals WHERE session = ? OR ts >= ?"
    return record.rows(f"{_SIGNALS} AND context IN ({recent})", session, since)


def stored_signal_ids(record: Record, among: list[str]) -> list[str]:
    return record.column("SELECT id FROM signals WHERE id IN (SELECT value FROM json_each(?))", among)


def drop_signals(record: Record, of_type: str) -> None:
    record.change("DELETE FROM signals WHERE type = ?", of_type)


# Sessions


def sessions(record: Record) -> list[SessionFacts]:
    """What the hooks' payloads said of a session counts before what its transcript did."""
    query = """SELECT id,
        iif(root != '', branch, coalesce(json_extract(summary, '$.branch'), '')) AS branch,
        coalesce(headless, json_extract(summary, '$.headless'), 0) AS headless,
        iif(json_extract(summary, '$.prompts') OR json_extract(summary, '$.calls'),
            json_extract(summary, '$.started'), '') AS started
        FROM sessions LEFT JOIN summaries ON session = id ORDER BY id"""
    return [SessionFacts(**row) for row in record.rows(query)]


def corrected_sessions(record: Record) -> list[str]:
    """Return those in which the person refused a call or undid an edit."""
    return record.column(f"SELECT DISTINCT +session FROM steps WHERE {IS_CORRECTION}")


# Calls


def calls_holding(record: Record, texts: Sequence[str], since: str = "") -> Iterator[PlacedCall]:
    """Yield the calls from a time on whose stored form has all these texts, with only a few in memory at once."""
    has_text = " AND (instr(details, ?{0}) OR instr(summary, ?{0}) OR instr(tool, ?{0}))"
    holds = "".join(map(has_text.format, range(3, 3 + len(texts))))
    # To search the whole log, reading the table in its own order is several times quicker than going by the index.
    onwards = "(ts, rowid) > (?1, ?2)" if since else "rowid > ?2"
    query = f"""SELECT rowid, session, position, details, {", ".join(_CALL_COLUMNS)} FROM steps
        WHERE {onwards} AND kind = 'call' {holds} ORDER BY {"ts, rowid" if since else "rowid"} LIMIT 100"""
    last = (since, 0)
    while rows := record.rows(query, *last, *texts):
        last = (rows[-1]["ts"], rows[-1]["rowid"])
        for row in rows:
            step = steps.call() | row["details"] | {name: row[name] for name in _CALL_COLUMNS}
            yield PlacedCall(row["session"], row["position"], cast(CallStep, step))


def position_of_refusal(record: Record, session: str, ts: str) -> int:
    """Return where the last call that was refused at this very time stands, or 0."""
    query = "SELECT max(position) FROM steps WHERE session = ? AND kind = 'call' AND ts = ? AND outcome = 'refused'"
    return record.value(query, session, ts) or 0


def prompts_after_overrides(record: Record, session: str, ts: str) -> dict[str, Json]:
    """Return the prompt that directly followed each override at this time, by the refused call's id or by ''."""
    following = """SELECT rowid FROM steps WHERE session = ?1 AND position > overrides.position
        AND (kind = 'prompt' OR kind = 'call' AND outcome IS NOT 'refused') ORDER BY position LIMIT 1"""
    query = f"""WITH overrides AS (SELECT id, position FROM steps WHERE session = ?1 AND ts = ?2 AND {IS_CORRECTION})
        SELECT overrides.id, ts, details FROM overrides JOIN steps ON steps.rowid = ({following})
        WHERE kind = 'prompt'"""
    rows = record.rows(query, session, ts)
    return {row["id"] or "": {**steps.prompt(), **row["details"], "ts": row["ts"]} for row in rows}


def undoings(record: Record, session: str) -> list[Undoing]:
    last_call = "SELECT max(position) FROM steps WHERE session = ?1 AND kind = 'call' AND position < undo.position"
    its_prompt = f"SELECT max(position) FROM steps WHERE session = ?1 AND kind = 'prompt' AND position < ({last_call})"
    query = f"SELECT ({its_prompt}) AS start, position, details FROM steps AS undo WHERE session = ?1 AND kind = 'undo'"
    return [Undoing(row["start"] or 0, row["position"], row["details"]["edits"]) for row in record.rows(query, session)]
