"""A hook's input and output in host-neutral terms."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from harness.base import Json, files
from harness.base.jsonl import lines_backwards, object_at, parse, text_at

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
SHELL_TOOL = "Bash"  # every host's name for the tool that runs a command line
MCP_PREFIX = "mcp__"
CURSOR = "Cursor"
OTHER_CALLER = "VS Code or another program"
_KEYS_OF_OTHER_CALLERS = ("timestamp", "hookEventName", "sessionId", "conversation_id")
SALVAGED_BYTES = 64 * 1024
_SHORT_FIELD = rb'"\w{1,40}"\s{0,9}:\s{0,9}"(?:[^"\\]|\\.){0,4096}"'
_AUTOMATIC = (
    "<task-notification",
    "<agent-notification",
    "<subagent_notification",
    "<teammate-message",
    "<cross-session-message",
    "<heartbeat",
    "<tick>",
    "<scheduled-task",
    "<local-command-",
    "<bash-",
    "<user_shell_command",
    "<user_action",
    "<turn_aborted",
    "<hook_prompt",
    "<skill>\n<name>",
    "[Request interrupted by user",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
    "Another Claude session sent a message",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
)
_CONTEXT_TAGS = (
    "ide_",
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "user-prompt-submit-hook",
    "environment_context",
    "user_instructions",
    "recommended_plugins",
    "goal_context",
    "codex_internal_context",
    "in-app-browser-context",
)
_CONTEXT_ELEMENT = rf"(?s)<((?:{'|'.join(_CONTEXT_TAGS)})\w*)[^<>]*>.*?</\1>"
_TASK_RECORD = r'(?s)\{"task_id":.*"task_type":"\w+".*\}\s*'  # of a background task; it passes through the prompt queue
_PASTE_TAG = r"</?pasted_content[^<>]*>"
_REQUEST_HEADINGS = ("\n## My request for Codex:", "\n## My request:")


class Event:
    """What a host told a hook. Its `Payloads.read` adds to what the shared keys say. What it did not say is empty."""

    def __init__(self, host: str, payload: Json | None = None) -> None:
        payload = payload or {}
        self.host = host
        self.session = text_at(payload, "session_id")
        self.transcript = text_at(payload, "transcript_path")
        self.cwd = text_at(payload, "cwd") or os.getcwd()
        self.start_folder = ""  # where the host was started
        self.source: Source = payload["source"] if payload.get("source") in get_args(Source) else ""
        self.parent = ""  # the session that a fork starts from, where only this event can tell
        self.agent = text_at(payload, "agent_id")  # the subagent that caused the event
        self.agent_transcript = ""
        self.model = text_at(payload, "model")
        self.window: int | None = None
        self.headless: bool | None = None  # None if only the transcript tells
        self.prompt = typed_part(text_at(payload, "prompt"))
        self.typed_skills: list[str] = []
        self.last_reply = text_at(payload, "last_assistant_message")
        self.continued = bool(payload.get("stop_hook_active"))  # a hook has already kept this turn going
        self.call_id = text_at(payload, "tool_use_id")
        self.tool = text_at(payload, "tool_name")  # the host's name for it, to show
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


class Payloads(ABC):
    """A host's hook payloads and replies. This is the part of the wire format that several hosts share."""

    EDIT_TOOLS: tuple[str, ...]  # its names for the tools that write a file
    SUBJECT_KEYS: tuple[str, ...] = ()  # the arguments that say what a call is about, and never hold contents

    @abstractmethod
    def read(self, payload: Json) -> Event:
        """Return a hook's input in neutral terms."""

    @abstractmethod
    def edited(self, arguments: object) -> list[str]:
        """Return the paths in an edit tool's input."""

    def fill_call(self, event: Event, payload: Json) -> None:
        arguments = object_at(payload, "tool_input")
        command = text_at(arguments, "command")
        if event.tool.startswith(MCP_PREFIX):
            event.tool_kind = "mcp"
            event.mcp_arguments = arguments
        elif event.tool in self.EDIT_TOOLS:
            event.tool_kind = "edit"
            paths = self.edited(payload.get("tool_input"))
            event.edits = [os.path.normpath(os.path.join(event.cwd, path)) for path in paths]
        elif event.tool == SHELL_TOOL or command:  # Claude Code's Monitor runs one too
            event.tool_kind = "shell"
            event.command = command
        else:
            event.subject = first_text(arguments, *self.SUBJECT_KEYS)

    def write(self, event_name: EventName, reply: Reply) -> Json:
        """Return what the hook prints. If that is empty, it prints nothing."""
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

    def preamble(self, reply: Reply) -> list[Json]:
        """Return the lines that it prints before that."""
        return []

    def expose_command(self, launcher: str) -> str:
        """Let the agent's shell find harness, and return what the agent must type. Few hosts let a hook set PATH."""
        return as_typed(launcher)


def caller_of(payload: Json, registered: str) -> str:
    """Return the host that ran the hook which is registered for this one. It may be a program that is no host.

    The payload goes first, since a program that was started from another's shell has that one's variables.
    """
    if registered == "codex":  # no other program reads its files
        return registered
    if "cursor_version" in payload:
        return CURSOR
    is_from_copilots_shell = "COPILOT_AGENT_SESSION_ID" in os.environ and "COPILOT_PROJECT_DIR" not in os.environ
    if "timestamp" in payload and os.environ.get("COPILOT_CLI") == "1" and not is_from_copilots_shell:
        return "copilot"
    return OTHER_CALLER if any(key in payload for key in _KEYS_OF_OTHER_CALLERS) else registered


def folder_of_caller(payload: Json) -> str:
    """Return where a program that is no host works. Cursor's payloads need not say."""
    return text_at(payload, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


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


def last_lines(transcript: str, most_bytes: int = 2_000_000) -> Iterator[bytes]:
    """Yield the lines at a transcript's end, the last first. One that cannot be read has none."""
    if files.is_readable(transcript):
        with open(transcript, "rb", buffering=0) as file:
            yield from (line for line, _ in lines_backwards(file, max(files.size(transcript) - most_bytes, 0)))


def first_text(row: object, *keys: str) -> str:
    return next((text for key in keys if (text := text_at(row, key))), "")


def joined_text(content: object) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")))
    return content if isinstance(content, str) else ""


def as_typed(launcher: str) -> str:
    """Return the launcher's whole path, quoted if need be, for a shell whose PATH a hook cannot change."""
    if all(character.isalnum() or character in "/._-" for character in launcher):
        return launcher
    escaped = "".join(f"\\{character}" if character in '"$`\\' else character for character in launcher)
    return f'"{escaped}"'


def typed_part(message: str) -> str:
    """Return the person's own words, without what a host, an editor or an automation put into the same message."""
    text = message
    if "<" in message:  # a tag that is only mentioned stays
        text = re.sub(_PASTE_TAG, "", re.sub(_CONTEXT_ELEMENT, "", message))
    start = text.lstrip()
    if start.startswith(_AUTOMATIC) or (start.startswith("Automation: ") and "\nAutomation ID: " in start):
        return ""
    if start.startswith("{") and re.fullmatch(_TASK_RECORD, start):
        return ""
    if start.startswith("# "):  # an editor's list of open tabs, selections or attached files
        for heading in _REQUEST_HEADINGS:
            text = text.rpartition(heading)[2]
    return text if text == message and start else text.strip()


# What the hosts tell an MCP server about who is calling, in a request's `_meta`.


def mcp_call_id(meta: object) -> str:
    """Return the id under which PreToolUse saw this call, or "" if the client gives none."""
    return first_text(meta, "claudecode/toolUseId", "callId")  # Claude Code's and Codex's


def mcp_session_id(meta: object) -> str:
    return text_at(meta, "sessionId")  # Codex's
