"""Claude Code's context: how full it is, and where the host compacts it."""

import os

from harness import hosts
from harness.base import Json, files, jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import CompactionStep, TokensStep
from harness.hosts import Points
from harness.hosts.claude import CLAUDE, settings_files
from harness.project import Project

SYNTHETIC_MODEL = "<synthetic>"  # on a message that the host made up itself
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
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


class Context(hosts.Context):
    def count(self, line: bytes) -> TokensStep | CompactionStep | None:
        if line.startswith(b'{"type":"api-request') or (b'"usage"' not in line and b'"compact_boundary"' not in line):
            return None
        row = jsonl.parse(line) or {}
        return None if row.get("isSidechain") else count_in(row)

    def compaction_points(self, project: Project | None, model: str, window: int | None, version: str = "") -> Points:
        rules = _Rules(project, model, version)
        if window:
            return rules.points_in(window)
        window = rules.usual_window()
        if not window:
            return [(rules.cap - rules.reserve, "host-settings")] if rules.cap and rules.enabled else []
        if window == _SMALL and rules.is_among(_WIDENED_MODELS):
            # Older versions do not tell the window. A session that outlives the small one's point has the large one.
            return [rules.points_in(_SMALL)[0], *rules.points_in(_LARGE)]
        return rules.points_in(window)


def count_in(row: Json) -> TokensStep | CompactionStep | None:
    if row.get("type") == "assistant":
        return _tokens(object_at(row, "message"), text_at(row, "version"))
    if row.get("type") == "system" and row.get("subtype") == "compact_boundary":
        sizes = object_at(row, "compactMetadata")
        automatic = sizes.get("trigger") == "auto"
        return steps.compaction(number_at(sizes, "preTokens"), number_at(sizes, "postTokens"), auto=automatic)
    return None


def passes_in(row: Json) -> list[TokensStep]:
    """Return a count for each pass of a reply. The reply's own leaves out an advisor's and a compaction's."""
    message = object_at(row, "message")
    found = []
    for usage in _passes(object_at(message, "usage")):
        one_pass = {"usage": usage, "model": text_at(usage, "model") or message.get("model")}
        if step := _tokens(one_pass, text_at(row, "version")):
            step["used"] = None if usage.get("type") in _OTHER_CONTEXTS else step["used"]
            found.append(step)
    return found


def spending(usage: Json) -> TokensStep:
    step = steps.tokens()
    step["input"] = number_at(usage, "input_tokens") or 0
    step["output"] = number_at(usage, "output_tokens") or 0
    step["cache_write"] = number_at(usage, "cache_creation_input_tokens") or 0
    step["cache"] = step["cache_write"] + (number_at(usage, "cache_read_input_tokens") or 0)
    step["cache_write_1h"] = number_at(object_at(usage, "cache_creation"), "ephemeral_1h_input_tokens") or 0
    step["size"] = step["input"] + step["cache"]
    step["spent"] = step["size"] + step["output"]
    return step


def _tokens(message: Json, version: str) -> TokensStep | None:
    usage = object_at(message, "usage")
    step = spending(usage)
    step["used"] = step["size"]
    for one_pass in _passes(usage):  # a reply reports the sum of its passes, and the context is what the last one read
        if text_at(one_pass, "type") not in _OTHER_CONTEXTS:
            step["used"] = sum(number_at(one_pass, key) or 0 for key in _INPUT) or step["used"]
    step["model"] = text_at(message, "model")
    step["version"] = version
    return step if step["used"] and step["model"] != SYNTHETIC_MODEL else None


def _passes(usage: Json) -> list[Json]:
    listed = usage.get("iterations")
    return listed if isinstance(listed, list) else []


class _Rules:
    """Where the host compacts. No payload says it, so it is worked out as the host does, by release and settings."""

    def __init__(self, project: Project | None, model: str, version: str) -> None:
        self._model = model
        self._release = tuple(int(part) for part in version.partition("-")[0].split(".") if part.isdecimal())
        self.reserve = 33_000 if self._is_from(2, 1, 21) else 45_000
        self.cap: int | None = None
        self.enabled = True
        self._variables: Json = {}
        personal = [f"{CLAUDE.home()}/settings.json", f"{CLAUDE.home()}/settings.local.json"]
        for path in (*(settings_files(project.root) if project else personal), *_MANAGED):
            self._take_in(files.read_json(path))
        if asked := self._number("CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
            self.cap = max(asked, _SMALLEST_CAP)

    def _take_in(self, settings: Json) -> None:
        for_model = object_at(object_at(settings, "modelSettings"), self._model.removesuffix("[1m]"))
        for table in (settings, for_model):
            cap = number_at(table, "autoCompactWindow")
            if cap and cap >= _SMALLEST_CAP:
                self.cap = cap
        self.enabled = settings.get("autoCompactEnabled", self.enabled) is not False
        self._variables |= object_at(settings, "env")

    def _variable(self, name: str) -> str:
        return str(self._variables.get(name, os.environ.get(name, ""))).strip().lower()

    def _is_on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def _number(self, name: str) -> int:
        """Return a variable such as `150k` as a number, or 0 if it is none."""
        value = self._variable(name)
        try:
            return int(float(value.rstrip("km")) * _MULTIPLES.get(value[-1:], 1))
        except (ValueError, OverflowError):
            return 0

    def _is_from(self, *first: int) -> bool:
        """A version that is unknown follows the newest rule."""
        return not self._release or self._release >= first

    def is_among(self, families: tuple[str, ...]) -> bool:
        return any(family in self._model for family in families)

    def usual_window(self) -> int | None:
        if self._model.endswith("[1m]") or self.is_among(_CAPPED_MODELS):
            return _SMALL if self._is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") else _LARGE
        return _SMALL if self.is_among(_LATE_MODELS) else self._number("CLAUDE_CODE_MAX_CONTEXT_TOKENS")

    def points_in(self, window: int) -> Points:
        if not self.enabled or self._is_on("DISABLE_AUTO_COMPACT"):
            return [(window - _STOP_RESERVE, "host-settings"), (window, "host-rule")]
        has_default_cap = self._is_from(2, 1, 334) and self.is_among(_CAPPED_MODELS)
        span = min(window, self.cap or (_DEFAULT_CAP if has_default_cap else window))
        point = window if not self.cap and self._waits_for_refusal(window) else span - self.reserve
        lowered = (span - _OUTPUT_RESERVE) * self._number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") // 100
        first = (point, "host-settings" if self.cap else "host-rule")
        if 0 < lowered < point:
            first = (lowered, "host-settings")
        return [first, (window - self.reserve, "host-rule"), (window, "host-rule")]

    def _waits_for_refusal(self, window: int) -> bool:
        """Tell whether the host compacts only when the API refuses a request."""
        if not self._is_from(2, 1, 153):
            return False
        if self.is_among(_CAPPED_MODELS):
            return window > _SMALL and not self._is_from(2, 1, 285)
        return self.is_among(_LATE_MODELS) and not (self.is_among(_EARLY_MODELS) and window == _SMALL)
