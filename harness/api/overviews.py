"""How one session stands, and the list of them all."""

from itertools import islice

from harness import hosts
from harness.api import arguments
from harness.api.projects import reopened
from harness.api.shapes import Status
from harness.base import clock
from harness.project import slots
from harness.project.paths import Project
from harness.session import allowance, lookup
from harness.session.folder import Session
from harness.store.sessions import Overview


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


def sessions(
    project: Project,
    *,
    skip: int = 0,
    limit: int | None = None,
    since: str | None = None,
    file: str | None = None,
    branch: str | None = None,
    host: str | None = None,
) -> list[Overview]:
    """List the sessions, newest first. `skip` and `limit` choose a part, and no transcript after it is read.

    `since` is a span or a date, as on the command line. `file` is a file, a folder or a glob that the session edited.
    """
    from harness.session import listing

    arguments.check_at_least("skip", skip, 0)
    arguments.check_at_least("limit", limit, 1)
    if host:
        arguments.check_choice("host", host, hosts.NAMES)
    wanted = listing.Filter(
        since=clock.since(since) if since else "",
        file=project.relative(file or ""),
        branch=branch or "",
        host=host or "",
    )
    rows = islice(listing.rows(project, slots.current(project), wanted), skip, None)
    chosen = [row["overview"] for row in islice(rows, limit)]
    return sorted(chosen, key=lambda shown: shown["updated"], reverse=True)


def session_count(project: Project) -> int:
    """Return how many sessions there are, without reading any."""
    return len(lookup.listed_ids(project))
