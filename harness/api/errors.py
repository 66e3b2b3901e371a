"""The ways in which a recall ends early."""

from harness.api.shapes import Fetched
from harness.base.errors import HarnessError, UsageError


class RecallError(HarnessError):
    """`partial` holds the warnings, and the entries fetched until then, which have counted against the cap."""

    def __init__(self, message: str, partial: Fetched) -> None:
        super().__init__(message)
        self.partial = partial


class CapReachedError(RecallError):
    """The session has used its fetches or its deep search."""


class UnknownEntryError(RecallError):
    """No entry has the id."""


class EmptySearchError(RecallError, UsageError):
    """A search was given no words."""
