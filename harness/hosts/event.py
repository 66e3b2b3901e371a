"""A hook's input and output in host-neutral terms, and the part of the wire format that the hosts share."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

EVENTS = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "pre-compact": "PreCompact",
    "session-end": "SessionEnd",
}
OUTPUT_LIMIT = 9000  # UTF-8 bytes; the hosts cut at 10,000


class Event:
    def __init__(self, host: str, payload: Json) -> None:
        self.host = host
        self.session = text_at(payload, "session_id")
        self.transcript = text_at(payload, "transcript_path")
        self.cwd = text_at(payload, "cwd") or os.getcwd()
        self.start_folder = ""  # where the host was started, if it says
        self.source = text_at(payload, "source")  # startup, resume, clear, compact or fork
        self.agent = text_at(payload, "agent_id")
        self.agent_transcript = ""
        self.model = text_at(payload, "model")
        self.window: int | None = None
        self.headless: bool | None = None  # None if only the transcript tells
        self.prompt = text_at(payload, "prompt")
        self.typed_skills: list[str] = []
        self.last_reply = text_at(payload, "last_assistant_message")
        self.continued = bool(payload.get("stop_hook_active"))
        self.call_id = text_at(payload, "tool_use_id")
        self.tool = text_at(payload, "tool_name")
        self.command = ""  # of a shell call
        self.edits: list[str] = []  # absolute paths, of an edit tool's call
        self.subject = ""  # what any other call is about: a path, a pattern or a name


class Reply:
    def __init__(self) -> None:
        self.context: list[str] = []  # for the model
        self.notices: list[str] = []  # for the user
        self.deny = ""  # refuses a tool call
        self.ask = ""  # puts a tool call to the user
        self.keep_going = ""  # asks the agent for one more step at Stop


def text_at(row: object, key: str) -> str:
    value = row.get(key) if isinstance(row, dict) else None
    return value if isinstance(value, str) else ""


def object_at(row: object, key: str) -> Json:
    value = row.get(key) if isinstance(row, dict) else None
    return value if isinstance(value, dict) else {}


def number_at(row: object, key: str) -> int | None:
    value = row.get(key) if isinstance(row, dict) else None
    return value if type(value) is int else None


def joined_text(content: object) -> str:
    """A message's content is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")))
    return content if isinstance(content, str) else ""


def standard_output(event_name: str, reply: Reply) -> Json:
    output: Json = {}
    specific: Json = {}
    if reply.deny or reply.ask:
        specific["permissionDecision"] = "deny" if reply.deny else "ask"
        specific["permissionDecisionReason"] = reply.deny or reply.ask
    if reply.context:
        specific["additionalContext"] = "\n\n".join(reply.context)
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": EVENTS[event_name], **specific}
    if reply.notices:
        output["systemMessage"] = "\n".join(reply.notices)
    if reply.keep_going:
        output |= {"decision": "block", "reason": reply.keep_going}
    return output
