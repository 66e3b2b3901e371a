"""Codex's token counts. Apart from the parser, because every tool call reads one."""

from harness.base import jsonl, steps
from harness.base.jsonl import number_at, object_at
from harness.base.shapes import CompactionStep, Json, TokensStep


def count(line: bytes) -> TokensStep | CompactionStep | None:
    if not (b'"token_count"' in line or b'"token_usage_record"' in line or b'"compacted"' in line):
        return None
    return count_in(jsonl.parse(line) or {})


def count_in(row: Json) -> TokensStep | CompactionStep | None:
    if row.get("type") == "compacted":
        return steps.compaction()
    report = _report(row)
    last = object_at(report, "usage") or object_at(report, "last_token_usage")
    used = number_at(last, "total_tokens")
    if not used:
        return None
    step = steps.tokens(used)
    step["window"] = number_at(report, "model_context_window") or None
    if last.get("input_tokens") == 0:  # no request was made: it is the host's estimate after compacting
        step["fresh"] = True
    else:
        _add_spending(step, last, used)
    return step


def _add_spending(step: TokensStep, usage: Json, total: int) -> None:
    """Split the total. The host's `input_tokens` has the cached ones inside it."""
    cached = (number_at(usage, "cached_input_tokens") or 0) + (number_at(usage, "cache_write_input_tokens") or 0)
    step["spent"] = total
    step["output"] = min(number_at(usage, "output_tokens") or 0, total)
    step["cache"] = min(cached, total - step["output"])
    step["input"] = total - step["output"] - step["cache"]


def count_id(row: Json) -> str:
    """Return what a repeat of this row's count shares with it: the thread's running total."""
    report = _report(row)
    total = object_at(report, "thread_token_usage") or object_at(report, "total_token_usage")
    return str(number_at(total, "total_tokens") or "")


def _report(row: Json) -> Json:
    """Return the part of a row that holds the usage, in either of its two forms."""
    payload = object_at(row, "payload")
    if row.get("type") == "token_usage_record":  # written before the tools run, unlike token_count
        return payload
    if row.get("type") == "event_msg" and payload.get("type") == "token_count":
        return object_at(payload, "info")
    return {}
