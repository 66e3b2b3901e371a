"""Claude Code's commands in the background. A launch has no outcome until a notice or its output tells one."""

import re

from harness.base import Json
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import TOOK_EFFECT, CallStep, Step
from harness.hosts import parsing
from harness.hosts.parsing import ClaudeState, Launch
from harness.shell import steps as shell_steps

_EXIT_CODE = r"(?:exit code |<exit_code>)(-?\d+)"
_LINE_NUMBER = r"(?m)^ *\d+[\t→]"
_MOST_LAUNCHES = 8


def launch(call: CallStep, task_id: str, state: ClaudeState) -> list[Step]:
    """Keep a call for its result, and return it without one."""
    call["chars"] = len(call["summary"])
    launched: Launch = {"call": call, "succeeded": None, "told": None}
    parsing.keep(state["launches"], task_id, launched, _MOST_LAUNCHES)
    return [parsing.copy_of(call)]


def notice(text: str, state: ClaudeState) -> list[Step]:
    """Return the call whose end this notice tells, unless that is known."""
    task_id = parsing.tagged(text, "task-id") or parsing.tagged(text, "shell-id")
    launched = state["launches"].get(task_id)
    if not launched or launched["told"]:
        return []
    return _settle(task_id, _succeeded(text, None), "", state)


def polled(call: CallStep, output: str, details: Json, state: ClaudeState) -> list[Step]:
    """Return the launch whose output this call fetched, if that tells something new."""
    if call["tool"] in ("TaskOutput", "BashOutput"):
        task = object_at(details, "task")
        task_id = text_at(task, "task_id") or text_at(details, "shellId") or parsing.tagged(output, "task_id")
        printed = text_at(task, "output") or output.partition("<output>")[2].rpartition("</output>")[0] or output
        return _settle(task_id, _succeeded(output, number_at(task, "exitCode")), printed, state)
    for task_id, launched in state["launches"].items():
        if any(path.endswith(f"/{task_id}.output") for path in call["reads"]):
            return _settle(task_id, launched["succeeded"], re.sub(_LINE_NUMBER, "", output), state)
    return []


def _succeeded(report: str, exit_code: int | None) -> bool | None:
    """Return how a task ended, or None if it runs on or was killed."""
    status = parsing.tagged(report, "status")
    if status not in ("completed", "failed"):
        return None
    if stated := re.findall(_EXIT_CODE, report.partition("<output>")[0]):
        exit_code = int(stated[-1])
    return status == "completed" and not exit_code


def _settle(task_id: str, succeeded: bool | None, output: str, state: ClaudeState) -> list[Step]:
    """Behind a pipe the exit code hides a failure, so output that is read later may settle it."""
    launched = state["launches"].get(task_id)
    if not launched or succeeded is None:
        return []
    call = shell_steps.finish(parsing.copy_of(launched["call"]), succeeded=succeeded, output=output)
    call["again"] = True
    is_news = launched["told"] in (None, *TOOK_EFFECT) and call["outcome"] != launched["told"]
    launched["succeeded"] = succeeded
    launched["told"] = call["outcome"] if is_news else launched["told"]
    if output:
        del state["launches"][task_id]
    return [call] if is_news else []
