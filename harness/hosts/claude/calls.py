"""Claude Code's tool calls and their results as steps."""

import re
from typing import TypedDict

from harness.base import Json, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.redact import redacted_line
from harness.base.steps import TOOK_EFFECT, CallStep, Outcome, Step
from harness.hosts import parsing
from harness.hosts.claude.payloads import Payloads
from harness.hosts.events import MCP_PREFIX, SHELL_TOOL, first_text, joined_text
from harness.shell import steps as shell_steps

_CANCELLED = ("<tool_use_error>Cancelled: parallel tool call", "<tool_use_error>Sibling tool call errored")
_DENIED = ("Permission to use ", "Permission for this action was denied", "PreToolUse:")
_HOSTS_OWN_ERROR = "<tool_use_error>"
_NEW_TASK = ""  # stands for a task's id until the result tells it
_EXIT_CODE = r"(?:exit code |<exit_code>)(-?\d+)"
_LINE_NUMBER = r"(?m)^ *\d+[\t→]"
_MOST_LAUNCHES = 8


class Launch(TypedDict):
    """A command that was sent to the background."""

    call: CallStep
    succeeded: bool | None  # by its exit code; None while it runs
    told: Outcome | None


class Calls(parsing.Transcript):
    pending: dict[str, list[Step]] = {}  # call id to the call, then the steps that follow if it succeeds
    launches: dict[str, Launch] = {}  # by task id. One has no outcome until a notice or its output tells it

    def begin(self, block: Json, row: Json) -> None:
        """Keep the call of a `tool_use` block until its result comes."""
        arguments = object_at(block, "input")
        call = _call(block["name"], arguments, text_at(row, "cwd"))
        call["id"] = block["id"]
        call["ts"] = text_at(row, "timestamp")
        parsing.keep(self.pending, block["id"], [call, *_sequels(block["name"], arguments)])

    def settle(self, begun: list[Step], result: Json, row: Json) -> list[Step]:
        """Return the call, the steps that follow if it succeeded, and any launch that it ends."""
        call = call_of(begun)
        output = joined_text(result.get("content"))
        details = object_at(row, "toolUseResult")
        if call["shell"] and (task_id := _task_started(output, details)):
            launched: Launch = {"call": call, "succeeded": None, "told": None}
            parsing.keep(self.launches, task_id, launched, _MOST_LAUNCHES)
            return parsing.as_launch(call)
        failed = bool(result.get("is_error"))
        _finish(call, output, row, failed=failed)
        if not failed and call["tool"] == "TaskCreate":
            plan = begun[1]
            assert plan["kind"] == "plan"
            plan["items"] = {text_at(details.get("task"), "id") or call["id"]: plan["items"][_NEW_TASK]}
        return ([call] if failed else begun) + self._polled(call, output, details)

    def ended_by(self, notice: str) -> list[Step]:
        """Return the launch whose end this notice tells, unless that is known."""
        task_id = parsing.tagged(notice, "task-id") or parsing.tagged(notice, "shell-id")
        is_untold = task_id in self.launches and not self.launches[task_id]["told"]
        return self._end_launch(task_id, _succeeded(notice, None), "") if is_untold else []

    def _polled(self, call: CallStep, output: str, details: Json) -> list[Step]:
        """Return the launch whose output this call fetched, if that tells something new."""
        if call["tool"] in ("TaskOutput", "BashOutput"):
            task = object_at(details, "task")
            task_id = text_at(task, "task_id") or text_at(details, "shellId") or parsing.tagged(output, "task_id")
            printed = text_at(task, "output") or output.partition("<output>")[2].rpartition("</output>")[0] or output
            return self._end_launch(task_id, _succeeded(output, number_at(task, "exitCode")), printed)
        for task_id, launched in self.launches.items():
            if any(path.endswith(f"/{task_id}.output") for path in call["reads"]):
                return self._end_launch(task_id, launched["succeeded"], re.sub(_LINE_NUMBER, "", output))
        return []

    def _end_launch(self, task_id: str, succeeded: bool | None, output: str) -> list[Step]:
        """Behind a pipe the exit code hides a failure, so output that is read later may settle it."""
        launched = self.launches.get(task_id)
        if not launched or succeeded is None:
            return []
        call = shell_steps.finish(parsing.copy_of(launched["call"]), succeeded=succeeded, output=output)
        call["again"] = True
        is_news = launched["told"] in (None, *TOOK_EFFECT) and call["outcome"] != launched["told"]
        launched["succeeded"] = succeeded
        launched["told"] = call["outcome"] if is_news else launched["told"]
        if output:
            del self.launches[task_id]
        return [call] if is_news else []


def call_of(begun: list[Step]) -> CallStep:
    call = begun[0]
    assert call["kind"] == "call"
    return call


def _call(tool: str, arguments: Json, cwd: str) -> CallStep:
    if tool == SHELL_TOOL:
        escalated = bool(arguments.get("dangerouslyDisableSandbox"))
        return parsing.shell_call(text_at(arguments, "command"), cwd, escalated=escalated)
    # An MCP tool's arguments could hold anything.
    subject = "" if tool.startswith(MCP_PREFIX) else first_text(arguments, *Payloads.SUBJECT_KEYS)
    is_partial = any(arguments.get(key) for key in ("offset", "limit", "pages"))
    call = parsing.lookup_call(tool, subject, cwd, [text_at(arguments, "path")], partial=is_partial)
    call["digest"] = shell_steps.digest(arguments)
    if tool in Payloads.EDIT_TOOLS:
        edits = arguments.get("edits") or [arguments]
        new = "\n".join(text_at(edit, key) for edit in edits for key in ("new_string", "content", "new_source"))
        old = "\n".join(text_at(edit, "old_string") for edit in edits)
        call["acts"] = ["change"]
        call["edits"] = parsing.whole_paths([subject], cwd)
        call["defines"] = parsing.defined_in_edit(subject, new, old)
        call["added"] = {call["edits"][0]: steps.added_lines(new, old)}
        pairs = ((text_at(edit, "old_string"), text_at(edit, "new_string")) for edit in edits)
        call["comments_only"] = all(parsing.changes_only_comments(*pair) for pair in pairs)
    elif tool == "TaskCreate":
        lengths = [shell_steps.count_words(text_at(arguments, key)) for key in ("subject", "description")]
        call["title_words"] = [max(lengths)]
    return call


def _sequels(tool: str, arguments: Json) -> list[Step]:
    title = text_at(arguments, "subject")
    if tool == "Skill":
        return [steps.skill(first_text(arguments, *Payloads.SUBJECT_KEYS).removeprefix("/")[:200])]
    if tool == "TaskCreate":
        return [steps.plan({_NEW_TASK: [redacted_line(title, 200), "pending"]})]
    if tool == "TaskUpdate":
        return [steps.plan({str(arguments.get("taskId")): [redacted_line(title, 200), text_at(arguments, "status")]})]
    if tool == "TodoWrite":
        return [parsing.plan_step([(text_at(todo, "content"), text_at(todo, "status")) for todo in arguments["todos"]])]
    return []


def _task_started(output: str, details: Json) -> str:
    """Return the id under which a command runs on in the background."""
    first_line = output[:200].partition("\n")[0]
    if first_line.startswith("Command ") and "background" in first_line and "ID: " in first_line:
        return first_line.partition("ID: ")[2].partition(" ")[0].rstrip(".)")
    return text_at(details, "backgroundTaskId")


def _succeeded(report: str, exit_code: int | None) -> bool | None:
    """Return how a task ended, or None if it runs on or was killed."""
    status = parsing.tagged(report, "status")
    if status not in ("completed", "failed"):
        return None
    if stated := re.findall(_EXIT_CODE, report.partition("<output>")[0]):
        exit_code = int(stated[-1])
    return status == "completed" and not exit_code


def _finish(call: CallStep, output: str, row: Json, *, failed: bool) -> None:
    details = object_at(row, "toolUseResult")
    if call["shell"]:
        shell_steps.finish(call, succeeded=not failed, output=output)
        call["commit"] = text_at(object_at(details, "gitOperation").get("commit"), "sha") or call["commit"]
    else:
        call["outcome"] = "ok"
        call["chars"] = len(output) + len(call["summary"])
    if not failed:
        if details.get("type") == "create":
            call["created"] = call["edits"].copy()
        if call["tool"] in Payloads.EDIT_TOOLS and details.get("structuredPatch"):  # whole lines, and only changed ones
            diff = "\n".join(line for hunk in details["structuredPatch"] for line in hunk["lines"])
            call["added"] = {call["edits"][0]: steps.added_by_diff(diff)}
    elif denial := _denial(call, row, output):
        parsing.mark_not_run(call, denial)
    elif not call["shell"]:
        is_missing = shell_steps.says_not_found(output[:500]) or "Unknown skill" in output[:100]
        call["outcome"] = "not_found" if is_missing else "failed"
        call["errors"] = parsing.tool_errors(parsing.tagged(output, "tool_use_error") or output)


def _denial(call: CallStep, row: Json, output: str) -> Outcome | None:
    if output.startswith(_CANCELLED):
        return "cancelled"
    # A headless run's refusal is also "user-rejected", so that alone does not show a person.
    if (
        row.get("toolDenialByPerson")
        or row.get("toolCallEnded") == "stopped_during_run"
        or object_at(row, "permissionDecision").get("source") == "user_reject"
        or output.startswith(("The user doesn't want to", "[Request interrupted by user"))
        or output.partition("\n")[2].startswith("[Request interrupted by user")
    ):
        return "refused"
    never_started = call["shell"] and output.startswith(_HOSTS_OWN_ERROR)
    return "denied" if row.get("toolDenialKind") or output.startswith(_DENIED) or never_started else None
