"""Codex's hook payloads and replies."""

import os

from harness.base import Json
from harness.base.jsonl import text_at
from harness.hosts import events
from harness.hosts.codex import PATCH_TOOL, SHELL_TOOL, plain_tool_name
from harness.hosts.events import Event

EDIT_TOOLS: tuple[str, ...] = (PATCH_TOOL,)

write = events.standard_output
preamble = events.no_preamble
expose_command = events.as_typed  # commands run in a login shell, which resets PATH


def read(payload: Json) -> Event:
    event = Event("codex")
    events.fill_event(event, payload)
    event.tool = plain_tool_name(event.tool)
    if event.agent:  # the session is the parent's, but the transcript is the child's
        event.agent_transcript = event.transcript
        event.transcript = ""
    event.typed_skills = [word[1:].rstrip(".,:;!?") for word in event.prompt.split() if word.startswith("$")]
    command = text_at(payload.get("tool_input"), "command")
    if event.tool == PATCH_TOOL:
        from harness.shell.line import patched_files

        event.tool_kind = "edit"
        event.edits = [os.path.normpath(os.path.join(event.cwd, path)) for path in patched_files(command)]
    elif event.tool == SHELL_TOOL or (command and event.tool_kind != "mcp"):
        event.tool_kind = "shell"
        event.command = command
    return event
