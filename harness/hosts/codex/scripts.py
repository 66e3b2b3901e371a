"""The calls inside Codex's code-mode scripts. Older versions write no item for them, so the script's output tells."""

from harness.base import steps
from harness.base.jsonl import number_at, text_at
from harness.base.shapes import CallStep, Json, Outcome, Step
from harness.hosts import parsing
from harness.hosts.codex import calls, code_mode, plain_tool_name
from harness.hosts.shapes import CodexState, Script
from harness.hosts.wire import MCP_PREFIX
from harness.shell import argv
from harness.shell import steps as shell_steps
from harness.shell.line import patched_files

_MOST_COMMANDS = 20
_MOST_CELLS = 8


def begin(call_id: str, source: str, state: CodexState) -> list[Step]:
    """Keep the calls of a script until their items or its output come, and return its plan."""
    inner = _calls_in(source, state)
    for number, call in enumerate(inner, 1):
        call["id"] = call_id if number == 1 else f"{call_id}#{number}"
        call["unmatched"] = True
    if state["itemized"] and not inner and "write_stdin" in source:  # it waits for what the last script left running
        inner = state["script"]["calls"]
    state["script"] = {"id": call_id, "calls": inner, "polls": code_mode.polled_processes(source)}
    items = code_mode.plan(source)
    return [parsing.plan_step(items)] if items else []


def _calls_in(source: str, state: CodexState) -> list[CallStep]:
    cwd = state["facts"]["cwd"]
    inner = []
    commands = code_mode.command_options(source) if "exec_command" in source else []
    for line, folder, escalated in commands[:_MOST_COMMANDS]:
        inner.append(calls.shell_call(line, argv.resolve(cwd, folder), escalated=escalated))
    if patch := code_mode.patch(source):
        edited = [path.rstrip("\"'`); ") for path in patched_files(patch)]
        inner.append(calls.patch_call(edited, [], cwd))
    if state["itemized"]:
        return inner
    told = {"write_stdin", "exec_command", "apply_patch"} if inner else {"write_stdin"}
    for name in code_mode.tools(source):
        if name not in told:
            inner.append(steps.call(plain_tool_name(name)))
            inner[-1]["mcp"] = name.startswith(MCP_PREFIX)
    return inner


def settle(script: Script, output: str, state: CodexState) -> list[Step]:
    """Return the calls that a script's output ends, and as launches those that it leaves running."""
    header, _, printed = output.partition("Output:")
    if header.startswith("aborted by user"):
        return _stop(script, calls.declined(state), state)
    if header.startswith("Script failed") and (denial := calls.denial(printed.partition("Script error:")[2], state)):
        return _stop(script, denial, state)
    if cell := header.partition("Script running with cell ID ")[2].split():
        parsing.keep(state["cells"], cell[0], script.copy(), _MOST_CELLS)
        state["script"] = calls.no_script()
        commands = [] if state["itemized"] else [call for call in script["calls"] if call["shell"]]
        return [step for call in commands for step in calls.launch(call)]
    if state["itemized"]:
        return _end_without_items(script, printed, state)
    state["script"] = calls.no_script()
    return _end_calls(script, printed.removeprefix("\n"), state, completed=not header.startswith("Script failed"))


def _end_without_items(script: Script, printed: str, state: CodexState) -> list[Step]:
    """Return the commands whose item is missing. Only an exit code shows that it is not yet to come."""
    commands = [call for call in script["calls"] if call["shell"]]
    results = code_mode.results(printed) if commands else []
    if len(results) != len(commands):
        return []
    found: list[Step] = []
    for call, result in zip(commands, results, strict=True):
        if number_at(result, "exit_code") is not None:
            script["calls"].remove(call)
            found += _end_command(call, result, state)
    return found


def _end_calls(script: Script, printed: str, state: CodexState, *, completed: bool) -> list[Step]:
    commands = [call for call in script["calls"] if call["shell"]]
    polled = [state["running"].pop(process) for process in script["polls"] if process in state["running"]]
    results = code_mode.results(printed)
    if len(results) != len(commands + polled):
        results = _results_from_text(printed, len(commands + polled), completed=completed)
    found: list[Step] = []
    for call, result in zip(commands + polled, results, strict=True):
        found += _end_command(call, result, state)
    for call in script["calls"]:
        if not call["shell"]:
            found.append(shell_steps.finish(call, succeeded=completed, output=printed))
    return found


def _results_from_text(printed: str, count: int, *, completed: bool) -> list[Json]:
    """Return a result for each command of a script that printed them in a way of its own."""
    if not completed:
        return [{"output": printed, "exit_code": 1}] * count
    if count == 1:
        return [code_mode.stated_result(printed)]
    return [{"output": printed}] * count


def _end_command(call: CallStep, result: Json, state: CodexState) -> list[Step]:
    exit_code = number_at(result, "exit_code")
    output = text_at(result, "output")
    if exit_code is None and result.get("session_id") is not None:
        return calls.leave_running(call, str(result["session_id"]), output, state)
    if exit_code is None:  # the script did not print it, so only the output can tell, as behind a pipe
        for link in call["chain"]:
            link["masked"] = True
    return calls.end_process(call, output, state, succeeded=not exit_code)


def _stop(script: Script, outcome: Outcome, state: CodexState) -> list[Step]:
    """Drop the script that was stopped or turned down, and return the call that it had reached."""
    state["script"] = calls.no_script()
    if not script["calls"]:
        return []
    call = script["calls"][0]
    call["id"] = call["id"] or script["id"]
    call["unmatched"] = True
    parsing.mark_not_run(call, outcome)
    call["chars"] = len(call["summary"])
    parsing.keep(state["stopped"], call["digest"], True)
    return [call]
