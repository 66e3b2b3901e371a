"""Codex's calls as the model made them. Only these tell of a call that never ran, and of any in older versions."""

import json
import re

from harness.base import Json, filled, jsonl
from harness.base.jsonl import number_at, text_at
from harness.base.steps import CallStep, Outcome, Step
from harness.hosts import parsing
from harness.hosts.codex import PATCH_TOOL, QUESTION_TOOL, calls, plain_tool_name
from harness.hosts.codex.calls import Script
from harness.hosts.events import joined_text
from harness.shell import argv
from harness.shell import steps as shell_steps
from harness.shell.line import patched_files

_SHELL_FUNCTIONS = ("exec_command", "shell", "shell_command")
_ADDS_FILE = "*** Add File: "
_BEGINS_PATCH = "*** Begin Patch"
_BEFORE_EXIT_CODE = ("exited with code", "Exit code:", '"exit_code":')
_MOST_COMMANDS = 20
_MOST_CELLS = 8
_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_TOOL = r"\btools\.(\w+)\("
_STATED_EXIT = r"(?im)^\W*(?:process exited with code|exit(?:[ _]?code)?)\W{1,3}?(-?\d+)\W*$"
_STATED_PROCESS = r"(?im)^\W*(?:process running with )?session[ _]?id\W{1,3}(\d+)\W*$"
_PLAN_ITEM = rf"""step["']?\s*:\s*{_STRING}\s*,\s*["']?status["']?\s*:\s*["'`](\w+)"""


class RawCalls(calls.Calls):
    polls: dict[str, str] = {}  # the id of a call that waits for a process, to the process id or the cell id

    def begin(self, payload: Json) -> list[Step]:
        """Keep a call until its item or its output comes. Return the plan, if it sets one."""
        name = text_at(payload, "name")
        call_id = payload["call_id"]
        free_text = text_at(payload, "input")
        arguments = jsonl.parse(text_at(payload, "arguments")) or {}
        if name == "exec":
            return self._begin_script(call_id, free_text)
        if name == "write_stdin" or (name == "wait" and "cell_id" in arguments):
            parsing.keep(self.polls, call_id, str(arguments.get("session_id", arguments.get("cell_id"))))
            return []
        call = _call(name, free_text, arguments, self.facts["cwd"])
        call["id"] = call_id
        call["digest"] = call["digest"] or shell_steps.digest([free_text, arguments])
        parsing.keep(self.pending, call_id, call)
        if name == "update_plan":
            return [parsing.plan_step([(text_at(item, "step"), text_at(item, "status")) for item in arguments["plan"]])]
        if name == QUESTION_TOOL:
            return parsing.question_steps(arguments["questions"])
        return []

    def settle(self, payload: Json) -> list[Step]:
        """Return the calls that this output ends, if they have had no item."""
        call_id = payload["call_id"]
        output = joined_text(payload.get("output"))
        if call_id == self.script["id"]:
            return self._settle_script(self.script, output)
        if call_id in self.polls:
            return self._settle_poll(self.polls.pop(call_id), output)
        call = self.pending.pop(call_id, None)
        if not call:
            return []
        found = self._settle_call(call, output)
        return found + _answers(output) if call["tool"] == QUESTION_TOOL else found

    def _settle_poll(self, polled: str, output: str) -> list[Step]:
        header = _header(output)
        if polled in self.cells and header.startswith(("Script ", "aborted by user")):
            return self._settle_script(self.cells.pop(polled), output)
        has_news = header.startswith("aborted by user") or _running_process(header) or _exit_code(header)
        if polled in self.running and has_news:
            return self._settle_call(self.running.pop(polled), output)
        return []

    def _settle_call(self, call: CallStep, output: str) -> list[Step]:
        header = _header(output)
        printed = output.partition("Output:")[2]
        if process := _running_process(header):
            return self.leave_running(call, process, printed.removeprefix("\n"))
        if exit_code := _exit_code(header or output[:400]):
            return self.end_process(call, printed.removeprefix("\n"), succeeded=exit_code == "0")
        needs_exit_code = call["shell"] or call["tool"] == PATCH_TOOL
        found = self.end_process(call, output, succeeded=not needs_exit_code)
        if denial := self.denial(header):
            parsing.mark_not_run(call, denial)
        return found

    # The calls inside Codex's code-mode scripts. Older versions write no item for them, so the script's output tells.

    def _begin_script(self, call_id: str, source: str) -> list[Step]:
        """Keep the calls of a script until their items or its output come, and return its plan."""
        inner = _commands_in(source, self.facts["cwd"]) + _patches_in(source, self.facts["cwd"])
        if not self.itemized:
            told = {"write_stdin", "exec_command", "apply_patch"} if inner else {"write_stdin"}
            tools = dict.fromkeys(re.findall(_TOOL, re.sub(_STRING, "", source, flags=re.DOTALL)))
            inner += [parsing.tool_call(plain_tool_name(name)) for name in tools if name not in told]
        for number, call in enumerate(inner, 1):
            call["id"] = call_id if number == 1 else f"{call_id}#{number}"
            call["unmatched"] = True
        if self.itemized and not inner and "write_stdin" in source:  # it waits for what the last script left running
            inner = self.script["calls"]
        polled = (_after_key(arguments, "session_id") for arguments in source.split("write_stdin(")[1:])
        processes = [value.partition(",")[0].partition("}")[0].strip("\"' \n") for value in polled]
        self.script = {"id": call_id, "calls": inner, "polls": processes}
        items = re.findall(_PLAN_ITEM, source) if "update_plan" in source else []
        return [parsing.plan_step([(_text(literal), status) for literal, status in items])] if items else []

    def _settle_script(self, script: Script, output: str) -> list[Step]:
        """Return the calls that a script's output ends, and as launches those that it leaves running."""
        header, _, printed = output.partition("Output:")
        if header.startswith("aborted by user"):
            return self._stop(script, self.declined())
        if header.startswith("Script failed") and (denial := self.denial(printed.partition("Script error:")[2])):
            return self._stop(script, denial)
        if cell := header.partition("Script running with cell ID ")[2].split():
            parsing.keep(self.cells, cell[0], script.copy(), _MOST_CELLS)
            self.script = filled(Script)
            commands = [] if self.itemized else [call for call in script["calls"] if call["shell"]]
            return [step for call in commands for step in calls.launch(call)]
        if self.itemized:
            return self._end_without_items(script, printed)
        self.script = filled(Script)
        return self._end_calls(script, printed.removeprefix("\n"), completed=not header.startswith("Script failed"))

    def _end_without_items(self, script: Script, printed: str) -> list[Step]:
        """Return the commands whose item is missing. Only an exit code shows that it is not yet to come."""
        commands = [call for call in script["calls"] if call["shell"]]
        results = _script_results(printed) if commands else []
        if len(results) != len(commands):
            return []
        found: list[Step] = []
        for call, result in zip(commands, results, strict=True):
            if number_at(result, "exit_code") is not None:
                script["calls"].remove(call)
                found += self._end_command(call, result)
        return found

    def _end_calls(self, script: Script, printed: str, *, completed: bool) -> list[Step]:
        commands = [call for call in script["calls"] if call["shell"]]
        polled = [self.running.pop(process) for process in script["polls"] if process in self.running]
        results = _script_results(printed)
        if len(results) != len(commands + polled):
            results = _results_from_text(printed, len(commands + polled), completed=completed)
        found: list[Step] = []
        for call, result in zip(commands + polled, results, strict=True):
            found += self._end_command(call, result)
        for call in script["calls"]:
            if not call["shell"]:
                found.append(shell_steps.finish(call, succeeded=completed, output=printed))
        return found

    def _end_command(self, call: CallStep, result: Json) -> list[Step]:
        exit_code = number_at(result, "exit_code")
        output = text_at(result, "output")
        if exit_code is None and result.get("session_id") is not None:
            return self.leave_running(call, str(result["session_id"]), output)
        if exit_code is None:  # the script did not print it, so only the output can tell, as behind a pipe
            for link in call["chain"]:
                link["masked"] = True
        return self.end_process(call, output, succeeded=not exit_code)

    def _stop(self, script: Script, outcome: Outcome) -> list[Step]:
        """Drop the script that was stopped or turned down, and return the call that it had reached."""
        self.script = filled(Script)
        if not script["calls"]:
            return []
        call = script["calls"][0]
        call["id"] = call["id"] or script["id"]
        call["unmatched"] = True
        parsing.mark_not_run(call, outcome)
        parsing.keep(self.stopped, call["digest"], True)
        return [call]


def _call(name: str, free_text: str, arguments: Json, cwd: str) -> CallStep:
    if name in _SHELL_FUNCTIONS:
        line = calls.line_of(arguments.get("cmd") or arguments.get("command"))
        escalated = arguments.get("sandbox_permissions") == "require_escalated"
        escalated = escalated or bool(arguments.get("with_escalated_permissions"))
        return parsing.shell_call(line, argv.resolve(cwd, text_at(arguments, "workdir")), escalated=escalated)
    if name != PATCH_TOOL:
        return parsing.tool_call(plain_tool_name(name))
    call = parsing.edit_call(name, patched_files(free_text), cwd)
    added = [line.removeprefix(_ADDS_FILE) for line in free_text.split("\n") if line.startswith(_ADDS_FILE)]
    call["created"] = parsing.whole_paths(added, cwd)
    parsing.add_patch(call, free_text, cwd)
    return call


def _answers(output: str) -> list[Step]:
    by_question = jsonl.object_at(jsonl.parse(output), "answers")
    given = [answer.removeprefix("user_note: ") for entry in by_question.values() for answer in entry["answers"]]
    return parsing.prompt_steps("\n".join(given), "answer")


def _header(output: str) -> str:
    """Return the host's own words, which stand before what the command printed."""
    if output.startswith("Command: "):  # older versions repeat it first, however long
        output = output.partition("\nChunk ID: ")[2] or output
    return output[:400].partition("Output:")[0]


def _running_process(header: str) -> str:
    words = header.partition("Process running with session ID ")[2].split()
    return words[0] if words else ""


def _exit_code(header: str) -> str:
    for mark in _BEFORE_EXIT_CODE:
        if words := header.partition(mark)[2].replace(",", " ").replace("}", " ").split():
            return words[0] if words[0].lstrip("-").isdecimal() else ""
    return ""


# Reading a code-mode script, which is JavaScript, and what it prints.


def _commands_in(script: str, cwd: str) -> list[CallStep]:
    """Return a call for each command line that the script spells out."""
    found: list[CallStep] = []
    rest = script if "exec_command" in script else ""
    while len(found) < _MOST_COMMANDS and (value := _after_key(rest, "cmd")):
        line, rest = _leading_string(value)
        options = rest[: len(rest) - len(_after_key(rest, "cmd"))]  # up to the next command
        folder, _ = _leading_string(_after_key(options, "workdir"))
        if line:
            found.append(parsing.shell_call(line, argv.resolve(cwd, folder), escalated="require_escalated" in options))
    return found


def _patches_in(script: str, cwd: str) -> list[CallStep]:
    """Return one call for all the patches that the script holds, if it has any."""
    if _BEGINS_PATCH not in script:
        return []
    edited = [path.rstrip("\"'`); ") for path in patched_files(script.replace("\\n", "\n"))]
    call = parsing.edit_call(PATCH_TOOL, edited, cwd)
    for literal in re.findall(_STRING, script, flags=re.DOTALL):
        if _BEGINS_PATCH in literal:
            call["added"] |= shell_steps.added_by_patch(_text(literal), cwd)
    return [call]


def _after_key(source: str, key: str) -> str:
    """Return what follows `key:`. This and `_leading_string` are by hand, since `re` is too slow for every turn."""
    while key in source:
        before, _, source = source.partition(key)
        colon = source.lstrip("\"' ")
        if colon.startswith(":") and not before[-1:].isalnum():
            return colon[1:].lstrip()
    return ""


def _leading_string(source: str) -> tuple[str, str]:
    """Return the value of the string that the source starts with, if it does, and the rest."""
    if not source.startswith(('"', "'", "`")):
        return "", source
    end = 1
    while end < len(source) and source[end] != source[0]:
        end += 2 if source[end] == "\\" else 1
    return _text(source[: end + 1]), source[end + 1 :]


def _script_results(printed: str) -> list[Json]:
    """Return the commands' results that a script printed as JSON, alone or in a list, from the start of a line."""
    found = []
    for start in re.finditer(r"(?m)^[\[{]", printed):
        try:
            value, _ = json.JSONDecoder().raw_decode(printed, start.start())
        except (ValueError, RecursionError):
            continue
        found += [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
    return [item for item in found if "output" in item and ("exit_code" in item or "session_id" in item)]


def _results_from_text(printed: str, count: int, *, completed: bool) -> list[Json]:
    """Return a result for each command of a script that printed them in a way of its own."""
    if not completed:
        return [{"output": printed, "exit_code": 1}] * count
    if count != 1:
        return [{"output": printed}] * count
    lines = printed.strip().split("\n")  # a lone command's exit code or process id, if at all, is on the first or last
    ends = f"{lines[0]}\n{lines[-1]}"
    exit_code = re.search(_STATED_EXIT, ends) or re.search(r'^{.*?"exit_code":(-?\d+)', lines[0])  # JSON that was cut
    process = re.search(_STATED_PROCESS, ends)
    return [{"output": printed, "exit_code": exit_code and int(exit_code[1]), "session_id": process and process[1]}]


def _text(literal: str) -> str:
    """Return the value of a JavaScript string."""
    if as_json := jsonl.parse(f'{{"text":{literal}}}'):
        return str(as_json["text"])
    quote = literal[0]
    return literal[1:-1].replace(f"\\{quote}", quote).replace("\\n", "\n")
