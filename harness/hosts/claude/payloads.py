"""Claude Code's hook payloads and replies."""

import os

from harness.base import Json, files
from harness.base.jsonl import number_at, object_at, text_at
from harness.hosts import events
from harness.hosts.claude import SHELL_TOOL
from harness.hosts.events import Event

EDIT_TOOLS: tuple[str, ...] = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SUBJECT_KEYS = ("file_path", "notebook_path", "pattern", "skill", "url", "path", "subagent_type")
_HEADLESS_IF_ATTENDED = {"0": True, "1": False}

write = events.standard_output
preamble = events.no_preamble


def read(payload: Json) -> Event:
    event = Event("claude")
    events.fill_event(event, payload)
    event.start_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
    event.headless = _HEADLESS_IF_ATTENDED.get(os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", ""))
    # These two are in the status line's payload.
    event.window = number_at(object_at(payload, "context_window"), "context_window_size")
    event.model = event.model or text_at(payload.get("model"), "id")
    if event.source == "fork" and event.transcript:
        from harness.hosts.claude.forks import parent_at_start

        seconds_idle = number_at(payload, "seconds_since_last_response")
        event.parent = parent_at_start(event.transcript, seconds_idle, number_at(payload, "context_tokens"))
    if event.agent and event.transcript:
        event.agent_transcript = f"{event.transcript.removesuffix('.jsonl')}/subagents/agent-{event.agent}.jsonl"
    if event.prompt.startswith("/"):
        event.typed_skills = event.prompt[1:].split()[:1]
    _fill_call(event, object_at(payload, "tool_input"))
    return event


def _fill_call(event: Event, arguments: Json) -> None:
    command = text_at(arguments, "command")
    if event.tool == SHELL_TOOL or (command and event.tool_kind != "mcp"):  # Monitor runs one too
        event.tool_kind = "shell"
        event.command = command
    elif event.tool in EDIT_TOOLS:
        event.tool_kind = "edit"
        if path := subject_of(event.tool, arguments):
            event.edits = [os.path.normpath(os.path.join(event.cwd, path))]
    else:
        event.subject = subject_of(event.tool, arguments)


def subject_of(tool: str, arguments: Json) -> str:
    """Return the path, pattern or name that a call is about, and never contents."""
    if tool.startswith(events.MCP_PREFIX):  # its arguments could hold anything
        return ""
    return next((value for key in _SUBJECT_KEYS if (value := text_at(arguments, key))), "")


def expose_command(launcher: str) -> str:
    """Put the launcher on the PATH of the agent's shell, through the script that the host runs before a command."""
    if script := os.environ.get("CLAUDE_ENV_FILE"):
        folder = os.path.dirname(launcher).replace("'", "'\\''")
        line = f"\nexport PATH='{folder}':\"$PATH\"\n"
        if line not in files.read_text(script):
            with open(script, "ab") as file:
                file.write(os.fsencode(line))
    return "harness"
