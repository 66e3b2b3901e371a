"""Claude Code's tool calls and their results as steps."""

from __future__ import annotations

from harness.base.jsonl import object_at, text_at
from harness.base.redact import redact, redacted_line
from harness.hosts.claude.payloads import EDIT_TOOLS, subject_of
from harness.hosts.parsing import plan_step
from harness.hosts.wire import joined_text
from harness.shell import argv
from harness.shell import steps as shell_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Outcome, Step


def begin(tool: str, arguments: Json, cwd: str) -> list[Step]:
    """The call, then the steps that follow from it if it succeeds."""
    if tool == "Bash":
        return [shell_steps.shell_step(text_at(arguments, "command"), cwd)]
    subject = subject_of(tool, arguments)
    call: Step = {
        "kind": "call",
        "summary": redacted_line(subject, 200),
        "acts": [],
        "digest": shell_steps.digest(arguments),
    }
    if tool == "Read":
        call["acts"], call["reads"] = ["read"], [redact(argv.resolve(cwd, subject))]
        call["partial"] = any(arguments.get(key) for key in ("offset", "limit", "pages"))
    elif tool in EDIT_TOOLS:
        call["acts"], call["edits"] = ["change"], [redact(argv.resolve(cwd, subject))]
    elif tool == "Grep":
        call["acts"], call["searched"] = ["search"], [redact(argv.resolve(cwd, text_at(arguments, "path")))]
    elif tool == "Glob":
        call["acts"] = ["search" if subject.rpartition("/")[2].strip("*.") else "list"]
    elif tool == "Skill":
        return [call, {"kind": "skill", "skill": subject.removeprefix("/")[:200]}]
    elif tool == "TaskCreate":
        title = text_at(arguments, "subject")
        call["title_words"] = [max(map(shell_steps.count_words, (title, text_at(arguments, "description"))))]
        return [call, {"kind": "plan", "items": {"": [redacted_line(title, 200), "pending"]}}]
    elif tool == "TaskUpdate":
        item = [redacted_line(text_at(arguments, "subject"), 200), text_at(arguments, "status")]
        return [call, {"kind": "plan", "items": {str(arguments.get("taskId")): item}}]
    elif tool == "TodoWrite":
        return [call, plan_step([(text_at(todo, "content"), text_at(todo, "status")) for todo in arguments["todos"]])]
    return [call]


def finish(begun: list[Step], result: Json, row: Json) -> list[Step]:
    call, output, details = begun[0], joined_text(result.get("content")), object_at(row, "toolUseResult")
    failed = bool(result.get("is_error"))
    if call["tool"] == "Bash":
        shell_steps.finish(call, succeeded=not failed, output=output)
        if sha := text_at(object_at(details, "gitOperation").get("commit"), "sha"):
            call["commit"] = sha
    else:
        missing = shell_steps.says_not_found(output[:500]) or "Unknown skill" in output[:100]
        call["outcome"] = "ok" if not failed else "not_found" if missing else "failed"
        call["chars"] = len(output) + len(call["summary"])
    if failed:
        call["outcome"] = _denial(row, output) or call["outcome"]
        return [call]
    if details.get("type") == "create":
        call["created"] = call.get("edits", [])
    if call["tool"] == "TaskCreate":
        begun[1]["items"] = {text_at(details.get("task"), "id") or call["id"]: begun[1]["items"][""]}
    return begun


def _denial(row: Json, output: str) -> Outcome | None:
    # A headless run's refusal is also "user-rejected", so that alone does not show a person.
    if (
        row.get("toolDenialByPerson")
        or row.get("toolCallEnded") == "stopped_during_run"
        or object_at(row, "permissionDecision").get("source") == "user_reject"
        or output.startswith(("The user doesn't want to proceed", "[Request interrupted by user"))
    ):
        return "refused"
    return "denied" if row.get("toolDenialKind") else None
