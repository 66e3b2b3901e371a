"""The scratchpad: where a session stands, as text within its cap."""

from harness.base import tokens
from harness.base.text import one_line
from harness.session import objective, prose, standing
from harness.session.folder import Session
from harness.session.shapes import Section, Sections
from harness.session.summary import Summary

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
_BULLETED = ("blockers", "context")
# What gives way, in order, and to how many tokens. The objective and the next step are never dropped.
_CUTS: tuple[tuple[Section, int], ...] = (
    ("context", 60),
    ("last", 200),
    ("last", 140),
    ("last", 90),
    ("context", 0),
    ("last", 40),
    ("blockers", 60),
    ("last", 0),
    ("blockers", 0),
)
_LAST_CUTS: tuple[tuple[Section, int], ...] = (("next", 200), ("objective", 220))


def sections(session: Session, summary: Summary) -> Sections:
    found = standing.sections(session, summary)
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


def compact(found: Sections) -> str:
    """Return it as a model is given it."""
    return render(found).removeprefix(TITLE).replace("\n\n", "\n")


def title(session: Session, summary: Summary) -> str:
    """Return the objective that the agent wrote, while that holds, or else the work's own name."""
    summary = standing.with_this_turn(session, summary)
    written = " ".join(standing.notes_in_force(session, summary).get("objective", [])).strip()
    if written:
        return objective.as_title(written)
    return objective.title(summary, session.context["inherited"].get("objective", []))


def next_intent(found: Sections) -> str:
    return " ".join(line for line in found["next"] if line != standing.ON_THE_OBJECTIVE)


def has_begun(session: Session, summary: Summary) -> bool:
    """Return whether it was asked or has done anything that a scratchpad could hand over."""
    summary = standing.with_this_turn(session, summary)
    return bool(summary["objective"] or summary["follow_up"] or summary["calls"])


def _tidied(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(one_line(line) for line in lines if line.strip()))


def _fits(found: Sections) -> bool:
    return tokens.upper_estimate(_text(found)) <= TOKEN_CAP


def _shortened(lines: list[str], allowance: float) -> list[str]:
    """Share the allowance among the lines. What a short one does not need goes to the longer ones."""
    lines = lines[: int(allowance // 20)]
    shortened = {}
    for done, line in enumerate(sorted(lines, key=len)):
        shortened[line] = prose.clipped(line, allowance / (len(lines) - done))
        allowance -= tokens.upper_estimate(shortened[line])
    return [shortened[line] for line in lines]


def _text(found: Sections) -> str:
    blocks = [TITLE]
    for name, heading in HEADINGS.items():
        lines = [f"- {line}" if name in _BULLETED else line.lstrip("# ") for line in found[name]]
        blocks.append("\n".join([f"## {heading}", *(lines or ["(none)"])]))
    return "\n\n".join(blocks) + "\n"
