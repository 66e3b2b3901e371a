"""Claude Code's tool calls and their results as steps."""

from harness.base import Json, steps
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redact, redacted_line
from harness.base.steps import CallStep, Outcome, Step
from harness.hosts import parsing
from harness.hosts.claude import SHELL_TOOL
from harness.hosts.claude.payloads import EDIT_TOOLS, subject_of
from harness.hosts.events import MCP_PREFIX, joined_text
from harness.hosts.parsing import ClaudeState, mark_not_run, plan_step
from harness.shell import argv
from harness.shell import steps as shell_steps

_CANCELLED = ("<tool_use_error>Cancelled: parallel tool call", "<tool_use_error>Sibling tool call errored")
_DENIED = ("Permission to use ", "Permission for this action was denied", "PreToolUse:")
_HOSTS_OWN_ERROR = "<tool_use_error>"
_NEW_TASK = ""  # stands for a task's id until the result tells it


def begin_block(block: Json, row: Json) -> list[Step]:
    """Return what `begin` does for a `tool_use` block, with the call's id and time."""
    begun = begin(block["name"], object_at(block, "input"), text_at(row, "cwd"))
    call = call_of(begun)
    call["id"] = block["id"]
    call["ts"] = text_at(row, "timestamp")
    return begun


def begin(tool: str, arguments: Json, cwd: str) -> list[Step]:
    """Return the call, then the steps that follow from it if it succeeds."""
    if tool == SHELL_TOOL:
        call = shell_steps.shell_step(text_at(arguments, "command"), cwd)
        call["tool"] = tool
        call["escalated"] = bool(arguments.get("dangerouslyDisableSandbox"))
        return [call]
    return [_tool_call(tool, arguments, cwd), *_sequels(tool, arguments)]


def _tool_call(tool: str, arguments: Json, cwd: str) -> CallStep:
    subject = subject_of(tool, arguments)
    call = steps.call(tool, redacted_line(subject, 200))
    call["digest"] = shell_steps.digest(arguments)
    call["mcp"] = tool.startswith(MCP_PREFIX)
    if tool == "Read":
        call["acts"] = ["read"]
        call["reads"] = [redact(argv.resolve(cwd, subject))]
        call["partial"] = any(arguments.get(key) for key in ("offset", "limit", "pages"))
    elif tool in EDIT_TOOLS:
        call["acts"] = ["change"]
        call["edits"] = [redact(argv.resolve(cwd, subject))]
        new, old = _new_and_old(arguments)
        call["defines"] = parsing.defined_in_edit(subject, new, old)
        call["added"] = {call["edits"][0]: steps.added_lines(new, old)}
        call["comments_only"] = _changes_only_comments(arguments)
    elif tool == "Grep":
        call["acts"] = ["search"]
        call["searched"] = [redact(argv.resolve(cwd, text_at(arguments, "path")))]
    elif tool == "Glob":
        matches_all = not subject.rpartition("/")[2].strip("*.")
        call["acts"] = ["list" if matches_all else "search"]
    elif tool == "TaskCreate":
        lengths = [shell_steps.count_words(text_at(arguments, key)) for key in ("subject", "description")]
        call["title_words"] = [max(lengths)]
    return call


def _new_and_old(arguments: Json) -> tuple[str, str]:
    edits = arguments.get("edits") or [arguments]
    new = "\n".join(text_at(edit, key) for edit in edits for key in ("new_string", "content", "new_source"))
    old = "\n".join(text_at(edit, "old_string") for edit in edits)
    return new, old


def _changes_only_comments(arguments: Json) -> bool:
    edits = arguments.get("edits") or [arguments]
    return all(
        parsing.changes_only_comments(text_at(edit, "old_string"), text_at(edit, "new_string")) for edit in edits
    )


def _sequels(tool: str, arguments: Json) -> list[Step]:
    if tool == "Skill":
        return [steps.skill(subject_of(tool, arguments).removeprefix("/")[:200])]
    if tool == "TaskCreate":
        return [_task(_NEW_TASK, arguments, "pending")]
    if tool == "TaskUpdate":
        return [_task(str(arguments.get("taskId")), arguments, text_at(arguments, "status"))]
    if tool == "TodoWrite":
        return [plan_step([(text_at(todo, "content"), text_at(todo, "status")) for todo in arguments["todos"]])]
    return []


def _task(task_id: str, arguments: Json, status: str) -> Step:
    title = redacted_line(text_at(arguments, "subject"), 200)
    return steps.plan({task_id: [title, status]})


def settle(begun: list[Step], result: Json, row: Json, state: ClaudeState) -> list[Step]:
    """Return what `finish` does, but a launch in the background with no outcome, and with any that this call ends."""
    call = call_of(begun)
    output = joined_text(result.get("content"))
    details = object_at(row, "toolUseResult")
    task_id = _task_started(output, details) if call["shell"] else ""
    if not task_id and not state["launches"]:
        return finish(begun, result, row)
    from harness.hosts.claude import background  # few sessions need it

    if task_id:
        return background.launch(call, task_id, state)
    return finish(begun, result, row) + background.polled(call, output, details, state)


def _task_started(output: str, details: Json) -> str:
    """Return the id under which a command runs on in the background."""
    first_line = output[:200].partition("\n")[0]
    if first_line.startswith("Command ") and "background" in first_line and "ID: " in first_line:
        return first_line.partition("ID: ")[2].partition(" ")[0].rstrip(".)")
    return text_at(details, "backgroundTaskId")


def finish(begun: list[Step], result: Json, row: Json) -> list[Step]:
    """Settle the call by its result. Return it, with the steps that follow if it succeeded."""
    call = call_of(begun)
    output = joined_text(result.get("content"))
    details = object_at(row, "toolUseResult")
    failed = bool(result.get("is_error"))
    if call["shell"]:
        shell_steps.finish(call, succeeded=not failed, output=output)
        commit = object_at(object_at(details, "gitOperation"), "commit")
        call["commit"] = text_at(commit, "sha") or call["commit"]
    else:
        call["outcome"] = _failure(output) if failed else "ok"
        call["chars"] = len(output) + len(call["summary"])
    if failed:
        if denial := _denial(call, row, output):
            mark_not_run(call, denial)
        elif not call["shell"]:
            call["errors"] = parsing.tool_errors(parsing.tagged(output, "tool_use_error") or output)
        return [call]
    if details.get("type") == "create":
        call["created"] = call["edits"].copy()
    if call["tool"] in EDIT_TOOLS and details.get("structuredPatch"):  # it has whole lines, and only those that changed
        diff = "\n".join(row for hunk in details["structuredPatch"] for row in hunk["lines"])
        call["added"] = {call["edits"][0]: steps.added_by_diff(diff)}
    if call["tool"] == "TaskCreate":
        _name_task(begun[1], text_at(details.get("task"), "id") or call["id"])
    return begun


def call_of(begun: list[Step]) -> CallStep:
    call = begun[0]
    assert call["kind"] == "call"
    return call


def _name_task(plan: Step, task_id: str) -> None:
    assert plan["kind"] == "plan"
    plan["items"] = {task_id: plan["items"][_NEW_TASK]}


def _failure(output: str) -> Outcome:
    if shell_steps.says_not_found(output[:500]) or "Unknown skill" in output[:100]:
        return "not_found"
    return "failed"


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
