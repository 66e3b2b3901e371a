"""The scratchpad: the fold's view of where the work stands, overruled by what the agent wrote while that holds."""

from __future__ import annotations

from harness.base import files, tokens
from harness.base.text import both_ends, one_line
from harness.session import notes
from harness.session import summary as summaries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.session.folder import Session

TITLE = "# Scratchpad"
TOKEN_CAP = 500
MOST_CONTEXT = 3
HEADINGS = {
    "objective": "Current objective",
    "last": "Last step taken",
    "next": "Next step",
    "blockers": "Blockers / open questions",
    "context": "Decision-relevant context",
}
_PROMPT_TOKENS, _THEN = 150, " Then: "
_BULLETED = ("blockers", "context")
# What gives way, in order, and to how many tokens. The objective and the next step are never dropped.
_CUTS = (("context", 60), ("last", 110), ("context", 0), ("last", 40), ("blockers", 60), ("last", 0), ("blockers", 0))
_LAST_CUTS = (("next", 200), ("objective", 220))


def current_summary(session: Session, summary: Json) -> Json:
    """With the prompt and the answer of this turn's payloads, which may not be in the transcript yet."""
    turn, summary = session.read("turn"), summary.copy()
    prompt = turn.get("prompt")
    if prompt and turn.get("prompts_before") == summary["prompts"] and prompt != summary["prompt"]:
        summaries.advance(summary, {"kind": "prompt", "text": prompt, "ts": turn["ts"]})
    if turn.get("answer", {}).get("ts", "") >= (summary["prompt_ts"] or "0"):
        summary["nudged"] = False
        summaries.advance(summary, turn["answer"])
    return summary


def sections(session: Session, summary: Json) -> dict[str, list[str]]:
    summary = current_summary(session, summary)
    plan = sorted(summary["plan"].values(), key=lambda item: item[1] != "in_progress")
    plan_is_current = summary.get("plan_ts", "") >= summary["task_ts"]
    found = {
        "objective": _shortened([summary["objective"]], _PROMPT_TOKENS),
        "last": [summary["reply"]],
        "next": [plan[0][0]] if plan and plan_is_current else [summary.get("said_next", "")],
        "blockers": [],
        "context": [],
    }
    if not summary["objective"]:  # "continue" as a first prompt carries on what the session was shown
        for name, lines in session.read("context").get("inherited", {}).items():
            if not any(found[name]) and not (name == "next" and summary["changes"]):
                found[name] = lines
    if summary["follow_up"]:
        follow_up = _shortened([summary["follow_up"]], _PROMPT_TOKENS / 3)
        task = "".join(found["objective"][:1]).partition(_THEN)[0]
        found["objective"] = [_THEN.join(filter(None, [task, *follow_up]))]
    for name, note in notes.read(session).items():
        if name in found and not _is_outdated(name, note["ts"], summary):
            found[name] = note["lines"]
    if edited := [session.relative(path) for path in summary["edited"]]:
        more = f" and {len(edited) - 8} more" * (len(edited) > 8)
        found["last"] = [*found["last"], f"Files edited: {', '.join(edited[:8])}{more}"]
    failing = [f"Still failing: `{item['command']}`" for item in summary["failing"][:3]]
    found["blockers"] = found["blockers"] + failing
    found["context"] = found["context"][-MOST_CONTEXT:]
    return {
        name: list(dict.fromkeys(one_line(line) for line in lines if line.strip())) for name, lines in found.items()
    }


def _is_outdated(name: str, written: str, summary: Json) -> bool:
    if summary["task_ts"] > written:
        return True
    if name == "last":
        return bool(max(summary["edit_ts"], summary["prompt_ts"]) > written)
    # A next step may be written just before the turn's last edit, so it takes a later turn's work to outdate it.
    return name == "next" and bool(summary["edit_ts"] >= summary["prompt_ts"] > written)


def render(found: dict[str, list[str]]) -> str:
    found = found.copy()
    # If those two cannot stay whole in any case, cutting them first leaves room for some of the rest.
    must_cut = tokens.upper_estimate(_text(found | {name: [] for name, _ in _CUTS})) > TOKEN_CAP
    for name, allowance in _LAST_CUTS * must_cut + _CUTS:
        if tokens.upper_estimate(_text(found)) <= TOKEN_CAP:
            break
        found[name] = _shortened(found[name], allowance)
    return _text(found)


def _shortened(lines: list[str], allowance: float) -> list[str]:
    lines = lines[: int(allowance // 20)]
    shortened = []
    for line in lines:
        while tokens.upper_estimate(line) > allowance / len(lines):
            line = both_ends(line, len(line) * 9 // 10)
        shortened.append(line)
    return shortened


def _text(found: dict[str, list[str]]) -> str:
    blocks = [TITLE]
    for name, heading in HEADINGS.items():
        lines = [f"- {line}" if name in _BULLETED else line.lstrip("# ") for line in found[name]]
        blocks.append("\n".join([f"## {heading}", *(lines or ["(none)"])]))
    return "\n\n".join(blocks) + "\n"


def save(session: Session, summary: Json) -> str:
    text = render(sections(session, summary))
    files.replace(f"{session.folder}/scratchpad.md", text.encode(errors="replace"))
    return text
