"""Making steps, and their stored form, which leaves out what is empty."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from harness.base.shapes import (
        CallStep,
        CompactionStep,
        DocStep,
        NudgeStep,
        PlanStep,
        PromptStep,
        ReplyStep,
        SessionStep,
        SkillStep,
        Step,
        TokensStep,
        UndoStep,
    )

# Release 0.1 reads these without a default.
_ALWAYS_STORED = ("kind", "ts", "tool", "summary", "acts", "outcome", "text", "items", "used")


def session() -> SessionStep:
    return {
        "kind": "session",
        "ts": "",
        "session": "",
        "cwd": "",
        "branch": "",
        "headless": None,
        "subagent": False,
        "model": "",
        "window": None,
    }


def prompt(text: str = "", chars: int = 0) -> PromptStep:
    return {"kind": "prompt", "ts": "", "text": text, "chars": chars}


def reply(text: str = "", chars: int = 0) -> ReplyStep:
    return {"kind": "reply", "ts": "", "text": text, "chars": chars}


def nudge() -> NudgeStep:
    return {"kind": "nudge", "ts": ""}


def call(tool: str = "", summary: str = "") -> CallStep:
    return {
        "kind": "call",
        "ts": "",
        "id": "",
        "agent": None,
        "tool": tool,
        "shell": False,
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
        "piped": False,
        "failing": False,
        "unmatched": False,
        "digest": "",
    }


def plan(items: dict[str, list[str]] | None = None, *, replace: bool = False) -> PlanStep:
    return {"kind": "plan", "ts": "", "items": items or {}, "replace": replace}


def skill(name: str = "", folder: str = "") -> SkillStep:
    return {"kind": "skill", "ts": "", "skill": name, "folder": folder}


def doc(skill_name: str = "", name: str = "") -> DocStep:
    return {"kind": "doc", "ts": "", "skill": skill_name, "doc": name}


def tokens(used: int | None = None, spent: int = 0) -> TokensStep:
    return {"kind": "tokens", "ts": "", "used": used, "spent": spent, "model": "", "window": None, "fresh": False}


def compaction(before: int | None = None, used: int | None = None, *, auto: bool = False) -> CompactionStep:
    return {"kind": "compaction", "ts": "", "used": used, "before": before, "auto": auto}


def undo(edits: list[str] | None = None) -> UndoStep:
    return {"kind": "undo", "ts": "", "edits": edits or []}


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
    """Return the step without the keys that `loaded` fills in."""
    blank: Mapping[str, object] = _BLANK_OF[step["kind"]]()
    return {key: value for key, value in step.items() if key in _ALWAYS_STORED or value != blank.get(key)}
