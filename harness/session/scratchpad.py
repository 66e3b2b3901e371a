"""The scratchpad: the fold's view of where the work stands, overruled by what the agent wrote while that holds."""

from __future__ import annotations

from harness.base import tokens
from harness.base.text import both_ends, one_line
from harness.session.folds import work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.folder import Session
    from harness.session.shapes import Section, Sections, Summary

TITLE = "# Scratchpad"
TOKEN_CAP = 500
MOST_CONTEXT = 3
HEADINGS: dict[Section, str] = {
    "objective": "Current objective",
    "last": "Last step taken",
    "next": "Next step",
    "blockers": "Blockers / open questions",
    "context": "Decision-relevant context",
}
_PROMPT_TOKENS = 150
_THEN = " Then: "
_MOST_FILES = 8
_BULLETED = ("blockers", "context")
# What gives way, in order, and to how many tokens. The objective and the next step are never dropped.
_CUTS: tuple[tuple[Section, int], ...] = (
    ("context", 60),
    ("last", 110),
    ("context", 0),
    ("last", 40),
    ("blockers", 60),
    ("last", 0),
    ("blockers", 0),
)
_LAST_CUTS: tuple[tuple[Section, int], ...] = (("next", 200), ("objective", 220))


def current_summary(session: Session, summary: Summary) -> Summary:
    """Return it with the prompt and the answer of this turn's payloads, which may not be in the transcript yet."""
    turn = session.turn
    summary = summary.copy()
    is_unfolded = turn["prompts_before"] == summary["prompts"] and turn["prompt"] != summary["prompt"]
    if turn["prompt"] and is_unfolded:
        work.note_prompt(summary, turn["prompt"], turn["ts"])
    answer = turn["answer"]
    if answer["ts"] and answer["ts"] >= summary["prompt_ts"]:
        summary["nudged"] = False
        work.note_reply(summary, answer["text"], answer["next"])
    return summary


def sections(session: Session, summary: Summary) -> Sections:
    summary = current_summary(session, summary)
    found = _from_fold(session, summary)
    for name, note in session.notes.items():
        if not _is_outdated(name, note["ts"], summary):
            found[name] = note["lines"]
    found["last"] = [*found["last"], _edited_files(session, summary)]
    failing = [f"Still failing: `{failure['command']}`" for failure in summary["failing"][:3]]
    found["blockers"] = [*found["blockers"], *failing]
    found["context"] = found["context"][-MOST_CONTEXT:]
    return {name: _tidied(lines) for name, lines in found.items()}


def render(found: Sections) -> str:
    found = found.copy()
    cuts = _CUTS
    # If those two cannot stay whole in any case, cutting them first leaves room for some of the rest.
    if not _fits(found | {name: [] for name, _ in _CUTS}):
        cuts = _LAST_CUTS + _CUTS
    for name, allowance in cuts:
        if _fits(found):
            break
        found[name] = _shortened(found[name], allowance)
    return _text(found)


def save(session: Session, summary: Summary) -> str:
    text = render(sections(session, summary))
    session.save_scratchpad(text)
    return text


def _from_fold(session: Session, summary: Summary) -> Sections:
    found: Sections = {
        "objective": _shortened([summary["objective"]], _PROMPT_TOKENS),
        "last": [summary["reply"]],
        "next": [_next_step(summary)],
        "blockers": [],
        "context": [],
    }
    if not summary["objective"]:  # "continue" as a first prompt carries on what the session was shown
        for name, lines in session.context["inherited"].items():
            is_done = name == "next" and summary["changes"]
            if name in found and not any(found[name]) and not is_done:
                found[name] = lines
    if summary["follow_up"]:
        follow_up = _shortened([summary["follow_up"]], _PROMPT_TOKENS / 3)
        task = "".join(found["objective"][:1]).partition(_THEN)[0]
        found["objective"] = [_THEN.join(filter(None, [task, *follow_up]))]
    return found


def _next_step(summary: Summary) -> str:
    plan = sorted(summary["plan"].values(), key=lambda item: item[1] != "in_progress")
    if plan and summary["plan_ts"] >= summary["task_ts"]:
        return plan[0][0]
    return summary["said_next"]


def _edited_files(session: Session, summary: Summary) -> str:
    edited = [session.relative(path) for path in summary["edited"][:_MOST_FILES]]
    if not edited:
        return ""
    line = f"Files edited: {', '.join(edited)}"
    if more := len(summary["edited"]) - len(edited):
        line += f" and {more} more"
    return line


def _tidied(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(one_line(line) for line in lines if line.strip()))


def _is_outdated(name: Section, written: str, summary: Summary) -> bool:
    if summary["task_ts"] > written:
        return True
    if name == "last":
        return max(summary["edit_ts"], summary["prompt_ts"]) > written
    # A next step may be written just before the turn's last edit, so it takes a later turn's work to outdate it.
    return name == "next" and summary["edit_ts"] >= summary["prompt_ts"] > written


def _fits(found: Sections) -> bool:
    return tokens.upper_estimate(_text(found)) <= TOKEN_CAP


def _shortened(lines: list[str], allowance: float) -> list[str]:
    lines = lines[: int(allowance // 20)]
    shortened = []
    for line in lines:
        while tokens.upper_estimate(line) > allowance / len(lines):
            line = both_ends(line, len(line) * 9 // 10)
        shortened.append(line)
    return shortened


def _text(found: Sections) -> str:
    blocks = [TITLE]
    for name, heading in HEADINGS.items():
        lines = [f"- {line}" if name in _BULLETED else line.lstrip("# ") for line in found[name]]
        blocks.append("\n".join([f"## {heading}", *(lines or ["(none)"])]))
    return "\n\n".join(blocks) + "\n"
