"""What a session has spent, how full its context is, and what that shows of where its host compacts."""

from harness.base.shapes import CallStep, CompactionStep, PromptStep, ReplyStep, SessionStep, Step, TokensStep
from harness.session.summary import Tokens

_RATE_TURNS = 6
_TAKEN_OVER = 0  # as `previous`: the last count is that of another model or version


def advance(tokens: Tokens, step: Step) -> None:
    if step["kind"] == "session":
        _session(tokens, step)
    elif step["kind"] == "tokens":
        _spend(tokens, step)
        _count(tokens, step)
    elif step["kind"] == "compaction":
        _compaction(tokens, step)
    elif step["kind"] == "prompt" or step["kind"] == "reply" or step["kind"] == "call":
        _text(tokens, step)


def _text(tokens: Tokens, step: PromptStep | ReplyStep | CallStep) -> None:
    if not step["inherited"]:
        tokens["chars"] += step["chars"] or 0
    if step["kind"] == "prompt" and tokens["used"]:
        tokens["turn_starts"] = [*tokens["turn_starts"], tokens["used"]][-_RATE_TURNS:]


def _session(tokens: Tokens, step: SessionStep) -> None:
    tokens["window"] = step["window"]
    _run_with(tokens, tokens["model"], step["version"])
    if step["model"] != tokens["named_model"]:
        tokens["named_model"] = step["model"]
        _run_with(tokens, step["model"], step["version"])


def _spend(tokens: Tokens, step: TokensStep) -> None:
    if step["inherited"]:
        return
    tokens["spent"] += step["spent"]
    tokens["spent_input"] += step["input"]
    tokens["spent_cache"] += step["cache"]
    tokens["spent_output"] += step["output"]


def _count(tokens: Tokens, step: TokensStep) -> None:
    if step["used"] is None or step["agent"]:
        return
    is_same_model = tokens["model"].startswith(step["model"])
    _run_with(tokens, tokens["model"] if is_same_model else step["model"], step["version"])
    # The host has sent another request without compacting, so its point lies above the earlier count.
    # A compaction may log its own request too, so that is known only one count later.
    tokens["survived"] = max(tokens["survived"], tokens["previous"] or 0)
    tokens["previous"] = tokens["used"]
    tokens["used"] = step["used"]


def _run_with(tokens: Tokens, model: str, version: str) -> None:
    """Where one model or version compacted says nothing of another, so a change forgets it."""
    version = version or tokens["version"]
    if model != tokens["model"] or version != tokens["version"]:
        tokens["survived"] = 0
        tokens["compacted_at"] = None
        if tokens["used"]:
            tokens["previous"] = _TAKEN_OVER
    tokens["model"] = model
    tokens["version"] = version


def _compaction(tokens: Tokens, step: CompactionStep) -> None:
    if not step["inherited"]:
        tokens["compactions"] += 1
    # A context that was taken over may lie far above the point, and is then compacted at once.
    if step["auto"] and step["before"] and tokens["previous"] != _TAKEN_OVER:
        previous = tokens["previous"] or 0
        tokens["compacted_at"] = step["before"]
        tokens["survived"] = previous if previous < step["before"] else 0
    tokens["used"] = step["used"]
    tokens["previous"] = None
    tokens["turn_starts"] = []
