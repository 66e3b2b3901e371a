"""How one session stands, and the list of them all."""

from harness.api import arguments
from harness.api.projects import reopened
from harness.api.shapes import Status
from harness.project import slots
from harness.project.paths import Project
from harness.session import allowance
from harness.session.folder import Session
from harness.session.shapes import Overview


def status(project: Project, session: Session) -> Status:
    """Return a session's facts, scratchpad, recall allowance and budget, up to the end of its transcript."""
    from harness.session import budget, overview, scratchpad
    from harness.session.catch_up import catch_up_if_writable

    session = reopened(project, session)
    settings = slots.current(project)
    sections = scratchpad.sections(session, catch_up_if_writable(session))
    left = allowance.left(session)
    context_use = budget.of_session(session, settings)
    return {
        "overview": overview.of(session, settings),
        "paused": project.paused,
        "scratchpad": scratchpad.render(sections),
        "recall_left": {"body": left["body"], "search": left["search"]},
        "budget": context_use.as_json(),
        "budget_in_words": context_use.in_words(),
    }


def sessions(project: Project, *, skip: int = 0, limit: int | None = None) -> list[Overview]:
    """List the sessions, newest first. `skip` and `limit` choose a part, and only that part's transcripts are read."""
    from harness.session import overview

    arguments.check_at_least("skip", skip, 0)
    arguments.check_at_least("limit", limit, 1)
    settings = slots.current(project)
    chosen = overview.newest_first(project)[skip:][:limit]
    return [overview.of(session, settings) for session in chosen]
