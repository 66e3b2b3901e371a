"""Whether the commit gate and the project's scripts will run."""

from collections.abc import Iterator

from harness.guard import commit_check, scripts
from harness.install.shapes import Finding
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.project.slots import wants

_APPROVE = "Read it, then run `harness init`."


def gate_is_hooked(project: Project, settings: Slots) -> Iterator[Finding]:
    if project.top and wants(settings, "gate") and not commit_check.is_hooked(project):
        yield Finding(
            what="Git's pre-commit hook does not run the commit gate.",
            fix="Run `harness init`, which adds it or prints the line to add.",
        )


def scripts_are_approved(project: Project) -> Iterator[Finding]:
    for name in (*scripts.CHECKS, scripts.FORMAT):
        path = f".harness/scripts/{name}"
        status = scripts.status(project, name)
        if status == "unapproved":
            yield Finding(what=f"{path} is not approved in this clone, so it is not run.", fix=_APPROVE)
        elif status == "changed":
            yield Finding(what=f"{path} has changed since it was approved, so the change is not run.", fix=_APPROVE)
