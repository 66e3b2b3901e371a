"""What is checked of a call: its arguments, and its session's caps. Without a session nothing is capped."""

from collections.abc import Collection, Sequence
from typing import Literal, TypedDict

from harness.api.projects import reloaded
from harness.base import HarnessError, UsageError
from harness.base.redact import redact
from harness.history.reading import Stretch
from harness.memory.shapes import Entry
from harness.project import Project
from harness.session import Session, allowance
from harness.session.allowance import Period


class PassageEntry(Stretch):
    """A passage of history among entries. It has a note's keys too, so that what reads notes can read it."""

    kind: Literal["passage"]
    summary: str  # its session's title
    details: str
    feature: None
    files: list[str]
    tags: list[str]
    source: Literal["history"]


Recalled = Entry | PassageEntry


class Fetched(TypedDict):
    kind: Literal["fetch"]
    entries: list[Recalled]
    text: str  # the entries in full
    warnings: list[str]


class RecallError(HarnessError):
    """`partial` holds the warnings, and the entries fetched until then, which have counted against the cap."""

    def __init__(self, message: str, partial: Fetched | None = None) -> None:
        super().__init__(message)
        self.partial: Fetched = partial or {"kind": "fetch", "entries": [], "text": "", "warnings": []}


class CapReachedError(RecallError):
    """The session has used its fetches or its deep search."""


class UnknownEntryError(RecallError):
    """No entry has the id."""


class EmptySearchError(RecallError, UsageError):
    """A search was given no words."""


def check_choice(name: str, value: str | None, choices: Collection[str], *, required: bool = True) -> None:
    if (value or required) and value not in choices:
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


def take_search(project: Project, session: Session | None, query: str, per: Period = "prompt") -> None:
    """Use up a deep search, or raise if none is left. The same words in any order are the same search."""
    in_any_order = " ".join(sorted(redact(query).lower().split()))  # it is stored
    if session and not allowance.take(reloaded(project, session), "search", in_any_order, per):
        raise CapReachedError(f"Refused: {allowance.refusal(session, 'search', per)}")


def take_fetch(
    project: Project, session: Session | None, entry_id: str, until_now: Fetched | None = None, per: Period = "prompt"
) -> None:
    """Use up a fetch, or raise if none is left."""
    if session and not allowance.take(reloaded(project, session), "body", entry_id, per):
        raise CapReachedError(f"Refused {entry_id}: {allowance.refusal(session, 'body', per)}", until_now)
