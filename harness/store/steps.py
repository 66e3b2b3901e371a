"""The record's events: the audit log, history's parts, rule hits and signals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from harness.base import Json, files, fingerprint
from harness.base.steps import Outcome
from harness.store import Record, placeholders

Decision = Literal["pass", "warn", "ask", "deny"]
PartKind = Literal["prompt", "reply", "plan", "task", "title", "recap", "commit", "pr", "edit", "names", "failure"]
_CALL_COLUMNS = ("id", "tool", "summary", "agent", "outcome")
IS_CORRECTION = "(outcome = 'refused' OR kind = 'undo')"  # a call that the person refused, or an edit that they undid
_OF_AGENTS = "(agent IS NULL OR agent IN (SELECT value FROM json_each(?)))"
_SAID_ONCE = ("title", "task", "recap")  # hosts write these again and again


class Request(NamedTuple):
    """A call as PreToolUse saw it."""

    ts: str
    id: str
    tool: str
    summary: str
    agent: str | None
    decision: Decision
    rules: list[str]
    mark: str  # stands for the id, where hooks get none


class Call(TypedDict):
    """A row of `harness audit`."""

    ts: str
    session: str
    host: str
    agent: str | None
    id: str
    tool: str
    summary: str
    decision: Decision | None
    outcome: Outcome | None
    rules: list[str]


class CallFilter(NamedTuple):
    """What a call must have. What is empty asks nothing."""

    session: str = ""
    since: str = ""
    tool: str = ""
    went_wrong: bool = False


class StoredPart(TypedDict):
    """A piece of history. A nudge or a rewind says nothing itself, but changes how the parts around it are read."""

    kind: PartKind | Literal["nudge", "rewind"]
    ts: str
    text: str
    origin: NotRequired[str]  # a prompt's, as its step has it
    final: NotRequired[bool]  # a reply that may be its turn's answer
    call: NotRequired[str]  # the id of the call that it comes from
    errors: NotRequired[list[str]]  # a failure's error lines
    ref: NotRequired[str]  # a commit's hash, or a pull request's URL
    amends: NotRequired[bool]  # a commit that takes the place of the one before it
    branch: NotRequired[str]  # a commit's, as git printed it
    agent: NotRequired[str]  # the subagent that did it
    prompts: NotRequired[int]  # how many a rewind takes back


class Edit(NamedTuple):
    """The lines that one call added to one file."""

    session: str
    ts: str
    call: str
    path: str  # from the project's root, if it is inside. Empty if it is not known
    hashes: list[str]


class Span(NamedTuple):
    """What a reading from the start covers. The record may have more: of an earlier transcript, or a lost subagent."""

    first: str
    last: str
    agents: list[str]


class Hit(TypedDict):
    """A rule met a call."""

    rule: str
    call: str
    session: str
    ts: str


# The audit log


def add_request(record: Record, session: str, request: Request) -> None:
    """Log a call before it runs. Of two deliveries of one call, the first counts."""
    record.change(
        """INSERT INTO steps (session, key, kind, outcome, ts, id, tool, summary, agent, decision, rules, mark)
        VALUES (?, ?, 'call', ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session, key) DO UPDATE SET
        decision = excluded.decision, rules = excluded.rules, outcome = coalesce(excluded.outcome, outcome)
        WHERE decision IS NULL""",
        session,
        request.id or fingerprint(files.encode(request)),
        "denied" if request.decision == "deny" else None,
        *request,
    )


def add_steps(record: Record, session: str, steps: Sequence[Mapping[str, Any]]) -> None:
    """Log steps in their stored form. A call takes the row of its request, whose time and wording stand."""
    with record.writing():
        last = record.value("SELECT max(position) FROM steps WHERE session = ?", session) or 0
        placed = list(enumerate(steps, last + 1))
        _put_steps(record, session, [(position, step) for position, step in placed if not step.get("unmatched")])
        for position, step in placed:  # after the others, which have then taken their own requests
            if step.get("unmatched"):
                _take_request(record, session, step)
                _put_steps(record, session, [(position, step)])


def _put_steps(record: Record, session: str, placed: list[tuple[int, Mapping[str, Any]]]) -> None:
    record.change_each(
        """INSERT INTO steps (session, key, position, kind, ts, id, tool, summary, agent, outcome, details)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session, key) DO UPDATE SET
        position = coalesce(position, excluded.position),
        ts = iif(decision IS NULL, excluded.ts, ts),
        summary = iif(decision IS NULL, excluded.summary, summary),
        outcome = iif(decision = 'deny', 'denied', excluded.outcome),
        details = excluded.details""",
        [_row_of(session, position, step) for position, step in placed],
    )


def _row_of(session: str, position: int, step: Mapping[str, Any]) -> list[object]:
    details = dict(step)
    common = [session, _key_of(step), position, details.pop("kind"), details.pop("ts", "")]
    if step["kind"] != "call":
        return [*common, *(None for _ in _CALL_COLUMNS), details]
    details.setdefault("id", "")
    return [*common, *(details.pop(name, None) for name in _CALL_COLUMNS), details]


def _key_of(step: Mapping[str, Any]) -> str:
    return step.get("id") or fingerprint(files.encode(step))


def _take_request(record: Record, session: str, call: Mapping[str, Any]) -> None:
    """Give a call whose id no hook saw the row of the request that it most likely had."""
    if record.value("SELECT 1 FROM steps WHERE session = ? AND key = ?", session, _key_of(call)):
        return
    query = "SELECT key, id, ts, summary, mark FROM steps WHERE session = ? AND position IS NULL AND tool = ?"
    waiting = record.rows(f"{query} ORDER BY rowid", session, call["tool"])
    alike = [request for request in waiting if request["mark"] and _is_about_the_same(request["summary"], call)]
    earlier = [request for request in reversed(waiting) if not request["mark"] and request["ts"] <= call["ts"]]
    if request := next(iter(alike or earlier), None):
        call_id = call.get("id", "") if alike else request["id"]
        statement = "UPDATE steps SET key = ?, id = ? WHERE session = ? AND key = ?"
        record.change(statement, _key_of(call), call_id, session, request["key"])


def _is_about_the_same(summary: str, call: Mapping[str, Any]) -> bool:
    """A request has its paths from the project's root, and a call has them whole."""
    first_path = summary.partition(" ")[0]
    return bool(summary == call["summary"] or (not call.get("shell") and first_path in call["summary"]))


def drop_steps(record: Record, session: str, span: Span) -> None:
    """Drop what is being read again. What hooks saw stays."""
    given = f"session = ? AND kind != 'undo' AND ts BETWEEN ? AND ? AND {_OF_AGENTS}"
    with record.writing():
        record.change(f"DELETE FROM steps WHERE {given} AND decision IS NULL", session, *span)
        record.change(f"UPDATE steps SET position = NULL WHERE {given}", session, *span)


def steps(record: Record, session: str, since: str = "") -> list[Json]:
    return _steps_where(record, "session = ? AND ts >= ?", session, since)


def corrections(record: Record, session: str) -> list[Json]:
    return _steps_where(record, f"session = ? AND {IS_CORRECTION}", session)


def _steps_where(record: Record, condition: str, *values: str) -> list[Json]:
    """Return steps in their stored form. Calls that only a hook has seen come last."""
    found = []
    query = f"SELECT * FROM steps WHERE {condition} ORDER BY position IS NULL, position, rowid"
    for row in record.rows(query, *values):
        names = (*_CALL_COLUMNS, "decision", "rules") if row["kind"] == "call" else ()
        found.append(row["details"] | {name: row[name] for name in ("kind", "ts", *names)})
    return found


def mentions(record: Record, session: str, text: str) -> bool:
    """Return whether one of the session's calls holds the text."""
    return bool(record.value("SELECT 1 FROM steps WHERE session = ? AND instr(summary || details, ?)", session, text))


def calls(record: Record, wanted: CallFilter, limit: int | None = None) -> list[Call]:
    """Return the calls that match, or the latest so many, oldest first."""
    condition, values = _condition_of(wanted)
    query = f"""SELECT ts, session, host, agent, steps.id, tool, summary, decision, outcome, rules
        FROM steps CROSS JOIN sessions ON sessions.id = session WHERE {condition}
        ORDER BY ts DESC, session DESC, position IS NULL DESC, position DESC, steps.rowid DESC LIMIT ?"""
    return record.rows(query, *values, limit or -1)[::-1]


def call_ids(record: Record, session: str) -> list[str]:
    return record.column("SELECT id FROM steps WHERE session = ? AND kind = 'call'", session)


def count_calls(record: Record, wanted: CallFilter) -> int:
    condition, values = _condition_of(wanted)
    return int(record.value(f"SELECT count(*) FROM steps WHERE {condition}", *values))


def _condition_of(wanted: CallFilter) -> tuple[str, list[object]]:
    tests = {
        "session = ?": wanted.session,
        "ts >= ?": wanted.since,
        "tool = ? COLLATE NOCASE": wanted.tool,
        "(outcome NOT IN ('ok', 'unknown')) = ?": wanted.went_wrong,
    }
    asked: dict[str, object] = {test: value for test, value in tests.items() if value}
    return " AND ".join(["kind = 'call'", *asked]), list(asked.values())


# History


def add_parts(record: Record, session: str, parts: Iterable[StoredPart]) -> None:
    """Add the parts that the session's history lacks. The session must have its row."""
    rows = []
    for part in parts:
        details = dict(part)
        rows.append((session, part_key(part), details.pop("kind"), details.pop("ts"), details.pop("text"), details))
    statement = "INSERT OR IGNORE INTO parts (session, key, kind, ts, text, details) VALUES (?, ?, ?, ?, ?, ?)"
    with record.writing():
        if record.change_each(statement, rows) > 0:
            record.change("UPDATE sessions SET history_changes = history_changes + 1 WHERE id = ?", session)


def part_key(part: StoredPart) -> str:
    ts = "" if part["kind"] in _SAID_ONCE else part["ts"]
    return fingerprint(f"{part['kind']} {part.get('call') or ts} {part['text']}")


def drop_parts(record: Record, session: str, span: Span) -> None:
    """Drop what is being read again."""
    query = f"""SELECT number, json_extract(details, '$.agent') AS agent FROM parts
        WHERE session = ? AND (ts BETWEEN ? AND ? OR ts = '') AND {_OF_AGENTS}"""
    record.change(f"DELETE FROM parts WHERE number IN (SELECT number FROM ({query}))", session, *span)


def parts(record: Record, session: str, *kinds: str) -> list[StoredPart]:
    """Return a session's parts as they were added: all, or those of some kinds."""
    of_kinds = f"AND kind IN ({placeholders(kinds)})" if kinds else ""
    query = f"SELECT kind, ts, text, details FROM parts WHERE session = ? {of_kinds} ORDER BY number"
    return [row.pop("details") | row for row in record.rows(query, session, *kinds)]


def count_parts(record: Record, session: str) -> int:
    return int(record.value("SELECT count(*) FROM parts WHERE session = ?", session))


def history_states(record: Record) -> dict[str, int]:
    """Return the sessions that have history, each with a number that grows whenever that changes."""
    rows = record.rows("SELECT id, history_changes FROM sessions WHERE history_changes ORDER BY id")
    return {row["id"]: row["history_changes"] for row in rows}


def add_edits(record: Record, edits: Iterable[Edit]) -> None:
    statement = "REPLACE INTO edits SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE ?1 NOT IN forgotten"
    rows = [(*edit[:4], edit.path.rpartition("/")[2], " ".join(edit.hashes)) for edit in edits]
    record.change_each(statement, rows)


def edits(record: Record, names: list[str], others_since: str, until: str) -> list[Edit]:
    """Return the edits up to a time, oldest first: all of the files with these names, and the recent ones of others."""
    query = """SELECT session, ts, call, path, hashes FROM edits WHERE rowid IN (
        SELECT rowid FROM edits WHERE name IN (SELECT value FROM json_each(?1)) AND ts <= ?3
        UNION SELECT rowid FROM edits WHERE ts BETWEEN ?2 AND ?3) ORDER BY ts, rowid"""
    rows = record.rows(query, names, others_since, until)
    return [Edit(**row | {"hashes": row["hashes"].split()}) for row in rows]


def commits(record: Record, since: str, until: str) -> list[Json]:
    """Return the `session`, `ts` and `text` of each commit that a session made between two times."""
    query = "SELECT session, ts, text FROM parts WHERE kind = 'commit' AND ts BETWEEN ? AND ? ORDER BY ts"
    return record.rows(query, since, until)


# Rule hits and signals


def add_hits(record: Record, hits: Iterable[Hit]) -> None:
    """A call that is delivered twice counts once."""
    rows = [(hit["rule"], hit["call"], hit["session"], hit["ts"]) for hit in hits]
    if rows:
        record.change_each("INSERT OR IGNORE INTO rule_hits SELECT ?1, ?2, ?3, ?4 WHERE ?3 NOT IN forgotten", rows)


def hits(record: Record) -> dict[str, list[Hit]]:
    """Return each rule's hits by its id, oldest first."""
    by_rule: dict[str, list[Hit]] = {}
    for hit in record.rows("SELECT * FROM rule_hits ORDER BY ts"):
        by_rule.setdefault(hit["rule"], []).append(hit)
    return by_rule


def add_signals(record: Record, signals: Iterable[Mapping[str, Any]]) -> int:
    """Add those that are new and of no forgotten session, each with its `shape`. Return their number."""
    names = ("id", "type", "context", "ts", "session", "feature", "shape")
    statement = "INSERT OR IGNORE INTO signals SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE ?5 NOT IN forgotten"
    return record.change_each(statement, [[signal[name] for name in names] for signal in signals])
