"""What the record keeps of steps: the audit log, and history."""

from collections.abc import Callable, Iterable
from typing import cast

from harness import hosts
from harness.base import Json, clock
from harness.base.files import SCRATCH_FOLDERS
from harness.base.redact import redacted_line
from harness.base.steps import TOOK_EFFECT, CallStep, LoggedBesideCalls, Step, loaded, may_have_written, stored
from harness.hosts.events import MCP_PREFIX, Event
from harness.project import Project, slots
from harness.session import AGENT_FLAG, Session
from harness.store import record as records
from harness.store import sessions
from harness.store import steps as stored_steps
from harness.store.steps import Call, CallFilter, Decision, Edit, PartKind, Request, Span, StoredPart

_LOGGED = ("prompt", "call", "skill", "doc", "compaction", "undo")


# The audit log: a request before each call, and the transcript's steps after it.


class LoggedCall(CallStep):
    decision: Decision | None
    rules: list[str]


LoggedStep = LoggedCall | LoggedBesideCalls


def request_of(session: Session, event: Event, decision: Decision, rules: list[str]) -> Request:
    if event.command:
        from harness.shell.line import without_contents

        subject = without_contents(event.command)
    else:
        subject = " ".join(map(session.project.relative, event.edits or [event.subject]))
    summary = redacted_line(subject, 200)
    mark = "" if event.call_id else event.run_mark
    return Request(clock.now(), event.call_id, event.tool, summary, event.agent or None, decision, rules, mark)


def log_request(session: Session, event: Event, request: Request) -> None:
    with session.record.writing():
        session.mark_active()
        stored_steps.add_request(session.record, session.id, request)
        if event.agent:
            session.claim(f"{AGENT_FLAG}{event.agent}", event.agent_transcript)


def log_steps(session: Session, steps: Iterable[Step], replacing: Span | None = None) -> None:
    """Log those that readers need, unless the log is off. They take the place of those in the span."""
    if not slots.wants(slots.current(session.project), "audit"):
        return
    if replacing:
        stored_steps.drop_steps(session.record, session.id, replacing)
    stored_steps.add_steps(session.record, session.id, [_row_of(step) for step in steps if _is_worth_logging(step)])


def steps(session: Session, since: str = "") -> list[LoggedStep]:
    """Return the session's steps in order. Calls with no outcome come last."""
    return _loaded(session, stored_steps.steps(session.record, session.id, since))


def corrections(session: Session) -> list[LoggedStep]:
    """Return the calls that the person refused, and the edits that they undid."""
    return _loaded(session, stored_steps.corrections(session.record, session.id))


def calls(session: Session) -> list[Call]:
    return stored_steps.calls(session.record, CallFilter(session=session.id))


def _loaded(session: Session, rows: list[Json]) -> list[LoggedStep]:
    shell_tool = hosts.facts(session.host).SHELL_TOOL if session.host in hosts.NAMES else None
    found = cast(list[LoggedStep], list(filter(None, map(loaded, rows))))
    for step in found:
        if step["kind"] == "call":  # a request tells these by the tool's name alone
            step["mcp"] = step["mcp"] or step["tool"].startswith(MCP_PREFIX)
            step["shell"] = step["shell"] or step["tool"] == shell_tool
    return found


def _is_worth_logging(step: Step) -> bool:
    if step["inherited"]:
        return False
    if step["kind"] == "tokens":
        return bool(step["used"])
    if step["kind"] == "plan":
        return step["replace"]
    return step["kind"] in _LOGGED


def _row_of(step: Step) -> dict[str, object]:
    from harness.session.quoting import prompt_line

    row = stored(step)
    if step["kind"] == "prompt":
        row["text"] = prompt_line(step["text"])
    return row


# Writing history: what it keeps of each step.


def add_history(project: Project, session_id: str, parts: list[StoredPart], replacing: Span | None = None) -> None:
    """Add to a session's history, unless it was forgotten or history is off, in place of those in the span."""
    if not parts or not slots.wants(slots.current(project), "history"):
        return
    record = records.of(project)
    with record.writing():
        if sessions.is_forgotten(record, session_id):
            return
        if replacing:
            stored_steps.drop_parts(record, session_id, replacing)
        stored_steps.add_parts(record, session_id, parts)


def add_edits(session: Session, steps: Iterable[Step], relative: Callable[[str], str]) -> None:
    """Keep the hashes of the lines that the calls added, unless history is off."""
    edits = [
        Edit(session.id, step["ts"], step["id"], relative(path), hashes)
        for step in steps
        if step["kind"] == "call" and not step["inherited"] and may_have_written(step)
        for path, hashes in step["added"].items()
        if hashes
    ]
    if edits and slots.wants(slots.current(session.project), "history"):
        stored_steps.add_edits(session.record, edits)


def parts_of(step: Step, relative: Callable[[str], str]) -> list[StoredPart]:
    """Return what history keeps of a step. `relative` gives a path within the project."""
    if step["inherited"]:
        return []
    ts = step["ts"]
    match step["kind"]:
        case "prompt":
            return [{"kind": "prompt", "ts": ts, "text": step["text"], "origin": step["origin"]}]
        case "reply":
            return [{"kind": "reply", "ts": ts, "text": step["text"], "final": step["final"]}]
        case "label" if step["label"] != "pr-link":
            kind: PartKind = "title" if step["label"] == "name" else step["label"]
            return [{"kind": kind, "ts": ts, "text": step["text"]}]
        case "plan":
            return [{"kind": "task", "ts": ts, "text": text} for text, _ in step["items"].values() if text]
        case "call":
            return _parts_of_call(step, relative)
        case "nudge":
            return [{"kind": "nudge", "ts": ts, "text": ""}]
        case "rewind":
            return [{"kind": "rewind", "ts": ts, "text": "", "prompts": step["prompts"]}]
    return []


def _parts_of_call(call: CallStep, relative: Callable[[str], str]) -> list[StoredPart]:
    ts = call["ts"]
    parts: list[StoredPart] = []
    if call["outcome"] in TOOK_EFFECT:
        parts += [{"kind": "edit", "ts": ts, "text": relative(path)} for path in call["edits"]]
        if call["defines"]:
            parts.append({"kind": "names", "ts": ts, "text": " ".join(call["defines"])})
    if not _commits_in_a_scratch_folder(call, relative):
        parts += _messages_of(call)
    if call["outcome"] in ("failed", "not_found"):
        subject = " ".join(map(relative, call["edits"] + call["reads"])) or call["summary"]
        text = call["summary"] if call["shell"] else f"{call['tool']} {subject}".strip()
        parts.append({"kind": "failure", "ts": ts, "text": text, "errors": call["errors"]})
    for part in parts:
        part["call"] = call["id"]
        if call["agent"]:
            part["agent"] = call["agent"]
    return parts


def _commits_in_a_scratch_folder(call: CallStep, relative: Callable[[str], str]) -> bool:
    """Tell whether it was only a trial, in a repository that is not the project's."""
    folders = [deed["folder"] for deed in call["deeds"] if deed["words"][:2] == ["git", "commit"]]
    return bool(folders) and all(relative(f"{folder}/.git").startswith(SCRATCH_FOLDERS) for folder in folders)


def _messages_of(call: CallStep) -> list[StoredPart]:
    """Return the commits and pull requests that were made, also by a line that failed afterwards."""
    parts: list[StoredPart] = []
    made: dict[PartKind, str] = {"commit": call["commit"], "pr": call["pull_request"]}
    commits = [words for words in call["runs"] if words[:2] == ["git", "commit"]]
    for kind, ref in made.items():
        texts = [message["text"] for message in call["messages"] if message["kind"] == kind]
        if ref or (texts and call["outcome"] in TOOK_EFFECT):
            parts += [{"kind": kind, "ts": call["ts"], "text": text} for text in texts or [""]]
            parts[-1]["ref"] = ref
            if kind == "commit" and call["commit_branch"]:
                parts[-1]["branch"] = call["commit_branch"]
            if kind == "commit" and commits and "--amend" in commits[-1]:
                parts[-1]["amends"] = True
    return parts
