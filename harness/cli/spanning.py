"""`--all`: searching and listing across this person's projects."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import click

from harness import api, hosts
from harness.api.past import forgettable_ids
from harness.base import ids
from harness.base.errors import HarnessError
from harness.cli import common
from harness.project import known
from harness.store import record as records
from harness.store import sessions

T = TypeVar("T")

all_option = click.option("--all", "spans", is_flag=True, help="In all your projects. An agent gets only its own.")


def is_allowed() -> bool:
    """Return whether a person asks. An agent is told that it gets its own project."""
    if not hosts.calling_sessions():
        return True
    common.warn(["--all is for the user, in a terminal. This is from the current project alone."])
    return False


def of_each_project(ask: Callable[[api.Project], T]) -> Iterator[tuple[str, T]]:
    """Yield each project's root and its answer. One that cannot be read is named, and stops no other."""
    here = common.find_project()
    if here:
        here.settle()
    for project in known.projects():
        try:
            project.check_format()
            yield project.root, ask(project)
        except (HarnessError, OSError) as error:
            if isinstance(error, HarnessError) and error.exit_code != 1:  # a wrong call is wrong in all of them
                raise
            common.warn([f"Left out {project.root}: {error}"])


def project_with(reference: str) -> api.Project:
    """Return the project at hand if it has that session, or else, for a person, the one other project that has."""
    here = common.project() if common.find_project() else None
    if hosts.calling_sessions() or (here and ids.fitting(reference, forgettable_ids(here))):
        return common.project()
    others = [each for each in known.projects() if records.exists(each)]
    owners = {session: project for project in others for session in sessions.ids(records.of(project))}
    session_id = ids.resolved(reference, owners, "sessions")
    return owners[session_id] if session_id else common.project()


def shown(root: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return "~" + root.removeprefix(home) if root.startswith(home + "/") else root
