"""Codex's rollout lines as steps."""

from __future__ import annotations

import os

from harness.base.jsonl import number_at, object_at, text_at
from harness.hosts import parsing
from harness.hosts.codex import calls, home
from harness.hosts.codex.counts import count_of
from harness.hosts.wire import joined_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step


def recognises(row: Json) -> bool:
    return "payload" in row and row.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")


def is_noise(line: bytes) -> bool:
    head = line[:140]
    return b'"type":"world_state","payload"' in head or b'"payload":{"type":"reasoning"' in head


def history() -> list[str]:
    walks = (found for name in ("sessions", "archived_sessions") for found in os.walk(f"{home()}/{name}"))
    return sorted(f"{folder}/{name}" for folder, _, names in walks for name in names if name.endswith(".jsonl"))


def steps(row: Json, state: Json) -> list[Step]:
    kind, payload = row.get("type"), object_at(row, "payload")
    if kind == "session_meta":
        return [] if "own_from" in state else _session(payload, state)  # a fork repeats its parent's
    if (number_at(row, "ordinal") or 0) < state.get("own_from", 0):
        return []  # a subagent's copy of its parent's history
    if step := count_of(row):
        return _tokens(step, state)
    if kind == "turn_context":
        return parsing.changed_facts(state, {"cwd": text_at(payload, "cwd"), "model": text_at(payload, "model")})
    if kind == "event_msg":
        return _event(payload, state)
    return _response_item(payload, state) if kind == "response_item" else []


def _session(meta: Json, state: Json) -> list[Step]:
    state["own_from"] = number_at(meta, "subagent_history_start_ordinal") or 0
    facts: Step = {
        "session": text_at(meta, "id"),
        "cwd": text_at(meta, "cwd"),
        "branch": text_at(meta.get("git"), "branch"),
        "headless": meta.get("source") == "exec",
        "subagent": meta.get("thread_source") == "subagent" or "subagent" in object_at(meta, "source"),
    }
    return parsing.changed_facts(state, facts)


def _tokens(step: Step, state: Json) -> list[Step]:
    if step["kind"] == "compaction":
        # A manual compaction is a turn of its own, with no prompt or call in it.
        step["before"], step["auto"] = state.get("used"), bool(state.get("working"))
        return [step]
    found = parsing.changed_facts(state, {"window": step.pop("window")}) if "window" in step else []
    total = step.pop("id")
    if total and parsing.is_repeat(state, f"{total}:{step['used']}"):
        return found
    state["used"] = step["used"]
    return [*found, step]


def _event(payload: Json, state: Json) -> list[Step]:
    item = object_at(payload, "item") if payload.get("type") == "item_completed" else payload
    kind, text = item.get("type"), joined_text(item.get("content") or item.get("message"))
    if kind == "task_started":
        state["working"] = False
        window = number_at(item, "model_context_window")
        return parsing.changed_facts(state, {"window": window}) if window else []
    if kind in ("UserMessage", "user_message"):
        state["working"] = True
        return [parsing.prompt_step(text)] if text.strip() else []
    if kind in ("AgentMessage", "agent_message"):
        return [parsing.reply_step(text)] if text.strip() else []
    if kind in ("CommandExecution", "exec_command_end"):
        return [] if item.get("source") == "user_shell" else calls.command_ended(item, state)
    if kind in ("FileChange", "patch_apply_end"):
        return calls.patch_ended(item, state)
    if kind == "McpToolCall":
        return calls.mcp_ended(item, state)
    return parsing.nudge_steps(joined_text(item.get("fragments"))) if kind == "HookPrompt" else []


def _response_item(payload: Json, state: Json) -> list[Step]:
    kind = payload.get("type")
    if kind in ("function_call", "custom_tool_call"):
        return calls.raw_call(payload, state)
    if kind in ("function_call_output", "custom_tool_call_output"):
        return calls.raw_output(payload, state)
    text = joined_text(payload.get("content")) if payload.get("role") == "user" else ""
    origins = object_at(payload, "internal_chat_message_metadata_passthrough").get("content_item_kinds") or ()
    if not text.startswith("<skill>\n<name>") or "user.text" in origins:
        return []
    name, path = (text.partition(f"<{tag}>")[2].partition("</")[0] for tag in ("name", "path"))
    return [{"kind": "skill", "skill": name, "folder": os.path.dirname(path)}]
