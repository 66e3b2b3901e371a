"""Counting a session's fetches and deep searches. Without a session, the reader is a person and nothing is capped."""

from harness.api.errors import CapReachedError
from harness.api.projects import reopened
from harness.api.shapes import Fetched
from harness.base.redact import redact
from harness.project.paths import Project
from harness.session import allowance
from harness.session.folder import Session


def take_search(project: Project, session: Session | None, query: str) -> None:
    """Use up a deep search, or raise if none is left. The same words in any order are the same search."""
    in_any_order = " ".join(sorted(redact(query).lower().split()))  # it is stored
    if session and not allowance.take(reopened(project, session), "search", in_any_order):
        raise CapReachedError(f"Refused: {allowance.refusal(session, 'search')}", nothing_fetched())


def take_fetch(project: Project, session: Session | None, entry_id: str, until_now: Fetched) -> None:
    """Use up a fetch, or raise if none is left."""
    if session and not allowance.take(reopened(project, session), "body", entry_id):
        raise CapReachedError(f"Refused {entry_id}: {allowance.refusal(session, 'body')}", until_now)


def nothing_fetched() -> Fetched:
    return {"kind": "fetch", "entries": [], "text": "", "warnings": []}
