"""A made-up session of Claude Code."""

from typing import Self

from harness.base import Json
from harness.base.steps import Outcome
from harness.test_bed.builder import FILE_CONTENTS, Builder, new_id


class ClaudeBuilder(Builder):
    host = "claude"
    model = "claude-opus-5-6"
    _agent = ""  # whose transcript this is, if a subagent's
    _last_row: str | None = None
    _prompts_after: tuple[str | None, ...] = ()  # the row that each prompt followed
    _is_linked = True
    _launched = ""

    def prompt(self, text: str) -> Self:
        self._prompts_after += (self._last_row,)
        return self._message("user", {"content": text})

    def reply(self, text: str, tokens: int = 1000) -> Self:
        usage = {"input_tokens": 6, "cache_read_input_tokens": tokens - 6, "output_tokens": 0}
        said = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        return self._message("assistant", {"id": new_id(), "model": self.model, "usage": usage, **said})

    def tool(
        self, name: str, arguments: Json, output: str = "", outcome: Outcome = "ok", call_id: str = "", **more: object
    ) -> Self:
        self.last_call = call_id or new_id("toolu_")
        call = {"type": "tool_use", "id": self.last_call, "name": name, "input": arguments}
        self._message("assistant", {"content": [call]})
        if outcome in ("refused", "denied"):
            more["toolDenialKind"] = "user-rejected"
            more["toolDenialByPerson"] = outcome == "refused"
        result = {"type": "tool_result", "tool_use_id": self.last_call, "content": output, "is_error": outcome != "ok"}
        return self._message("user", {"content": [result]}, **more)

    def shell(self, command: str, output: str = "", outcome: Outcome = "ok", call_id: str = "") -> Self:
        return self.tool("Bash", {"command": command}, output, outcome, call_id)

    def edit(self, path: str, outcome: Outcome = "ok", *, new: bool = False, text: str = FILE_CONTENTS) -> Self:
        details = {"type": "create" if new else "update"}
        return self.tool("Write", self._write_arguments(path) | {"content": text}, "", outcome, toolUseResult=details)

    def compact(self, before: int, after: int | None) -> Self:
        sizes = {"trigger": "auto", "preTokens": before}
        if after:
            sizes["postTokens"] = after
        boundary = {"isSidechain": False, "type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}
        return self.row(boundary | {"uuid": new_id(), "parentUuid": None, "logicalParentUuid": self._last_row})

    def title(self, text: str) -> Self:
        return self.row({"type": "ai-title", "aiTitle": text, "sessionId": self.session})

    def name(self, text: str) -> Self:
        """Append the name that the person gave the session."""
        return self.row({"type": "custom-title", "customTitle": text, "sessionId": self.session})

    def recap(self, text: str) -> Self:
        """Append the recap that the host writes while the person is away."""
        content = f"{text} (disable recaps in /config)"
        return self._entry("system", subtype="away_summary", content=content)

    def command(self, name: str, arguments: str = "") -> Self:
        """Append a custom command, and the text that it expands to."""
        tags = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
        self.prompt(f"{tags}\n<command-args>{arguments}</command-args>")
        return self._message("user", {"content": f"Do as this command says: {arguments}"}, isMeta=True)

    def plan(self, text: str) -> Self:
        return self.tool("ExitPlanMode", {"plan": text}, "User has approved your plan.", toolUseResult={"plan": text})

    def question(self, text: str, options: list[str], answer: str = "") -> Self:
        arguments = {"questions": [{"question": text, "options": [{"label": option} for option in options]}]}
        if answer:
            return self.tool("AskUserQuestion", arguments, toolUseResult={"answers": {text: answer}})
        call = {"type": "tool_use", "id": new_id("toolu_"), "name": "AskUserQuestion", "input": arguments}
        return self._message("assistant", {"content": [call]})

    def queued(self, text: str) -> Self:
        self.row({"type": "queue-operation", "operation": "enqueue", "content": text})
        self.row({"type": "queue-operation", "operation": "remove"})
        return self._entry("attachment", attachment={"type": "queued_command", "prompt": text})

    def refusal(self, command: str, words: str) -> Self:
        refused = "The user doesn't want to proceed with this tool use."
        return self.shell(command, f"{refused} To tell you how to proceed, the user said:\n{words}", "refused")

    def launch(self, command: str) -> Self:
        self._launched = new_id("b")
        arguments = {"command": command, "run_in_background": True}
        return self.tool("Bash", arguments, f"Command running in background with ID: {self._launched}. Output is kept.")

    def end_launch(self, output: str = "", exit_code: int = 0) -> Self:
        status = "failed" if exit_code else "completed"
        notice = f"<task-id>{self._launched}</task-id>\n<status>{status}</status>"
        self._message("user", {"content": f"<task-notification>\n{notice}\n</task-notification>"})
        return self.tool("Read", {"file_path": f"/tmp/tasks/{self._launched}.output"}, output) if output else self

    def rewind(self, prompts: int = 1) -> Self:
        self._last_row = self._prompts_after[-prompts]
        self._prompts_after = self._prompts_after[:-prompts]
        return self

    def fork(self, session: str) -> Self:
        fork = self._another(self.path.with_name(f"{session}.jsonl"), session)
        fork.path.write_text(self.path.read_text().replace(f'"sessionId":"{self.session}"', f'"sessionId":"{session}"'))
        fork._last_row = self._last_row
        fork._prompts_after = self._prompts_after
        return fork

    def subagent(self, agent: str) -> Self:
        child = self._another(self.path.with_suffix("") / "subagents" / f"agent-{agent}.jsonl", self.session)
        child._agent = agent
        return child

    def grow_to(self, size: int) -> Self:
        self._is_linked = False  # or each copy of a turn would be a rewind to it
        return super().grow_to(size)

    def bookkeeping(self, size: int) -> Self:
        return self.row({"type": "api-request-blob", "text": "x" * size})

    def edit_payload(self, path: str, call_id: str = "") -> Json:
        return self.payload(tool_name="Write", tool_input=self._write_arguments(path), tool_use_id=call_id or new_id())

    def hook_variables(self) -> dict[str, str]:
        return {"CLAUDE_CODE_SESSION_ATTENDED": "0" if self.headless else "1"}

    def _write_arguments(self, path: str) -> Json:
        return {"file_path": str(self.cwd / path), "content": FILE_CONTENTS}

    def _message(self, kind: str, message: Json, **more: object) -> Self:
        return self._entry(kind, message=message, **more)

    def _entry(self, kind: str, **more: object) -> Self:
        row: Json = {
            "isSidechain": bool(self._agent),
            "type": kind,
            "uuid": new_id(),
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": self.branch,
            "entrypoint": "sdk-cli" if self.headless else "cli",
        }
        if self._is_linked:
            row["parentUuid"] = self._last_row
        if self._agent:
            row["agentId"] = self._agent
        self._last_row = row["uuid"]
        return self.row(row | more)
