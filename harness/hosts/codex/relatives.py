"""The rollouts of a Codex session's parent and of its subagents. Each names the other end on its first line."""

import os

from harness.base import files, jsonl, lines
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.shapes import Json
from harness.hosts import parsing
from harness.hosts.shapes import Fork

_HEAD = 4096  # bytes; the long instructions come after the ids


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
        return object_at(jsonl.parse(file.readline(lines.LONGEST)), "payload")
