"""Copilot CLI's token counts. Apart from the parser, because every tool call reads one."""

from harness.base import jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.shapes import CompactionStep, Json, TokensStep


def count(line: bytes) -> TokensStep | CompactionStep | None:
    if b'"session.usage_record"' not in line and b'"session.compaction_complete"' not in line:
        return None
    row = jsonl.parse(line) or {}
    step = None if row.get("agentId") else count_in(row)
    return None if step and step["kind"] == "tokens" and step["used"] is None else step


def count_in(row: Json) -> TokensStep | CompactionStep | None:
    data = object_at(row, "data")
    if row.get("type") == "session.usage_record":
        return _tokens(object_at(data, "usage"))
    if row.get("type") == "session.compaction_complete" and data.get("success"):
        return steps.compaction(None, number_at(data, "postCompactionTokens"), auto=data.get("trigger") == "threshold")
    return None


def _tokens(usage: Json) -> TokensStep | None:
    read = number_at(usage, "inputTokens")  # the cached ones are among them
    if not read:
        return None
    is_of_the_conversation = text_at(usage, "interactionType") in ("", "conversation-agent", "conversation-user")
    step = steps.tokens(read if is_of_the_conversation else None)
    step["cache"] = min(read, sum(number_at(usage, key) or 0 for key in ("cacheReadTokens", "cacheWriteTokens")))
    step["input"] = read - step["cache"]
    step["output"] = number_at(usage, "outputTokens") or 0
    step["spent"] = read + step["output"]
    step["model"] = text_at(usage, "model")
    step["window"] = number_at(usage, "maxPromptTokens") or None
    return step
