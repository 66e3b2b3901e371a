"""A made-up session of Claude Code."""

from typing import Self

from harness.base.shapes import Json, Outcome
from harness.test_bed.builder import FILE_CONTENTS, Builder, new_id


class ClaudeBuilder(Builder):
    host = "claude"
    model = "claude-opus-5-6"

    def prompt(self, text: str) -> Self:
        return self._message("user", {"content": text})

    def reply(self, text: str, tokens: int = 1000) -> Self:
        usage = {"input_tokens": 6, "cache_read_input_tokens": tokens - 6, "output_tokens": 0}
        content = [{"type": "text", "text": text}]
        return self._message("assistant", {"id": new_id(), "model": self.model, "usage": usage, "content": content})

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

    def edit(self, path: str, outcome: Outcome = "ok", *, new: bool = False) -> Self:
        details = {"type": "create" if new else "update"}
        return self.tool("Write", self._write_arguments(path), "", outcome, toolUseResult=details)

    def compact(self, before: int, after: int | None) -> Self:
        sizes = {"trigger": "auto", "preTokens": before}
        if after:
            sizes["postTokens"] = after
        boundary = {"isSidechain": False, "type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}
        return self.row(boundary)

    def bookkeeping(self, size: int) -> Self:
        return self.row({"type": "api-request-blob", "text": "x" * size})

    def edit_payload(self, path: str, call_id: str = "") -> Json:
        return self.payload(tool_name="Write", tool_input=self._write_arguments(path), tool_use_id=call_id or new_id())

    def hook_variables(self) -> dict[str, str]:
        return {"CLAUDE_CODE_SESSION_ATTENDED": "0" if self.headless else "1"}

    def _write_arguments(self, path: str) -> Json:
        return {"file_path": str(self.cwd / path), "content": FILE_CONTENTS}

    def _message(self, kind: str, message: Json, **more: object) -> Self:
        row = {
            "isSidechain": False,
            "message": message,
            "type": kind,
            "uuid": new_id(),
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": self.branch,
            "entrypoint": "sdk-cli" if self.headless else "cli",
        }
        return self.row(row | more)
