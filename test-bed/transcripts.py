"""Made-up transcripts in each host's format, for the benchmark and the tests."""

import json
import os
from pathlib import Path

from harness.base import clock
from harness.base.shapes import Json


class Transcript:
    """Each method appends what the host would, and returns the transcript."""

    def __init__(
        self,
        host: str,
        path: Path,
        session: str,
        cwd: Path,
        *,
        headless: bool = False,
        branch: str = "main",
        time: str = "",
    ) -> None:
        self.host, self.path, self.session, self.cwd = host, path, session, cwd
        self.model = "claude-opus-5-6" if host == "claude" else "gpt-5.5"
        self.time = time  # of the next rows; empty is now
        self.last_call = ""
        self._spent = 0
        self._about = {
            "sessionId": session,
            "cwd": str(cwd),
            "gitBranch": branch,
            "entrypoint": "sdk-cli" if headless else "cli",
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")
        if host == "codex":
            meta = {"id": session, "cwd": str(cwd), "source": "exec" if headless else "cli", "git": {"branch": branch}}
            self._line("session_meta", meta)._line("turn_context", {"cwd": str(cwd), "model": self.model})

    def row(self, row: Json) -> "Transcript":
        with self.path.open("a", encoding="utf-8") as file:
            print(
                json.dumps(row | {"timestamp": self.time or clock.now()}, separators=(",", ":"), ensure_ascii=False),
                file=file,
            )
        return self

    def _line(self, kind: str, payload: Json) -> "Transcript":
        return self.row({"type": kind, "payload": payload})

    def _item(self, kind: str, **item: object) -> "Transcript":
        return self._line("event_msg", {"type": "item_completed", "item": {"type": kind, **item}})

    def _message(self, kind: str, message: Json, **more: object) -> "Transcript":
        return self.row(
            {"isSidechain": False, "message": message, "type": kind, "uuid": os.urandom(8).hex(), **self._about, **more}
        )

    def prompt(self, text: str) -> "Transcript":
        if self.host == "claude":
            return self._message("user", {"content": text})
        self._line("event_msg", {"type": "task_started", "model_context_window": 258_400})
        return self._item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text: str, tokens: int = 1000) -> "Transcript":
        if self.host == "claude":
            usage = {"input_tokens": 6, "cache_read_input_tokens": tokens - 6, "output_tokens": 0}
            message = {"id": os.urandom(8).hex(), "model": self.model, "usage": usage}
            return self._message("assistant", message | {"content": [{"type": "text", "text": text}]})
        return self._item("AgentMessage", content=[{"type": "Text", "text": text}])._count(tokens, tokens)

    def _count(self, total: int, sent: int) -> "Transcript":
        self._spent += sent
        counts = {
            "last_token_usage": {"input_tokens": sent, "total_tokens": total},
            "total_token_usage": {"total_tokens": self._spent},
        }
        return self._line("event_msg", {"type": "token_count", "info": counts | {"model_context_window": 258_400}})

    def tool(
        self, name: str, arguments: Json, output: str = "", outcome: str = "ok", call_id: str = "", **more: object
    ) -> "Transcript":
        """A call of one of Claude Code's tools."""
        self.last_call = call_id or f"toolu_{os.urandom(8).hex()}"
        self._message(
            "assistant", {"content": [{"type": "tool_use", "id": self.last_call, "name": name, "input": arguments}]}
        )
        result = {"type": "tool_result", "tool_use_id": self.last_call, "content": output, "is_error": outcome != "ok"}
        if outcome in ("refused", "denied"):
            more |= {"toolDenialKind": "user-rejected", "toolDenialByPerson": outcome == "refused"}
        return self._message("user", {"content": [result]}, **more)

    def shell(self, command: str, output: str = "", outcome: str = "ok", call_id: str = "") -> "Transcript":
        if self.host == "claude":
            return self.tool("Bash", {"command": command}, output, outcome, call_id)
        self.last_call = call_id or f"call_{os.urandom(8).hex()}"
        status = {"ok": "completed", "refused": "declined"}.get(outcome, "failed")
        ran = {"command": ["/bin/bash", "-lc", command], "cwd": self.cwd.as_uri(), "aggregated_output": output}
        return self._item("CommandExecution", id=self.last_call, status=status, exit_code=int(outcome != "ok"), **ran)

    def edit(self, path: str, outcome: str = "ok", *, new: bool = False) -> "Transcript":
        target = str(self.cwd / path)
        if self.host == "claude":
            details = {"type": "create" if new else "update"}
            return self.tool(
                "Write", {"file_path": target, "content": "FILE-CONTENTS"}, "", outcome, toolUseResult=details
            )
        status = {"ok": "completed", "refused": "declined"}.get(outcome, "failed")
        changes = {target: {"type": "add" if new else "update", "content": "FILE-CONTENTS"}}
        return self._item("FileChange", id=f"call_{os.urandom(8).hex()}", status=status, changes=changes)

    def compact(self, before: int, after: int | None) -> "Transcript":
        if self.host == "claude":
            sizes = {"trigger": "auto", "preTokens": before} | ({"postTokens": after} if after else {})
            return self.row(
                {"isSidechain": False, "type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}
            )
        self._line("compacted", {"message": "A summary."})
        return self._count(after, 0) if after else self

    def bookkeeping(self, size: int) -> "Transcript":
        """Rows that hold no step make up most of a real transcript."""
        if self.host == "claude":
            return self.row({"type": "api-request-blob", "text": "x" * size})
        return self._line("response_item", {"type": "reasoning", "encrypted_content": "x" * size})

    def turn(self, number: int = 0) -> "Transcript":
        """An ordinary one, of 140 KB."""
        self.prompt(f"Make the totals of order {number} add up, and keep the tests green").bookkeeping(100_000)
        self.shell("rg -n total src", "src/cart.py:1:TOTAL = 0\n" * 40).shell(
            "sed -n 1,80p src/cart.py", "TOTAL = 0\n" * 80
        )
        self.edit("src/cart.py").shell("pytest -q 2>&1 | tail -5", "12 passed").bookkeeping(32_000)
        return self.reply("The totals add up now. All twelve tests pass.", 40_000 + number % 100)

    def grow_to(self, size: int) -> "Transcript":
        start = self.path.stat().st_size
        for number in range(40):  # more than the parsers remember, so that the copies do not count as repeats
            self.turn(number)
        block = self.path.read_bytes()[start:]
        with self.path.open("ab") as file:
            while file.tell() < size:
                file.write(block)
        return self
