"""Codex's hook payloads and replies. Its commands run in a login shell, which resets PATH."""

from harness.base import Json
from harness.base.jsonl import text_at
from harness.hosts import events
from harness.hosts.codex import PATCH_TOOL, plain_tool_name
from harness.hosts.events import Event


class Payloads(events.Payloads):
    EDIT_TOOLS = (PATCH_TOOL,)

    def read(self, payload: Json) -> Event:
        event = Event("codex", payload)
        event.tool = plain_tool_name(event.tool)
        if event.agent:  # the session is the parent's, but the transcript is the child's
            event.agent_transcript = event.transcript
            event.transcript = ""
        event.typed_skills = [word[1:].rstrip(".,:;!?") for word in event.prompt.split() if word.startswith("$")]
        self.fill_call(event, payload)
        return event

    def edited(self, arguments: object) -> list[str]:
        from harness.shell.line import patched_files

        return patched_files(text_at(arguments, "command"))
