"""A made-up session of Copilot CLI."""

import copy
import itertools
from pathlib import Path
from typing import Self

from harness.base import Json, clock
from harness.base.steps import Outcome
from harness.test_bed.builder import FILE_CONTENTS, Builder, new_id

_SECONDS = itertools.count(1)
_ERRORS = {
    "denied": ("denied", "Denied by preToolUse hook: "),
    "refused": ("denied", "The user rejected this tool call."),
    "failed": ("failure", ""),
    "not_found": ("failure", "Path does not exist"),
}


class CopilotBuilder(Builder):
    host = "copilot"
    model = "claude-sonnet-4.6"
    window = 936_000
    _agent = ""  # whose rows these are, if a subagent's
    _prompt_offsets: tuple[int, ...] = ()
    _launched = ""

    def __init__(
        self, path: Path, session: str, cwd: Path, *, headless: bool = False, branch: str = "main", time: str = ""
    ) -> None:
        super().__init__(path, session, cwd, headless=headless, branch=branch, time=time)
        place = {"cwd": str(cwd), "branch": branch}
        start = {"sessionId": session, "copilotVersion": "1.0.102", "startTime": time or clock.now(), "context": place}
        self.event("session.start", start | {"selectedModel": self.model})
        mode = "You are running in non-interactive mode." if headless else "You are an interactive tool."
        self.event("system.message", {"content": f"You are a terminal assistant. {mode}"})

    def event(self, kind: str, data: Json) -> Self:
        row = {"type": kind, "data": data, "id": new_id()}
        return self.row(row | {"agentId": self._agent} if self._agent else row)

    def prompt(self, text: str) -> Self:
        self._prompt_offsets += (self.path.stat().st_size,)
        return self.event("user.message", {"content": text, "delivery": "idle"})

    def reply(self, text: str, tokens: int = 1000) -> Self:
        usage = {"model": self.model, "inputTokens": tokens, "outputTokens": 0, "maxPromptTokens": self.window}
        self.event("session.usage_record", {"usage": usage})
        return self.event("assistant.message", {"content": text, "toolRequests": []})

    def tool(
        self, name: str, arguments: Json, output: str = "", outcome: Outcome = "ok", call_id: str = "", **more: object
    ) -> Self:
        self._start(name, arguments, call_id)
        result: Json = {"success": True, "result": {"content": output}}
        if outcome != "ok":
            code, words = _ERRORS[outcome]
            result = {"success": False, "error": {"message": words + output, "code": code}}
        return self.event("tool.execution_complete", {"toolCallId": self.last_call} | result | more)

    def _start(self, name: str, arguments: Json, call_id: str = "") -> Self:
        self.last_call = call_id or new_id("toolu_")
        call = {"toolCallId": self.last_call, "toolName": name, "arguments": arguments}
        if name.startswith("mcp__"):
            _, server, tool = name.split("__", 2)
            call |= {"toolName": f"{server}-{tool}", "mcpServerName": server, "mcpToolName": tool}
        return self.event("tool.execution_start", call)

    def shell(self, command: str, output: str = "", outcome: Outcome = "ok", call_id: str = "") -> Self:
        if outcome in ("denied", "refused"):
            return self.tool("bash", {"command": command}, output, outcome, call_id)
        code = int(outcome != "ok")
        printed = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.tool("bash", {"command": command}, printed, "ok", call_id, shellExecution={"exitCode": code})

    def edit(self, path: str, outcome: Outcome = "ok", *, new: bool = False, text: str = FILE_CONTENTS) -> Self:
        edit = {"path": str(self.cwd / path), "kind": "create" if new else "edit"}
        return self.tool("create", {"path": edit["path"], "file_text": text}, "", outcome, fileEdits=[edit])

    def compact(self, before: int, after: int | None) -> Self:
        self.event("session.compaction_start", {"currentTokens": before, "trigger": "threshold"})
        ended = {"success": True, "trigger": "threshold", "postCompactionTokens": after}
        return self.event("session.compaction_complete", ended)

    def title(self, text: str) -> Self:
        """The host keeps no title in its transcript."""
        return self

    def plan(self, text: str) -> Self:
        return self.tool("exit_plan_mode", {"summary": text}, "Plan approved! Exited plan mode.")

    def question(self, text: str, options: list[str], answer: str = "") -> Self:
        arguments = {"message": text, "requestedSchema": {"properties": {"choice": {"enum": options}}}}
        if answer:
            return self.tool("ask_user", arguments, f"User responded: {answer}")
        return self._start("ask_user", arguments)

    def queued(self, text: str) -> Self:
        return self.event("user.message", {"content": text, "delivery": "steering"})

    def refusal(self, command: str, words: str) -> Self:
        return self.shell(command, f" User feedback: {words}", "refused")

    def launch(self, command: str) -> Self:
        self._launched = new_id()
        started = f"<command started in background with shellId: {self._launched}>"
        return self.tool("bash", {"command": command, "mode": "async"}, started)

    def end_launch(self, output: str = "", exit_code: int = 0) -> Self:
        printed = f"{output}\n<shellId: {self._launched} completed with exit code {exit_code}>"
        return self.tool("read_bash", {"shellId": self._launched}, printed)

    def rewind(self, prompts: int = 1) -> Self:
        """The host cuts its transcript."""
        self.path.write_bytes(self.path.read_bytes()[: self._prompt_offsets[-prompts]])
        self._prompt_offsets = self._prompt_offsets[:-prompts]
        return self

    def fork(self, session: str) -> Self:
        fork = self._another(self.path.with_name(f"{session}.jsonl"), session)
        start = fork.path.read_text().partition("\n")[0]
        fork.path.write_text(start + "\n" + self.path.read_text().partition("\n")[2])
        message = f'Forked from "work" ({self.session}) as "work (fork)" ({session}).'
        return fork.event("session.info", {"infoType": "fork", "message": message})

    def subagent(self, agent: str) -> Self:
        """Its rows go into the session's own file."""
        child = copy.copy(self)
        child._agent = agent
        return child

    def bookkeeping(self, size: int) -> Self:
        return self.event("model.messages_snapshot", {"messages": "x" * size})

    def payload(self, **fields: object) -> Json:
        """Each has a time of its own, and none later than the last row, since that is written at once here."""
        return super().payload(timestamp=clock.stamp(next(_SECONDS)), **fields)

    def start_payload(self, source: str = "startup") -> Json:
        return self.payload(source="new" if source == "startup" else source)

    def shell_payload(self, command: str, call_id: str = "") -> Json:
        return self.payload(tool_name="Bash", tool_input={"command": command})

    def edit_payload(self, path: str, call_id: str = "") -> Json:
        return self.payload(tool_name="Write", tool_input={"path": str(self.cwd / path), "file_text": FILE_CONTENTS})

    def stop_payload(self, answer: str) -> Json:
        return self.payload(stop_reason="end_turn")

    def hook_variables(self) -> dict[str, str]:
        return {"COPILOT_CLI": "1"}
