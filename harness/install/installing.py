"""`harness init` as a plan of changes."""

import os

from harness import files, hosts
from harness import project as projects
from harness.errors import HarnessError
from harness.install import constitution, git_files, launchers, project_scripts, record, wiring
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project import FORMAT_VERSION, Project
from harness.rendering import render
from harness.session import branches
from harness.shapes import Json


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
    local = local or bool(personal.content.get("local"))  # a later `init` without the flag must not expose the files
    personal.content["local"] = local
    shared, off_limits = (personal, git_files.tracked(project)) if local else (Record(plan, record.SHARED), None)
    before = plan.read(constitution.PATH)
    slots = constitution.update(plan, shared, changes)
    if off_limits and off_limits(constitution.PATH) and plan.read(constitution.PATH) != before:
        raise HarnessError(
            "--local changes no tracked file, and the slots would change constitution.md, which git tracks."
        )
    wiring.wire(plan, shared, personal, slots, off_limits)
    shared.own(".harness/VERSION", f"{FORMAT_VERSION}\n")
    if plan.read(".harness/memory/conventions.md") is None:
        shared.own(".harness/memory/conventions.md", render("templates/project/conventions.md"))
    project_scripts.write(plan, shared, slots, trial)
    git_files.set_block(plan, ".harness/.gitignore", [f"/{folder}/" for folder in files.PERSONAL_FOLDERS] + ["*.tmp"])
    git_files.set_block(
        plan,
        ".harness/.gitattributes",
        [f"{name}.jsonl merge=union" for name in ("memory/decisions", "rules")] + ["scripts/*.sh text eol=lf"],
    )
    if "gate" in slots["disable"]:
        git_files.hook_out(plan, off_limits)
    elif (new_hook := git_files.hook_in(plan, off_limits)) and local:
        personal.content["hook"] = new_hook
    hidden = [*personal.merged, *personal.files]
    if local:
        hidden = [path for path in hidden if not path.startswith(".harness/")] + [".harness/", constitution.PATH]
        hidden += [personal.content["hook"]] if "hook" in personal.content else []
    git_files.hide(plan, hidden)
    for path, _ in plan.changed() if off_limits else ():
        if off_limits and off_limits(path):
            plan.write(path, Plan(project).read(path))
    shared.save()
    personal.save()
    return plan, slots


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


def trust_steps(slots: Json) -> list[str]:
    return [f"{hosts.facts(host).TITLE}: {hosts.config(host).TRUST_STEP}" for host in slots["hosts"]]
