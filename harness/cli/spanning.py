"""`--all`: searching and listing across this person's projects."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import click

from harness import api, hosts
from harness.api.past import forgettable_ids
from harness.base import HarnessError, ids
from harness.cli import common
from harness.project import everywhere
from harness.session import lookup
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
    """Yield each project's root and its answer. One that cannot be read is named, and stops no other.

    A root comes once for each clone that has been there.
    """
    here = common.find_project()
    if here:
        here.settle()
    for project in everywhere.known_projects():
        try:
            project.check_format()
            yield project.root, ask(project)
        except (HarnessError, OSError) as error:
            if isinstance(error, HarnessError) and error.exit_code != 1:  # a wrong call is wrong in all of them
                raise
            common.warn([f"Left out {project.root}: {error}"])


def project_with(reference: str) -> api.Project:
    """Return this project or, for a person, another that has the session, such as an earlier clone of this one."""
    is_here = common.find_project() and ids.fitting(reference, lookup.listed_ids(common.project()))
    if not is_here and not hosts.calling_sessions():
        for _, (project, known) in of_each_project(_with_ids):
            if ids.fitting(reference, known):
                return project
    return common.project()


def _with_ids(project: api.Project) -> tuple[api.Project, list[str]]:
    return project, forgettable_ids(project) if records.exists(project) else []


def forget_session(reference: str) -> api.Forgotten:
    """Forget it here and, for a person, in each other project that has it, such as an earlier clone of this one."""
    if hosts.calling_sessions():
        return api.forget_session(common.project(), reference)
    here = common.project() if common.find_project() else None
    known_here = forgettable_ids(here) if here else []
    holders = [answer for _, answer in of_each_project(_with_ids)]
    everyones = [session_id for _, known_there in holders for session_id in known_there]
    session_id = lookup.full_id(reference, known_here if ids.fitting(reference, known_here) else everyones)
    owners = {project.outside(""): project for project, known_there in holders if session_id in known_there}
    if here and any(project.root == here.main for project in owners.values()):
        sessions.mark_forgotten(records.of(here), session_id)  # or `import` would bring it into the new clone
    if here and session_id in forgettable_ids(here):
        owners[here.outside("")] = here
    results = [api.forget_session(project, session_id) for project in owners.values()]
    return {
        "id": session_id,
        "snapshots": sum(result["snapshots"] for result in results),
        "notes_kept": [note for result in results for note in result["notes_kept"]],
    }


def shown(root: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return "~" + root.removeprefix(home) if root.startswith(home + "/") else root
