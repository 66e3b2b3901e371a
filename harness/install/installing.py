"""`harness init` as a plan of changes."""

import os
import shutil

from harness import hosts
from harness.base import HarnessError, Json, files, release
from harness.install import constitution, git_files, git_hook, global_only, launchers, project_scripts, receipt, wiring
from harness.install.plan import Plan
from harness.install.project_scripts import Trial
from harness.install.receipt import Record
from harness.project import FORMAT_VERSION, Project, Slots, find_remains, nearest_project
from harness.project.rendering import render
from harness.project.slots import wants
from harness.session import branches

_CONVENTIONS = ".harness/memory/conventions.md"
_ATTRIBUTES = ["memory/decisions.jsonl merge=union", "rules.jsonl merge=union", "scripts/*.sh text eol=lf"]


def project_at(folder: str | None) -> Project:
    """Return the project at this folder. Without one: the project that we are in, or else our repository."""
    project = Project(os.path.realpath(folder or "."))
    if folder is None:
        project = _project_around(project)
    if project.root == _home():
        raise HarnessError(
            "This is your home folder, whose host settings apply everywhere. "
            "Name a project with `harness init DIR`, or wire them all with `harness init --global`."
        )
    project.restore()
    return project


def _project_around(here: Project) -> Project:
    around = nearest_project(here.root) or find_remains(here.root)
    # A submodule or a nested repository is a project of its own. A repository at home holds dotfiles, and is none.
    if around and around.top == here.top and around.root != _home():
        return around
    return here if here.top in ("", _home()) else Project(here.top)


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def plan_install(
    project: Project, changes: Json, *, local: bool, trial: Trial, downgrade: bool = False
) -> tuple[Plan, Slots]:
    """Return the plan for the project's files and for those in the user's folder, and the slots that it comes from."""
    plan, slots = plan_project(project, changes, local=local, trial=trial, downgrade=downgrade)
    project_scripts.approve(plan, slots, trial)
    launchers.write(plan, downgrade=downgrade)
    if project.has_left:
        plan.write(project.outside("paused"), None)
    for name in files.PERSONAL_FOLDERS:
        folder = project.personal(name)
        if os.path.isdir(folder) and not os.path.exists(f"{folder}/.gitignore"):  # as CCC-MAGI left it
            plan.write(f"{folder}/.gitignore", "*\n", files.PRIVATE)
    return plan, slots


def plan_project(
    project: Project, changes: Json, *, local: bool, trial: Trial, downgrade: bool = False
) -> tuple[Plan, Slots]:
    """Return the plan for the project's own files, and the slots that it comes from."""
    project.check_format()
    plan = Plan(project)
    personal = Record(plan, receipt.PERSONAL)
    # It sticks, in every worktree: a later `init` without the flag must not expose the files.
    local = local or receipt.is_local(project)
    personal.content["local"] = local
    _check_main_checkout(plan, local=local)
    if local:
        plan.off_limits = git_files.tracked(project)
        if plan.read(receipt.SHARED) and plan.may_change(receipt.SHARED):
            raise HarnessError(
                "harness is installed here without --local. Run `harness uninstall` first; memory stays."
            )
        shared = personal
        constitution_path = project.in_force(constitution.PATH)
    else:
        shared = Record(plan, receipt.SHARED)
        constitution_path = f"{project.root}/{constitution.PATH}"
    rendered_by = shared.content["rendered_by"]
    holds_back = release.is_newer(rendered_by) and not downgrade
    shared.content["rendered_by"] = release.VERSION
    slots = _plan_constitution(plan, shared, constitution_path, changes)
    wiring.wire(plan, shared, personal, slots)
    if constitution_path.startswith(project.root + "/"):  # else this worktree goes by the main checkout's files
        _plan_own_folder(plan, shared, slots, trial)
    _plan_gate(plan, personal, slots)
    plan.spare_off_limits()
    if local and project.root == project.main:
        plan.notes.append("With --local, a new worktree lacks these files. Run `harness init` in it too.")
    git_files.hide(plan, _paths_to_hide(personal))
    shared.save()
    personal.save()
    if holds_back:
        _leave_newer_files(plan, personal, rendered_by, changes)
    return plan, slots


def _leave_newer_files(plan: Plan, personal: Record, version: str, changes: Json) -> None:
    """Keep to this person's own files, since the project's were written by a newer harness."""
    mismatch = f"This project's files were written by harness {version}, and this is {release.VERSION}."
    way_out = "Upgrade harness, or go back with `harness init --downgrade`."
    if changes:
        raise HarnessError(f"{mismatch} Nothing was changed.\n{way_out}")
    own = () if personal.content["local"] else (receipt.PERSONAL, *personal.merged, *personal.files)
    for path, _ in plan.changed():
        if not os.path.isabs(path) and not path.startswith(".git/") and path not in own:
            plan.revert(path)
    plan.notes.append(f"{mismatch} They are left as they are. {way_out}")


def install(plan: Plan) -> None:
    plan.apply()
    plan.project.settle()
    global_only.adopt(plan)
    branches.adopt_foreign_copy(plan.project)


def trust_steps(slots: Slots) -> list[str]:
    """Return what the user must do before each wired host runs our hooks, and each installed one that shares them."""
    installed = [host for host in hosts.reached_by(slots["hosts"]) if shutil.which(hosts.facts(host).EXECUTABLE)]
    steps = []
    for host in dict.fromkeys([*slots["hosts"], *installed]):
        config = hosts.config(host)
        step = f"{hosts.facts(host).TITLE}: {config.TRUST_STEP}"
        if slots["mcp_servers"]:
            step += config.SERVER_STEP
        steps.append(step)
    return steps


def _check_main_checkout(plan: Plan, *, local: bool) -> None:
    """In a worktree whose main checkout lacks harness, refuse a local install and add a note to a shared one."""
    project = plan.project
    if project.main == project.root or os.path.exists(f"{project.main}/.harness/VERSION"):
        return
    if local:
        raise HarnessError(f"Run `harness init --local` in the main checkout first, {project.main}.")
    plan.notes.append("A host may read its hooks from the main checkout, so merge these files there.")


def _plan_constitution(plan: Plan, shared: Record, path: str, changes: Json) -> Slots:
    before = plan.read(path)
    slots = constitution.update(plan, shared, path, changes)
    if not plan.may_change(path) and plan.read(path) != before:
        raise HarnessError("--local changes no tracked file, and that would change constitution.md, which git tracks.")
    return slots


def _plan_own_folder(plan: Plan, shared: Record, slots: Slots, trial: Trial) -> None:
    shared.own(".harness/VERSION", f"{FORMAT_VERSION}\n")
    if plan.read(_CONVENTIONS) is None:
        shared.own(_CONVENTIONS, render("templates/project/conventions.md"))
    project_scripts.write(plan, shared, slots, trial)
    personal_folders = [f"/{folder}/" for folder in files.PERSONAL_FOLDERS]
    git_files.set_block(plan, ".harness/.gitignore", [*personal_folders, "*.tmp"])
    git_files.set_block(plan, ".harness/.gitattributes", _ATTRIBUTES)


def _plan_gate(plan: Plan, personal: Record, slots: Slots) -> None:
    if not wants(slots, "gate"):
        git_hook.hook_out(plan)
        return
    new_hook = git_hook.hook_in(plan)
    if new_hook and personal.content["local"]:
        personal.content["hook"] = new_hook


def _paths_to_hide(personal: Record) -> list[str]:
    paths = [path for path in (*personal.merged, *personal.files) if not path.startswith(".harness/")]
    if personal.content["local"]:
        paths += [".harness/", constitution.PATH]
        if personal.content["hook"]:
            paths.append(personal.content["hook"])
    return paths
