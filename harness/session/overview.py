"""A session in a few facts, for listings."""

from harness.base import clock, tokens
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session import marker, scratchpad, title
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session, all_sessions
from harness.session.shapes import Overview, Tokens


def newest_first(project: Project) -> list[Session]:
    return sorted(all_sessions(project), key=lambda session: session.last_active, reverse=True)


def spend(summary: Tokens) -> tuple[int, str]:
    """Return all tokens sent and received, with the label of the figure."""
    if summary["spent"]:
        return summary["spent"], tokens.REAL
    return tokens.from_characters(summary["chars"]), tokens.ESTIMATED


def of(session: Session, slots: Slots) -> Overview:
    summary = catch_up_if_writable(session)
    spent, label = spend(summary)
    return {
        "id": session.id,
        "host": session.host,
        "model": session.model or None,
        "branch": session.branch or None,
        "started": summary["started"] or None,
        "updated": summary["updated"] or clock.stamp(session.last_active),
        "title": title.of(session, summary),
        "objective": " ".join(scratchpad.sections(session, summary)["objective"]),
        "calls": summary["calls"],
        "tokens": spent,
        "confidence": label,
        "compactions": summary["compactions"],
        "marker": marker.of(summary, slots["marker_prefix"]),
    }
