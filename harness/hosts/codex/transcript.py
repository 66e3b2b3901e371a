"""Codex's rollout lines as steps."""

import os
from collections.abc import Callable

from harness.base import Json, clock, files, jsonl
from harness.base import steps as neutral
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import CompactionStep, PromptOrigin, Step, TokensStep
from harness.hosts import parsing
from harness.hosts.codex import SHELL_TOOL, calls, context, home, raw_calls
from harness.hosts.events import joined_text
from harness.hosts.parsing import CodexState, Fork, Revealed

_FIRST_ITEMIZED_VERSION = [0, 147]
_MOST_TURNS = 200
_SECONDS_TO_COPY = 2
_HEAD = 4096  # bytes; the long instructions come after the ids


def recognises(row: Json) -> bool:
    return "payload" in row and row.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")


def is_noise(line: bytes) -> bool:
    head = line[:140]
    return b'"type":"world_state","payload"' in head or b'"payload":{"type":"reasoning"' in head


def history(ending: str = ".jsonl") -> list[str]:
    paths = []
    for top in ("sessions", "archived_sessions"):
        for folder, _, names in os.walk(f"{home()}/{top}"):
            paths += [f"{folder}/{name}" for name in names if name.endswith(ending)]
    return sorted(paths)


def row_reader(saved: Json) -> Callable[[Json], list[Step]]:
    state = load_state(saved)
    return lambda row: _steps(row, state)


def load_state(saved: Json) -> CodexState:
    """Complete a saved state in place. Release 0.1 left out what was empty, in its steps too."""
    blank: CodexState = {
        "facts": neutral.session(),
        "recent": {},
        "labels": {},
        "own_from": None,
        "used": None,
        "working": False,
        "pending": {},
        "running": {},
        "polls": {},
        "stopped": {},
        "script": calls.no_script(),
        "cells": {},
        "printed": {},
        "itemized": False,
        "turns": [],
        "fork_id": "",
        "copied_at": "",
    }
    state = parsing.fill_in(saved, blank)
    parsing.fill_in(saved["facts"], neutral.session())
    parsing.fill_in(saved["script"], calls.no_script())
    for call in (*saved["pending"].values(), *saved["running"].values(), *saved["script"]["calls"]):
        parsing.complete_call(call, SHELL_TOOL)
    return state


def _steps(row: Json, state: CodexState) -> list[Step]:
    if state["fork_id"]:
        _follow_copy(row, state)
    if row.get("type") == "session_meta":
        return _session(row["payload"], state)
    is_copy = bool(state["copied_at"]) or (number_at(row, "ordinal") or 0) < (state["own_from"] or 0)
    if is_copy and state["facts"]["subagent"]:
        return []
    found = _own_steps(row, state)
    for step in found:
        step["inherited"] = is_copy and step["kind"] != "session"
        if step["kind"] == "prompt" and state["turns"]:
            state["turns"][-1] += 1
    return found


def _follow_copy(row: Json, state: CodexState) -> None:
    """Note where a fork's copy of its parent starts and ends. Ids of version 7 sort by time, and so tell best."""
    payload = object_at(row, "payload")
    turn_id = text_at(payload, "turn_id") if payload.get("type") == "task_started" else ""
    time = text_at(row, "timestamp")
    if turn_id[13:15] == state["fork_id"][13:15] == "-7":
        has_ended = turn_id > state["fork_id"]
        state["copied_at"] = time
    else:
        if row.get("type") == "session_meta" and payload.get("id") != state["fork_id"]:
            state["copied_at"] = time
        has_ended = bool(state["copied_at"]) and _seconds_between(state["copied_at"], time) > _SECONDS_TO_COPY
    if has_ended:
        state["fork_id"] = ""
        state["copied_at"] = ""


def _seconds_between(earlier: str, later: str) -> float:
    return (clock.to_seconds(later) or 0) - (clock.to_seconds(earlier) or 0)


def _own_steps(row: Json, state: CodexState) -> list[Step]:
    kind = row.get("type")
    payload = object_at(row, "payload")
    if count := context.count_in(row):
        if count["kind"] == "compaction":
            return _compaction(count, state)
        return _tokens(count, context.count_id(row), state)
    if kind == "turn_context":
        return parsing.update_facts(state, {"cwd": text_at(payload, "cwd"), "model": text_at(payload, "model")})
    if kind == "event_msg":
        return _event(row["payload"], state)
    if kind == "response_item":
        return _response_item(row["payload"], state)
    return []


def _session(meta: Json, state: CodexState) -> list[Step]:
    if meta.get("forked_from_id") and "history_base" not in meta and not state["copied_at"]:
        state["fork_id"] = text_at(meta, "id")
    if state["own_from"] is not None:
        return []  # a fork repeats its parent's
    state["own_from"] = number_at(meta, "subagent_history_start_ordinal") or 0
    version = [int(part) for part in text_at(meta, "cli_version").split(".")[:2] if part.isdecimal()]
    state["itemized"] = version >= _FIRST_ITEMIZED_VERSION
    revealed: Revealed = {
        "session": text_at(meta, "id"),
        "cwd": text_at(meta, "cwd"),
        "branch": text_at(meta.get("git"), "branch"),
        "version": text_at(meta, "cli_version"),
        "headless": meta.get("source") == "exec",
        "subagent": is_subagent(meta),
        "parent": parent_of(meta),
    }
    return parsing.update_facts(state, revealed)


def _compaction(step: CompactionStep, state: CodexState) -> list[Step]:
    step["before"] = state["used"]
    step["auto"] = state["working"]  # a manual one is a turn of its own, with no prompt in it
    return [step]


def _tokens(step: TokensStep, count_id: str, state: CodexState) -> list[Step]:
    found = parsing.update_facts(state, {"window": step["window"]})
    step["window"] = None  # the session step tells it, once
    if count_id and not parsing.admit_once(state, f"{count_id}:{step['used']}"):
        return found
    state["used"] = step["used"]
    step["model"] = state["facts"]["model"]
    return [*found, step]


def _event(payload: Json, state: CodexState) -> list[Step]:
    """Return the steps of a finished item, or of the event that older versions wrote in its place."""
    item = object_at(payload, "item") if payload.get("type") == "item_completed" else payload
    match item.get("type"):
        case "UserMessage" | "user_message":
            return _prompt(item, state)
        case "AgentMessage" | "agent_message":
            return _reply(item, state)
        case "CommandExecution" | "exec_command_end" if item.get("source") != "user_shell":
            return calls.end_command(item, state)
        case "FileChange" | "patch_apply_end":
            return calls.end_patch(item, state)
        case "McpToolCall":
            return calls.end_mcp_call(item, state)
        case "HookPrompt":
            return parsing.nudge_steps(joined_text(item.get("fragments")))
        case "Plan":
            return parsing.label_steps(state, "plan", text_at(item, "text"))
    return _thread_event(item, state)


def _thread_event(event: Json, state: CodexState) -> list[Step]:
    match event.get("type"):
        case "task_started" | "task_complete" | "turn_aborted":
            state["working"] = False
            return parsing.update_facts(state, {"window": number_at(event, "model_context_window") or None})
        case "thread_rolled_back":
            return _rewind(event["num_turns"], state)
        case "thread_name_updated":
            return parsing.label_steps(state, "title", text_at(event, "thread_name"))
    return []


def _rewind(turns: int, state: CodexState) -> list[Step]:
    kept = max(len(state["turns"]) - turns, 0)
    unknown = max(turns - len(state["turns"]), 0)  # those of a parent's file, with a prompt each
    prompts = sum(state["turns"][kept:]) + unknown
    del state["turns"][kept:]
    return [neutral.rewind(prompts)] if prompts else []


def _prompt(item: Json, state: CodexState) -> list[Step]:
    origin: PromptOrigin = "queued" if state["working"] else "typed"
    state["working"] = True
    if item["type"] == "user_message":  # any version may keep a thread in the older form
        state["itemized"] = False
    state["turns"] = [*state["turns"][-_MOST_TURNS:], 0]
    return parsing.prompt_steps(joined_text(item["content"] if "content" in item else item["message"]), origin)


def _reply(item: Json, state: CodexState) -> list[Step]:
    """Return a reply, and apart from it the plan that it proposes."""
    message = joined_text(item.get("content") or item.get("message"))
    before, _, rest = message.partition("<proposed_plan>\n")
    plan, _, after = rest.partition("</proposed_plan>")
    found = parsing.label_steps(state, "plan", plan)
    text = before + after
    if text.strip():
        found.append(parsing.whole_reply(text, final=item.get("phase") != "commentary"))
    return found


def _response_item(payload: Json, state: CodexState) -> list[Step]:
    kind = payload.get("type")
    if kind in ("function_call", "custom_tool_call"):
        return raw_calls.begin(payload, state)
    if kind in ("function_call_output", "custom_tool_call_output"):
        return raw_calls.settle(payload, state)
    if payload.get("role") == "user":
        return _injected_skill(payload)
    return []


def _injected_skill(message: Json) -> list[Step]:
    """Return the skill whose body the host put into this message. A person may paste the same text."""
    text = joined_text(message.get("content"))
    origins = object_at(message, "internal_chat_message_metadata_passthrough").get("content_item_kinds") or ()
    if not text.startswith("<skill>\n<name>") or "user.text" in origins:
        return []
    folder = os.path.dirname(parsing.tagged(text, "path"))
    return [neutral.skill(parsing.tagged(text, "name"), folder)]


# The rollouts of a Codex session's parent and of its subagents. Each names the other end on its first line.


def fork_of(path: str) -> Fork:
    """Return the parent's rollout and how much of it came before the fork, if this one holds no copy of that."""
    fork = parsing.no_fork()
    meta = _meta(path)
    base = object_at(meta, "history_base")
    parent = text_at(base, "thread_id")
    if not parent or parent == meta.get("id") or is_subagent(meta):
        return fork
    fork["parent"] = parent
    for other in _rollouts_beside(path, since=""):
        if other.endswith(f"{parent}.jsonl"):
            fork["base"] = other
            fork["base_end"] = number_at(base, "end_byte_offset") or files.size(other)
    return fork


def subagents(path: str) -> dict[str, str]:
    """Return the rollout of each thread that this one started, itself or through another."""
    path = os.path.abspath(path)
    metas = {other: _meta(other) for other in _rollouts_beside(path, since=path) if _may_be_subagent(other)}
    found: dict[str, str] = {}
    parents = [text_at(_meta(path), "id")] if metas else []
    for parent in filter(None, parents):  # it grows as children are found
        for other, meta in metas.items():
            child = text_at(meta, "id")
            if is_subagent(meta) and parent_of(meta) == parent and child not in parents:
                found[child] = other
                parents.append(child)
    return found


def is_subagent(meta: Json) -> bool:
    return meta.get("thread_source") == "subagent" or "subagent" in object_at(meta, "source")


def parent_of(meta: Json) -> str:
    """Return the thread that started this one, or that it was forked from."""
    spawn = object_at(object_at(meta.get("source"), "subagent"), "thread_spawn")
    return text_at(meta, "parent_thread_id") or text_at(spawn, "parent_thread_id") or text_at(meta, "forked_from_id")


def _rollouts_beside(path: str, since: str) -> list[str]:
    """Return the other rollouts of the host's tree of days that sort after `since`, or else those of this folder."""
    folder = os.path.dirname(os.path.abspath(path))
    root, _, day = folder.rpartition("/sessions/")
    if not day.replace("/", "").isdecimal():
        return [other for other in _children([folder]) if other.endswith(".jsonl") and other != path]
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
