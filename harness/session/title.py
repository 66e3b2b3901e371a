"""A session's one-line title."""

from harness.session import objective, standing
from harness.session.folder import Session
from harness.session.shapes import Summary


def of(session: Session, summary: Summary) -> str:
    """Return the objective that the agent wrote, while that holds, or else the work's own name."""
    summary = standing.with_this_turn(session, summary)
    written = " ".join(standing.notes_in_force(session, summary).get("objective", [])).strip()
    if written:
        return objective.as_title(written)
    return objective.title(summary, session.context["inherited"].get("objective", []))
