"""Writing `.harness/scripts/` for the detected stack, and approving what stands there."""

import os
import shutil
import subprocess
from collections.abc import Callable

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.guard import cycles, scripts
from harness.install import stack
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project.rendering import render
from harness.project.shapes import Slots

EXECUTABLE = 0o777
_TRIAL_SECONDS = 120
Trial = Callable[[str], None] | None  # announces a check that is about to be tried; None tries nothing


def write(plan: Plan, record: Record, slots: Slots, trial: Trial) -> None:
    def put(name: str, **values: object) -> None:
        record.own(f".harness/scripts/{name}", render(f"templates/scripts/{name}", **values), EXECUTABLE)

    def is_missing(name: str) -> bool:
        return plan.read(f".harness/scripts/{name}") is None

    # These two depend on the machine, so a teammate's `init` must not write them anew.
    if is_missing(scripts.TYPECHECK):
        put(scripts.TYPECHECK, **_typecheck(plan, trial))
    if is_missing(scripts.FORMAT):
        formatters = dict(filter(None, (package.formatter for package in stack.packages(plan.project.root))))
        put(
            scripts.FORMAT,
            formatters=list(formatters.items()),
            off="" if formatters else "the project uses no known formatter",
        )
    put(scripts.BANS)
    put(scripts.AUDITOR)
    put(scripts.POST_MIGRATION, command=slots["post_migration_command"])
    path, flow = f".harness/scripts/{scripts.CYCLES}", slots["dependency_flow"]
    is_on = plan.read(path) == render(f"templates/scripts/{scripts.CYCLES}", flow=flow, off="")
    if record.is_untouched(path) and not is_on and (trial or is_missing(scripts.CYCLES)):
        put(scripts.CYCLES, flow=flow, off=_cycles_problem(plan, flow) if flow and trial else "")


def approve(plan: Plan, slots: Slots) -> None:
    for name in scripts.ALL:
        text = scripts.runnable(
            plan.read(f".harness/scripts/{name}") or files.read_text(scripts.source(plan.project, name))
        )
        earlier = plan.read(scripts.approved(plan.project, name))
        plan.write(scripts.approved(plan.project, name), text or None, 0o700)
        if earlier not in (None, text):
            plan.notes.append(f"Approved the changed .harness/scripts/{name}.")
        if name in scripts.CHECKS or (name == scripts.FORMAT and slots["format_on_edit"]):
            off = scripts.why_off(name, text, slots)
            plan.notes.append(f"{name} is {f'off: {off}' if off else 'on'}.")


def _typecheck(plan: Plan, trial: Trial) -> Json:
    packages = [package for package in stack.packages(plan.project.root) if package.typecheck]
    checks: list[Json] = []
    for package in packages:
        prefix = "" if package.folder == "." else package.folder + "/"
        others = (other.folder for other in packages if other.stack == package.stack and other != package)
        problem = _trial_problem(package, trial) if trial else ""
        inner = [folder for folder in others if folder.startswith(prefix) and folder != "."]
        checks.append({"folder": package.folder, "command": package.typecheck, "inner": inner, "fails": problem})
    problems = [check["fails"] for check in checks if check["fails"]]
    if len(problems) < len(checks):
        plan.notes += [f"One line of {scripts.TYPECHECK} starts off: {problem}." for problem in problems]
        return {"checks": checks, "off": ""}
    return {
        "checks": checks,
        "off": f"{problems[0]}; delete this line to switch it on" if problems else "the project uses no type checker",
    }


def _trial_problem(package: stack.Package, announce: Callable[[str], None]) -> str:
    folders = [
        f"{base}/{inner}"
        for base in (package.root / package.folder, package.root)
        for inner in (".venv/bin", "node_modules/.bin")
    ]
    path, command = ":".join([*folders, os.environ.get("PATH", os.defpath)]), package.typecheck.split()
    where = "" if package.folder == "." else f" in {package.folder}"
    if not (program := shutil.which(command[0], path=path)):
        return f"{command[0]} is not installed"
    announce(f"Trying `{package.typecheck}`{where}")
    try:
        done = subprocess.run(
            [program, *command[1:]],
            cwd=package.root / package.folder,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"`{package.typecheck}` took over {_TRIAL_SECONDS} seconds{where}"
    return f"`{package.typecheck}` already fails{where}" if done.returncode else ""


def _cycles_problem(plan: Plan, flow: list[str]) -> str:
    try:
        found = cycles.violations(plan.project, flow, staged=False)
    except HarnessError as error:
        return str(error).rstrip(".")
    return "it already fails (see `harness gate cycles`); `harness init` switches it on once it passes" if found else ""
