"""Codex's tool calls as steps, from the items that it writes when they end."""

from harness.base import Json, steps
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redact, redacted_line
from harness.base.steps import CallStep, Outcome, Step
from harness.hosts import parsing
from harness.hosts.codex import PATCH_TOOL, SHELL_TOOL, plain_tool_name
from harness.hosts.events import MCP_PREFIX
from harness.hosts.parsing import CodexState, Script
from harness.shell import argv
from harness.shell import steps as shell_steps

_KEPT_OUTPUT = 3000
_MOST_RUNNING = 12


def end_command(item: Json, state: CodexState) -> list[Step]:
    folder = _path_of_url(text_at(item, "cwd")) or state["facts"]["cwd"]
    call = shell_call(item.get("command"), folder)
    exit_code = item.get("exit_code")
    succeeded = item.get("status") == "completed" if exit_code is None else exit_code == 0
    shell_steps.finish(call, succeeded=succeeded, output=text_at(item, "aggregated_output"))
    if item.get("type") == "CommandExecution":
        state["itemized"] = True
    return _end(call, item, state)


def end_patch(item: Json, state: CodexState) -> list[Step]:
    changes = object_at(item, "changes")
    moved = [target for change in changes.values() if (target := text_at(change, "move_path"))]
    added = [path for path, change in changes.items() if text_at(change, "type") == "add"]
    call = patch_call([*changes, *moved], added + moved, state["facts"]["cwd"])
    call["digest"] = shell_steps.digest(changes)
    for path, change in changes.items():
        call["defines"] += _defined(path, change)
        target = redact(argv.resolve(state["facts"]["cwd"], text_at(change, "move_path") or path))
        call["added"][target] = _added(change)
    diffs = [text_at(change, "unified_diff") for change in changes.values()]
    call["comments_only"] = not moved and all(map(parsing.diff_is_only_comments, diffs))
    succeeded = item.get("success", item.get("status") == "completed")
    call["outcome"] = "ok" if succeeded else "failed"
    if not succeeded:
        call["errors"] = parsing.tool_errors(text_at(item, "stderr"))
    return _end(call, item, state)


def _defined(path: str, change: Json) -> list[str]:
    if text_at(change, "type") == "add":
        return parsing.defined_in_edit(path, text_at(change, "content"))
    return parsing.defined_in_diff(path, text_at(change, "unified_diff"))


def _added(change: Json) -> list[str]:
    if text_at(change, "type") == "add":
        return steps.added_lines(text_at(change, "content"))
    return steps.added_by_diff(text_at(change, "unified_diff"))


def end_mcp_call(item: Json, state: CodexState) -> list[Step]:
    call = steps.call(plain_tool_name(f"{MCP_PREFIX}{item['server']}__{item['tool']}"))
    call["mcp"] = True
    call["digest"] = shell_steps.digest(item.get("arguments"))
    call["outcome"] = "ok" if item.get("status") == "completed" else "failed"
    call["errors"] = parsing.tool_errors(text_at(item.get("error"), "message"))
    return _end(call, item, state)


def no_script() -> Script:
    return {"id": "", "calls": [], "polls": []}


def launch(call: CallStep) -> list[Step]:
    """Return a call that has yet to end, once, and mark it so that its end is told as the same call."""
    if call["again"]:
        return []
    call["chars"] = len(call["summary"])
    launched = parsing.copy_of(call)
    call["again"] = True
    return [launched]


def leave_running(call: CallStep, process: str, output: str, state: CodexState) -> list[Step]:
    """Keep a call, and the end of what it has printed, until a poll or its item tells how it ended."""
    parsing.keep(state["running"], process, call, _MOST_RUNNING)
    if call["checks"] or "commit" in call["acts"]:
        printed = state["printed"].get(call["id"], "") + redact(output[-2 * _KEPT_OUTPUT :])
        parsing.keep(state["printed"], call["id"], printed[-_KEPT_OUTPUT:], _MOST_RUNNING)
    return launch(call)


def end_process(call: CallStep, last_output: str, state: CodexState, *, succeeded: bool) -> list[Step]:
    """Settle a call by all that it printed, and return it unless its item has told it."""
    shell_steps.finish(call, succeeded=succeeded, output=state["printed"].pop(call["id"], "") + last_output)
    if not succeeded and not call["shell"]:
        call["errors"] = parsing.tool_errors(last_output)
    return [call] if parsing.admit_once(state, call["id"]) else []


def shell_call(command: object, folder: str, *, escalated: bool = False) -> CallStep:
    """Return the call for a command, which is a line or a list of words."""
    line = _line_of(command) if isinstance(command, list) else str(command or "")
    call = shell_steps.shell_step(line, folder)
    call["tool"] = SHELL_TOOL
    call["escalated"] = escalated
    return call


def patch_call(edited: list[str], created: list[str], folder: str) -> CallStep:
    call = steps.call(PATCH_TOOL)
    call["acts"] = ["change"]
    call["edits"] = [redact(argv.resolve(folder, path)) for path in edited]
    call["created"] = [redact(argv.resolve(folder, path)) for path in created]
    call["summary"] = redacted_line(" ".join(call["edits"]), 200)
    return call


def declined(state: CodexState) -> Outcome:
    """Return the outcome of a call that was turned down. A headless run has no person to refuse it."""
    return "denied" if state["facts"]["headless"] else "refused"


def denial(complaint: str, state: CodexState) -> Outcome | None:
    """Return the outcome of a call that the host answered with these words, if they turn it down."""
    if "aborted by user" in complaint or "rejected by user" in complaint:
        return declined(state)
    if "blocked by PreToolUse hook" in complaint or "reject" in complaint:
        return "denied"
    return None


def _end(call: CallStep, item: Json, state: CodexState) -> list[Step]:
    """Stop waiting for this call, and return it unless it has been told already."""
    call["id"] = text_at(item, "id") or text_at(item, "call_id")
    if call["chars"] is None:
        call["chars"] = len(call["summary"])
    if begun := _stop_waiting(call, state):
        call["escalated"] = begun["escalated"]
        if begun["again"]:
            call["again"] = True
            call["id"] = begun["id"]
    if item.get("status") == "declined":
        parsing.mark_not_run(call, declined(state))
        state["script"]["calls"] = []
    if item.get("exit_code") == -1 and state["stopped"].pop(call["digest"], False):
        return []  # the end of a process that the person had interrupted
    return [call] if parsing.admit_once(state, call["id"]) else []


def _stop_waiting(ended: CallStep, state: CodexState) -> CallStep | None:
    """Take the call that an item ends from wherever it was kept, and return it."""
    state["printed"].pop(ended["id"], None)
    if ended["id"] in state["pending"]:
        return state["pending"].pop(ended["id"])
    for process, begun in state["running"].items():
        if begun["id"] == ended["id"] or (begun["unmatched"] and _is_same(begun, ended)):
            return state["running"].pop(process)
    for script in (state["script"], *state["cells"].values()):
        for at, begun in enumerate(script["calls"]):
            if _is_same(begun, ended):
                return script["calls"].pop(at)
    if ended["shell"]:  # the script worked its line out, so what it spells is not what ran
        state["script"]["calls"] = [begun for begun in state["script"]["calls"] if "${" not in begun["summary"]]
    return None


def _is_same(begun: CallStep, ended: CallStep) -> bool:
    if begun["tool"] != ended["tool"]:
        return False
    return not begun["shell"] or begun["digest"] == ended["digest"]


def _line_of(words: list[str]) -> str:
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return str(words[2] or "")
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)


def _path_of_url(url: str) -> str:
    """Return the path of a `file://` URL. Older versions wrote the path itself."""
    path = url.removeprefix("file://")
    if path == url or "%" not in path:
        return path
    first, *rest = path.encode().split(b"%")  # as urllib.parse.unquote, which takes 3 ms to import
    decoded = b"".join(bytes.fromhex(part[:2].decode()) + part[2:] for part in rest)
    return (first + decoded).decode(errors="replace")
