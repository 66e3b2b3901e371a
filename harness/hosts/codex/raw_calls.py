"""Codex's calls as the model made them. Only these tell of a call that never ran, and of any in older versions."""

from harness.base import jsonl, steps
from harness.base.jsonl import text_at
from harness.base.shapes import CallStep, Json, Step
from harness.hosts import comments, definitions, parsing
from harness.hosts.codex import PATCH_TOOL, calls, plain_tool_name, scripts
from harness.hosts.shapes import CodexState
from harness.hosts.wire import MCP_PREFIX, joined_text
from harness.shell import argv
from harness.shell import steps as shell_steps
from harness.shell.line import patched_files

_SHELL_FUNCTIONS = ("exec_command", "shell", "shell_command")
_QUESTION_TOOL = "request_user_input"
_ADDS_FILE = "*** Add File: "
_BEFORE_EXIT_CODE = ("exited with code", "Exit code:", '"exit_code":')


def begin(payload: Json, state: CodexState) -> list[Step]:
    """Keep a call until its item or its output comes. Return the plan, if it sets one."""
    name = text_at(payload, "name")
    call_id = payload["call_id"]
    free_text = text_at(payload, "input")
    arguments = jsonl.parse(text_at(payload, "arguments")) or {}
    if name == "exec":
        return scripts.begin(call_id, free_text, state)
    if name == "write_stdin" or (name == "wait" and "cell_id" in arguments):
        parsing.keep(state["polls"], call_id, str(arguments.get("session_id", arguments.get("cell_id"))))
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
        escalated = arguments.get("sandbox_permissions") == "require_escalated"
        escalated = escalated or bool(arguments.get("with_escalated_permissions"))
        return calls.shell_call(arguments.get("cmd") or arguments.get("command"), folder, escalated=escalated)
    if name == PATCH_TOOL:
        added = [line.removeprefix(_ADDS_FILE) for line in free_text.split("\n") if line.startswith(_ADDS_FILE)]
        call = calls.patch_call(patched_files(free_text), added, cwd)
        for section in free_text.split("\n*** "):
            call["defines"] += definitions.in_diff(section.partition("\n")[0], section)
        call["comments_only"] = comments.are_all_in_diff(free_text)
        return call
    call = steps.call(plain_tool_name(name))
    call["mcp"] = name.startswith(MCP_PREFIX)
    return call


def settle(payload: Json, state: CodexState) -> list[Step]:
    """Return the calls that this output ends, if they have had no item."""
    call_id = payload["call_id"]
    output = joined_text(payload.get("output"))
    if call_id == state["script"]["id"]:
        return scripts.settle(state["script"], output, state)
    if call_id in state["polls"]:
        return _settle_poll(state["polls"].pop(call_id), output, state)
    call = state["pending"].pop(call_id, None)
    if not call:
        return []
    found = _settle_call(call, output, state)
    return found + _answers(output) if call["tool"] == _QUESTION_TOOL else found


def _settle_poll(polled: str, output: str, state: CodexState) -> list[Step]:
    header = _header(output)
    if polled in state["cells"] and header.startswith(("Script ", "aborted by user")):
        return scripts.settle(state["cells"].pop(polled), output, state)
    has_news = header.startswith("aborted by user") or _running_process(header) or _exit_code(header)
    if polled in state["running"] and has_news:
        return _settle_call(state["running"].pop(polled), output, state)
    return []


def _settle_call(call: CallStep, output: str, state: CodexState) -> list[Step]:
    header = _header(output)
    printed = output.partition("Output:")[2]
    if process := _running_process(header):
        return calls.leave_running(call, process, printed.removeprefix("\n"), state)
    if exit_code := _exit_code(header or output[:400]):
        return calls.end_process(call, printed.removeprefix("\n"), state, succeeded=exit_code == "0")
    needs_exit_code = call["shell"] or call["tool"] == PATCH_TOOL
    found = calls.end_process(call, output, state, succeeded=not needs_exit_code)
    if denial := calls.denial(header, state):
        parsing.mark_not_run(call, denial)
    return found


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


def _exit_code(header: str) -> str:
    for mark in _BEFORE_EXIT_CODE:
        if words := header.partition(mark)[2].replace(",", " ").replace("}", " ").split():
            return words[0] if words[0].lstrip("-").isdecimal() else ""
    return ""
