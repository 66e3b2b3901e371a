"""Where Codex compacts: at 90% of the model's window, of which it reports 95%."""

from __future__ import annotations

from harness.base import files, jsonl
from harness.base.jsonl import number_at
from harness.hosts.codex import home
from harness.project.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.paths import Project

_LIMIT, _WINDOW = "model_auto_compact_token_limit", "model_context_window"


def compaction_points(project: Project | None, model: str, window: int | None) -> list[tuple[int, str]]:
    paths = [f"{home()}/config.toml", *([project.in_force(".codex/config.toml")] if project else [])]

    def build(outdated: bytes) -> bytes:
        return files.encode({key: value for path in paths for key, value in _settings(path).items()})

    settings = jsonl.parse(cached(project, "codex-window", paths, build) if project else build(b"")) or {}
    # The reported window already follows `model_context_window`.
    raw = round(window / 0.95) if window else settings.get(_WINDOW)
    points = [(raw * 9 // 10, "host-rule"), (raw, "host-rule")] if raw else []
    limit = settings.get(_LIMIT)
    if limit and (not points or limit < points[0][0]):  # it can lower the point, but not raise it
        points.insert(0, (limit, "host-settings"))
    return points


def _settings(path: str) -> dict[str, int]:
    text = files.read_text(path)
    if _LIMIT not in text and _WINDOW not in text:
        return {}
    import tomllib

    try:
        config = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}
    return {key: number for key in (_LIMIT, _WINDOW) if (number := number_at(config, key))}
