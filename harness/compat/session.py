"""Earlier names in `harness.session`."""

from collections.abc import Iterable, Mapping

from harness.base.steps import loaded
from harness.project.paths import Project
from harness.session import blanks, catch_up, standing, tasks
from harness.session import fold as folding
from harness.session.folder import Session, all_sessions
from harness.session.shapes import Notes, Summary


def advance(summary: Summary, step: Mapping[str, object]) -> None:
    """Steps used to leave out the keys that they had no value for."""
    if complete := loaded(step):
        folding.advance(summary, complete)


def fold(steps: Iterable[Mapping[str, object]]) -> Summary:
    return folding.of_steps(filter(None, map(loaded, steps)))


def newest_first(project: Project) -> list[Session]:
    return sorted(all_sessions(project), key=lambda session: session.last_active, reverse=True)


def read_notes(session: Session) -> Notes:
    return session.notes


def role_of(prompt: str) -> str:
    """There used to be four roles, and a prompt that leant on the last turn was a follow-up."""
    role = tasks.role_of_words(prompt) if prompt.strip() else "go-on"
    if role in ("go-on", "question"):
        return role
    return "task" if role in ("task", "remark") and not tasks.leans_back(prompt) else "follow-up"


MOVED = {"harness.session.summary": "harness.session.fold"}
NAMES: dict[str, dict[str, object]] = {
    "harness.session.catch_up": {"for_reading": catch_up.catch_up_if_writable},
    "harness.session.scratchpad": {"current_summary": standing.with_this_turn},
    "harness.session.tasks": {"role_of": role_of},
    "harness.session.overview": {"newest_first": newest_first},
    "harness.session.notes": {"read": read_notes},
    "harness.session.summary": {"blank": blanks.summary, "advance": advance, "fold": fold},
}
