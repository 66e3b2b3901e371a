"""Claude Code's token counts. Apart from the parser, because every tool call reads one."""

from __future__ import annotations

from harness.base import jsonl
from harness.base.jsonl import number_at, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def count(line: bytes) -> Step | None:
    if line.startswith(b'{"type":"api-request') or not (b'"usage"' in line or b'"compact_boundary"' in line):
        return None
    row = jsonl.parse(line)
    return count_of(row) if row and not row.get("isSidechain") else None


def count_of(row: Json) -> Step | None:
    if row.get("type") == "system" and row.get("subtype") == "compact_boundary":
        sizes = object_at(row, "compactMetadata")
        before, after = number_at(sizes, "preTokens"), number_at(sizes, "postTokens")
        return {"kind": "compaction", "before": before, "used": after, "auto": sizes.get("trigger") == "auto"}
    message = object_at(row, "message")
    usage, model = object_at(message, "usage"), text_at(message, "model")
    used = sum(number_at(usage, key) or 0 for key in _INPUT)
    if row.get("type") != "assistant" or model == "<synthetic>" or not used:
        return None
    spent = used + (number_at(usage, "output_tokens") or 0)
    return {"kind": "tokens", "id": text_at(message, "id"), "used": used, "spent": spent, "model": model}
