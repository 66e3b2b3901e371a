"""The Messages API, which more than one host speaks."""

import json
from collections.abc import Callable

from harness.base import Json
from harness.test_bed.builder import new_id
from harness.test_bed.script import Move
from harness.test_bed.server import SUBAGENT_MARK
from harness.test_bed.shapes import Purpose

Calls = Callable[[Move], list[tuple[str, object]]]
"""Gives the tool and the arguments of each of a move's calls, as one host has them."""


def purpose(request: Json) -> Purpose:
    messages = request.get("messages", [])
    if "create a detailed summary of" in json.dumps(messages[-2:]):
        return "summary"
    if not request.get("tools"):
        return "aside"
    return "subagent" if SUBAGENT_MARK in json.dumps(messages[:1]) else "main"


def events(move: Move, request: Json, calls: Calls) -> list[Json]:
    usage = {"input_tokens": move.tokens, "output_tokens": 10}
    message = {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "content": [],
        "model": request["model"],
        "usage": usage,
    }
    stream: list[Json] = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(_blocks(move, calls)):
        stream.append({"type": "content_block_start", "index": index, "content_block": block})
        stream.append({"type": "content_block_delta", "index": index, "delta": delta})
        stream.append({"type": "content_block_stop", "index": index})
    reason = "end_turn" if move.kind == "say" else "tool_use"
    stream.append({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage})
    stream.append({"type": "message_stop"})
    return stream


def _blocks(move: Move, calls: Calls) -> list[tuple[Json, Json]]:
    """Return the opening and the one delta of each content block."""
    if move.kind == "say":
        return [({"type": "text", "text": ""}, {"type": "text_delta", "text": move.arguments[0]})]
    blocks = []
    for tool, arguments in calls(move):
        opening = {"type": "tool_use", "id": new_id("toolu_"), "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        blocks.append((opening, delta))
    return blocks
