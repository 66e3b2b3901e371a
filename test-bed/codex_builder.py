"""A made-up session of Codex."""

import json
from pathlib import Path
from typing import Self

from harness.base import Json
from harness.base.steps import Outcome
from harness.test_bed.builder import FILE_CONTENTS, Builder, new_id

_WINDOW = 258_400
_STATUSES: dict[Outcome, str] = {
    "ok": "completed",
    "refused": "declined",
    "failed": "failed",
    "not_found": "failed",
    "denied": "failed",
}


class CodexBuilder(Builder):
    host = "codex"
    model = "gpt-5.5"

    def __init__(
        self, path: Path, session: str, cwd: Path, *, headless: bool = False, branch: str = "main", time: str = ""
    ) -> None:
        super().__init__(path, session, cwd, headless=headless, branch=branch, time=time)
        self._spent = 0
        self._open()

    def _open(self, **more: object) -> Self:
        """Start the rollout anew, with these fields added to its first line."""
        self.path.write_text("")
        source = "exec" if self.headless else "cli"
        meta = {"id": self.session, "cwd": str(self.cwd), "source": source, "git": {"branch": self.branch}}
        self._line("session_meta", meta | more)
        return self._line("turn_context", {"cwd": str(self.cwd), "model": self.model})

    def prompt(self, text: str) -> Self:
        self._line("event_msg", {"type": "task_started", "model_context_window": _WINDOW})
        return self.queued(text)

    def reply(self, text: str, tokens: int = 1000) -> Self:
        self._item("AgentMessage", content=[{"type": "Text", "text": text}])
        return self._count(total=tokens, sent=tokens)

    def tool(
        self, name: str, arguments: Json, output: str = "", outcome: Outcome = "ok", call_id: str = "", **more: object
    ) -> Self:
        """Codex records no outcome for a function call, so only `output` can tell it."""
        self.last_call = call_id or new_id("call_")
        call = {"type": "function_call", "call_id": self.last_call, "name": name, "arguments": json.dumps(arguments)}
        self._line("response_item", call)
        result = {"type": "function_call_output", "call_id": self.last_call, "output": output}
        return self._line("response_item", result | more)

    def shell(self, command: str, output: str = "", outcome: Outcome = "ok", call_id: str = "") -> Self:
        self.last_call = call_id or new_id("call_")
        return self._item(
            "CommandExecution",
            id=self.last_call,
            status=_STATUSES[outcome],
            exit_code=0 if outcome == "ok" else 1,
            command=["/bin/bash", "-lc", command],
            cwd=self.cwd.as_uri(),
            aggregated_output=output,
        )

    def edit(self, path: str, outcome: Outcome = "ok", *, new: bool = False, text: str = FILE_CONTENTS) -> Self:
        diff = "".join(f"+{line}\n" for line in text.split("\n"))
        change = {"type": "add", "content": text} if new else {"type": "update", "unified_diff": diff}
        changes = {str(self.cwd / path): change}
        return self._item("FileChange", id=new_id("call_"), status=_STATUSES[outcome], changes=changes)

    def compact(self, before: int, after: int | None) -> Self:
        self._line("compacted", {"message": "A summary."})
        if after:
            self._count(total=after, sent=0)
        return self

    def title(self, text: str) -> Self:
        return self._line("event_msg", {"type": "thread_name_updated", "thread_name": text})

    def plan(self, text: str) -> Self:
        return self._item("Plan", text=text)

    def question(self, text: str, options: list[str], answer: str = "") -> Self:
        arguments = {"questions": [{"id": "q", "question": text, "options": [{"label": option} for option in options]}]}
        if answer:
            return self.tool("request_user_input", arguments, json.dumps({"answers": {"q": {"answers": [answer]}}}))
        call = {"call_id": new_id("call_"), "name": "request_user_input", "arguments": json.dumps(arguments)}
        return self._line("response_item", {"type": "function_call", **call})

    def queued(self, text: str) -> Self:
        return self._item("UserMessage", content=[{"type": "text", "text": text}])

    def refusal(self, command: str, words: str) -> Self:
        """Codex ends the turn, so the words are the next prompt."""
        return self.shell(command, "", "refused").prompt(words)

    def launch(self, command: str) -> Self:
        return self.tool("exec_command", {"cmd": command}, "Process running with session ID 7\nOutput:\n")

    def end_launch(self, output: str = "", exit_code: int = 0) -> Self:
        return self.tool("write_stdin", {"session_id": 7}, f"Process exited with code {exit_code}\nOutput:\n{output}")

    def rewind(self, prompts: int = 1) -> Self:
        return self._line("event_msg", {"type": "thread_rolled_back", "num_turns": prompts})

    def fork(self, session: str) -> Self:
        base = {"thread_id": self.session, "end_byte_offset": self.path.stat().st_size}
        fork = self._another(self.path.with_name(f"{session}.jsonl"), session)
        fork._spent = self._spent
        return fork._open(forked_from_id=self.session, history_base=base)

    def subagent(self, agent: str) -> Self:
        child = self._another(self.path.with_name(f"{agent}.jsonl"), agent)
        return child._open(thread_source="subagent", parent_thread_id=self.session)

    def bookkeeping(self, size: int) -> Self:
        return self._line("response_item", {"type": "reasoning", "encrypted_content": "x" * size})

    def payload(self, **fields: object) -> Json:
        return super().payload(model=self.model) | fields

    def edit_payload(self, path: str, call_id: str = "") -> Json:
        patch = f"*** Begin Patch\n*** Update File: {path}\n+{FILE_CONTENTS}\n*** End Patch"
        return self.payload(tool_name="apply_patch", tool_input={"command": patch}, tool_use_id=call_id or new_id())

    def _line(self, kind: str, payload: Json) -> Self:
        return self.row({"type": kind, "payload": payload})

    def _item(self, kind: str, **item: object) -> Self:
        return self._line("event_msg", {"type": "item_completed", "item": {"type": kind, **item}})

    def _count(self, total: int, sent: int) -> Self:
        self._spent += sent
        counts = {
            "last_token_usage": {"input_tokens": sent, "total_tokens": total},
            "total_token_usage": {"total_tokens": self._spent},
            "model_context_window": _WINDOW,
        }
        return self._line("event_msg", {"type": "token_count", "info": counts})
