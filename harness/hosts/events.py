"""A hook's input and output in host-neutral terms, and the part of the wire format that the hosts share."""

from __future__ import annotations

import os

from harness.base.jsonl import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

EVENTS = ("session-start", "user-prompt-submit", "pre-tool-use", "post-tool-use", "stop", "pre-compact", "session-end")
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
