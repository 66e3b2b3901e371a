"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.jsonl import number_at, object_at, text_at
from harness.hosts.events import Event
from harness.hosts.wire import standard_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SUBJECT_KEYS = ("file_path", "notebook_path", "pattern", "skill", "url", "path", "subagent_type")

write = standard_output


def subject_of(tool: str, arguments: Json) -> str:
    """Never contents. An MCP tool's arguments could hold anything."""
    keys = () if tool.startswith("mcp__") else _SUBJECT_KEYS
    return next((value for key in keys if (value := text_at(arguments, key))), "")


def read(payload: Json) -> Event:
    event = Event("claude", payload)
    event.start_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
    event.window = number_at(object_at(payload, "context_window"), "context_window_size")
    event.headless = {"0": True, "1": False}.get(os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", ""))
    event.model = event.model or text_at(payload.get("model"), "id")  # the status line's form
    if event.agent and event.transcript:
        event.agent_transcript = f"{event.transcript.removesuffix('.jsonl')}/subagents/agent-{event.agent}.jsonl"
    if event.prompt.startswith("<task-notification>"):
        event.prompt = ""
    elif event.prompt.startswith("/"):
        event.typed_skills = event.prompt[1:].split()[:1]
    arguments = object_at(payload, "tool_input")
    if event.tool == "Bash":
        event.command = text_at(arguments, "command")
    elif event.tool in EDIT_TOOLS:
        event.edits = [os.path.normpath(os.path.join(event.cwd, subject_of(event.tool, arguments)))]
    else:
        event.subject = subject_of(event.tool, arguments)
    return event


def expose_command(launcher: str) -> str:
    script = os.environ.get("CLAUDE_ENV_FILE")
    if not script:
        return "harness"
    folder = os.path.dirname(launcher).replace("'", "'\\''")
    line = f"\nexport PATH='{folder}':\"$PATH\"\n"
    if line not in files.read_text(script):
        with open(script, "ab") as file:
            file.write(os.fsencode(line))
    return "harness"
