"""What a parent's transcript tells of its subagents' work. It stands in for their own files where those are gone."""

from harness.base import steps
from harness.base.jsonl import object_at, text_at
from harness.base.shapes import Json, Step, TokensStep
from harness.hosts import parsing
from harness.hosts.claude import calls
from harness.hosts.shapes import ClaudeState

_UNNAMED = "sidechain"
_OWN_ROWS = -1


def of_row(row: Json, counted: list[Step], state: ClaudeState) -> list[Step]:
    """Return the calls that a subagent's row ends, after the tokens that were counted in it."""
    agent = text_at(row, "agentId") or _UNNAMED
    found: list[Step] = [_spent_by(agent, step) for step in counted if step["kind"] == "tokens"]
    if found:
        parsing.keep(state["agents"], agent, _OWN_ROWS)
    content = object_at(row, "message").get("content")
    for block in content if isinstance(content, list) else ():
        if block.get("type") == "tool_use":
            parsing.keep(state["pending"], block["id"], calls.begin_block(block, row))
        elif begun := state["pending"].pop(block.get("tool_use_id"), None):
            calls.call_of(begun)["agent"] = agent
            found += [step for step in calls.settle(begun, block, row, state) if step["kind"] == "call"]
    return found


def of_total(agent: str, total: int, state: ClaudeState) -> list[Step]:
    """Return the tokens that a subagent reports at its end, unless its own rows have been counted."""
    counted = state["agents"].get(agent, state["agents"].get(_UNNAMED, 0))
    if counted == _OWN_ROWS or total <= counted:
        return []
    parsing.keep(state["agents"], agent, total)
    step = steps.tokens(spent=total - counted)
    step["input"] = step["spent"]  # the total comes with no split
    return [_spent_by(agent, step)]


def _spent_by(agent: str, step: TokensStep) -> TokensStep:
    step["agent"] = agent
    step["used"] = None
    return step
