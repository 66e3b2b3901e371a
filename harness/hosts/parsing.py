"""Building blocks that the hosts' transcript parsers share."""

from __future__ import annotations

from harness.base.redact import redact, redacted_line
from harness.base.text import both_ends, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step

_PROMPT_LIMIT, _LONGEST_PROMPT = 500, 100_000
_ANNOUNCES_NEXT = ("next i", "next we", "next,", "next:", "next step", "the next step", "下一步", "接下来")
_MOST_REMEMBERED = 64


def prompt_step(text: str) -> Step:
    """Of a long prompt, both ends: the request often comes after a pasted log."""
    line = redacted_line(text, _LONGEST_PROMPT)
    return {"kind": "prompt", "text": both_ends(line, _PROMPT_LIMIT), "chars": len(text)}


def reply_step(text: str) -> Step:
    """The gist is how the answer opens, without code blocks, headings, tables and Markdown marks."""
    prose = redact("\n".join(text[:20_000].split("```")[::2])).replace("**", "")
    lines = [line.strip().lstrip(">*- ") for line in prose.split("\n") if line.strip() and not line.startswith("|")]
    sentences = [line if line.endswith(tuple(".:!?。：！？")) else f"{line}." for line in lines if line[:1] not in "#"]
    step: Step = {"kind": "reply", "text": one_line(" ".join(sentences), 300), "chars": len(text)}
    pieces = [piece.lstrip("# ") for line in lines for piece in line.replace("。", "。. ").split(". ")]
    for at, piece in enumerate(pieces):
        if piece.lower().startswith(_ANNOUNCES_NEXT):
            is_label = piece.endswith((":", "：")) or piece.lower() in ("next step", "next steps", "下一步")
            step["next"] = one_line("".join(pieces[at + is_label :][:1]), 200)
    return step


def nudge_steps(hook_text: str) -> list[Step]:
    """Our own request for a scratchpad rewrite. What the agent says to it is not the turn's answer."""
    return [{"kind": "nudge"}] if "[harness] Before you stop" in hook_text else []


def plan_step(items: list[tuple[str, str]]) -> Step:
    listed = {str(number): [redacted_line(text, 200), status] for number, (text, status) in enumerate(items[:50])}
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
