"""Where Codex compacts: at 90% of the model's window, of which it reports 95%."""

from harness.base import files, jsonl
from harness.base.jsonl import number_at
from harness.hosts.codex import FOLDER, home
from harness.project.cache import cached
from harness.project.paths import Project

_LIMIT = "model_auto_compact_token_limit"
_WINDOW = "model_context_window"


def compaction_points(
    project: Project | None, model: str, window: int | None, version: str = ""
) -> list[tuple[int, str]]:
    settings = _settings_in_force(project)
    # The reported window already follows `model_context_window`.
    whole = round(window / 0.95) if window else number_at(settings, _WINDOW)
    points = []
    if whole:
        points = [(whole * 9 // 10, "host-rule"), (whole, "host-rule")]
    limit = number_at(settings, _LIMIT)
    if limit and (not points or limit < points[0][0]):  # it can lower the point, but not raise it
        points.insert(0, (limit, "host-settings"))
    return points


def _settings_in_force(project: Project | None) -> dict[str, int]:
    """Return the person's settings with the project's over them. They are cached, since tomllib is slow to import."""
    personal = f"{home()}/config.toml"
    if not project:
        return _settings(personal)
    shared = project.in_force(f"{FOLDER}/config.toml")

    def build(outdated: bytes) -> bytes:
        return files.encode(_settings(personal) | _settings(shared))

    return jsonl.parse(cached(project, "codex-window", [personal, shared], build)) or {}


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
