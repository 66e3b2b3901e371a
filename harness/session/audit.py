"""The audit log: a line before each call, and the transcript's steps after it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from harness.base import clock, files, jsonl, lines
from harness.base.shapes import Json, Step
from harness.hosts.events import Event
from harness.project import slots
from harness.session.folder import Session
from harness.session.shapes import Call, LoggedCall, LoggedStep

AGENT_FLAG = "agent-"  # with a subagent's id, it holds the path of its transcript, if it has its own
_RECENT_BYTES = 16 * 1024
_BATCH = 2000
_LOGGED = ("prompt", "call", "skill", "doc", "compaction", "undo")
_FROM_HOOKS = ("request", "undo")


def log_request(session: Session, event: Event, decision: str, rules: list[str]) -> None:
    if event.call_id and _was_logged(session, event.call_id):
        return
    row: dict[str, object] = {
        "kind": "request",
        "id": event.call_id,
        "ts": clock.now(),
        "session": session.id,
        "host": event.host,
        "agent": event.agent or None,
        "tool": event.tool,
        "summary": _summary_of(session, event),
        "decision": decision,
    }
    if rules:
        row["rules"] = rules
    if event.firing and not event.call_id:
        row["firing"] = event.firing
    jsonl.append(session.audit_log, [row])
    if event.agent:
        session.claim(f"{AGENT_FLAG}{event.agent}", event.agent_transcript.encode(errors="replace"))


def log_steps(session: Session, steps: Iterable[Step], path: str = "") -> None:
    """Run through all of `steps`, and append those that readers need, unless the log is switched off."""
    is_on = _is_on(session)
    rows = (_row_of(step) for step in steps if is_on and _is_worth_logging(step))
    while batch := list(islice(rows, _BATCH)):
        jsonl.append(path or session.audit_log, batch)


def has_steps(session: Session) -> bool:
    """Return whether the log holds anything from the transcript."""
    return any(_is_from_transcript(jsonl.parse(line) or {}) for line in _lines_of(session))


def take_in_refolded(session: Session, since: str) -> None:
    """Put the refolded steps in the place of those that the transcript, which starts at `since`, gave before."""
    if not _is_on(session):
        return
    refolded = dict.fromkeys(files.read_bytes(session.refold_log).splitlines())  # a kill may have repeated some
    ids = {jsonl.text_at(jsonl.parse(line), "id") for line in refolded} - {""}
    old = files.read_bytes(session.audit_log)
    kept = [line for line in old.splitlines() if not _is_replaced(jsonl.parse(line) or {}, since, ids)]
    meanwhile = files.read_bytes(session.audit_log)[len(old) :] if files.size(session.audit_log) > len(old) else b""
    files.replace(session.audit_log, b"".join(line + b"\n" for line in (*kept, *refolded)) + meanwhile)


def steps(session: Session) -> list[LoggedStep]:
    """Return the record without repeats, each call joined with its request. Calls with no outcome come last."""
    return _as_steps(session, jsonl.read(session.audit_log))


def steps_holding(session: Session, *texts: str) -> list[LoggedStep]:
    """Return the steps whose line holds one of the texts. A hook may call it: the others are never in memory."""
    needles = [text.encode() for text in texts]
    found = (jsonl.parse(line) for line in _lines_of(session) if any(needle in line for needle in needles))
    return _as_steps(session, list(filter(None, found)))


def steps_since(session: Session, moment: str) -> list[LoggedStep]:
    """Return the last steps, back to that time, reading from the end."""
    rows: list[Json] = []
    if files.size(session.audit_log):
        with open(session.audit_log, "rb", buffering=0) as file:
            for line, _ in lines.backwards(file, 0):
                row = jsonl.parse(line) or {}
                if jsonl.text_at(row, "ts") >= moment:
                    rows.append(row)
                elif row.get("kind") == "request":  # other rows are logged late, and so out of order
                    break
    return _as_steps(session, rows[::-1])


def calls(session: Session) -> list[Call]:
    found = [_listed(step) for step in steps(session) if step["kind"] == "call"]
    return sorted(found, key=lambda call: str(call["ts"]))


def _lines_of(session: Session) -> Iterator[bytes]:
    if files.size(session.audit_log):
        with open(session.audit_log, "rb") as file:
            yield from file


def _as_steps(session: Session, rows: list[Json]) -> list[LoggedStep]:
    from harness.base.steps import loaded

    found: list[LoggedStep] = []
    host = session.host
    for row in _joined(rows):
        if row["kind"] in ("request", "call"):
            found.append(_as_call(row, session.id, host))
        elif (step := loaded(row)) and step["kind"] != "call":
            found.append(step)
    return found


def _is_on(session: Session) -> bool:
    return slots.wants(slots.current(session.project), "audit")


def _summary_of(session: Session, event: Event) -> str:
    from harness.base.redact import redacted_line

    if event.command:
        from harness.shell.line import without_contents

        return redacted_line(without_contents(event.command), 200)
    subjects = event.edits or [event.subject]
    return redacted_line(" ".join(map(session.project.relative, subjects)), 200)


def _was_logged(session: Session, call_id: str) -> bool:
    """Two deliveries at the same moment both write, and readers drop the second."""
    size = files.size(session.audit_log)
    if not size:
        return False
    with open(session.audit_log, "rb", buffering=0) as file:
        file.seek(max(size - _RECENT_BYTES, 0))
        return files.encode({"kind": "request", "id": call_id})[:-2] in file.readall()


def _is_worth_logging(step: Step) -> bool:
    if step["inherited"]:
        return False
    if step["kind"] == "tokens":
        return bool(step["used"])
    if step["kind"] == "plan":
        return step["replace"]
    return step["kind"] in _LOGGED


def _row_of(step: Step) -> dict[str, object]:
    from harness.base.steps import stored
    from harness.session.quoting import prompt_line

    row = stored(step)
    if step["kind"] == "prompt":
        row["text"] = prompt_line(step["text"])
    return row


def _is_from_transcript(row: Json) -> bool:
    return "kind" in row and row["kind"] not in _FROM_HOOKS and not row.get("agent")


def _is_replaced(row: Json, since: str, refolded_ids: set[str]) -> bool:
    if row.get("kind") == "call" and jsonl.text_at(row, "id") in refolded_ids:
        return True
    is_from_an_earlier_file = "" < str(row.get("ts", "")) < since
    return _is_from_transcript(row) and not is_from_an_earlier_file


def _joined(rows: list[Json]) -> list[Json]:
    rows = [row for row in rows if "kind" in row]
    requests = {_key_of(row): row for row in reversed(rows) if row["kind"] == "request"}
    record = {_key_of(row): row for row in rows if row["kind"] != "request"}
    waiting = {key: request for key, request in requests.items() if key not in record}
    for key, row in record.items():
        request = requests.get(key)
        if row.get("unmatched") and not request:
            request = _take_request_like(row, waiting) or _take_request_before(row, waiting)
        row.update(request or {})
    return [*record.values(), *reversed(waiting.values())]


def _key_of(row: Json) -> str:
    return str(row.get("id") or row)


def _take_request_like(call: Json, waiting: dict[str, Json]) -> Json | None:
    """For a host whose hooks get no call ids: the oldest request of that tool that is about the same thing."""
    for key, request in reversed(waiting.items()):
        if "firing" in request and request["tool"] == call["tool"] and _is_about_the_same(request, call):
            return waiting.pop(key) | {"id": call["id"]}
    return None


def _is_about_the_same(request: Json, call: Json) -> bool:
    """A request has its paths from the project's root, and a call has them whole."""
    first_path = request["summary"].partition(" ")[0]
    return bool(request["summary"] == call["summary"] or (not call.get("shell") and first_path in call["summary"]))


def _take_request_before(call: Json, waiting: dict[str, Json]) -> Json | None:
    """For a call whose id no hook saw: the last request of that tool before it that has no outcome of its own."""
    for key, request in waiting.items():
        if "firing" not in request and request["tool"] == call["tool"] and request["ts"] <= call["ts"]:
            return waiting.pop(key)
    return None


def _as_call(row: Json, session_id: str, host: str) -> LoggedCall:
    from harness import hosts
    from harness.base import steps as blank
    from harness.hosts.wire import MCP_PREFIX

    call: LoggedCall = {**blank.call(), "session": session_id, "host": host, "decision": None, "rules": []}
    call.update(row)  # type: ignore[typeddict-item]
    call["kind"] = "call"
    # Requests, and the steps of release 0.1, tell these by the tool's name alone.
    call["mcp"] = call["mcp"] or call["tool"].startswith(MCP_PREFIX)
    if host in hosts.NAMES and call["tool"] == hosts.facts(host).SHELL_TOOL:
        call["shell"] = True
    if call["decision"] == "deny":
        call["outcome"] = "denied"
    return call


def _listed(call: LoggedCall) -> Call:
    return {
        "ts": call["ts"],
        "session": call["session"],
        "host": call["host"],
        "agent": call["agent"],
        "id": call["id"],
        "tool": call["tool"],
        "summary": call["summary"],
        "decision": call["decision"],
        "outcome": call["outcome"],
        "rules": call["rules"],
    }
