"""`harness init --global` and `harness uninstall --global`: the hosts' user-level files, as a plan of changes."""

import contextlib
import os
import shutil
from pathlib import Path

from harness import hosts
from harness.base import HarnessError, Json, files, release
from harness.hosts.setup import Target
from harness.install import constitution, launchers, receipt, wiring
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.project import WIRED, Slots, paired_runs_folder, slots, user_path
from harness.project.everywhere import UserStore
from harness.project.rendering import render

# Only a project's own `init` acts on these.
_NOT_WIRED = ("mcp_servers", "junior_reviewers", "statusline", "clear_tool_results", "dependency_flow")


def plan_install(changes: Json, *, downgrade: bool = False) -> tuple[Plan, Slots]:
    """Return the plan for the hosts' files and the launchers, and the person's slots that it comes from."""
    plan, settings = plan_hosts(changes, downgrade=downgrade)
    launchers.write(plan, downgrade=downgrade)
    if unwired := [name for name in _NOT_WIRED if dict(settings)[name]]:
        plan.notes.append(
            f"Not wired at user level: {', '.join(unwired)}. Set that in a project, and run `init` there."
        )
    return plan, settings


def plan_hosts(changes: Json, *, downgrade: bool = False) -> tuple[Plan, Slots]:
    plan = Plan(UserStore())
    ours = Record(plan, receipt.PERSONAL)
    if release.is_newer(ours.content["rendered_by"]) and not downgrade:
        raise HarnessError(
            f"Your user-level files were written by harness {ours.content['rendered_by']}, and this is "
            f"{release.VERSION}.\nUpgrade harness, or go back with `harness init --global --downgrade`."
        )
    ours.content["rendered_by"] = release.VERSION
    settings = _plan_constitution(plan, ours, changes)
    targets, whole_files = _wanted(settings)
    _note_new_folders(plan, ours, [*(target.path for target in targets), *whole_files])
    wiring.take_out_unwanted(ours, targets, whole_files)
    for target in targets:
        ours.merge(target.path, target.wanted, files.PRIVATE)
    wiring.own_files(plan, ours, whole_files)
    ours.save()
    return plan, settings


def install(plan: Plan) -> None:
    plan.apply()
    slots.current(plan.project)  # so that `exclude` has last good values, should the file be broken later


def _plan_constitution(plan: Plan, ours: Record, changes: Json) -> Slots:
    path = f"{plan.project.root}/{constitution.PATH}"
    if plan.read(path) is None:
        plan.write(path, render("templates/project/user.md"))
        changes = {"hosts": _first_hosts()} | changes
    return constitution.update(plan, ours, path, changes)


def _first_hosts() -> list[str]:
    return [host for host in hosts.NAMES if host in hosts.USUAL or shutil.which(hosts.facts(host).EXECUTABLE)]


def _wanted(settings: Slots) -> tuple[list[Target], dict[str, str]]:
    """Return our part of each shared file, and the text of each file that is wholly ours."""
    wired: Slots = {**settings, "mcp_servers": [], "junior_reviewers": [], "clear_tool_results": False}
    values = dict(wiring.template_values(wired))
    targets: list[Target] = []
    whole_files = {user_path(WIRED): "The hosts are wired at user level.\n"}
    for host in settings["hosts"]:
        config = hosts.config(host)
        targets += config.user_targets(values)
        whole_files |= config.user_files(values)
        whole_files |= _skill_files(host)
        if config.RUNS_BOTH_LEVELS:
            whole_files[f"{paired_runs_folder(host)}/.keep"] = "Tokens by which two hooks for one event act once.\n"
    return targets, whole_files


def _skill_files(host: str) -> dict[str, str]:
    config = hosts.config(host)
    texts = {}
    for name in wiring.skill_names():
        own_name = config.SKILL_NAME_PREFIX + name
        text = render(f"templates/skills/{name}.md")
        texts[config.user_skill_file(own_name)] = text.replace(f"name: {name}\n", f"name: {own_name}\n", 1)
    return texts


def _note_new_folders(plan: Plan, ours: Record, wanted: list[str]) -> None:
    """Record the hosts' folders that we are about to make, since only those may go again."""
    of_hosts = [path for path in wanted if not path.startswith(user_path(""))]
    new = {str(folder) for path in of_hosts for folder in Path(path).parents if not folder.exists()}
    ours.content["folders"] = sorted(new.union(ours.content["folders"]))


def trust_steps(settings: Slots) -> list[str]:
    steps = {hosts.facts(host).TITLE: hosts.config(host).USER_TRUST_STEP for host in settings["hosts"]}
    return [f"{title}: {step}" for title, step in steps.items() if step]


def uninstall(*, purge: bool) -> Plan:
    """Unwire the hosts, and return the plan that was applied. The launchers stay, as projects' hooks start them."""
    plan = Plan(UserStore())
    ours = Record(plan, receipt.PERSONAL)
    ours.take_out_all()
    plan.write(receipt.PERSONAL, None)
    plan.apply()
    for folder in sorted(ours.content["folders"], reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    shutil.rmtree(paired_runs_folder(""), ignore_errors=True)
    if purge:
        shutil.rmtree(plan.project.root, ignore_errors=True)
        plan.notes.append("Deleted your own slots, rules and notes. Each project's memory and history stay.")
    elif plan.changed():
        plan.notes.append("Kept all memory, and your own slots, rules and notes, which hold wherever you ran `init`.")
    return plan
