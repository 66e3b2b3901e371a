"""Copilot CLI's context: how full it is, and where the host compacts it."""

import os

from harness import hosts
from harness.base import Json, jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import CompactionStep, TokensStep
from harness.hosts import Points
from harness.project import Project

_SHARE = 0.8
_SHARE_AT_WHICH_IT_WAITS = 0.95


class Context(hosts.Context):
    def count(self, line: bytes) -> TokensStep | CompactionStep | None:
        if b'"session.usage_record"' not in line and b'"session.compaction_complete"' not in line:
            return None
        row = jsonl.parse(line) or {}
        step = None if row.get("agentId") else count_in(row)
        return None if step and step["kind"] == "tokens" and step["used"] is None else step

    def compaction_points(self, project: Project | None, model: str, window: int | None, version: str = "") -> Points:
        """It compacts at 80% of the prompt limit that it logs with each request."""
        if not window:
            return []
        chosen = _chosen_share()
        first = (round(window * chosen), "host-settings") if chosen else (round(window * _SHARE), "host-rule")
        later = (round(window * _SHARE_AT_WHICH_IT_WAITS), window)
        return [first, *((point, "host-rule") for point in later if point > first[0])]


def _chosen_share() -> float:
    try:
        share = float(os.environ.get("COPILOT_BACKGROUND_COMPACTION_THRESHOLD", ""))
    except ValueError:
        return 0
    return share if 0 < share <= 1 else 0


def count_in(row: Json) -> TokensStep | CompactionStep | None:
    data = object_at(row, "data")
    if row.get("type") == "session.usage_record":
        return _tokens(object_at(data, "usage"))
    if row.get("type") == "session.compaction_complete" and data.get("success"):
        return steps.compaction(None, number_at(data, "postCompactionTokens"), auto=data.get("trigger") == "threshold")
    return None


def spending(usage: Json) -> TokensStep:
    read = number_at(usage, "inputTokens") or 0  # the cached ones are among them
    step = steps.tokens()
    step["cache_write"] = number_at(usage, "cacheWriteTokens") or 0
    step["cache"] = min(read, (number_at(usage, "cacheReadTokens") or 0) + step["cache_write"])
    step["input"] = read - step["cache"]
    step["output"] = number_at(usage, "outputTokens") or 0
    step["spent"] = read + step["output"]
    return step


def _tokens(usage: Json) -> TokensStep | None:
    read = number_at(usage, "inputTokens")
    if not read:
        return None
    is_of_the_conversation = text_at(usage, "interactionType") in ("", "conversation-agent", "conversation-user")
    step = spending(usage)
    step["used"] = read if is_of_the_conversation else None
    step["size"] = read
    step["model"] = text_at(usage, "model")
    step["window"] = number_at(usage, "maxPromptTokens") or None
    return step
