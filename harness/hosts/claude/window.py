"""Where Claude Code compacts. No payload says it, so it is worked out as the host does."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.jsonl import number_at, object_at
from harness.hosts.claude import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.paths import Project

_SMALL, _LARGE = 200_000, 1_000_000
_DEFAULT_CAP, _SMALLEST_CAP = 400_000, 100_000
_OUTPUT_RESERVE, _COMPACT_RESERVE, _STOP_RESERVE = 20_000, 33_000, 23_000
_CAPPED_MODELS = ("opus-5", "sonnet-5", "haiku-5", "fable", "opus-4-7", "opus-4-8")
_EARLY_MODELS = ("sonnet-4-6", "opus-4-6")
_LATE_MODELS = ("sonnet-4", "opus-4", "haiku-4", "claude-3")  # these compact only when the API refuses
_MANAGED = ("/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json")


def compaction_points(project: Project | None, model: str, window: int | None) -> list[tuple[int, str]]:
    folders = [home(), f"{project.root}/.claude"] if project else [home()]
    paths = [f"{folder}/settings.json" for folder in folders] + [f"{folders[-1]}/settings.local.json", *_MANAGED]
    cap, enabled = None, True
    variables: Json = {}
    for settings in map(files.read_json, paths):
        own = object_at(object_at(settings, "modelSettings"), model.removesuffix("[1m]"))
        for candidate in (number_at(settings, "autoCompactWindow"), number_at(own, "autoCompactWindow")):
            cap = candidate if candidate and candidate >= _SMALLEST_CAP else cap
        enabled = settings.get("autoCompactEnabled", enabled) is not False
        variables |= object_at(settings, "env")
    if asked := _number(variables, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
        cap = max(asked, _SMALLEST_CAP)
    window = window or _window_of(model, variables)
    if not window:
        return [(cap - _COMPACT_RESERVE, "host-settings")] if cap and enabled else []
    if not enabled or _is_on(variables, "DISABLE_AUTO_COMPACT"):
        return [(window - _STOP_RESERVE, "host-settings"), (window, "host-rule")]
    span, source = (min(cap, window), "host-settings") if cap else (window, "host-rule")
    point = span - _COMPACT_RESERVE
    if not cap and _among(model, _CAPPED_MODELS):
        span = min(window, _DEFAULT_CAP)
        point = span - _COMPACT_RESERVE
    elif not cap and _among(model, _LATE_MODELS) and not (_among(model, _EARLY_MODELS) and window == _SMALL):
        point = window
    share = _number(variables, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if 0 < (lowered := (span - _OUTPUT_RESERVE) * share // 100) < point:
        point, source = lowered, "host-settings"
    return [(point, source), (window - _COMPACT_RESERVE, "host-rule"), (window, "host-rule")]


def _window_of(model: str, variables: Json) -> int | None:
    if model.endswith("[1m]") or _among(model, _CAPPED_MODELS):
        return _SMALL if _is_on(variables, "CLAUDE_CODE_DISABLE_1M_CONTEXT") else _LARGE
    return _SMALL if _among(model, _LATE_MODELS) else _number(variables, "CLAUDE_CODE_MAX_CONTEXT_TOKENS") or None


def _among(model: str, families: tuple[str, ...]) -> bool:
    return any(family in model for family in families)


def _variable(variables: Json, name: str) -> str:
    return str(variables.get(name, os.environ.get(name, ""))).strip().lower()


def _is_on(variables: Json, name: str) -> bool:
    return _variable(variables, name) in ("1", "true", "yes", "on")


def _number(variables: Json, name: str) -> int:
    value = _variable(variables, name)
    try:
        return int(float(value.rstrip("km")) * {"k": 1000, "m": 1_000_000}.get(value[-1:], 1))
    except (ValueError, OverflowError):
        return 0
