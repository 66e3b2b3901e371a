"""Which session a command is about."""

import os

from harness import hosts
from harness.base.errors import HarnessError
from harness.project.paths import Project
from harness.session.folder import Session, all_sessions


def calling(project: Project) -> Session | None:
    """Return the session whose agent runs this command. One host can be started from the other's shell."""
    ids = [os.environ.get(hosts.facts(host).SESSION_VARIABLE) for host in hosts.NAMES]
    return _most_recent([Session(project, each) for each in ids if each])


def named(project: Project, reference: str) -> Session:
    """Find a session by its id, or by a start or an end of it that fits only one."""
    if (session := Session(project, reference)).exists:
        return session
    fitting = [each for each in all_sessions(project) if each.id.startswith(reference) or each.id.endswith(reference)]
    if not fitting:
        raise HarnessError(f"No session has the id {reference}. `harness sessions` lists them.")
    if len(fitting) > 1:
        raise HarnessError(f"{len(fitting)} sessions fit {reference}. `harness sessions` lists them.")
    return fitting[0]


def latest(project: Project) -> Session | None:
    return _most_recent(all_sessions(project))


def choose(project: Project, reference: str | None) -> Session:
    session = named(project, reference) if reference else calling(project) or latest(project)
    if not session:
        raise HarnessError("There is no session yet. Work in a host first, or run `harness import`.")
    return session


def _most_recent(sessions: list[Session]) -> Session | None:
    return max(sessions, key=lambda session: session.last_active, default=None)
