"""Claude Code's hook payloads and replies."""

import os

from harness.base import Json, files
from harness.base.jsonl import number_at, text_at
from harness.hosts import events
from harness.hosts.events import Event, first_text

_HEADLESS_IF_ATTENDED = {"0": True, "1": False}


class Payloads(events.Payloads):
    EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
    SUBJECT_KEYS = ("file_path", "notebook_path", "pattern", "skill", "url", "path", "subagent_type")

    def read(self, payload: Json) -> Event:
        event = Event("claude", payload)
        event.start_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
        event.headless = _HEADLESS_IF_ATTENDED.get(os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", ""))
        # These two are in the status line's payload.
        event.window = number_at(payload.get("context_window"), "context_window_size")
        event.model = event.model or text_at(payload.get("model"), "id")
        if event.source == "fork" and event.transcript:
            from harness.hosts.claude.forks import parent_at_start

            seconds_idle = number_at(payload, "seconds_since_last_response")
            event.parent = parent_at_start(event.transcript, seconds_idle, number_at(payload, "context_tokens"))
        if event.agent and event.transcript:
            event.agent_transcript = f"{event.transcript.removesuffix('.jsonl')}/subagents/agent-{event.agent}.jsonl"
        if event.prompt.startswith("/"):
            event.typed_skills = event.prompt[1:].split()[:1]
        self.fill_call(event, payload)
        return event

    def edited(self, arguments: object) -> list[str]:
        path = first_text(arguments, *self.SUBJECT_KEYS)
        return [path] if path else []

    def expose_command(self, launcher: str) -> str:
        """Put the launcher on the PATH of the agent's shell, through the script that the host runs before a command."""
        if script := os.environ.get("CLAUDE_ENV_FILE"):
            folder = os.path.dirname(launcher).replace("'", "'\\''")
            line = f"\nexport PATH='{folder}':\"$PATH\"\n"
            if line not in files.read_text(script):
                with open(script, "ab") as file:
                    file.write(os.fsencode(line))
        return "harness"
