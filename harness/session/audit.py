"""The audit log: a request before each call, and the transcript's steps after it."""

from collections.abc import Iterable, Iterator
from typing import cast

from harness import hosts
from harness.base import clock
from harness.base.shapes import (
    CallStep,
    CompactionStep,
    DocStep,
    Json,
    PlanStep,
    PromptStep,
    SkillStep,
    Step,
    TokensStep,
    UndoStep,
)
from harness.hosts.events import Event
from harness.hosts.wire import MCP_PREFIX
from harness.project import slots
from harness.session.folder import AGENT_FLAG, Session
from harness.store import steps as stored_steps
from harness.store.steps import Call, CallFilter, Decision, Request, Span

_LOGGED = ("prompt", "call", "skill", "doc", "compaction", "undo")


class LoggedCall(CallStep):
    decision: Decision | None
    rules: list[str]


LoggedStep = PromptStep | LoggedCall | PlanStep | SkillStep | DocStep | TokensStep | CompactionStep | UndoStep


def request_of(session: Session, event: Event, decision: Decision, rules: list[str]) -> Request:
    mark = "" if event.call_id else event.firing
    summary = _summary_of(session, event)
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


def steps_backwards(session: Session, since: str) -> Iterator[LoggedStep]:
    for row in stored_steps.steps_backwards(session.record, session.id, since):
        yield from _loaded(session, [row])


def corrections(session: Session) -> list[LoggedStep]:
    """Return the calls that the person refused, and the edits that they undid."""
    return _loaded(session, stored_steps.corrections(session.record, session.id))


def calls(session: Session) -> list[Call]:
    return stored_steps.calls(session.record, CallFilter(session=session.id))


def _loaded(session: Session, rows: list[Json]) -> list[LoggedStep]:
    from harness.base.steps import loaded

    shell_tool = hosts.facts(session.host).SHELL_TOOL if session.host in hosts.NAMES else None
    found = cast(list[LoggedStep], list(filter(None, map(loaded, rows))))
    for step in found:
        if step["kind"] == "call":  # a request tells these by the tool's name alone
            step["mcp"] = step["mcp"] or step["tool"].startswith(MCP_PREFIX)
            step["shell"] = step["shell"] or step["tool"] == shell_tool
    return found


def _summary_of(session: Session, event: Event) -> str:
    from harness.base.redact import redacted_line

    if event.command:
        from harness.shell.line import without_contents

        return redacted_line(without_contents(event.command), 200)
    subjects = event.edits or [event.subject]
    return redacted_line(" ".join(map(session.project.relative, subjects)), 200)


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
