"""Writing `.harness/scripts/` for the detected stack, and approving what stands there."""

import os
from collections.abc import Callable

from harness.base import files
from harness.base.errors import HarnessError
from harness.guard import cycles, formatters, import_graph, scripts
from harness.install import stack, type_checks
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project.rendering import render
from harness.project.shapes import Slots
from harness.project.slots import wants

EXECUTABLE = 0o777
_APPROVED_MODE = 0o700
_ANNOUNCED = "scripts-on"  # outside the project: the scripts that `init` has said are on
_PLAIN_FORMATTING = "format_plainly()"
# Given a file, rustfmt also formats the modules that it declares.
_RUSTFMT_ONE_FILE = """sh -c 'out=$(rustfmt --edition 2021 <"$0") && printf "%s\\n" "$out" >"$0"'"""
Trial = Callable[[str], None] | None  # announces a check that is about to be tried; None tries nothing


def write(plan: Plan, record: Record, slots: Slots, trial: Trial) -> None:
    """Plan every script, except those that the user has edited."""
    _write_typecheck_script(plan, record)
    _write_format_script(plan, record)
    for name in (scripts.BANS, scripts.AUDITOR):
        record.own(_path(name), _render(name), EXECUTABLE)
    follow_up = _render(scripts.POST_MIGRATION, command=slots["post_migration_command"])
    record.own(_path(scripts.POST_MIGRATION), follow_up, EXECUTABLE)
    _write_cycles_script(plan, record, slots["dependency_flow"], trial)


def approve(plan: Plan, slots: Slots, trial: Trial = None) -> None:
    """Plan the copies that will run, try the type checks, and name each script that has been switched on."""
    switched_on = []
    for name in scripts.ALL:
        source = plan.read(_path(name)) or files.read_text(scripts.source(plan.project, name))
        text = scripts.runnable(source)
        is_on = _is_on(name, text, slots)
        _note_change(plan, name, text, is_on=is_on)
        _keep_copies(plan, name, text)
        if is_on:
            switched_on.append(name)
        if is_on and trial and name == scripts.TYPECHECK:
            type_checks.try_lines(plan, text, trial)
    announced = plan.project.outside(_ANNOUNCED)
    plan.notes.extend(f"{name} is on." for name in switched_on if name not in (plan.read(announced) or "").split())
    plan.write(announced, "\n".join(switched_on) or None, files.PRIVATE)


def _is_on(name: str, text: str, slots: Slots) -> bool:
    runs_by_itself = name == scripts.FORMAT or (name in scripts.CHECKS and wants(slots, "gate"))
    return runs_by_itself and not scripts.why_off(name, text, slots)


def _note_change(plan: Plan, name: str, text: str, *, is_on: bool) -> None:
    """Name a change that someone else has made, or one of ours to a script that is on."""
    running = plan.read(scripts.approved(plan.project, name))
    is_ours = text != scripts.runnable(files.read_text(scripts.source(plan.project, name)))
    if running not in (None, text) and (is_on or not is_ours):
        plan.notes.append(f"Approved the changed {_path(name)}.")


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


def _write_typecheck_script(plan: Plan, record: Record) -> None:
    """Once it has a check it is not written anew, since a checkout may hold folders that a teammate's does not."""
    path = _path(scripts.TYPECHECK)
    text = plan.read(path)
    is_old = text is not None and type_checks.is_of_first_release(text)
    if record.is_untouched(path):
        if text is None or is_old or scripts.OFF in text:
            record.own(path, type_checks.script(plan.project.root, text if text and is_old else ""), EXECUTABLE)
    elif text and is_old:
        plan.write(path, type_checks.upgraded(text))


def _write_format_script(plan: Plan, record: Record) -> None:
    """Once it names formatters it is not written anew, for the same reason."""
    path = _path(scripts.FORMAT)
    if _PLAIN_FORMATTING in (plan.read(path) or "") or not record.is_untouched(path):
        return
    plain: dict[str, str] = {}
    for package in stack.packages(plan.project.root):
        if chosen := package.formatter:
            suffixes, command = chosen
            plain.setdefault(suffixes, _RUSTFMT_ONE_FILE if package.stack == "Rust" else command)
    patterns = "|".join(f"*{suffix}" for suffix in formatters.SUFFIXES)
    record.own(path, _render(scripts.FORMAT, patterns=patterns, plain=list(plain.items())), EXECUTABLE)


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
    unread: list[str] = []
    try:
        violations = cycles.violations(plan.project, flow, staged=False, tell=unread.append)
    except HarnessError as error:
        return str(error).rstrip(".")
    fails = "it already fails (see `harness gate cycles`); `harness init` switches it on once it passes"
    plan.notes += unread
    if violations or (fails in current and import_graph.NO_SCRIPT_READER in unread):
        return fails
    return ""
