"""Copilot CLI's hook payloads and replies."""

import os
import time

from harness.base import Json, files, fingerprint, jsonl, safe_name
from harness.base.jsonl import object_at, text_at
from harness.hosts import events
from harness.hosts.copilot import SHELL_TOOL, home
from harness.hosts.events import Event, EventName, Reply

EDIT_TOOLS: tuple[str, ...] = ("Edit", "Write")
_SUBJECT_KEYS = ("pattern", "path", "skill", "url", "agent_type")
# Any other argument of the shell tool may ask for more than the line does, such as a way out of the sandbox.
_PLAIN_SHELL_ARGUMENTS = frozenset(("command", "description", "mode", "initial_wait", "shellId"))
_TYPED_SKILL = 'The user explicitly invoked the "'
_NOT_TYPED = ("[harness] Before you stop", "<system_notification>")  # these come as prompts too
_BUILT_IN_SERVER = "github-mcp-server"

expose_command = events.as_typed  # no hook can change the PATH of its shell
# The longest waits, in seconds.
WAIT_AT_STOP = 0.4  # the payload lacks the reply; what comes later is read by the next hook
WAIT_AT_COMPACTION = 5.0  # what is missing now is missing from the snapshot, and from what the model is told next
_STAMP = b'"timestamp":"'
_FURTHEST_BACK = 2_000_000  # bytes


def read(payload: Json) -> Event:
    event = Event("copilot")
    events.fill_event(event, payload)
    if event.agent:  # `session_id` is then the subagent's own
        event.session = text_at(payload, "sessionId") or text_at(payload, "parent_agent_id") or event.session
    event.transcript = event.transcript or f"{home()}/session-state/{safe_name(event.session)}/events.jsonl"
    if payload.get("source") == "new":
        event.source = "startup"
    if payload.get("timestamp"):  # it is the same for each file that registers the hook, and for some events a number
        event.run_mark = fingerprint(ascii(payload))
    if moment := text_at(payload, "timestamp"):
        if "stop_reason" in payload and not event.agent:
            await_rows(event.transcript, moment, WAIT_AT_STOP)
        elif "trigger" in payload and not event.agent:
            await_rows(event.transcript, moment, WAIT_AT_COMPACTION)
    _fill_prompt(event)
    if event.tool:
        _fill_call(event, payload)
    if moment and "harness" in event.command:  # others are seldom put to the user, and have no time for this
        event.is_only_such_call = is_alone_in_its_batch(event.transcript, moment, payload.get("tool_input"))
    return event


def _fill_prompt(event: Event) -> None:
    if event.prompt.startswith(_NOT_TYPED):
        event.prompt = ""
    elif event.prompt.startswith(_TYPED_SKILL):  # the skill's whole text follows
        command = event.prompt.removeprefix(_TYPED_SKILL).partition('"')[0]
        arguments = event.prompt.partition("\nARGUMENTS: ")[2].partition("\n</skill-context>")[0]
        event.prompt = f"{command} {arguments}".strip()
    if event.prompt.startswith("/"):
        event.typed_skills = event.prompt[1:].split()[:1]


def _fill_call(event: Event, payload: Json) -> None:
    arguments = object_at(payload, "tool_input")
    if "-" in event.tool and event.tool_kind != "mcp":  # none of the host's own tools has one
        event.tool = _mcp_name(event.tool)
        event.tool_kind = "mcp"
        event.mcp_arguments = arguments
    if event.tool_kind == "mcp":
        event.awaits_allow = True
    elif event.tool in EDIT_TOOLS:
        event.tool_kind = "edit"
        event.edits = [os.path.normpath(os.path.join(event.cwd, path)) for path in edited(payload.get("tool_input"))]
    elif event.tool == SHELL_TOOL or text_at(arguments, "command"):
        event.tool_kind = "shell"
        event.command = text_at(arguments, "command")
        event.awaits_allow = event.tool == SHELL_TOOL and _PLAIN_SHELL_ARGUMENTS.issuperset(arguments)
    else:
        event.subject = subject_of(arguments)


def edited(arguments: object) -> list[str]:
    """Return the paths of an edit. Some models have `apply_patch` for it, whose input is the patch itself."""
    if isinstance(arguments, str):
        from harness.shell.line import patched_files

        return patched_files(arguments)
    path = text_at(arguments, "path")
    return [path] if path else []


def subject_of(arguments: Json) -> str:
    """Return the path, pattern or name that a call is about, and never contents."""
    return next((value for key in _SUBJECT_KEYS if (value := text_at(arguments, key))), "")


def _mcp_name(tool: str) -> str:
    """Return `server-tool` as the other hosts name it. Either part may hold a hyphen, so the settings must tell."""
    root = os.environ.get("COPILOT_PROJECT_DIR", ".")
    paths = (f"{root}/.mcp.json", f"{root}/.github/mcp.json", f"{home()}/mcp-config.json")
    servers = [name for path in paths for name in object_at(files.read_json(path), "mcpServers")]
    fitting = [name for name in (*servers, _BUILT_IN_SERVER) if tool.startswith(f"{name}-")]
    server = max(fitting, key=len, default=tool.partition("-")[0])
    return f"{events.MCP_PREFIX}{server}__{tool[len(server) + 1 :]}"


def write(event_name: EventName, reply: Reply) -> Json:
    """The host drops most of what stands under `hookSpecificOutput`."""
    output: Json = {}
    if reply.deny or reply.ask:
        output["permissionDecision"] = "deny" if reply.deny else "ask"
        output["permissionDecisionReason"] = reply.deny or reply.ask
    elif reply.allow:
        output["permissionDecision"] = "allow"
    if reply.context:
        output["additionalContext"] = "\n\n".join(reply.context)
    if reply.keep_going:
        output |= {"decision": "block", "reason": reply.keep_going}
    return output


def preamble(reply: Reply) -> list[Json]:
    """The host shows nobody a `systemMessage`."""
    return [{"type": "progress", "message": notice} for notice in reply.notices]


# Copilot CLI writes its transcript only once 0.1 s have passed without a new row.
# So a hook sees nothing of a run of quick calls, however long that is, unless it waits.


def await_rows(transcript: str, moment: str, seconds: float) -> None:
    """Wait until all that happened before the moment is written. The host logs the start of a hook at that time."""
    deadline = time.monotonic() + seconds
    while os.path.isfile(transcript) and _last_time(transcript) < moment and time.monotonic() < deadline:
        time.sleep(0.01)


def _last_time(transcript: str) -> str:
    """It is empty while the last row is half written."""
    with open(transcript, "rb", buffering=0) as file:
        line, _ = next(jsonl.lines_backwards(file, 0), (b"", 0))
    return time_of(line)


def time_of(line: bytes) -> str:
    """Return a row's time without parsing it. It stands after the row's data."""
    _, found, rest = line.rpartition(_STAMP)
    return rest.partition(b'"')[0].decode(errors="replace") if found else ""


# The calls of one request, which Copilot CLI's transcript lists when it starts their hooks.


def is_alone_in_its_batch(transcript: str, moment: str, arguments: object) -> bool:
    """Return True only if the request whose hooks began at that moment is known to hold one such call."""
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb", buffering=0) as file:
        starts = [
            line
            for line, _ in jsonl.lines_backwards(file, max(files.size(transcript) - _FURTHEST_BACK, 0))
            if line.startswith(b'{"type":"hook.start"') and time_of(line) >= moment
        ]
    inputs = [jsonl.object_at(jsonl.object_at(jsonl.parse(line), "data"), "input") for line in starts]
    return sum(call.get("args") == arguments for each in inputs for call in each.get("toolCalls", ())) == 1
