"""Codex's tool calls as steps, from the items that it writes when they end."""

from typing import TypedDict

from harness.base import Json, filled, steps
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redact
from harness.base.steps import CallStep, Outcome, Step
from harness.hosts import parsing
from harness.hosts.codex import PATCH_TOOL, plain_tool_name
from harness.hosts.events import MCP_PREFIX, first_text
from harness.shell import steps as shell_steps

_KEPT_OUTPUT = 3000
_MOST_RUNNING = 12


class Script(TypedDict):
    """A code-mode script of Codex."""

    id: str
    calls: list[CallStep]  # those that have not ended
    polls: list[str]  # the processes that it waits for


class Calls(parsing.Transcript):
    pending: dict[str, CallStep] = {}  # by call id
    running: dict[str, CallStep] = {}  # by process id
    stopped: dict[str, bool] = {}  # the digests of calls that the person interrupted
    script: Script = filled(Script)
    cells: dict[str, Script] = {}  # the scripts that outlived their call, by cell id
    printed: dict[str, str] = {}  # the end of each running call's output so far, by its id
    itemized: bool = False  # this version writes an item for each call in a script

    def end_command(self, item: Json) -> list[Step]:
        folder = _path_of_url(text_at(item, "cwd")) or self.facts["cwd"]
        call = parsing.shell_call(line_of(item.get("command")), folder)
        exit_code = item.get("exit_code")
        succeeded = item.get("status") == "completed" if exit_code is None else exit_code == 0
        shell_steps.finish(call, succeeded=succeeded, output=text_at(item, "aggregated_output"))
        if item.get("type") == "CommandExecution":
            self.itemized = True
        return self._end(call, item)

    def end_patch(self, item: Json) -> list[Step]:
        cwd = self.facts["cwd"]
        changes = object_at(item, "changes")
        moved = [target for change in changes.values() if (target := text_at(change, "move_path"))]
        added = [path for path, change in changes.items() if text_at(change, "type") == "add"]
        call = parsing.edit_call(PATCH_TOOL, [*changes, *moved], cwd)
        call["created"] = parsing.whole_paths(added + moved, cwd)
        call["digest"] = shell_steps.digest(changes)
        for path, change in changes.items():
            (target,) = parsing.whole_paths([text_at(change, "move_path") or path], cwd)
            if path in added:
                call["defines"] += parsing.defined_in_edit(path, text_at(change, "content"))
                call["added"][target] = steps.added_lines(text_at(change, "content"))
            else:
                call["defines"] += parsing.defined_in_diff(path, text_at(change, "unified_diff"))
                call["added"][target] = steps.added_by_diff(text_at(change, "unified_diff"))
        diffs = [text_at(change, "unified_diff") for change in changes.values()]
        call["comments_only"] = not moved and all(map(parsing.diff_is_only_comments, diffs))
        succeeded = item.get("success", item.get("status") == "completed")
        call["outcome"] = "ok" if succeeded else "failed"
        if not succeeded:
            call["errors"] = parsing.tool_errors(text_at(item, "stderr"))
        return self._end(call, item)

    def end_mcp_call(self, item: Json) -> list[Step]:
        call = parsing.tool_call(plain_tool_name(f"{MCP_PREFIX}{item['server']}__{item['tool']}"))
        call["digest"] = shell_steps.digest(item.get("arguments"))
        call["outcome"] = "ok" if item.get("status") == "completed" else "failed"
        call["errors"] = parsing.tool_errors(text_at(item.get("error"), "message"))
        return self._end(call, item)

    def leave_running(self, call: CallStep, process: str, output: str) -> list[Step]:
        """Keep a call, and the end of what it has printed, until a poll or its item tells how it ended."""
        parsing.keep(self.running, process, call, _MOST_RUNNING)
        if call["checks"] or "commit" in call["acts"]:
            printed = self.printed.get(call["id"], "") + redact(output[-2 * _KEPT_OUTPUT :])
            parsing.keep(self.printed, call["id"], printed[-_KEPT_OUTPUT:], _MOST_RUNNING)
        return launch(call)

    def end_process(self, call: CallStep, last_output: str, *, succeeded: bool) -> list[Step]:
        """Settle a call by all that it printed, and return it unless its item has told it."""
        shell_steps.finish(call, succeeded=succeeded, output=self.printed.pop(call["id"], "") + last_output)
        if not succeeded and not call["shell"]:
            call["errors"] = parsing.tool_errors(last_output)
        return [call] if self.admit_once(call["id"]) else []

    def declined(self) -> Outcome:
        """Return the outcome of a call that was turned down. A headless run has no person to refuse it."""
        return "denied" if self.facts["headless"] else "refused"

    def denial(self, complaint: str) -> Outcome | None:
        """Return the outcome of a call that the host answered with these words, if they turn it down."""
        if "aborted by user" in complaint or "rejected by user" in complaint:
            return self.declined()
        if "blocked by PreToolUse hook" in complaint or "reject" in complaint:
            return "denied"
        return None

    def _end(self, call: CallStep, item: Json) -> list[Step]:
        """Stop waiting for this call, and return it unless it has been told already."""
        call["id"] = first_text(item, "id", "call_id")
        call["chars"] = call["chars"] or len(call["summary"])
        if begun := self._stop_waiting(call):
            call["escalated"] = begun["escalated"]
            if begun["again"]:
                call["again"] = True
                call["id"] = begun["id"]
        if item.get("status") == "declined":
            parsing.mark_not_run(call, self.declined())
            self.script["calls"] = []
        if item.get("exit_code") == -1 and self.stopped.pop(call["digest"], False):
            return []  # the end of a process that the person had interrupted
        return [call] if self.admit_once(call["id"]) else []

    def _stop_waiting(self, ended: CallStep) -> CallStep | None:
        """Take the call that an item ends from wherever it was kept, and return it."""
        self.printed.pop(ended["id"], None)
        if ended["id"] in self.pending:
            return self.pending.pop(ended["id"])
        for process, begun in self.running.items():
            if begun["id"] == ended["id"] or (begun["unmatched"] and _is_same(begun, ended)):
                return self.running.pop(process)
        for script in (self.script, *self.cells.values()):
            for at, begun in enumerate(script["calls"]):
                if _is_same(begun, ended):
                    return script["calls"].pop(at)
        if ended["shell"]:  # the script worked its line out, so what it spells is not what ran
            self.script["calls"] = [begun for begun in self.script["calls"] if "${" not in begun["summary"]]
        return None


def launch(call: CallStep) -> list[Step]:
    """Return a call that has yet to end, once, and mark it so that its end is told as the same call."""
    if call["again"]:
        return []
    launched = parsing.as_launch(call)
    call["again"] = True
    return launched


def _is_same(begun: CallStep, ended: CallStep) -> bool:
    return begun["tool"] == ended["tool"] and (not begun["shell"] or begun["digest"] == ended["digest"])


def line_of(command: object) -> str:
    """Return a command, which is a line or a list of words, as a line."""
    if not isinstance(command, list):
        return str(command or "")
    if len(command) == 3 and command[1] in ("-c", "-lc"):
        return str(command[2] or "")
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in command)


def _path_of_url(url: str) -> str:
    """Return the path of a `file://` URL. Older versions wrote the path itself."""
    path = url.removeprefix("file://")
    if path == url or "%" not in path:
        return path
    first, *rest = path.encode().split(b"%")  # as urllib.parse.unquote, which takes 3 ms to import
    decoded = b"".join(bytes.fromhex(part[:2].decode()) + part[2:] for part in rest)
    return (first + decoded).decode(errors="replace")
