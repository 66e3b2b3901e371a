"""Copilot CLI's hook payloads and replies."""

import os
import time

from harness.base import Json, files, fingerprint, jsonl, safe_name
from harness.base.jsonl import object_at, text_at
from harness.hosts import events
from harness.hosts.copilot import COPILOT
from harness.hosts.events import MCP_PREFIX, SHELL_TOOL, Event, EventName, Reply, first_text, last_lines

# Any other argument of the shell tool may ask for more than the line does, such as a way out of the sandbox.
_PLAIN_SHELL_ARGUMENTS = frozenset(("command", "description", "mode", "initial_wait", "shellId"))
_TYPED_SKILL = 'The user explicitly invoked the "'
_NOT_TYPED = ("[harness] Before you stop", "<system_notification>")  # these come as prompts too
_BUILT_IN_SERVER = "github-mcp-server"
# The longest waits, in seconds.
_WAIT_AT_STOP = 0.4  # the payload lacks the reply; what comes later is read by the next hook
_WAIT_AT_COMPACTION = 5.0  # what is missing now is missing from the snapshot, and from what the model is told next


class Payloads(events.Payloads):
    EDIT_TOOLS = ("Edit", "Write")
    SUBJECT_KEYS = ("pattern", "path", "skill", "url", "agent_type")

    def read(self, payload: Json) -> Event:
        event = Event("copilot", payload)
        if event.agent:  # `session_id` is then the subagent's own
            event.session = first_text(payload, "sessionId", "parent_agent_id", "session_id")
        event.transcript = event.transcript or f"{COPILOT.home()}/session-state/{safe_name(event.session)}/events.jsonl"
        if payload.get("source") == "new":
            event.source = "startup"
        if payload.get("timestamp"):  # the same for each file that registers the hook, and for some events a number
            event.run_mark = fingerprint(ascii(payload))
        moment = text_at(payload, "timestamp")
        if moment and not event.agent and ("stop_reason" in payload or "trigger" in payload):
            _await_rows(event.transcript, moment, _WAIT_AT_STOP if "stop_reason" in payload else _WAIT_AT_COMPACTION)
        _fill_prompt(event)
        if "-" in event.tool and not event.tool.startswith(MCP_PREFIX):  # none of the host's own tools has one
            event.tool = _mcp_name(event.tool)
        self.fill_call(event, payload)
        is_plain_line = event.tool == SHELL_TOOL and _PLAIN_SHELL_ARGUMENTS.issuperset(object_at(payload, "tool_input"))
        event.awaits_allow = is_plain_line or event.tool_kind == "mcp"
        if moment and "harness" in event.command:  # others are seldom put to the user, and have no time for this
            event.is_only_such_call = _is_alone_in_its_batch(event.transcript, moment, payload.get("tool_input"))
        return event

    def edited(self, arguments: object) -> list[str]:
        """Some models have `apply_patch` for an edit, whose input is the patch itself."""
        if isinstance(arguments, str):
            from harness.shell.line import patched_files

            return patched_files(arguments)
        path = text_at(arguments, "path")
        return [path] if path else []

    def write(self, event_name: EventName, reply: Reply) -> Json:
        """The host drops most of what stands under `hookSpecificOutput`."""
        standard = super().write(event_name, reply)
        output: Json = {"permissionDecision": "allow"} if reply.allow else {}
        output |= standard.pop("hookSpecificOutput", {}) | standard
        return {key: value for key, value in output.items() if key not in ("hookEventName", "systemMessage")}

    def preamble(self, reply: Reply) -> list[Json]:
        """The host shows nobody a `systemMessage`."""
        return [{"type": "progress", "message": notice} for notice in reply.notices]


def _fill_prompt(event: Event) -> None:
    if event.prompt.startswith(_NOT_TYPED):
        event.prompt = ""
    elif event.prompt.startswith(_TYPED_SKILL):  # the skill's whole text follows
        command = event.prompt.removeprefix(_TYPED_SKILL).partition('"')[0]
        arguments = event.prompt.partition("\nARGUMENTS: ")[2].partition("\n</skill-context>")[0]
        event.prompt = f"{command} {arguments}".strip()
    if event.prompt.startswith("/"):
        event.typed_skills = event.prompt[1:].split()[:1]


def _mcp_name(tool: str) -> str:
    """Return `server-tool` as the other hosts name it. Either part may hold a hyphen, so the settings must tell."""
    root = os.environ.get("COPILOT_PROJECT_DIR", ".")
    paths = (f"{root}/.mcp.json", f"{root}/.github/mcp.json", f"{COPILOT.home()}/mcp-config.json")
    servers = [name for path in paths for name in object_at(files.read_json(path), "mcpServers")]
    fitting = [name for name in (*servers, _BUILT_IN_SERVER) if tool.startswith(f"{name}-")]
    server = max(fitting, key=len, default=tool.partition("-")[0])
    return f"{MCP_PREFIX}{server}__{tool[len(server) + 1 :]}"


# Copilot CLI writes its transcript only once 0.1 s have passed without a new row.
# So a hook sees nothing of a run of quick calls, however long that is, unless it waits.


def _await_rows(transcript: str, moment: str, seconds: float) -> None:
    """Wait until all that happened before the moment is written. The host logs the start of a hook at that time."""
    deadline = time.monotonic() + seconds
    while os.path.isfile(transcript) and time.monotonic() < deadline:
        if time_of(next(last_lines(transcript, files.size(transcript)), b"")) >= moment:  # a half-written row has none
            return
        time.sleep(0.01)


def time_of(line: bytes) -> str:
    """Return a row's time without parsing it. It stands after the row's data."""
    _, found, rest = line.rpartition(b'"timestamp":"')
    return rest.partition(b'"')[0].decode(errors="replace") if found else ""


def _is_alone_in_its_batch(transcript: str, moment: str, arguments: object) -> bool:
    """Return True only if the request whose hooks began at that moment is known to hold one such call."""
    calls: list[Json] = []
    for line in last_lines(transcript):
        if line.startswith(b'{"type":"hook.start"') and time_of(line) >= moment:  # it lists the request's calls
            calls += object_at(object_at(jsonl.parse(line), "data"), "input").get("toolCalls", ())
    return sum(call.get("args") == arguments for call in calls) == 1
