"""Writing `.harness/scripts/` for the detected stack, and approving what stands there."""

from collections.abc import Callable

from harness.base import files
from harness.base.errors import HarnessError
from harness.guard import cycles, scripts
from harness.install import stack, type_checks
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project.rendering import render
from harness.project.shapes import Slots

EXECUTABLE = 0o777
_APPROVED_MODE = 0o700
Trial = Callable[[str], None] | None  # announces a check that is about to be tried; None tries nothing


def write(plan: Plan, record: Record, slots: Slots, trial: Trial) -> None:
    """Plan every script, except those that the user has edited."""
    texts = {}
    # These two depend on the machine, so a teammate's `init` must not write them anew.
    if _is_missing(plan, scripts.TYPECHECK):
        texts[scripts.TYPECHECK] = _typecheck_script(plan, trial)
    if _is_missing(plan, scripts.FORMAT):
        texts[scripts.FORMAT] = _format_script(plan.project.root)
    texts[scripts.BANS] = _render(scripts.BANS)
    texts[scripts.AUDITOR] = _render(scripts.AUDITOR)
    texts[scripts.POST_MIGRATION] = _render(scripts.POST_MIGRATION, command=slots["post_migration_command"])
    for name, text in texts.items():
        record.own(_path(name), text, EXECUTABLE)
    _write_cycles_script(plan, record, slots["dependency_flow"], trial)


def approve(plan: Plan, slots: Slots) -> None:
    """Plan the copies that will run, and a note for each check that is on."""
    for name in scripts.ALL:
        source = plan.read(_path(name)) or files.read_text(scripts.source(plan.project, name))
        text = scripts.runnable(source)
        copy = scripts.approved(plan.project, name)
        if plan.read(copy) not in (None, text):
            plan.notes.append(f"Approved the changed {_path(name)}.")
        plan.write(copy, text or None, _APPROVED_MODE)
        if name in (*scripts.CHECKS, scripts.FORMAT) and not scripts.why_off(name, text, slots):
            plan.notes.append(f"{name} is on.")


def _path(name: str) -> str:
    return f".harness/scripts/{name}"


def _is_missing(plan: Plan, name: str) -> bool:
    return plan.read(_path(name)) is None


def _render(name: str, **values: object) -> str:
    return render(f"templates/scripts/{name}", **values)


def _typecheck_script(plan: Plan, trial: Trial) -> str:
    checks = type_checks.detect(plan.project.root, trial)
    problems = [check["fails"] for check in checks if check["fails"]]
    if not checks:
        off = "the project uses no type checker"
    elif len(problems) == len(checks):
        off = f"{problems[0]}; delete this line to switch it on"
        plan.notes.append(f"{scripts.TYPECHECK} starts off: {problems[0]}.")
    else:
        off = ""
        plan.notes.extend(f"One line of {scripts.TYPECHECK} starts off: {problem}." for problem in problems)
    return _render(scripts.TYPECHECK, checks=checks, off=off)


def _format_script(root: str) -> str:
    commands = {}
    for package in stack.packages(root):
        if formatter := package.formatter:
            patterns, command = formatter
            commands[patterns] = command
    off = "" if commands else "the project uses no known formatter"
    return _render(scripts.FORMAT, formatters=list(commands.items()), off=off)


def _write_cycles_script(plan: Plan, record: Record, flow: list[str], trial: Trial) -> None:
    """Plan the check of imports. It starts off while the project fails it, and once on it stays on."""
    path = _path(scripts.CYCLES)
    is_on = plan.read(path) == _render(scripts.CYCLES, flow=flow, off="")
    if is_on or not record.is_untouched(path):
        return
    if trial or _is_missing(plan, scripts.CYCLES):
        off = _cycles_problem(plan, flow) if flow and trial else ""
        record.own(path, _render(scripts.CYCLES, flow=flow, off=off), EXECUTABLE)


def _cycles_problem(plan: Plan, flow: list[str]) -> str:
    try:
        violations = cycles.violations(plan.project, flow, staged=False)
    except HarnessError as error:
        return str(error).rstrip(".")
    if violations:
        return "it already fails (see `harness gate cycles`); `harness init` switches it on once it passes"
    return ""
