"""A hook's input and output in host-neutral terms."""

import os
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from harness.base import Json
from harness.base.jsonl import object_at, parse, text_at

OUTPUT_LIMIT = 9000  # UTF-8 bytes; the hosts cut at 10,000


EventName = Literal[
    "session-start",
    "user-prompt-submit",
    "pre-tool-use",
    "post-tool-use",
    "stop",
    "pre-compact",
    "session-end",
    "subagent-start",
    "permission-request",
]
EVENTS: tuple[EventName, ...] = get_args(EventName)

Source = Literal["startup", "resume", "clear", "compact", "fork", ""]
"""Why a session starts. Empty for any other event, and for a reason that we do not know."""

ToolKind = Literal["shell", "edit", "mcp", "other"]

TemplateValues = Mapping[str, Any]
"""The variables of the templates in `cli_configs/`."""
EVENT_TITLES: dict[EventName, str] = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "pre-compact": "PreCompact",
    "session-end": "SessionEnd",
    "subagent-start": "SubagentStart",
}
MCP_PREFIX = "mcp__"
CURSOR = "Cursor"
OTHER_CALLER = "VS Code or another program"
_KEYS_OF_OTHER_CALLERS = ("timestamp", "hookEventName", "sessionId", "conversation_id")
SALVAGED_BYTES = 64 * 1024
_SHORT_FIELD = rb'"\w{1,40}"\s{0,9}:\s{0,9}"(?:[^"\\]|\\.){0,4096}"'
_SOURCES: tuple[Source, ...] = ("startup", "resume", "clear", "compact", "fork")
_CALL_KEYS = ("claudecode/toolUseId", "callId")  # Claude Code's and Codex's
_SESSION_KEY = "sessionId"  # Codex's


class Event:
    """What a host told a hook. The host's `payloads.read` fills it in, and what it did not say is empty."""

    def __init__(self, host: str) -> None:
        self.host = host
        self.session = ""
        self.transcript = ""
        self.cwd = ""
        self.start_folder = ""  # where the host was started
        self.source: Source = ""
        self.parent = ""  # the session that a fork starts from, where only this event can tell
        self.agent = ""  # the subagent that caused the event
        self.agent_transcript = ""
        self.model = ""
        self.window: int | None = None
        self.headless: bool | None = None  # None if only the transcript tells
        self.prompt = ""
        self.typed_skills: list[str] = []
        self.last_reply = ""
        self.continued = False  # a hook has already kept this turn going
        self.call_id = ""
        self.tool = ""  # the host's name for it, to show
        self.tool_kind: ToolKind = "other"
        self.command = ""  # of a shell call
        self.edits: list[str] = []  # absolute paths, of an edit tool's call
        self.subject = ""  # what any other call is about: a path, a pattern or a name
        self.mcp_arguments: Json = {}  # for the guards alone, since they could hold anything
        self.awaits_allow = False  # the host has no setting that lets this call run unprompted, but heeds `Reply.allow`
        self.run_mark = ""  # where a host runs a hook once for each file that has it: the same in each of those runs
        self.is_only_such_call = False  # it is known that no other call has this `run_mark`
        self.oversized = False  # only the ends of the payload were read


class Reply:
    """What a hook answers."""

    def __init__(self) -> None:
        self.context: list[str] = []  # for the model
        self.notices: list[str] = []  # for the user
        self.deny = ""  # refuses a tool call
        self.ask = ""  # puts a tool call to the user
        self.allow = False  # runs a tool call without a prompt, unless it is refused or put to the user
        self.keep_going = ""  # asks the agent for one more step at Stop


Doing = Literal["work", "permission", "question", "prompt"]
"""What a live session does: it works, or waits for one of these."""


class SignOfLife(NamedTuple):
    """What a host's own files show of a session. None is what they do not show."""

    is_open: bool | None
    doing: Doing | None = None


# The part of the wire format that several hosts share.


def caller_of(payload: Json, registered: str) -> str:
    """Return the host that ran the hook which is registered for this one. It may be a program that is no host.

    The payload goes first, since a program that was started from another's shell has that one's variables.
    """
    if registered == "codex":  # no other program reads its files
        return registered
    if "cursor_version" in payload:
        return CURSOR
    if "timestamp" in payload and _is_run_by_copilot():
        return "copilot"
    return OTHER_CALLER if any(key in payload for key in _KEYS_OF_OTHER_CALLERS) else registered


def _is_run_by_copilot() -> bool:
    is_from_its_shell = "COPILOT_AGENT_SESSION_ID" in os.environ and "COPILOT_PROJECT_DIR" not in os.environ
    return os.environ.get("COPILOT_CLI") == "1" and not is_from_its_shell


def folder_of_caller(payload: Json) -> str:
    """Return where a program that is no host works. Cursor's payloads need not say."""
    return text_at(payload, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


def fill_event(event: Event, payload: Json) -> None:
    """Set what the shared keys of a payload say."""
    event.session = text_at(payload, "session_id")
    event.transcript = text_at(payload, "transcript_path")
    event.cwd = text_at(payload, "cwd") or os.getcwd()
    event.source = next((source for source in _SOURCES if source == payload.get("source")), "")
    event.agent = text_at(payload, "agent_id")
    event.model = text_at(payload, "model")
    if message := text_at(payload, "prompt"):
        from harness.hosts.parsing import typed_part  # other events have no time for it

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


def salvaged_head(start: bytes) -> Json:
    """Return those of them that stand before the call's input, and so are surely the payload's own."""
    return salvaged(start.partition(b'"tool_input"')[0], b"")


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


def no_preamble(reply: Reply) -> list[Json]:
    return []


def as_typed(launcher: str) -> str:
    """Return the launcher's whole path, quoted if need be, for a shell whose PATH a hook cannot change."""
    if all(character.isalnum() or character in "/._-" for character in launcher):
        return launcher
    escaped = "".join(f"\\{character}" if character in '"$`\\' else character for character in launcher)
    return f'"{escaped}"'


# What the hosts tell an MCP server about who is calling, in a request's `_meta`.


def mcp_call_id(meta: object) -> str:
    """Return the id under which PreToolUse saw this call, or "" if the client gives none."""
    return next((found for key in _CALL_KEYS if (found := text_at(meta, key))), "")


def mcp_session_id(meta: object) -> str:
    return text_at(meta, _SESSION_KEY)
