"""A session in a few facts, for listings."""

from harness.base import clock, tokens
from harness.project.shapes import Slots
from harness.session import marker, scratchpad
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session
from harness.session.shapes import Sections
from harness.session.summary import Summary, Tokens
from harness.store.sessions import Overview


def spend(summary: Tokens) -> tuple[int, str]:
    """Return all tokens sent and received, with the label of the figure."""
    if summary["spent"]:
        return summary["spent"], tokens.REAL
    return tokens.from_characters(summary["chars"]), tokens.ESTIMATED


def of(session: Session, slots: Slots) -> Overview:
    summary = catch_up_if_writable(session)
    return of_fold(session, summary, scratchpad.sections(session, summary), slots)


def of_fold(session: Session, summary: Summary, sections: Sections, slots: Slots) -> Overview:
    spent, label = spend(summary)
    is_split = spent > 0 and summary["spent_input"] + summary["spent_cache"] + summary["spent_output"] == spent
    return {
        "id": session.id,
        "host": session.host,
        "model": session.model or None,
        "branch": session.branch or None,
        "started": summary["started"] or None,
        "updated": summary["updated"] or clock.stamp(session.last_active),
        "title": scratchpad.title(session, summary),
        "objective": " ".join(sections["objective"]),
        "calls": summary["calls"],
        "tokens": spent,
        "tokens_input": summary["spent_input"] if is_split else None,
        "tokens_cache": summary["spent_cache"] if is_split else None,
        "tokens_output": summary["spent_output"] if is_split else None,
        "confidence": label,
        "compactions": summary["compactions"],
        "marker": marker.of(summary, slots["marker_prefix"]),
    }


def joined(former: Overview, latest: Overview) -> Overview:
    """Return one overview of a session that has had two transcripts."""
    both = latest.copy()
    both["started"] = former["started"]
    both["title"] = latest["title"] or former["title"]
    for count in ("calls", "tokens", "compactions"):
        both[count] += former[count]
    is_split = all(each["tokens_input"] is not None or not each["tokens"] for each in (former, latest))
    for share in ("tokens_input", "tokens_cache", "tokens_output"):
        both[share] = (former[share] or 0) + (latest[share] or 0) if is_split else None
    if former["confidence"] == tokens.ESTIMATED or not latest["tokens"]:
        both["confidence"] = former["confidence"]
    return both


def blank(session_id: str) -> Overview:
    return {
        "id": session_id,
        "host": "",
        "model": None,
        "branch": None,
        "started": None,
        "updated": "",
        "title": "",
        "objective": "",
        "calls": 0,
        "tokens": 0,
        "tokens_input": None,
        "tokens_cache": None,
        "tokens_output": None,
        "confidence": tokens.ESTIMATED,
        "compactions": 0,
        "marker": "",
    }
