"""The part of the wire format that several hosts share."""

from __future__ import annotations

import os

from harness.base.deferred import re
from harness.base.jsonl import object_at, parse, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.hosts.events import Event, Reply
    from harness.hosts.shapes import EventName, Source

EVENT_TITLES: dict[EventName, str] = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "pre-compact": "PreCompact",
    "session-end": "SessionEnd",
}
MCP_PREFIX = "mcp__"
SALVAGED_BYTES = 64 * 1024
_SHORT_FIELD = rb'"\w{1,40}"\s{0,9}:\s{0,9}"(?:[^"\\]|\\.){0,4096}"'
_SOURCES: tuple[Source, ...] = ("startup", "resume", "clear", "compact", "fork")


def fill_event(event: Event, payload: Json) -> None:
    """Set what the shared keys of a payload say."""
    event.session = text_at(payload, "session_id")
    event.transcript = text_at(payload, "transcript_path")
    event.cwd = text_at(payload, "cwd") or os.getcwd()
    event.source = next((source for source in _SOURCES if source == payload.get("source")), "")
    event.agent = text_at(payload, "agent_id")
    event.model = text_at(payload, "model")
    if message := text_at(payload, "prompt"):
        from harness.hosts.words import typed_part  # other events have no time for it

        event.prompt = typed_part(message)
    event.last_reply = text_at(payload, "last_assistant_message")
    event.continued = bool(payload.get("stop_hook_active"))
    event.call_id = text_at(payload, "tool_use_id")
    event.tool = text_at(payload, "tool_name")
    if event.tool.startswith(MCP_PREFIX):
        event.tool_kind = "mcp"
        event.mcp_arguments = object_at(payload, "tool_input")


def salvaged(start: bytes, end: bytes) -> Json:
    """Return the short texts at both ends of a payload that is too large to parse, as its own and as its call's."""
    fields: Json = {}
    for piece in (start[:SALVAGED_BYTES], end[-SALVAGED_BYTES:]):
        for field in re.findall(_SHORT_FIELD, piece):
            fields = (parse(b"{" + field + b"}") or {}) | fields
    return fields | {"tool_input": fields}


def joined_text(content: object) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")))
    return content if isinstance(content, str) else ""


def standard_output(event_name: EventName, reply: Reply) -> Json:
    """Return a reply as the JSON that a hook prints."""
    output: Json = {}
    specific: Json = {}
    if reply.deny or reply.ask:
        specific["permissionDecision"] = "deny" if reply.deny else "ask"
        specific["permissionDecisionReason"] = reply.deny or reply.ask
    if reply.context:
        specific["additionalContext"] = "\n\n".join(reply.context)
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": EVENT_TITLES[event_name], **specific}
    if reply.notices:
        output["systemMessage"] = "\n".join(reply.notices)
    if reply.keep_going:
        output |= {"decision": "block", "reason": reply.keep_going}
    return output
