"""Codex's rollout lines as steps."""

import os

from harness.base import Json, clock, files, jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import PromptOrigin, Step, TokensStep
from harness.hosts import parsing
from harness.hosts.codex import CODEX, context, raw_calls
from harness.hosts.events import joined_text
from harness.hosts.parsing import Revealed
from harness.hosts.stream import Fork

_FIRST_ITEMIZED_VERSION = [0, 147]
_MOST_TURNS = 200
_SECONDS_TO_COPY = 2
_HEAD = 4096  # bytes; the long instructions come after the ids


class Transcript(raw_calls.RawCalls):
    own_from: int | None = None  # the ordinal of the first row that is no copy of a parent's; None before the first row
    used: int | None = None
    working: bool = False  # this turn has had a prompt
    turns: list[int] = []  # the number of prompts in each of the last turns
    fork_id: str = ""  # of a fork whose copy of its parent may be yet to end
    copied_at: str = ""  # when that copy was written; empty outside it

    def __init__(self, saved: Json) -> None:
        super().__init__(saved)
        for call in (*saved["pending"].values(), *saved["running"].values(), *saved["script"]["calls"]):
            parsing.complete_call(call)

    def recognises(self, row: Json) -> bool:
        return "payload" in row and row.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")

    def is_noise(self, line: bytes) -> bool:
        head = line[:140]
        return b'"type":"world_state","payload"' in head or b'"payload":{"type":"reasoning"' in head

    def history(self, ending: str = ".jsonl") -> list[str]:
        walked = (*os.walk(f"{CODEX.home()}/sessions"), *os.walk(f"{CODEX.home()}/archived_sessions"))
        return sorted(f"{folder}/{name}" for folder, _, names in walked for name in names if name.endswith(ending))

    def read(self, row: Json) -> list[Step]:
        if self.fork_id:
            self._follow_copy(row)
        if row.get("type") == "session_meta":
            return self._session(row["payload"])
        is_copy = bool(self.copied_at) or (number_at(row, "ordinal") or 0) < (self.own_from or 0)
        if is_copy and self.facts["subagent"]:
            return []
        found = self._own_steps(row)
        for step in found:
            step["inherited"] = is_copy and step["kind"] != "session"
            if step["kind"] == "prompt" and self.turns:
                self.turns[-1] += 1
        return found

    def _follow_copy(self, row: Json) -> None:
        """Note where a fork's copy of its parent starts and ends. Ids of version 7 sort by time, and so tell best."""
        payload = object_at(row, "payload")
        turn_id = text_at(payload, "turn_id") if payload.get("type") == "task_started" else ""
        time = text_at(row, "timestamp")
        if turn_id[13:15] == self.fork_id[13:15] == "-7":
            has_ended = turn_id > self.fork_id
            self.copied_at = time
        else:
            if row.get("type") == "session_meta" and payload.get("id") != self.fork_id:
                self.copied_at = time
            seconds_since = (clock.to_seconds(time) or 0) - (clock.to_seconds(self.copied_at) or 0)
            has_ended = bool(self.copied_at) and seconds_since > _SECONDS_TO_COPY
        if has_ended:
            self.fork_id = ""
            self.copied_at = ""

    def _own_steps(self, row: Json) -> list[Step]:
        kind = row.get("type")
        payload = object_at(row, "payload")
        count = context.count_in(row)
        if count and count["kind"] == "tokens":
            return self._tokens(count, context.count_id(row))
        if count:
            count["before"] = self.used
            count["auto"] = self.working  # a manual one is a turn of its own, with no prompt in it
            return [count]
        if kind == "turn_context":
            return self.update_facts({"cwd": text_at(payload, "cwd"), "model": text_at(payload, "model")})
        if kind == "event_msg":
            return self._event(row["payload"])
        if kind != "response_item":
            return []
        if row["payload"].get("type") in ("function_call", "custom_tool_call"):
            return self.begin(payload)
        if payload.get("type") in ("function_call_output", "custom_tool_call_output"):
            return self.settle(payload)
        return _injected_skill(payload) if payload.get("role") == "user" else []

    def _session(self, meta: Json) -> list[Step]:
        if meta.get("forked_from_id") and "history_base" not in meta and not self.copied_at:
            self.fork_id = text_at(meta, "id")
        if self.own_from is not None:
            return []  # a fork repeats its parent's
        self.own_from = number_at(meta, "subagent_history_start_ordinal") or 0
        version = [int(part) for part in text_at(meta, "cli_version").split(".")[:2] if part.isdecimal()]
        self.itemized = version >= _FIRST_ITEMIZED_VERSION
        revealed: Revealed = {
            "session": text_at(meta, "id"),
            "cwd": text_at(meta, "cwd"),
            "branch": text_at(meta.get("git"), "branch"),
            "version": text_at(meta, "cli_version"),
            "headless": meta.get("source") == "exec",
            "subagent": _is_subagent(meta),
            "parent": _parent_of(meta),
        }
        return self.update_facts(revealed)

    def _tokens(self, step: TokensStep, count_id: str) -> list[Step]:
        found = self.update_facts({"window": step["window"]})
        step["window"] = None  # the session step tells it, once
        if count_id and not self.admit_once(f"{count_id}:{step['used']}"):
            return found
        self.used = step["used"]
        step["model"] = self.facts["model"]
        return [*found, step]

    def _event(self, payload: Json) -> list[Step]:
        """Return the steps of a finished item, or of the event that older versions wrote in its place."""
        item = object_at(payload, "item") if payload.get("type") == "item_completed" else payload
        match item.get("type"):
            case "UserMessage" | "user_message":
                return self._prompt(item)
            case "AgentMessage" | "agent_message":
                return self._reply(item)
            case "CommandExecution" | "exec_command_end" if item.get("source") != "user_shell":
                return self.end_command(item)
            case "FileChange" | "patch_apply_end":
                return self.end_patch(item)
            case "McpToolCall":
                return self.end_mcp_call(item)
            case "HookPrompt":
                return parsing.nudge_steps(joined_text(item.get("fragments")))
            case "Plan":
                return self.label_steps("plan", text_at(item, "text"))
            case "task_started" | "task_complete" | "turn_aborted":
                self.working = False
                return self.update_facts({"window": number_at(item, "model_context_window") or None})
            case "thread_rolled_back":
                return self._rewind(item["num_turns"])
            case "thread_name_updated":
                return self.label_steps("title", text_at(item, "thread_name"))
        return []

    def _rewind(self, turns: int) -> list[Step]:
        kept = max(len(self.turns) - turns, 0)
        unknown = max(turns - len(self.turns), 0)  # those of a parent's file, with a prompt each
        prompts = sum(self.turns[kept:]) + unknown
        del self.turns[kept:]
        return [steps.rewind(prompts)] if prompts else []

    def _prompt(self, item: Json) -> list[Step]:
        origin: PromptOrigin = "queued" if self.working else "typed"
        self.working = True
        if item["type"] == "user_message":  # any version may keep a thread in the older form
            self.itemized = False
        self.turns = [*self.turns[-_MOST_TURNS:], 0]
        return parsing.prompt_steps(joined_text(item["content"] if "content" in item else item["message"]), origin)

    def _reply(self, item: Json) -> list[Step]:
        """Return a reply, and apart from it the plan that it proposes."""
        message = joined_text(item.get("content") or item.get("message"))
        before, _, rest = message.partition("<proposed_plan>\n")
        plan, _, after = rest.partition("</proposed_plan>")
        is_final = item.get("phase") != "commentary"
        return self.label_steps("plan", plan) + parsing.reply_steps(before + after, final=is_final)

    # The rollouts of a session's parent and of its subagents. Each names the other end on its first line.

    def fork_of(self, path: str) -> Fork:
        """Return the parent's rollout and how much of it came before the fork, if this one holds no copy of that."""
        fork = parsing.no_fork()
        meta = _meta(path)
        base = object_at(meta, "history_base")
        parent = text_at(base, "thread_id")
        if not parent or parent == meta.get("id") or _is_subagent(meta):
            return fork
        fork["parent"] = parent
        for other in _rollouts_beside(path, since=""):
            if other.endswith(f"{parent}.jsonl"):
                fork["base"] = other
                fork["base_end"] = number_at(base, "end_byte_offset") or files.size(other)
        return fork

    def subagents(self, path: str) -> dict[str, str]:
        """Return the rollout of each thread that this one started, itself or through another."""
        path = os.path.abspath(path)
        metas = {other: _meta(other) for other in _rollouts_beside(path, since=path) if _may_be_subagent(other)}
        found: dict[str, str] = {}
        parents = [text_at(_meta(path), "id")] if metas else []
        for parent in filter(None, parents):  # it grows as children are found
            for other, meta in metas.items():
                child = text_at(meta, "id")
                if _is_subagent(meta) and _parent_of(meta) == parent and child not in parents:
                    found[child] = other
                    parents.append(child)
        return found


def _is_subagent(meta: Json) -> bool:
    return meta.get("thread_source") == "subagent" or "subagent" in object_at(meta, "source")


def _parent_of(meta: Json) -> str:
    """Return the thread that started this one, or that it was forked from."""
    spawn = object_at(object_at(meta.get("source"), "subagent"), "thread_spawn")
    return text_at(meta, "parent_thread_id") or text_at(spawn, "parent_thread_id") or text_at(meta, "forked_from_id")


def _rollouts_beside(path: str, since: str) -> list[str]:
    """Return the other rollouts of the host's tree of days that sort after `since`, or else those of this folder."""
    folder = os.path.dirname(os.path.abspath(path))
    root, _, day = folder.rpartition("/sessions/")
    level = [folder]
    if day.replace("/", "").isdecimal():
        level = [f"{root}/sessions"]
        for _ in ("year", "month", "day"):
            level = [child for child in _children(level) if child >= since[: len(child)]]
    return [other for other in _children(level) if other.endswith(".jsonl") and other != path]


def _children(folders: list[str]) -> list[str]:
    return [f"{folder}/{name}" for folder in folders if os.path.isdir(folder) for name in files.names(folder)]


def _may_be_subagent(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return b'"subagent"' in file.read(_HEAD)
    except OSError:
        return False


def _meta(path: str) -> Json:
    with open(path, "rb") as file:
        return object_at(jsonl.parse(file.readline(jsonl.LONGEST_LINE)), "payload")


def _injected_skill(message: Json) -> list[Step]:
    """Return the skill whose body the host put into this message. A person may paste the same text."""
    text = joined_text(message.get("content"))
    origins = object_at(message, "internal_chat_message_metadata_passthrough").get("content_item_kinds") or ()
    if not text.startswith("<skill>\n<name>") or "user.text" in origins:
        return []
    folder = os.path.dirname(parsing.tagged(text, "path"))
    return [steps.skill(parsing.tagged(text, "name"), folder)]
