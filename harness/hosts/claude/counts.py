"""Claude Code's token counts. Apart from the parser, because every tool call reads one."""

from harness.base import jsonl, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.shapes import CompactionStep, Json, TokensStep

SYNTHETIC_MODEL = "<synthetic>"  # on a message that the host made up itself
_CACHE = ("cache_creation_input_tokens", "cache_read_input_tokens")
_INPUT = ("input_tokens", *_CACHE)
_OTHER_CONTEXTS = ("advisor_message", "compaction")  # passes that read something else than the next request will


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


def _tokens(message: Json, version: str) -> TokensStep | None:
    usage = object_at(message, "usage")
    used = _context_size(usage)
    if not used or message.get("model") == SYNTHETIC_MODEL:
        return None
    step = steps.tokens(used)
    step["input"] = number_at(usage, "input_tokens") or 0
    step["cache"] = _total(usage, _CACHE)
    step["output"] = number_at(usage, "output_tokens") or 0
    step["spent"] = step["input"] + step["cache"] + step["output"]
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
