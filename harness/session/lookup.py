"""Which session a command is about."""

import os

from harness import hosts
from harness.base.errors import HarnessError
from harness.project.paths import Project
from harness.session.folder import Session, all_sessions


def calling(project: Project) -> Session | None:
    """The session whose agent runs this command. One host can be started from the other's shell."""
    ids = [os.environ.get(hosts.facts(host).SESSION_VARIABLE) for host in hosts.NAMES]
    return max((Session(project, each) for each in ids if each), key=lambda session: session.last_active, default=None)


def named(project: Project, reference: str) -> Session:
    """By its id, or by a start or an end of it that fits only one."""
    if (session := Session(project, reference)).exists:
        return session
    fitting = [each for each in all_sessions(project) if each.id.startswith(reference) or each.id.endswith(reference)]
    if len(fitting) != 1:
        problem = f"{len(fitting)} sessions fit" if fitting else "No session has the id"
        raise HarnessError(f"{problem} {reference}. `harness sessions` lists them.")
    return fitting[0]


def latest(project: Project) -> Session | None:
    return max(all_sessions(project), key=lambda session: session.last_active, default=None)


def choose(project: Project, reference: str | None) -> Session:
    session = named(project, reference) if reference else calling(project) or latest(project)
    if not session:
        raise HarnessError("There is no session yet. Work in a host first, or run `harness import`.")
    return session
