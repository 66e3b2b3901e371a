"""What is checked of a call: its arguments, and the caps of the session that makes it."""

from collections.abc import Collection, Sequence

from harness.api.projects import reloaded
from harness.api.shapes import CapReachedError, Fetched
from harness.base import UsageError
from harness.base.redact import redact
from harness.project import Project
from harness.session import Session, allowance
from harness.session.allowance import Period

# Checks of a caller's arguments. Each raises `UsageError`.


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"`{name}` is {value!r}, and must be one of {', '.join(choices)}.")


def check_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise UsageError(f"`{name}` is {value}, and must be at least {least}.")


def text_list(name: str, texts: Sequence[str]) -> list[str]:
    """Return the texts as a list. One string passes the type checker, but would be stored letter by letter."""
    if isinstance(texts, str):
        raise UsageError(f"`{name}` takes a list of texts, not one text.")
    return list(texts)


def path_list(project: Project, files: Sequence[str]) -> list[str]:
    """Return the paths, with those inside the project relative to its root."""
    return [project.relative(path) for path in text_list("files", files)]


# Counting a session's fetches and deep searches. Without a session, the reader is a person and nothing is capped.


def take_search(project: Project, session: Session | None, query: str, per: Period = "prompt") -> None:
    """Use up a deep search, or raise if none is left. The same words in any order are the same search."""
    in_any_order = " ".join(sorted(redact(query).lower().split()))  # it is stored
    if session and not allowance.take(reloaded(project, session), "search", in_any_order, per):
        raise CapReachedError(f"Refused: {allowance.refusal(session, 'search', per)}", nothing_fetched())


def take_fetch(
    project: Project, session: Session | None, entry_id: str, until_now: Fetched, per: Period = "prompt"
) -> None:
    """Use up a fetch, or raise if none is left."""
    if session and not allowance.take(reloaded(project, session), "body", entry_id, per):
        raise CapReachedError(f"Refused {entry_id}: {allowance.refusal(session, 'body', per)}", until_now)


def nothing_fetched() -> Fetched:
    return {"kind": "fetch", "entries": [], "text": "", "warnings": []}
