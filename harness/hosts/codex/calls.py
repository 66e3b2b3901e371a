"""Codex's tool calls as steps. A rollout has finished items, and in older versions only the raw call and its output."""

from __future__ import annotations

import re

from harness.base import jsonl
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redact, redacted_line
from harness.hosts import parsing
from harness.hosts.codex import code_mode
from harness.hosts.wire import joined_text
from harness.shell import argv
from harness.shell import steps as shell_steps
from harness.shell.patches import patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Outcome, Step

_SHELL_TOOLS = ("exec_command", "shell", "shell_command")


def command_ended(item: Json, state: Json) -> list[Step]:
    call = _shell_call(item.get("command"), _folder(text_at(item, "cwd")) or _cwd(state))
    succeeded = item["exit_code"] == 0 if item.get("exit_code") is not None else item.get("status") == "completed"
    shell_steps.finish(call, succeeded=succeeded, output=text_at(item, "aggregated_output"))
    return _ended(call, item, state)


def patch_ended(item: Json, state: Json) -> list[Step]:
    changes = object_at(item, "changes")
    moved = [target for change in changes.values() if (target := text_at(change, "move_path"))]
    call = _patch_call([*changes, *moved], _cwd(state))
    added = [path for path, change in changes.items() if text_at(change, "type") == "add"]
    call["created"] = _patch_call(added + moved, _cwd(state))["edits"]
    call["digest"] = shell_steps.digest(changes)
    call["outcome"] = "ok" if item.get("success", item.get("status") == "completed") else "failed"
    return _ended(call, item, state)


def mcp_ended(item: Json, state: Json) -> list[Step]:
    call: Step = {"kind": "call", "tool": f"mcp__{item['server']}__{item['tool']}", "summary": "", "acts": []}
    call["digest"] = shell_steps.digest(item.get("arguments"))
    call["outcome"] = "ok" if item.get("status") == "completed" else "failed"
    return _ended(call, item, state)


def raw_call(payload: Json, state: Json) -> list[Step]:
    name, script = text_at(payload, "name"), text_at(payload, "input")
    arguments = jsonl.parse(text_at(payload, "arguments")) or {}
    if name == "exec":
        return _script_begun(payload["call_id"], script, state)
    if name in _SHELL_TOOLS:
        folder = argv.resolve(_cwd(state), text_at(arguments, "workdir"))
        call = _shell_call(arguments.get("cmd") or arguments.get("command"), folder)
    elif name == "apply_patch":
        call = _patch_call(patched_files(script), _cwd(state))
        added = [line.partition(": ")[2] for line in script.split("\n") if line.startswith("*** Add File: ")]
        call["created"] = _patch_call(added, _cwd(state))["edits"]
    elif name == "write_stdin":
        parsing.remember(state, "polls", payload["call_id"], str(arguments.get("session_id")))
        return []
    else:
        call = {"kind": "call", "tool": name, "summary": "", "acts": []}
    call["id"] = payload["call_id"]
    call.setdefault("digest", shell_steps.digest([script, arguments]))
    parsing.remember(state, "pending", call["id"], call)
    if name == "update_plan":
        return [parsing.plan_step([(text_at(item, "step"), text_at(item, "status")) for item in arguments["plan"]])]
    return []


def raw_output(payload: Json, state: Json) -> list[Step]:
    """Settles a call that has had no item."""
    call: Step | None = state.get("pending", {}).pop(payload["call_id"], None)
    output = joined_text(payload.get("output"))
    head = output[:400].partition("Output:")[0]
    aborted, polled = head.startswith("aborted by user"), state.get("polls", {}).pop(payload["call_id"], None)
    if state.get("script", {}).get("id") == payload["call_id"]:
        return _script_ended(state, aborted=aborted)
    if polled and aborted:
        call = state.get("running", {}).pop(polled, None)
    if not call:
        return []
    if running := head.partition("Process running with session ID ")[2].split()[:1]:  # its item comes when it ends
        parsing.remember(state, "running", running[0], call)
        return []
    code = re.search(r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d+)', head or output[:400])
    succeeded = code[1] == "0" if code else call["tool"] not in ("Bash", "apply_patch")
    shell_steps.finish(call, succeeded=succeeded, output=output.partition("Output:")[2] if code else output)
    if not code:
        call["outcome"] = _unrun(head, state) or call["outcome"]
    return [] if parsing.is_repeat(state, call["id"]) else [call]


def _unrun(message: str, state: Json) -> Outcome | None:
    if "aborted by user" in message or "rejected by user" in message:
        return _declined(state)
    return "denied" if "blocked by PreToolUse hook" in message or "reject" in message else None


def _declined(state: Json) -> Outcome:
    return "denied" if state.get("facts", {}).get("headless") else "refused"


def _ended(call: Step, item: Json, state: Json) -> list[Step]:
    call["id"] = text_at(item, "id") or text_at(item, "call_id")
    state.get("pending", {}).pop(call["id"], None)
    call.setdefault("chars", len(call["summary"]))
    script = state.get("script", {})
    script["calls"] = [each for each in script.get("calls", ()) if not _is_same(each, call)]
    if item.get("status") == "declined":
        call["outcome"], script["calls"] = _declined(state), []
    if item.get("exit_code") == -1 and state.get("stopped", {}).pop(call["digest"], None):
        return []  # the end of a process that the person had interrupted
    return [] if parsing.is_repeat(state, call["id"]) else [call]


def _shell_call(command: object, folder: str) -> Step:
    if isinstance(command, list):
        wrapped = len(command) == 3 and command[1] in ("-c", "-lc")
        command = command[2] if wrapped else " ".join("'" + word.replace("'", "'\\''") + "'" for word in command)
    call = shell_steps.shell_step(str(command or ""), folder)
    call["tool"] = "Bash"
    return call


def _patch_call(paths: list[str], folder: str) -> Step:
    edits = [redact(argv.resolve(folder, path)) for path in paths]
    summary = redacted_line(" ".join(edits), 200)
    return {"kind": "call", "tool": "apply_patch", "summary": summary, "acts": ["change"], "edits": edits}


def _script_begun(call_id: str, script: str, state: Json) -> list[Step]:
    """Code mode. The inner calls come as items, all but the plan and what the person stops."""
    inner = [_shell_call(command, _cwd(state)) for command in code_mode.commands(script)[:10]]
    if patch := code_mode.patch(script):
        inner.append(_patch_call([path.rstrip("\"'`); ") for path in patched_files(patch)], _cwd(state)))
    still_running = state.get("script", {}).get("calls", []) if "write_stdin" in script else []
    state["script"] = {"id": call_id, "calls": inner or still_running}
    return [parsing.plan_step(items)] if (items := code_mode.plan(script)) else []


def _script_ended(state: Json, *, aborted: bool) -> list[Step]:
    script = state["script"]
    if not aborted or not script["calls"]:
        return []
    call: Step = state.pop("script")["calls"][0]
    call.update({"id": script["id"], "unmatched": True, "outcome": _declined(state), "chars": len(call["summary"])})
    parsing.remember(state, "stopped", call.get("digest", ""), True)
    return [call]


def _is_same(begun: Step, ended: Step) -> bool:
    return begun["tool"] == ended["tool"] and (begun["tool"] != "Bash" or begun["digest"] == ended["digest"])


def _cwd(state: Json) -> str:
    return text_at(state.get("facts"), "cwd")


def _folder(url: str) -> str:
    if not url.startswith("file://") or "%" not in url:
        return url.removeprefix("file://")
    # What urllib.parse.unquote does, without its import time.
    first, *rest = url.removeprefix("file://").encode().split(b"%")
    return (first + b"".join(bytes.fromhex(part[:2].decode()) + part[2:] for part in rest)).decode(errors="replace")
