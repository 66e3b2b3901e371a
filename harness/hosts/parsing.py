"""Building blocks that the hosts' transcript parsers share."""

from __future__ import annotations

from harness.redact import brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.shapes import Json, Step

PROMPT_LIMIT = 500
_MOST_REMEMBERED = 64


def prompt_step(text: str) -> Step:
    return {"kind": "prompt", "text": brief(text, PROMPT_LIMIT), "chars": len(text)}


def reply_step(text: str) -> Step:
    """The gist is how the answer opens, without code blocks and Markdown marks."""
    prose = "\n".join(text[:20_000].split("```")[::2]).replace("**", "")
    lines = (line.lstrip("#>*- ") for line in prose.split("\n") if not line.startswith("|"))
    return {"kind": "reply", "text": brief(" ".join(lines), 300), "chars": len(text)}


def nudge_steps(hook_text: str) -> list[Step]:
    """Our own request for a scratchpad rewrite. What the agent says to it is not the turn's answer."""
    return [{"kind": "nudge"}] if "[harness] Before you stop" in hook_text else []


def plan_step(items: list[tuple[str, str]]) -> Step:
    listed = {str(number): [brief(text, 200), status] for number, (text, status) in enumerate(items[:50])}
    return {"kind": "plan", "items": listed, "replace": True}


def changed_facts(state: Json, facts: Step) -> list[Step]:
    """A session step, if any of these facts is new."""
    known = state.setdefault("facts", {})
    if all(value in ("", None) or known.get(name) == value for name, value in facts.items()):
        return []
    known.update({name: value for name, value in facts.items() if value not in ("", None)})
    step: Step = known.copy()
    step["kind"] = "session"
    return [step]


def remember(state: Json, shelf: str, key: str, value: object) -> None:
    """Keep a value for a later row. The oldest go, since a call may never get its result."""
    kept = state.setdefault(shelf, {})
    kept[key] = value
    if len(kept) > _MOST_REMEMBERED:
        del kept[next(iter(kept))]


def is_repeat(state: Json, key: str) -> bool:
    if key in state.get("recent", ()):
        return True
    if key:
        remember(state, "recent", key, 0)
    return False
