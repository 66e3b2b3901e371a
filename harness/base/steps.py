"""Making steps, and their stored form, which leaves out what is empty."""

from collections.abc import Callable, Mapping

from harness.base.shapes import (
    CallStep,
    CompactionStep,
    DocStep,
    Label,
    LabelStep,
    NudgeStep,
    PlanStep,
    PromptOrigin,
    PromptStep,
    ReplyStep,
    RewindStep,
    SessionStep,
    SkillStep,
    Step,
    TokensStep,
    UndoStep,
)

# Release 0.1 reads these without a default.
_ALWAYS_STORED = ("kind", "ts", "tool", "summary", "acts", "outcome", "text", "items", "used")
_NEVER_STORED = ("chain", "deeds", "ended", "errors", "messages", "defines")


def session() -> SessionStep:
    return {
        "kind": "session",
        "ts": "",
        "inherited": False,
        "session": "",
        "cwd": "",
        "branch": "",
        "headless": None,
        "subagent": False,
        "parent": "",
        "midway": None,
        "version": "",
        "model": "",
        "window": None,
    }


def prompt(text: str = "", chars: int = 0, origin: PromptOrigin = "typed") -> PromptStep:
    return {"kind": "prompt", "ts": "", "inherited": False, "text": text, "chars": chars, "origin": origin}


def reply(text: str = "", chars: int = 0, *, final: bool = True) -> ReplyStep:
    return {"kind": "reply", "ts": "", "inherited": False, "text": text, "chars": chars, "final": final}


def nudge() -> NudgeStep:
    return {"kind": "nudge", "ts": "", "inherited": False}


def call(tool: str = "", summary: str = "") -> CallStep:
    return {
        "kind": "call",
        "ts": "",
        "inherited": False,
        "id": "",
        "agent": None,
        "tool": tool,
        "shell": False,
        "mcp": False,
        "summary": summary,
        "outcome": None,
        "chars": None,
        "acts": [],
        "reads": [],
        "edits": [],
        "created": [],
        "searched": [],
        "partial": False,
        "title_words": [],
        "runs": [],
        "commit": "",
        "commit_title": "",
        "failing": False,
        "unmatched": False,
        "digest": "",
        "comments_only": False,
        "escalated": False,
        "again": False,
        "checks": [],
        "chain": [],
        "deeds": [],
        "ended": "",
        "pull_request": "",
        "errors": [],
        "messages": [],
        "defines": [],
    }


def plan(items: dict[str, list[str]] | None = None, *, replace: bool = False) -> PlanStep:
    return {"kind": "plan", "ts": "", "inherited": False, "items": items or {}, "replace": replace}


def skill(name: str = "", folder: str = "") -> SkillStep:
    return {"kind": "skill", "ts": "", "inherited": False, "skill": name, "folder": folder}


def doc(skill_name: str = "", name: str = "") -> DocStep:
    return {"kind": "doc", "ts": "", "inherited": False, "skill": skill_name, "doc": name}


def tokens(used: int | None = None, spent: int = 0) -> TokensStep:
    return {
        "kind": "tokens",
        "ts": "",
        "inherited": False,
        "used": used,
        "spent": spent,
        "input": 0,
        "cache": 0,
        "output": 0,
        "agent": None,
        "version": "",
        "model": "",
        "window": None,
        "fresh": False,
    }


def compaction(before: int | None = None, used: int | None = None, *, auto: bool = False) -> CompactionStep:
    return {
        "kind": "compaction",
        "ts": "",
        "inherited": False,
        "used": used,
        "before": before,
        "auto": auto,
        "version": "",
    }


def label(name: Label = "title", text: str = "") -> LabelStep:
    return {"kind": "label", "ts": "", "inherited": False, "label": name, "text": text}


def rewind(prompts: int = 0) -> RewindStep:
    return {"kind": "rewind", "ts": "", "inherited": False, "prompts": prompts}


def undo(edits: list[str] | None = None) -> UndoStep:
    return {"kind": "undo", "ts": "", "inherited": False, "edits": edits or []}


_MAKERS: tuple[Callable[[], Step], ...] = (
    session,
    prompt,
    reply,
    nudge,
    call,
    plan,
    skill,
    doc,
    tokens,
    compaction,
    label,
    rewind,
    undo,
)
_BLANK_OF = {make()["kind"]: make for make in _MAKERS}


def loaded(row: Mapping[str, object]) -> Step | None:
    """Return a stored row with every key of its kind, or None if it is no step."""
    make = _BLANK_OF.get(row.get("kind"))  # type: ignore[call-overload]
    if make is None:
        return None
    step: Step = make() | row
    return step


def stored(step: Step) -> dict[str, object]:
    """Return the step without the keys that `loaded` fills in, and without the text that only history keeps."""
    blank: Mapping[str, object] = _BLANK_OF[step["kind"]]()
    kept = ((key, value) for key, value in step.items() if key not in _NEVER_STORED)
    return {key: value for key, value in kept if key in _ALWAYS_STORED or value != blank.get(key)}
