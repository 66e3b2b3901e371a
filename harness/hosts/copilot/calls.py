"""Copilot CLI's tool calls and their results as steps."""

import sqlite3
from contextlib import closing

from harness.base import Json, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.redact import redact
from harness.base.steps import CallStep, Step
from harness.hosts import parsing
from harness.hosts.copilot.payloads import Payloads
from harness.hosts.events import MCP_PREFIX, SHELL_TOOL, first_text
from harness.shell import steps as shell_steps

# A call is recorded by the name that hooks are given, since rules go by that.
_NAMES_IN_HOOKS = {
    "bash": SHELL_TOOL,
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "ask_user": "AskUserQuestion",
}
_REFUSED = "The user rejected this tool call."
_MOST_RUNNING = 8
_TABLES = """
CREATE TABLE todos (id PRIMARY KEY, title, description, status DEFAULT 'pending', created_at, updated_at);
CREATE TABLE todo_deps (todo_id, depends_on);
"""
_MOST_INSTRUCTIONS = 100_000
_LONGEST_VALUE = 100_000
_ROWS = "SELECT '' || id, substr('' || title, 1, 200), '' || status FROM todos ORDER BY rowid LIMIT 50"


class Calls(parsing.Transcript):
    pending: dict[str, CallStep] = {}  # by call id
    running: dict[str, CallStep] = {}  # in the background, by shell id
    polls: dict[str, str] = {}  # the id of a call that reads a shell's output, to the shell id
    todos: list[list[str]] = []  # the id, title and status of each

    def begin(self, row: Json) -> list[Step]:
        """Keep the call for its result. Return what it puts to the person at once, since that may never come."""
        data = row["data"]
        call = _call(data, self.facts["cwd"])
        call["id"] = data["toolCallId"]
        call["ts"] = text_at(row, "timestamp")
        call["agent"] = text_at(row, "agentId") or None
        call["unmatched"] = True  # no payload has the id
        parsing.keep(self.pending, call["id"], call)
        arguments = object_at(data, "arguments")
        if data["toolName"] == "read_bash":
            parsing.keep(self.polls, call["id"], str(arguments.get("shellId")))
        return [] if call["agent"] else self._told(data["toolName"], arguments)

    def _told(self, tool: str, arguments: Json) -> list[Step]:
        if tool == "ask_user":
            return parsing.question_steps([_question(arguments)])
        if tool == "exit_plan_mode":
            return self.label_steps("plan", text_at(arguments, "summary"))
        if tool == "sql" and "todos" in text_at(arguments, "query").lower():
            return self._plan_after(arguments["query"])
        return []

    def end(self, row: Json) -> list[Step]:
        data = row["data"]
        call = self.pending.pop(data["toolCallId"], None)
        if not call:
            return []
        complaint = text_at(data.get("error"), "message")
        output = text_at(data.get("result"), "content") or complaint
        if (shell := self.polls.pop(call["id"], None)) is not None:
            return self._polled(shell, output)
        _, status = _split_off_status(output)
        shell = "" if "exit code" in status else status.partition("shellId: ")[2].partition(" ")[0].rstrip(">.")
        if shell and call["shell"] and data["success"] and "shellExecution" not in data:  # it was left running
            parsing.keep(self.running, shell, call, _MOST_RUNNING)
            return parsing.as_launch(call)
        _settle(call, data, output)
        if text_at(data.get("error"), "code") in ("denied", "rejected"):
            parsing.mark_not_run(call, "refused" if complaint.startswith(_REFUSED) else "denied")
        return [call] if call["agent"] else [call, *_from_person(call, output)]

    def _polled(self, shell: str, output: str) -> list[Step]:
        """Return the command whose end this poll tells. The host polls by itself when one has ended."""
        printed, status = _split_off_status(output)
        if "exit code" not in status or shell not in self.running:
            return []
        call = self.running.pop(shell)
        call["again"] = True
        return [shell_steps.finish(call, succeeded=status.endswith(" 0>"), output=printed)]

    def abort(self, data: Json) -> list[Step]:
        """Return the calls that were cut short. They get no result."""
        stopped = [call for call in self.pending.values() if call["id"] not in self.polls]
        self.pending = {}
        for call in stopped:
            parsing.mark_not_run(call, "refused" if text_at(data, "reason").startswith("user") else "cancelled")
        return list(stopped)

    def _plan_after(self, query: str) -> list[Step]:
        """Return the plan as the query leaves it, if that is a change."""
        try:
            todos = _run(redact(query), self.todos)
        except sqlite3.Error:
            return []
        if todos == self.todos:
            return []
        self.todos = todos
        return [parsing.plan_step([(title, "completed" if status == "done" else status) for _, title, status in todos])]


def _call(data: Json, cwd: str) -> CallStep:
    given = data.get("arguments")
    arguments = object_at(data, "arguments")
    native: str = data["toolName"]
    tool = _NAMES_IN_HOOKS.get(native, native)
    if tool == SHELL_TOOL:
        return parsing.shell_call(text_at(arguments, "command"), cwd)
    if server := text_at(data, "mcpServerName"):
        call = parsing.tool_call(f"{MCP_PREFIX}{server}__{text_at(data, 'mcpToolName')}")
    elif tool in Payloads.EDIT_TOOLS:
        call = parsing.edit_call(tool, Payloads().edited(given), cwd)
        _add_edit(call, given, cwd)
    else:
        paths = arguments.get("paths") or ""
        searched = [paths] if isinstance(paths, str) else paths
        subject = first_text(arguments, *Payloads.SUBJECT_KEYS)
        call = parsing.lookup_call(tool, subject, cwd, searched, partial=bool(arguments.get("view_range")))
    call["digest"] = shell_steps.digest(given)
    return call


def _add_edit(call: CallStep, arguments: object, cwd: str) -> None:
    if isinstance(arguments, str):
        parsing.add_patch(call, arguments, cwd)
        return
    old = text_at(arguments, "old_str")
    new = first_text(arguments, "new_str", "file_text")
    call["defines"] = parsing.defined_in_edit(text_at(arguments, "path"), new, old)
    call["added"] = {path: steps.added_lines(new, old) for path in call["edits"]}
    call["comments_only"] = parsing.changes_only_comments(old, new)


def _question(arguments: Json) -> Json:
    fields = object_at(object_at(arguments, "requestedSchema"), "properties").values()
    choices = [choice for field in fields for choice in field.get("enum", ())]
    choices += arguments.get("choices") or ()  # the tool has two forms
    asked = first_text(arguments, "message", "question")
    return {"question": asked, "options": [{"label": str(choice)} for choice in choices]}


def _settle(call: CallStep, data: Json, output: str) -> None:
    if call["shell"]:  # a command that fails is a success of the tool
        exit_code = number_at(object_at(data, "shellExecution"), "exitCode")
        shell_steps.finish(call, succeeded=data["success"] and not exit_code, output=_split_off_status(output)[0])
        return
    call["chars"] = len(output) + len(call["summary"])
    if data["success"]:
        call["outcome"] = "ok"
        made = [text_at(edit, "path") for edit in data.get("fileEdits", ()) if edit.get("kind") == "create"]
        call["created"] = [redact(path) for path in made]
        diff = text_at(data.get("result"), "detailedContent")
        if len(call["edits"]) == 1 and "\n@@ " in diff:  # it has whole lines, where the arguments may have a part
            call["added"] = {call["edits"][0]: steps.added_by_diff(diff)}
    else:
        is_missing = shell_steps.says_not_found(output[:500]) or "not found" in output[:100]
        call["outcome"] = "not_found" if is_missing else "failed"
        call["errors"] = parsing.tool_errors(output)


def _from_person(call: CallStep, output: str) -> list[Step]:
    if call["outcome"] == "refused":
        return parsing.prompt_steps(output.partition("User feedback:")[2].strip(), "refusal")
    if call["tool"] == "AskUserQuestion" and output.startswith(("User responded:", "User selected:")):
        return parsing.prompt_steps(output.partition(":")[2].strip(), "answer")
    return []


def _split_off_status(output: str) -> tuple[str, str]:
    """Return what a command printed, and the host's last line, such as `<shellId: 1 completed with exit code 0>`."""
    printed, _, last = output.rstrip().rpartition("\n")
    return (printed, last) if last.startswith("<") and "shellId: " in last else (output, "")


def _run(query: str, todos: list[list[str]]) -> list[list[str]]:
    """The plan is a table that the model changes by SQL, so its statements are run again on a copy in memory."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_TABLES)
        database.executemany("INSERT INTO todos (id, title, status) VALUES (?, ?, ?)", todos)
        # The query is a model's: it may open no file, and must end soon.
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_progress_handler(lambda: 1, _MOST_INSTRUCTIONS)
        database.executescript(query)
        return [[str(value or "") for value in row] for row in database.execute(_ROWS)]
