"""Writing `.harness/scripts/` for the detected stack, and approving what stands there."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator

from harness.base import HarnessError, files, with_lf
from harness.guard import cycles, formatters, scripts, type_check
from harness.guard.gate import EXECUTABLE
from harness.install import stack
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.project import Slots
from harness.project.rendering import render
from harness.project.slots import wants

_APPROVED_MODE = 0o700
_ANNOUNCED = "scripts-on"  # outside the project: the scripts that `init` has said are on
Trial = Callable[[str], None] | None  # announces a check that is about to be tried; None tries nothing
_CALL = "harness gate types"


def write(plan: Plan, record: Record, slots: Slots, trial: Trial) -> None:
    """Plan every script, except those that the user has edited."""
    # Once it has a check it is not written anew, since a checkout may hold folders that a teammate's does not.
    path = _path(scripts.TYPECHECK)
    text = plan.read(path) or ""
    if record.is_untouched(path) and (_CALL not in text or scripts.OFF in text):
        # It goes by the checkers that the packages use, not by those installed, so it is the same on every machine.
        packages = [package for package in stack.packages(plan.project.root) if package.typecheck]
        checks = [(package, [other.folder for other in packages if package.contains(other)]) for package in packages]
        record.own(path, _render(scripts.TYPECHECK, checks=checks), EXECUTABLE)
    patterns = "|".join(f"*{suffix}" for suffix in formatters.SUFFIXES)
    for name in (scripts.FORMAT, scripts.BANS, scripts.AUDITOR, scripts.POST_MIGRATION):
        record.own(_path(name), _render(name, patterns=patterns, command=slots["post_migration_command"]), EXECUTABLE)
    _write_cycles_script(plan, record, slots["dependency_flow"], trial)


def approve(plan: Plan, slots: Slots, trial: Trial) -> None:
    """Plan the copies that will run, try the type checks, and name each script that has been switched on."""
    switched_on = []
    for name in scripts.ALL:
        on_disk = with_lf(files.read_text(scripts.source(plan.project, name)))
        planned = plan.read(_path(name))
        text = with_lf(planned) if planned else on_disk
        runs_by_itself = name == scripts.FORMAT or (name in scripts.CHECKS and wants(slots, "gate"))
        is_on = runs_by_itself and scripts.is_on(name, text, slots)
        # A change of our own is named only in a script that is on.
        if plan.read(scripts.approved(plan.project, name)) not in (None, text) and (is_on or text == on_disk):
            plan.notes.append(f"Approved the changed {_path(name)}.")
        _keep_copies(plan, name, text)
        if is_on:
            switched_on.append(name)
        if is_on and trial and name == scripts.TYPECHECK:
            _try_type_checks(plan, text, trial)
    announced = plan.project.outside(_ANNOUNCED)
    plan.notes.extend(f"{name} is on." for name in switched_on if name not in (plan.read(announced) or "").split())
    plan.write(announced, "\n".join(switched_on) or None, files.PRIVATE)


def _keep_copies(plan: Plan, name: str, text: str) -> None:
    project = plan.project
    own = scripts.copy_of_checkout(project, name)
    # What this checkout leaves behind stays approved, since another worktree or branch may still have it.
    for content in (plan.read(own), text):
        if content:
            plan.write(scripts.copy_of_content(project, name, content), content, _APPROVED_MODE)
    is_emptied = not text and os.path.exists(scripts.source(project, name))
    plan.write(own, text if text or is_emptied else None, _APPROVED_MODE)
    shared = scripts.copy_of_clone(project, name)
    if project.is_bare and text and plan.read(shared) is None:  # there is no main checkout to write it
        plan.write(shared, text, _APPROVED_MODE)


def _path(name: str) -> str:
    return f".harness/scripts/{name}"


def _render(name: str, **values: object) -> str:
    return render(f"templates/scripts/{name}", **values)


def _write_cycles_script(plan: Plan, record: Record, flow: list[str], trial: Trial) -> None:
    """Plan the check of imports. It starts off while the project fails it, and once on it stays on."""
    path = _path(scripts.CYCLES)
    current = plan.read(path)
    if current == _render(scripts.CYCLES, flow=flow, off="") or not record.is_untouched(path):
        return
    if trial or current is None:
        off = _cycles_problem(plan, flow, current or "") if flow and trial else ""
        text = _render(scripts.CYCLES, flow=flow, off=off)
        record.own(path, text, EXECUTABLE)
        if off and text != current:
            plan.notes.append(f"{scripts.CYCLES} starts off: {off}.")


def _cycles_problem(plan: Plan, flow: list[str], current: str) -> str:
    """Return what is wrong with the project itself. What this machine lacks switches nothing on or off."""
    try:
        violations, unread = cycles.violations(plan.project, flow, staged=False)
    except HarnessError as error:
        return str(error).rstrip(".")
    fails = "it already fails (see `harness gate cycles`); `harness init` switches it on once it passes"
    plan.notes += unread
    if violations or (fails in current and cycles.NO_SCRIPT_READER in unread):
        return fails
    return ""


def _try_type_checks(plan: Plan, text: str, announce: Callable[[str], None]) -> None:
    """Try each check that has not yet passed in this clone. The result is this person's, and is not committed."""
    path = plan.project.outside(type_check.TRIALS)
    before = files.read_json(path)
    results = dict(before)
    for folder, command in _lines(text) if _CALL in text else []:
        label = type_check.label(folder, command)
        if before.get(label) == "" or not os.path.isdir(f"{plan.project.root}/{folder}"):
            continue
        if lack := type_check.lacking(plan.project, folder, command):
            if label not in before:
                plan.notes.append(f"{lack}, so {label} checks nothing on this machine until it is.")
                results[label] = None
            continue
        announce(f"Trying {label}")
        failure = results[label] = type_check.trial(plan.project, folder, command)
        if failure and failure != before.get(label):
            plan.notes.append(f"{label} {failure}, so your commits go without it until it passes at a later one.")
        elif before.get(label) and not failure:
            plan.notes.append(f"{label} passes now, and checks your commits.")
    if results != before:
        plan.write(path, json.dumps(results, indent=2) + "\n", files.PRIVATE)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Yield the folder and the command of each check in the script."""
    for line in re.findall(r"^check .*", with_lf(text), re.M):
        try:
            _, folder, command, *_ = shlex.split(line, comments=True)
        except ValueError:  # the user's own shell code
            continue
        yield folder, command
