"""Whether the commit gate and the project's scripts will run."""

import contextlib
from collections.abc import Iterator

from harness.base.errors import HarnessError
from harness.guard import commit_check, gate_hook, scripts
from harness.install import git_files, git_hook, record
from harness.install.doctor.wording import RUN_INIT
from harness.install.plan import Plan
from harness.install.shapes import Finding
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.project.slots import wants

_APPROVE = "Read it, then run `harness init`."


def gate_is_hooked(project: Project, settings: Slots) -> Iterator[Finding]:
    if project.top and wants(settings, "gate") and not commit_check.is_hooked(project):
        yield Finding(what="Git's pre-commit hook does not run the commit gate.", fix=_how_to_hook(project))


def _how_to_hook(project: Project) -> str:
    """Name `init` only where it would change something."""
    plan = Plan(project)
    with contextlib.suppress(HarnessError):  # a file that it cannot read has a finding of its own
        git_hook.hook_in(plan, git_files.tracked(project) if record.is_local(project) else None)
    if plan.changed():
        return RUN_INIT
    hook = f"{gate_hook.hooks_folder(project)}/pre-commit"
    by_hand = f"Make {hook} executable, and have it run this line:\n    {gate_hook.line(project)}"
    return f"{by_hand}  Or go without the gate: add it to the slot `disable`."


def scripts_are_approved(project: Project) -> Iterator[Finding]:
    for name in (*scripts.CHECKS, scripts.FORMAT):
        path = f".harness/scripts/{name}"
        status = scripts.status(project, name)
        if status == "unapproved":
            yield Finding(what=f"{path} is not approved in this clone, so it is not run.", fix=_APPROVE)
        elif status == "changed":
            yield Finding(what=f"{path} has changed since it was approved, so the change is not run.", fix=_APPROVE)
