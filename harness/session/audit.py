"""The audit log: a line before each call, and the transcript's steps after it."""

from __future__ import annotations

from harness.base import clock, files, jsonl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.hosts.events import Event
    from harness.session.folder import Session

_RECENT_BYTES = 16 * 1024


def log_request(session: Session, event: Event, decision: str, rules: list[str]) -> None:
    from harness.base.redact import redacted_line

    if event.call_id and _was_logged(session, event.call_id):
        return
    text = event.command or " ".join(map(session.project.relative, event.edits or [event.subject]))
    if event.command:
        from harness.shell.line import without_contents

        text = without_contents(text)
    row: Json = {"kind": "request", "id": event.call_id, "ts": clock.now(), "session": session.id, "host": event.host}
    row |= {"agent": event.agent or None, "tool": event.tool, "summary": redacted_line(text, 200), "decision": decision}
    jsonl.append(session.audit_log, [row | {"rules": rules} if rules else row])
    if event.agent_transcript:
        session.claim(f"agent-{event.agent}", event.agent_transcript.encode(errors="replace"))


def _was_logged(session: Session, call_id: str) -> bool:
    """Two deliveries at the same moment both write, and readers drop the second."""
    size = files.size(session.audit_log)
    if not size:
        return False
    with open(session.audit_log, "rb", buffering=0) as file:
        file.seek(max(size - _RECENT_BYTES, 0))
        return files.encode({"kind": "request", "id": call_id})[:-2] in file.readall()


def steps(session: Session) -> list[Json]:
    """The session's record without repeats, each call joined with its request. Calls with no outcome come last."""
    rows = [row for row in jsonl.read(session.audit_log) if "kind" in row]
    requests = {str(row.get("id") or row): row for row in reversed(rows) if row["kind"] == "request"}
    record = {str(row.get("id") or row): row for row in rows if row["kind"] != "request"}
    waiting = {key: request for key, request in requests.items() if key not in record}
    for key, call in record.items():
        request = requests.get(key)
        if call.get("unmatched"):  # the last such request before it, which has no outcome of its own
            alike = (each for each, row in waiting.items() if row["tool"] == call["tool"] and row["ts"] <= call["ts"])
            request = waiting.pop(next(alike, ""), None)
        record[key] = call | (request or {})
    everything = [*record.values(), *reversed(waiting.values())]
    return [_settled(session, row) if row["kind"] in ("request", "call") else row for row in everything]


def _settled(session: Session, call: Json) -> Json:
    blank: Json = {
        "session": session.id,
        "host": session.host,
        "agent": None,
        "decision": None,
        "outcome": None,
        "acts": [],
    }
    call = {"ts": "", "tool": "", "summary": ""} | blank | call | {"kind": "call"}
    return call | {"outcome": "denied"} if call["decision"] == "deny" else call


def calls(session: Session) -> list[Json]:
    keys = ("ts", "session", "host", "agent", "id", "tool", "summary", "decision", "outcome")
    found = [step for step in steps(session) if step.get("kind") == "call"]
    found.sort(key=lambda call: str(call["ts"]))
    return [{key: call.get(key) for key in keys} | {"rules": call.get("rules", [])} for call in found]
