"""`harness init` as a plan of changes, for a project or, with --global, for the user's store."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from harness import hosts
from harness.base import HarnessError, Json, files, release
from harness.guard import rules
from harness.install import constitution, git_hook, launchers, project_scripts, receipt, wiring
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.project import (
    CONSTITUTION,
    FORMAT_VERSION,
    Project,
    Slots,
    clone,
    everywhere,
    find_remains,
    git_backup,
    nearest_project,
    say,
    settling,
)
from harness.project.rendering import render
from harness.project.slots import current, wants
from harness.session import branches

_CONVENTIONS = ".harness/memory/conventions.md"
_ATTRIBUTES = ["memory/decisions.jsonl merge=union", "rules.jsonl merge=union", "scripts/*.sh text eol=lf"]
_NOT_AT_USER_LEVEL = ("mcp_servers", "junior_reviewers", "statusline", "clear_tool_results", "dependency_flow")


class Request(NamedTuple):
    changes: Json = {}  # to the slots
    local: bool = False
    downgrade: bool = False
    trial: project_scripts.Trial = None


def project_at(folder: str | None) -> Project:
    """Return the project at this folder. Without one: the project that we are in, or else our repository."""
    home = os.path.realpath(os.path.expanduser("~"))
    project = Project(os.path.realpath(folder or "."))
    if folder is None:
        around = nearest_project(project.root) or find_remains(project.root)
        # A submodule or a nested repository is a project of its own. A repository at home holds dotfiles, and is none.
        if around and around.top == project.top and around.root != home:
            project = around
        elif project.top not in ("", home):
            project = Project(project.top)
    if project.root == home:
        raise HarnessError(say("install.home-folder"))
    project.restore()
    return project


def plan_install(project: Project, request: Request) -> tuple[Plan, Slots]:
    """Return the plan for the wiring and for the files in the user's folder, and the slots that it comes from."""
    if project.is_users_store:
        plan, slots = plan_user_level(project, request)
        launchers.write(plan, downgrade=request.downgrade)
        if unwired := ", ".join(name for name in _NOT_AT_USER_LEVEL if dict(slots)[name]):
            plan.notes.append(f"Not wired at user level: {unwired}. Set that in a project, and run `init` there.")
        return plan, slots
    plan, slots = plan_project(project, request)
    project_scripts.approve(plan, slots, request.trial)
    launchers.write(plan, downgrade=request.downgrade)
    if project.has_left:
        plan.write(project.outside("paused"), None)
    for folder in map(project.personal, files.PERSONAL_FOLDERS):
        if os.path.isdir(folder) and not os.path.exists(f"{folder}/.gitignore"):  # as CCC-MAGI left it
            plan.write(f"{folder}/.gitignore", "*\n", files.PRIVATE)
    return plan, slots


def plan_user_level(store: Project, request: Request) -> tuple[Plan, Slots]:
    plan = Plan(store)
    record = Record(plan, receipt.PERSONAL)
    rendered_by = record.content["rendered_by"]
    if release.is_newer(rendered_by) and not request.downgrade:
        raise HarnessError(say("install.newer-user-level", theirs=rendered_by, ours=release.VERSION))
    record.content["rendered_by"] = release.VERSION
    path = f"{store.root}/{CONSTITUTION}"
    first: Json = {}
    if plan.read(path) is None:
        plan.write(path, render("templates/project/user.md"))
        first["hosts"] = [host for host in hosts.NAMES if host in hosts.USUAL or find_program(host)]
    slots = constitution.update(plan, record, path, first | request.changes)
    wiring.wire_user_level(plan, record, slots)
    record.save()
    return plan, slots


def plan_project(project: Project, request: Request) -> tuple[Plan, Slots]:
    project.check_format()
    # It sticks, in every worktree: a later `init` without the flag must not expose the files.
    local = request.local or receipt.is_local(project)
    plan = Plan(project, spares_tracked=local)
    personal = Record(plan, receipt.PERSONAL)
    personal.content["local"] = local
    _check_earlier_install(plan, local=local)
    shared = personal if local else Record(plan, receipt.SHARED)
    rendered_by = shared.content["rendered_by"]
    shared.content["rendered_by"] = release.VERSION
    path = project.in_force(CONSTITUTION) if local else f"{project.root}/{CONSTITUTION}"
    before = plan.read(path)
    slots = constitution.update(plan, shared, path, request.changes)
    if not plan.may_change(path) and plan.read(path) != before:
        raise HarnessError("--local changes no tracked file, and that would change constitution.md, which git tracks.")
    wiring.wire_project(plan, shared, personal, slots)
    if path.startswith(project.root + "/"):  # else this worktree goes by the main checkout's files
        _plan_own_folder(plan, shared, slots, request.trial)
    if not wants(slots, "gate"):
        git_hook.hook_out(plan)
    elif (new_hook := git_hook.hook_in(plan)) and local:
        personal.content["hook"] = new_hook
    plan.keep_only(plan.may_change)
    hidden = [path for path in (*personal.merged, *personal.files) if not path.startswith(".harness/")]
    if local:
        hidden += filter(None, [".harness/", CONSTITUTION, personal.content["hook"]])
        if project.root == project.main:
            plan.notes.append("With --local, a new worktree lacks these files. Run `harness init` in it too.")
    plan.hide(hidden)
    shared.save()
    personal.save()
    if release.is_newer(rendered_by) and not request.downgrade:
        _leave_newer_files(plan, personal, rendered_by, request.changes)
    return plan, slots


def _check_earlier_install(plan: Plan, *, local: bool) -> None:
    project = plan.project
    if project.main != project.root and not os.path.exists(f"{project.main}/.harness/VERSION"):
        if local:
            raise HarnessError(f"Run `harness init --local` in the main checkout first, {project.main}.")
        plan.notes.append("A host may read its hooks from the main checkout, so merge these files there.")
    if local and plan.read(receipt.SHARED) and plan.may_change(receipt.SHARED):
        raise HarnessError("harness is installed here without --local. Run `harness uninstall` first; memory stays.")


def _plan_own_folder(plan: Plan, shared: Record, slots: Slots, trial: project_scripts.Trial) -> None:
    shared.own(".harness/VERSION", f"{FORMAT_VERSION}\n")
    if plan.read(_CONVENTIONS) is None:
        shared.own(_CONVENTIONS, render("templates/project/conventions.md"))
    project_scripts.write(plan, shared, slots, trial)
    plan.set_block(".harness/.gitignore", [*(f"/{folder}/" for folder in files.PERSONAL_FOLDERS), "*.tmp"])
    plan.set_block(".harness/.gitattributes", _ATTRIBUTES)


def _leave_newer_files(plan: Plan, personal: Record, version: str, changes: Json) -> None:
    """Keep to this person's own files, since the project's were written by a newer harness."""
    mismatch = f"This project's files were written by harness {version}, and this is {release.VERSION}."
    way_out = "Upgrade harness, or go back with `harness init --downgrade`."
    if changes:
        raise HarnessError(f"{mismatch} Nothing was changed.\n{way_out}")
    own = () if personal.content["local"] else (receipt.PERSONAL, *personal.merged, *personal.files)
    plan.keep_only(lambda path: path.startswith(("/", ".git/")) or path in own)
    plan.notes.append(f"{mismatch} They are left as they are. {way_out}")


def install(plan: Plan) -> None:
    project = plan.project
    plan.apply()
    if project.is_users_store:
        current(project)  # so that `exclude` has last good values, should the file be broken later
        return
    project.settle()
    files.create(project.outside(everywhere.INITIALISED))
    files.replace(project.outside(clone.ROOT), os.fsencode(project.main))
    _adopt_global_only_memory(plan)
    branches.adopt_foreign_copy(project)


def _adopt_global_only_memory(plan: Plan) -> None:
    """Bring in what was kept for the repository while only the user-level install served it."""
    project = plan.project
    store = Path(project.outside(".harness")).resolve()
    if not store.is_dir():
        return
    settling.move_personal(store, project.personal_root)
    if os.path.exists(project.outside(rules.FILE)):
        git_backup.merge(project.outside(rules.FILE), project.in_force(rules.FILE))
        files.remove(project.outside(rules.FILE))
        plan.notes.append(f"The rules that you added here are now in {rules.FILE}.")
    plan.notes.append("The memory that was kept for this repository is now in .harness/, and is still personal.")
    shutil.rmtree(store / "state", ignore_errors=True)
    if not any(path.is_file() and not path.name.startswith(".") for path in store.rglob("*")):
        shutil.rmtree(store)
    project.back_up()


def find_program(host: str) -> str | None:
    return shutil.which(hosts.facts(host).EXECUTABLE)


def reached_hosts(slots: Slots) -> list[str]:
    """Return the wired hosts, then each installed one that runs their hooks too."""
    return list(dict.fromkeys([*slots["hosts"], *filter(find_program, hosts.reached_by(slots["hosts"]))]))
