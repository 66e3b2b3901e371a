"""Earlier names in `harness.session`."""

from collections.abc import Iterable, Mapping

from harness.base.steps import loaded
from harness.session import blanks, catch_up
from harness.session import fold as folding
from harness.session.folder import Session
from harness.session.shapes import Notes, Summary


def advance(summary: Summary, step: Mapping[str, object]) -> None:
    """Steps used to leave out the keys that they had no value for."""
    if complete := loaded(step):
        folding.advance(summary, complete)


def fold(steps: Iterable[Mapping[str, object]]) -> Summary:
    return folding.of_steps(filter(None, map(loaded, steps)))


def read_notes(session: Session) -> Notes:
    return session.notes


MOVED = {"harness.session.summary": "harness.session.fold"}
NAMES: dict[str, dict[str, object]] = {
    "harness.session.catch_up": {"for_reading": catch_up.catch_up_if_writable},
    "harness.session.notes": {"read": read_notes},
    "harness.session.summary": {"blank": blanks.summary, "advance": advance, "fold": fold},
}
