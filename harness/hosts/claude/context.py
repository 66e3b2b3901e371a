"""Claude Code's context: how full it is, and where the host compacts it."""

import os

from harness.base import Json, files, jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import CompactionStep, TokensStep
from harness.hosts.claude import FOLDER, home
from harness.project import Project

SYNTHETIC_MODEL = "<synthetic>"  # on a message that the host made up itself
_CACHE = ("cache_creation_input_tokens", "cache_read_input_tokens")
_INPUT = ("input_tokens", *_CACHE)
_OTHER_CONTEXTS = ("advisor_message", "compaction")  # passes that read something else than the next request will
_SMALL = 200_000
_LARGE = 1_000_000
_DEFAULT_CAP = 400_000
_SMALLEST_CAP = 100_000
_OUTPUT_RESERVE = 20_000
_STOP_RESERVE = 23_000
_MULTIPLES = {"k": 1000, "m": 1_000_000}
_CAPPED_MODELS = ("opus-5", "sonnet-5", "haiku-5", "fable", "opus-4-7", "opus-4-8")
_EARLY_MODELS = ("sonnet-4-6", "opus-4-6")
_LATE_MODELS = ("sonnet-4", "opus-4", "haiku-4", "claude-3")  # these compact only when the API refuses
_WIDENED_MODELS = ("sonnet-4", "opus-4-6")  # 200K or 1M under the same name
_MANAGED = ("/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json")


# Claude Code's token counts. Apart from the parser, because every tool call reads one.


def count(line: bytes) -> TokensStep | CompactionStep | None:
    if line.startswith(b'{"type":"api-request'):
        return None
    if b'"usage"' not in line and b'"compact_boundary"' not in line:
        return None
    row = jsonl.parse(line)
    if not row or row.get("isSidechain"):
        return None
    return count_in(row)


def count_in(row: Json) -> TokensStep | CompactionStep | None:
    if row.get("type") == "assistant":
        return _tokens(object_at(row, "message"), text_at(row, "version"))
    if row.get("type") == "system" and row.get("subtype") == "compact_boundary":
        sizes = object_at(row, "compactMetadata")
        automatic = sizes.get("trigger") == "auto"
        return steps.compaction(number_at(sizes, "preTokens"), number_at(sizes, "postTokens"), auto=automatic)
    return None


def count_id(row: Json) -> str:
    """Return what a repeat of this row's count shares with it: the message's id."""
    return text_at(row.get("message"), "id")


def passes_in(row: Json) -> list[TokensStep]:
    """Return a count for each pass of a reply. The reply's own leaves out an advisor's and a compaction's."""
    message = object_at(row, "message")
    listed = object_at(message, "usage").get("iterations")
    found = []
    for usage in listed if isinstance(listed, list) else ():
        one_pass = {"usage": usage, "model": text_at(usage, "model") or message.get("model")}
        if step := _tokens(one_pass, text_at(row, "version")):
            step["used"] = None if usage.get("type") in _OTHER_CONTEXTS else step["used"]
            found.append(step)
    return found


def spending(usage: Json) -> TokensStep:
    step = steps.tokens()
    step["input"] = number_at(usage, "input_tokens") or 0
    step["cache"] = _total(usage, _CACHE)
    step["output"] = number_at(usage, "output_tokens") or 0
    step["cache_write"] = number_at(usage, "cache_creation_input_tokens") or 0
    step["cache_write_1h"] = number_at(object_at(usage, "cache_creation"), "ephemeral_1h_input_tokens") or 0
    step["size"] = step["input"] + step["cache"]
    step["spent"] = step["size"] + step["output"]
    return step


def _tokens(message: Json, version: str) -> TokensStep | None:
    usage = object_at(message, "usage")
    used = _context_size(usage)
    if not used or message.get("model") == SYNTHETIC_MODEL:
        return None
    step = spending(usage)
    step["used"] = used
    step["model"] = text_at(message, "model")
    step["version"] = version
    return step


def _context_size(usage: Json) -> int:
    """Return what the model read in its last pass. A reply that took several passes reports their sum."""
    passes = usage.get("iterations")
    if isinstance(passes, list):
        for one_pass in reversed(passes):
            is_own = text_at(one_pass, "type") not in _OTHER_CONTEXTS
            if is_own and (size := _total(one_pass, _INPUT)):
                return size
    return _total(usage, _INPUT)


def _total(usage: Json, keys: tuple[str, ...]) -> int:
    return sum(number_at(usage, key) or 0 for key in keys)


# Where Claude Code compacts. No payload says it, so it is worked out as the host does.


class _Release:
    """How one version of the host compacts. One that is unknown or later than all these follows the newest rule."""

    def __init__(self, version: str) -> None:
        self._numbers = tuple(int(part) for part in version.partition("-")[0].split(".") if part.isdecimal())
        self.reserve = 33_000 if self._is_from(2, 1, 21) else 45_000
        self.can_wait = self._is_from(2, 1, 153)  # for the API to refuse a request
        self.large_windows_wait = self.can_wait and not self._is_from(2, 1, 285)
        self.has_default_cap = self._is_from(2, 1, 334)

    def _is_from(self, *first: int) -> bool:
        return not self._numbers or self._numbers >= first


class _Settings:
    """What the host's settings files and the environment say about compacting. A later file goes over an earlier."""

    def __init__(self, project: Project | None, model: str) -> None:
        self.cap: int | None = None
        self.enabled = True
        self._variables: Json = {}
        for path in _settings_files(project):
            self._take_in(files.read_json(path), model)
        if asked := self.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
            self.cap = max(asked, _SMALLEST_CAP)

    def _take_in(self, settings: Json, model: str) -> None:
        for_model = object_at(object_at(settings, "modelSettings"), model.removesuffix("[1m]"))
        for table in (settings, for_model):
            cap = number_at(table, "autoCompactWindow")
            if cap and cap >= _SMALLEST_CAP:
                self.cap = cap
        self.enabled = settings.get("autoCompactEnabled", self.enabled) is not False
        self._variables |= object_at(settings, "env")

    def _variable(self, name: str) -> str:
        return str(self._variables.get(name, os.environ.get(name, ""))).strip().lower()

    def is_on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def number(self, name: str) -> int:
        """Return a variable such as `150k` as a number, or 0 if it is none."""
        value = self._variable(name)
        try:
            return int(float(value.rstrip("km")) * _MULTIPLES.get(value[-1:], 1))
        except (ValueError, OverflowError):
            return 0


def compaction_points(
    project: Project | None, model: str, window: int | None, version: str = ""
) -> list[tuple[int, str]]:
    settings = _Settings(project, model)
    release = _Release(version)
    if window:
        return _points_in(window, model, settings, release)
    window = _window_of(model, settings)
    if not window:
        if settings.cap and settings.enabled:
            return [(settings.cap - release.reserve, "host-settings")]
        return []
    points = _points_in(window, model, settings, release)
    if window == _SMALL and _among(model, _WIDENED_MODELS):
        # Older versions do not tell the window. A session that outlives the small one's point has the large one.
        return [points[0], *_points_in(_LARGE, model, settings, release)]
    return points


def _points_in(window: int, model: str, settings: _Settings, release: _Release) -> list[tuple[int, str]]:
    if not settings.enabled or settings.is_on("DISABLE_AUTO_COMPACT"):
        return [(window - _STOP_RESERVE, "host-settings"), (window, "host-rule")]
    first = _first_point(model, window, settings, release)
    return [first, (window - release.reserve, "host-rule"), (window, "host-rule")]


def _first_point(model: str, window: int, settings: _Settings, release: _Release) -> tuple[int, str]:
    span = window
    if settings.cap:
        span = min(window, settings.cap)
    elif release.has_default_cap and _among(model, _CAPPED_MODELS):
        span = min(window, _DEFAULT_CAP)
    point = span - release.reserve
    if not settings.cap and _waits_for_refusal(model, window, release):
        point = window
    lowered = (span - _OUTPUT_RESERVE) * settings.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") // 100
    if 0 < lowered < point:
        return lowered, "host-settings"
    return point, "host-settings" if settings.cap else "host-rule"


def _waits_for_refusal(model: str, window: int, release: _Release) -> bool:
    if not release.can_wait:
        return False
    if _among(model, _CAPPED_MODELS):
        return window > _SMALL and release.large_windows_wait
    if _among(model, _EARLY_MODELS) and window == _SMALL:
        return False
    return _among(model, _LATE_MODELS)


def _window_of(model: str, settings: _Settings) -> int | None:
    if model.endswith("[1m]") or _among(model, _CAPPED_MODELS):
        return _SMALL if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") else _LARGE
    if _among(model, _LATE_MODELS):
        return _SMALL
    return settings.number("CLAUDE_CODE_MAX_CONTEXT_TOKENS") or None


def _settings_files(project: Project | None) -> list[str]:
    if not project:
        return [f"{home()}/settings.json", f"{home()}/settings.local.json", *_MANAGED]
    folder = f"{project.root}/{FOLDER}"
    return [f"{home()}/settings.json", f"{folder}/settings.json", f"{folder}/settings.local.json", *_MANAGED]


def _among(model: str, families: tuple[str, ...]) -> bool:
    return any(family in model for family in families)
