"""Claude Code's forks. A fork's file starts with a copy of its parent's rows, which only their ids give away."""

import os
import time
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from harness.base import Json, clock, files, jsonl
from harness.base.jsonl import text_at
from harness.hosts import parsing
from harness.hosts.claude.context import Context
from harness.hosts.events import last_lines
from harness.hosts.stream import Fork

_SLACK = 3  # seconds
_SHORTEST_ID = 16


def fork_of(path: str) -> Fork:
    """Return the transcript's parent, and where the copy of its rows ends."""
    fork = parsing.no_fork()
    first = next((row for row, _ in _messages(path)), {})
    if first.get("isSidechain") or not first:
        return fork
    if "forkedFrom" in first:
        fork["parent"] = text_at(first["forkedFrom"], "sessionId")
        fork["copied"] = max(end for row, end in _messages(path) if "forkedFrom" in row)
        return fork
    for other in _relatives(path, first):
        copied = _copied_from(other, path)
        if copied > fork["copied"]:
            fork["parent"] = _session_of(other)
            fork["copied"] = copied
            fork["session"] = _session_of(path)  # older versions left the parent's id on the copies
    return fork


def parent_at_start(path: str, seconds_idle: int | None, context_tokens: int | None) -> str:
    """Return the parent of a fork that has no file yet: the session whose last reply has that age and size."""
    if seconds_idle is None:
        return ""
    replied = time.time() - seconds_idle
    fits = []
    for other in filter(files.is_readable, _siblings(path, replied - _SLACK)):
        when, sizes = _last_reply(other)
        if context_tokens in sizes or abs(when - replied) < _SLACK:
            fits.append((context_tokens not in sizes, abs(when - replied), _session_of(other)))
    return min(fits)[2] if fits else ""


def _last_reply(path: str) -> tuple[float, tuple[int | None, ...]]:
    """Return the time of the last reply, and the size of the context before and after it."""
    for line in last_lines(path, files.size(path)):
        count = Context().count(line)
        if count and count["kind"] == "tokens":
            return clock.to_seconds(text_at(jsonl.parse(line), "timestamp")) or 0, (count["used"], count["spent"])
    return 0, ()


def _relatives(path: str, first: Json) -> list[str]:
    """Return the transcripts that hold this one's first message, oldest first."""
    started = min(clock.to_seconds(first.get("timestamp")) or 0, files.modified(path))
    others = _siblings(path, started - _SLACK)
    if first.get("subtype") == "compact_boundary":  # the copy starts at the parent's last compaction
        return [other for other in others if files.is_readable(other) and _mentions(other, first["uuid"])]
    alike = (other for other, written in others.items() if _first_id(other, written) == first["uuid"])
    return [other for other in alike if _is_same_message(other, first)]


def _is_same_message(path: str, first: Json) -> bool:
    """A tool that converts transcripts may number the rows of each from one."""
    theirs, _ = next(_messages(path))
    is_alike = all(theirs.get(key) == first.get(key) for key in ("message", "timestamp"))
    return is_alike and len(first["uuid"]) >= _SHORTEST_ID


def _copied_from(other: str, path: str) -> int:
    """Return the offset after the rows that `path` shares with `other`, or 0 if `other` is the one that copied."""
    theirs = {row["uuid"] for row, _ in _messages(other)}
    shared = {row["uuid"]: end for row, end in takewhile(lambda pair: pair[0]["uuid"] in theirs, _messages(path))}
    is_copy = shared and _lateness(other, set(shared)) < _lateness(path, set(shared))
    return max(shared.values()) if is_copy else 0


def _lateness(path: str, shared: set[str]) -> tuple[int, str, float]:
    """Return what sorts an original before its copy.

    It has bookkeeping between the shared rows, which a copy leaves out. Failing that, it stopped where the two part,
    or went on first.
    """
    ends = []
    went_on = ""
    for row, end in _messages(path):
        if row["uuid"] in shared:
            ends.append(end)
        elif ends:
            went_on = text_at(row, "timestamp")
            break
    with open(path, "rb") as file:
        between = sum(1 for _ in takewhile(lambda pair: pair[1] <= ends[-1], jsonl.lines_forwards(file, ends[0])))
    return -between, went_on, files.modified(path)


def _siblings(path: str, since: float) -> dict[str, float]:
    """Return the transcripts beside this one that were written since then, with that time, oldest first."""
    folder, own_name = os.path.split(os.path.abspath(path))
    others = [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".jsonl") and name != own_name]
    by_time = sorted((files.modified(other), other) for other in others)
    return {other: written for written, other in by_time if written >= since}


@cache  # an import asks for each file's once for every other file
def _first_id(path: str, written: float) -> str:
    return next((row["uuid"] for row, _ in _messages(path)), "") if files.is_readable(path) else ""


def _mentions(path: str, row_id: str) -> bool:
    wanted = row_id.encode()
    with open(path, "rb") as file:
        return any(wanted in line for line, _ in jsonl.lines_forwards(file, 0) if line)


def _messages(path: str) -> Iterator[tuple[Json, int]]:
    """Yield each message and compaction, with the offset after it."""
    with open(path, "rb") as file:
        for line, end in jsonl.lines_forwards(file, 0):
            row = jsonl.parse(line) if line and b'"uuid"' in line else None
            if row and text_at(row, "uuid") and ("message" in row or row.get("subtype") == "compact_boundary"):
                yield row, end


def _session_of(path: str) -> str:
    """Return the session id on the last row that has one."""
    ids = (text_at(jsonl.parse(line), "sessionId") for line in last_lines(path, files.size(path)))
    return next(filter(None, ids), "")
