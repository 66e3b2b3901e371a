"""Copilot CLI's transcript rows as steps. One file holds a session, its resumptions and its subagents."""

import os

from harness.base import Json, files, fingerprint, jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import Step
from harness.hosts import parsing
from harness.hosts.copilot import COPILOT, calls, context
from harness.hosts.copilot.payloads import time_of
from harness.hosts.stream import Fork

_NOISE = (b'{"type":"model.', b'{"type":"hook.start"', b'{"type":"assistant.turn_', b'{"type":"permission.requested"')
_USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Transcript(calls.Calls):
    typed_skill: list[str] = []  # the name and folder of the skill whose prompt is to come
    stop_reason: str = ""  # the fingerprint of why a Stop hook kept the turn going, which follows as if typed
    compacting_from: int = 0  # the size of the context, while a compaction is under way
    counted: dict[str, dict[str, int]] = {}  # each model's usage so far

    def recognises(self, row: Json) -> bool:
        return row.get("type") in ("session.start", "user.message", "assistant.message") and "data" in row

    def is_noise(self, line: bytes) -> bool:
        return line.startswith(_NOISE) or (line.startswith(b'{"type":"hook.end"') and b'"agentStop"' not in line)

    def history(self, ending: str = ".jsonl") -> list[str]:
        folder = f"{COPILOT.home()}/session-state"
        paths = (f"{folder}/{session}/events{ending}" for session in files.names(folder))
        return list(filter(os.path.exists, paths))

    def fork_of(self, path: str) -> Fork:
        """A fork starts with a copy of its parent's rows, which keep their times, and then a row that names both."""
        fork = parsing.no_fork()
        with open(path, "rb") as file:
            rows = ((line, end) for line, end in jsonl.lines_forwards(file, 0) if line)
            first, _ = next(rows, (b"", 0))
            start = object_at(jsonl.parse(first), "data")
            for line, end in rows:
                if parent := _parent_named_in(line, text_at(start, "sessionId")):
                    fork["parent"] = parent
                    fork["copied"] = end
                if parent or time_of(line) > text_at(start, "startTime"):
                    break
        return fork

    def read(self, row: Json) -> list[Step]:
        match row.get("type"):
            case "session.compaction_complete" if not row.get("agentId"):
                return self._compaction_end(row)
            case "session.usage_record":
                return self._count(row)
            case "tool.execution_start":
                return self.begin(row)
            case "tool.execution_complete":
                return self.end(row)
        return [] if row.get("agentId") else self._of_the_session(row)

    def _of_the_session(self, row: Json) -> list[Step]:
        match row.get("type"):
            case "session.start" | "session.context_changed" | "session.model_change":
                return self._start(row["data"])
            case "session.resume":
                self.compacting_from = 0  # it ended with the process
                return self._start(row["data"])
            case "session.shutdown":
                return self._shutdown(row["data"])
            case "session.compaction_start":
                self.compacting_from = number_at(row["data"], "currentTokens") or 0
            case "system.message":
                return self._system_prompt(row["data"])
            case "user.message":
                return self._user_message(row["data"])
            case "assistant.message":
                return parsing.reply_steps(text_at(row["data"], "content"), final=not row["data"].get("toolRequests"))
            case "hook.end" if reason := text_at(row["data"].get("output"), "reason"):
                self.stop_reason = fingerprint(reason.strip())
            case "skill.invoked" | "skill.invoked_ref":
                return self._skill(row["data"])
            case "abort":
                return self.abort(row["data"])
        return []

    def _start(self, data: Json) -> list[Step]:
        place = object_at(data, "context") or data
        branch = text_at(place, "branch")
        revealed: parsing.Revealed = {
            "session": text_at(data, "sessionId"),
            "version": text_at(data, "copilotVersion"),
            "model": text_at(data, "selectedModel") or text_at(data, "newModel"),
            "cwd": text_at(place, "cwd"),
            "branch": "" if branch == "HEAD" else branch,
        }
        return self.update_facts(revealed)

    def _system_prompt(self, data: Json) -> list[Step]:
        """Only this row tells whether a person is at the terminal, or a program drives the session."""
        opening = text_at(data, "content")[:200]
        if "non-interactive mode" in opening or "github/acp" in str(data.get("metadata")):
            return self.update_facts({"headless": True})
        return self.update_facts({"headless": False}) if "terminal assistant" in opening else []

    def _user_message(self, data: Json) -> list[Step]:
        text = data["content"]
        skill, self.typed_skill = self.typed_skill, []
        is_from_a_stop_hook = fingerprint(text.strip()) == self.stop_reason
        self.stop_reason = ""
        if nudge := parsing.nudge_steps(text[:100]):
            return nudge
        if is_from_a_stop_hook or data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
            return []
        if skill:
            return [*parsing.prompt_steps(text, "command"), steps.skill(*skill)]
        return parsing.prompt_steps(text, "queued" if data.get("delivery") == "steering" else "typed")

    def _skill(self, data: Json) -> list[Step]:
        name = text_at(data, "name")
        folder = os.path.dirname(text_at(data, "path"))
        if data.get("trigger") != "user-invoked":
            return [steps.skill(name, folder)]
        self.typed_skill = [name, folder]  # its row comes before that of the prompt
        return []

    def _compaction_end(self, row: Json) -> list[Step]:
        step = context.count_in(row)
        before, self.compacting_from = self.compacting_from, 0
        return [{**step, "before": before or None}] if step and step["kind"] == "compaction" else []

    def _count(self, row: Json) -> list[Step]:
        step = context.count_in(row)
        agent = text_at(row, "agentId")
        if not step or step["kind"] != "tokens":
            return []
        self._add_up(step["model"], row["data"]["usage"])
        step["agent"] = agent or None
        # The turn goes on while the host compacts, which must not be taken for a later compaction point.
        if agent or self.compacting_from:
            step["used"] = None
        if step["used"] is None:
            return [step]
        return [*self.update_facts({"model": step["model"], "window": step["window"]}), step]

    def _add_up(self, model: str, usage: Json) -> None:
        counted = self.counted.setdefault(model, {})
        for key in _USAGE:
            counted[key] = counted.get(key, 0) + (number_at(usage, key) or 0)

    def _shutdown(self, data: Json) -> list[Step]:
        """Return what no row has told of each model's total, which runs on over resumptions."""
        found: list[Step] = []
        for model, metrics in object_at(data, "modelMetrics").items():
            total = object_at(metrics, "usage")
            counted = self.counted.get(model, {})
            untold = {key: max((number_at(total, key) or 0) - counted.get(key, 0), 0) for key in _USAGE}
            self._add_up(model, untold)
            step = context.spending(untold)
            step["model"] = model
            if step["spent"]:
                found.append(step)
        return found


def _parent_named_in(line: bytes, session: str) -> str:
    """Read `Forked from "name" (parent) as "name" (session).`"""
    if not line.startswith(b'{"type":"session.info"'):
        return ""
    message = text_at(object_at(jsonl.parse(line), "data"), "message")
    if not message.startswith("Forked from ") or not message.endswith(f"({session})."):
        return ""
    return message.partition(') as "')[0].rpartition("(")[2]
