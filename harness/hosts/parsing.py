"""Building blocks that the hosts' transcript parsers share."""

import json
from collections.abc import Mapping
from typing import TypeVar

from harness.base import steps
from harness.base.jsonl import text_at
from harness.base.redact import redact, redacted_line
from harness.base.shapes import CallStep, Json, Label, Outcome, PlanStep, PromptOrigin, PromptStep, ReplyStep, Step
from harness.base.text import fingerprint
from harness.hosts import words
from harness.hosts.shapes import Fork, ParserState, Revealed

_Shape = TypeVar("_Shape", bound=Mapping[str, object])
_Value = TypeVar("_Value")

_LONGEST_TEXT = 100_000
_REDACTED_BEYOND = 20_000  # so that the cut leaves no half of a secret
_MOST_PLAN_ITEMS = 50
_MOST_KEPT = 64


def prompt_steps(message: str, origin: PromptOrigin = "typed") -> list[Step]:
    """Return the person's words in a message, if it has any, and then the plan that it hands over."""
    text, plan = words.split_plan(words.typed_part(message))
    if not text:
        return []
    prompt = whole_prompt(text, origin)
    return [prompt, steps.label("plan", _redacted(plan))] if plan else [prompt]


def whole_prompt(text: str, origin: PromptOrigin = "typed") -> PromptStep:
    """Return a prompt as a step: redacted, with its line breaks, and cut only if it is huge."""
    return steps.prompt(_redacted(text), len(text), origin)


def whole_reply(text: str, *, final: bool = True) -> ReplyStep:
    """Return a reply as a step, in the way of `whole_prompt`."""
    return steps.reply(_redacted(text), len(text), final=final)


def question_steps(questions: list[Json]) -> list[Step]:
    """Return the questions that the agent put through a tool as one reply, each with its options."""
    lines = []
    for question in questions:
        options = " / ".join(text_at(option, "label") for option in question.get("options") or ())
        asked = text_at(question, "question")
        lines.append(f"{asked} ({options})" if options else asked)
    return [whole_reply("\n".join(lines))] if lines else []


def label_steps(state: ParserState, label: Label, text: str) -> list[Step]:
    """Return a label, unless it is empty or repeats the last of its kind."""
    text = text.strip()
    mark = fingerprint(text)
    if not text or state["labels"].get(label) == mark:
        return []
    state["labels"][label] = mark
    return [steps.label(label, _redacted(text))]


def _redacted(text: str) -> str:
    return redact(text[: _LONGEST_TEXT + _REDACTED_BEYOND])[:_LONGEST_TEXT]


def nudge_steps(hook_text: str) -> list[Step]:
    """Return a nudge if this is our own request for a scratchpad rewrite. A transcript keeps only its text."""
    return [steps.nudge()] if "[harness] Before you stop" in hook_text else []


def plan_step(items: list[tuple[str, str]]) -> PlanStep:
    """Return a whole new plan, from each item's text and status."""
    listed = {}
    for number, (text, status) in enumerate(items[:_MOST_PLAN_ITEMS]):
        listed[str(number)] = [redacted_line(text, 200), status]
    return steps.plan(listed, replace=True)


def tagged(text: str, tag: str) -> str:
    """Return what stands between `<tag>` and the next closing tag."""
    return text.partition(f"<{tag}>")[2].partition("</")[0]


def fill_in(saved: Json, blank: _Shape) -> _Shape:
    """Give `saved` the value of `blank` wherever its own is missing or damaged, and return it with that shape."""
    for key, value in blank.items():
        is_damaged = value is not None and type(saved.get(key)) is not type(value)
        if key not in saved or is_damaged:
            saved[key] = value
    return saved  # type: ignore[return-value]


def complete_call(saved: Json, shell_tool: str) -> None:
    """Give a saved call the keys that it lacks."""
    saved.setdefault("shell", saved["tool"] == shell_tool)
    fill_in(saved, steps.call())


def copy_of(call: CallStep) -> CallStep:
    """Return a copy that shares no list with the call. The module `copy` is slow to import."""
    copied: CallStep = json.loads(json.dumps(call))
    return copied


def mark_not_run(call: CallStep, outcome: Outcome) -> None:
    """Give a call that was turned down its outcome. Its checks have neither passed nor failed."""
    call["outcome"] = outcome
    call["errors"] = []
    call["messages"] = []
    for check in call["checks"]:
        check["passed"] = None


def no_fork() -> Fork:
    return {"parent": "", "session": "", "copied": 0, "base": "", "base_end": 0, "base_cursor": {}}


def update_facts(state: ParserState, revealed: Revealed) -> list[Step]:
    """Take in what a row says of its session. Return a session step if any of it is new."""
    stated = {name: value for name, value in revealed.items() if value not in ("", None)}
    facts = fill_in(stated, state["facts"])
    if facts == state["facts"]:
        return []
    state["facts"] = facts
    return [facts.copy()]


def keep(shelf: dict[str, _Value], key: str, value: _Value, most: int = _MOST_KEPT) -> None:
    """Keep a value for a later row. The oldest go, since a call may never get its result."""
    shelf[key] = value
    if len(shelf) > most:
        del shelf[next(iter(shelf))]


def admit_once(state: ParserState, key: str) -> bool:
    """Note an id, and return False if it was seen lately. What has no id is always new."""
    if key in state["recent"]:
        return False
    if key:
        keep(state["recent"], key, 0)
    return True
