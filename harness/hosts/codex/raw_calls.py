"""Codex's calls as the model made them. Only these tell of a call that never ran, and of any in older versions."""

from __future__ import annotations

import re

from harness.base import jsonl, steps
from harness.base.jsonl import text_at
from harness.hosts import definitions, parsing
from harness.hosts.codex import PATCH_TOOL, calls, code_mode
from harness.hosts.wire import MCP_PREFIX, joined_text
from harness.shell import argv
from harness.shell import steps as shell_steps
from harness.shell.patches import patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import CallStep, Json, Outcome, Step
    from harness.hosts.shapes import CodexState

_SHELL_FUNCTIONS = ("exec_command", "shell", "shell_command")
_QUESTION_TOOL = "request_user_input"
_ADDS_FILE = "*** Add File: "
_EXIT_CODE = r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d+)'
_MOST_SCRIPT_COMMANDS = 10


def begin(payload: Json, state: CodexState) -> list[Step]:
    """Keep a call until its item or its output comes. Return the plan, if it sets one."""
    name = text_at(payload, "name")
    call_id = payload["call_id"]
    free_text = text_at(payload, "input")
    arguments = jsonl.parse(text_at(payload, "arguments")) or {}
    if name == "exec":
        return _begin_script(call_id, free_text, state)
    if name == "write_stdin":
        parsing.keep(state["polls"], call_id, str(arguments.get("session_id")))
        return []
    call = _call(name, free_text, arguments, state["facts"]["cwd"])
    call["id"] = call_id
    call["digest"] = call["digest"] or shell_steps.digest([free_text, arguments])
    parsing.keep(state["pending"], call_id, call)
    if name == "update_plan":
        return [parsing.plan_step([(text_at(item, "step"), text_at(item, "status")) for item in arguments["plan"]])]
    if name == _QUESTION_TOOL:
        return parsing.question_steps(arguments["questions"])
    return []


def _call(name: str, free_text: str, arguments: Json, cwd: str) -> CallStep:
    if name in _SHELL_FUNCTIONS:
        folder = argv.resolve(cwd, text_at(arguments, "workdir"))
        call = calls.shell_call(arguments.get("cmd") or arguments.get("command"), folder)
        is_escalated = arguments.get("sandbox_permissions") == "require_escalated"
        call["escalated"] = is_escalated or bool(arguments.get("with_escalated_permissions"))
        return call
    if name == PATCH_TOOL:
        added = [line.removeprefix(_ADDS_FILE) for line in free_text.split("\n") if line.startswith(_ADDS_FILE)]
        call = calls.patch_call(patched_files(free_text), added, cwd)
        for section in free_text.split("\n*** "):
            call["defines"] += definitions.in_diff(section.partition("\n")[0], section)
        return call
    call = steps.call(name)
    call["mcp"] = name.startswith(MCP_PREFIX)
    return call


def settle(payload: Json, state: CodexState) -> list[Step]:
    """Return the call that this output ends, if it has had no item."""
    call_id = payload["call_id"]
    call = state["pending"].pop(call_id, None)
    polled_process = state["polls"].pop(call_id, None)
    output = joined_text(payload.get("output"))
    header = _header(output)
    aborted = header.startswith("aborted by user")
    if call_id == state["script"]["id"]:
        return _abort_script(state) if aborted else []
    if polled_process and aborted:
        call = state["running"].pop(polled_process, None)
    if not call:
        return []
    if process := _running_process(header):  # its item comes when it ends
        parsing.keep(state["running"], process, call)
        return []
    _finish(call, output, state)
    if not parsing.admit_once(state, call["id"]):
        return []
    return [call, *_answers(output)] if call["tool"] == _QUESTION_TOOL else [call]


def _answers(output: str) -> list[Step]:
    by_question = jsonl.object_at(jsonl.parse(output), "answers")
    given = [answer.removeprefix("user_note: ") for entry in by_question.values() for answer in entry["answers"]]
    return parsing.prompt_steps("\n".join(given), "answer")


def _header(output: str) -> str:
    """Return the host's own words, which stand before what the command printed."""
    return output[:400].partition("Output:")[0]


def _running_process(header: str) -> str:
    words = header.partition("Process running with session ID ")[2].split()
    return words[0] if words else ""


def _finish(call: CallStep, output: str, state: CodexState) -> None:
    header = _header(output)
    if exit_code := re.search(_EXIT_CODE, header or output[:400]):
        shell_steps.finish(call, succeeded=exit_code[1] == "0", output=output.partition("Output:")[2])
        return
    needs_exit_code = call["shell"] or call["tool"] == PATCH_TOOL
    shell_steps.finish(call, succeeded=not needs_exit_code, output=output)
    call["outcome"] = _denial(header, state) or call["outcome"]


def _denial(header: str, state: CodexState) -> Outcome | None:
    if "aborted by user" in header or "rejected by user" in header:
        return calls.declined(state)
    if "blocked by PreToolUse hook" in header or "reject" in header:
        return "denied"
    return None


def _begin_script(call_id: str, script: str, state: CodexState) -> list[Step]:
    """Keep the calls of a code-mode script, and return its plan. They come as items, unless the person stops them."""
    cwd = state["facts"]["cwd"]
    inner = [calls.shell_call(command, cwd) for command in code_mode.commands(script)[:_MOST_SCRIPT_COMMANDS]]
    if patch := code_mode.patch(script):
        edited = [path.rstrip("\"'`); ") for path in patched_files(patch)]
        inner.append(calls.patch_call(edited, [], cwd))
    if not inner and "write_stdin" in script:  # it waits for what the last script left running
        inner = state["script"]["calls"]
    state["script"] = {"id": call_id, "calls": inner}
    items = code_mode.plan(script)
    return [parsing.plan_step(items)] if items else []


def _abort_script(state: CodexState) -> list[Step]:
    """Drop the script that the person stopped, and return the call that it had reached."""
    script = state["script"]
    if not script["calls"]:
        return []
    state["script"] = {"id": "", "calls": []}
    call = script["calls"][0]
    call["id"] = script["id"]
    call["unmatched"] = True
    call["outcome"] = calls.declined(state)
    call["chars"] = len(call["summary"])
    parsing.keep(state["stopped"], call["digest"], True)
    return [call]
