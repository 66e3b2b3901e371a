"""`harness init` as a plan of changes."""

import os
from collections.abc import Callable

from harness import hosts
from harness.base import files
from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.install import constitution, git_files, launchers, project_scripts, record, wiring
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project import paths as projects
from harness.project.paths import FORMAT_VERSION, Project
from harness.project.rendering import render
from harness.project.shapes import Slots
from harness.session import branches


def project_at(folder: str | None) -> Project:
    """Without a folder: the project that this one is in, or else its repository."""
    here = Project(os.path.realpath(folder or "."))
    if folder is None:
        around = projects.find(here.root) or projects.find_remains(here.root)
        # A submodule or a nested repository is a project of its own.
        here = around if around and around.top == here.top else Project(here.top or here.root)
    if here.root == os.path.realpath(os.path.expanduser("~")):
        raise HarnessError(
            "This is your home folder, whose host settings apply everywhere. Name a project: `harness init DIR`."
        )
    return here


def plan_project(project: Project, changes: Json, *, local: bool, trial: project_scripts.Trial) -> tuple[Plan, Json]:
    """The project's own files, and the slots that they come from."""
    project.check_format()
    plan = Plan(project)
    personal = Record(plan, record.PERSONAL)
    # It sticks, in every worktree: a later `init` without the flag must not expose the files.
    local = personal.content["local"] = local or record.is_local(project)
    if project.main != project.root and not os.path.exists(f"{project.main}/.harness/VERSION"):
        if local:
            raise HarnessError(f"Run `harness init --local` in the main checkout first, {project.main}.")
        plan.notes.append("A host may read its hooks from the main checkout, so merge these files there.")
    shared, off_limits = (personal, git_files.tracked(project)) if local else (Record(plan, record.SHARED), None)
    if off_limits and plan.read(record.SHARED) and not off_limits(record.SHARED):
        raise HarnessError("harness is installed here without --local. Run `harness uninstall` first; memory stays.")
    path = project.in_force(constitution.PATH) if local else f"{project.root}/{constitution.PATH}"
    before = plan.read(path)
    slots = constitution.update(plan, shared, path, changes)
    if off_limits and off_limits(path) and plan.read(path) != before:
        raise HarnessError("--local changes no tracked file, and that would change constitution.md, which git tracks.")
    wiring.wire(plan, shared, personal, slots, off_limits)
    if path.startswith(project.root + "/"):  # else this is a worktree that goes by the main checkout's files
        _own_folder(plan, shared, slots, trial)
    if "gate" in slots["disable"]:
        git_files.hook_out(plan, off_limits)
    elif (new_hook := git_files.hook_in(plan, off_limits)) and local:
        personal.content["hook"] = new_hook
    _hide(plan, personal, off_limits)
    shared.save()
    personal.save()
    return plan, slots


def _own_folder(plan: Plan, shared: Record, slots: Slots, trial: project_scripts.Trial) -> None:
    shared.own(".harness/VERSION", f"{FORMAT_VERSION}\n")
    if plan.read(".harness/memory/conventions.md") is None:
        shared.own(".harness/memory/conventions.md", render("templates/project/conventions.md"))
    project_scripts.write(plan, shared, slots, trial)
    git_files.set_block(plan, ".harness/.gitignore", [*(f"/{folder}/" for folder in files.PERSONAL_FOLDERS), "*.tmp"])
    attributes = ["memory/decisions.jsonl merge=union", "rules.jsonl merge=union", "scripts/*.sh text eol=lf"]
    git_files.set_block(plan, ".harness/.gitattributes", attributes)


def _hide(plan: Plan, personal: Record, off_limits: Callable[[str], bool] | None) -> None:
    hidden = [path for path in (*personal.merged, *personal.files) if not path.startswith(".harness/")]
    if off_limits:
        hidden += filter(None, [".harness/", constitution.PATH, personal.content.get("hook")])
        for path, _ in plan.changed():
            if off_limits(path):
                plan.write(path, Plan(plan.project).read(path))
        if plan.project.root == plan.project.main:
            plan.notes.append("With --local, a new worktree lacks these files. Run `harness init` in it too.")
    git_files.hide(plan, hidden)


def plan_install(project: Project, changes: Json, *, local: bool, trial: project_scripts.Trial) -> tuple[Plan, Json]:
    plan, slots = plan_project(project, changes, local=local, trial=trial)
    project_scripts.approve(plan, slots)
    launchers.write(plan)
    for folder in map(project.personal, files.PERSONAL_FOLDERS):  # as CCC-MAGI left them
        if os.path.isdir(folder) and not os.path.exists(f"{folder}/.gitignore"):
            plan.write(f"{folder}/.gitignore", "*\n", files.PRIVATE)
    return plan, slots


def install(plan: Plan) -> None:
    plan.apply()
    branches.adopt_foreign_copy(plan.project)


def trust_steps(slots: Slots) -> list[str]:
    configs = {hosts.facts(host).TITLE: hosts.config(host) for host in slots["hosts"]}
    return [
        f"{title}: {each.TRUST_STEP}{each.SERVER_STEP * bool(slots['mcp_servers'])}" for title, each in configs.items()
    ]
