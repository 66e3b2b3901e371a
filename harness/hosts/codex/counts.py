"""Codex's token counts. Apart from the parser, because every tool call reads one."""

from __future__ import annotations

from harness.base import jsonl
from harness.base.jsonl import number_at, object_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step


def count(line: bytes) -> Step | None:
    if not (b'"token_count"' in line or b'"token_usage_record"' in line or b'"compacted"' in line):
        return None
    return count_of(jsonl.parse(line) or {})


def count_of(row: Json) -> Step | None:
    """The `id` is the thread's running total, which a repeated count shares."""
    payload = object_at(row, "payload")
    if row.get("type") == "compacted":
        return {"kind": "compaction", "used": None}
    if row.get("type") == "token_usage_record":  # written before the tools run, unlike token_count
        last, total = object_at(payload, "usage"), object_at(payload, "thread_token_usage")
    elif row.get("type") == "event_msg" and payload.get("type") == "token_count":
        payload = object_at(payload, "info")
        last, total = object_at(payload, "last_token_usage"), object_at(payload, "total_token_usage")
    else:
        return None
    if not (used := number_at(last, "total_tokens")):
        return None
    step: Step = {"kind": "tokens", "id": str(number_at(total, "total_tokens") or ""), "used": used, "spent": used}
    if last.get("input_tokens") == 0:
        step["fresh"], step["spent"] = True, 0
    if window := number_at(payload, "model_context_window"):
        step["window"] = window
    return step
