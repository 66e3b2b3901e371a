"""Codex's context: how full it is, and where the host compacts it."""

from harness import hosts
from harness.base import Json, files, jsonl, steps
from harness.base.jsonl import number_at, object_at
from harness.base.steps import CompactionStep, TokensStep
from harness.hosts import Points
from harness.hosts.codex import CODEX, CONFIG, settings_in
from harness.project import Project
from harness.project.slots import cached

_LIMIT = "model_auto_compact_token_limit"
_WINDOW = "model_context_window"


class Context(hosts.Context):
    def count(self, line: bytes) -> TokensStep | CompactionStep | None:
        if not (b'"token_count"' in line or b'"token_usage_record"' in line or b'"compacted"' in line):
            return None
        return count_in(jsonl.parse(line) or {})

    def compaction_points(self, project: Project | None, model: str, window: int | None, version: str = "") -> Points:
        """It compacts at 90% of the model's window, of which it reports 95%."""
        settings = _settings_in_force(project)
        # The reported window already follows `model_context_window`.
        whole = round(window / 0.95) if window else number_at(settings, _WINDOW)
        points = [(whole * 9 // 10, "host-rule"), (whole, "host-rule")] if whole else []
        limit = number_at(settings, _LIMIT)
        if limit and (not points or limit < points[0][0]):  # it can lower the point, but not raise it
            points.insert(0, (limit, "host-settings"))
        return points


def _settings_in_force(project: Project | None) -> dict[str, int]:
    """Return the person's settings with the project's over them. They are cached, since tomllib is slow to import."""
    personal = f"{CODEX.home()}/config.toml"
    if not project:
        return _settings(personal)
    shared = project.in_force(CONFIG)

    def build(outdated: bytes) -> bytes:
        return files.encode(_settings(personal) | _settings(shared))

    return jsonl.parse(cached(project, "codex-window", [personal, shared], build)) or {}


def _settings(path: str) -> dict[str, int]:
    config = settings_in(path, _LIMIT, _WINDOW)
    return {key: number for key in (_LIMIT, _WINDOW) if (number := number_at(config, key))}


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
        return step
    step["cache_write"] = number_at(last, "cache_write_input_tokens") or 0
    cached = (number_at(last, "cached_input_tokens") or 0) + step["cache_write"]  # `input_tokens` has these inside it
    step["spent"] = used
    step["output"] = min(number_at(last, "output_tokens") or 0, used)
    step["size"] = used - step["output"]
    step["cache"] = min(cached, step["size"])
    step["input"] = step["size"] - step["cache"]
    return step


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
