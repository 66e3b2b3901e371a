"""The script that checks types, and the trial of its lines, so that nobody's gate starts with one that fails."""

import json
import os
import re
import shlex
from collections.abc import Callable

from harness.base import files
from harness.guard import scripts, type_check
from harness.install import stack
from harness.install.plan import Plan
from harness.install.shapes import TypeCheck
from harness.install.stack import Package
from harness.project.rendering import render

_CALL = "harness gate types"
_FUNCTION = re.compile(r"^check\(\) \{\n.*?^\}\n", re.M | re.S)
# What release 0.1 wrote.
_FIRST_FUNCTION = """check() {
  folder=$1 command=$2
  shift 2
  git diff --cached --quiet -- "$folder" "$@" && return
  (
    PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
    cd "$folder" || exit
    PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
    command -v "${command%% *}" >/dev/null || { echo "${command%% *} is not installed: $folder is not checked"; exit; }
    eval "$command"
  ) || status=1
}
"""
_OFF_FOR_ONE_MACHINE = re.compile(rf"^{scripts.OFF}\S+ is not installed.*\n", re.M)


def script(root: str, replaced: str = "") -> str:
    """Return the script with a line for each package that uses a type checker. It is the same on every machine.

    `replaced` is the script of release 0.1, if there was one.
    """
    packages = [package for package in stack.packages(root) if package.typecheck]
    checks = [
        TypeCheck(
            folder=package.folder,
            command=package.typecheck,
            inner=[other.folder for other in packages if _contains(package, other)],
        )
        for package in packages
    ]
    return render(f"templates/scripts/{scripts.TYPECHECK}", checks=checks, earlier=_earlier_checks(replaced))


def _earlier_checks(text: str) -> list[tuple[str, str]]:
    """Return the commands that ran under release 0.1, by folder and program. It cannot leave out one that fails."""
    if re.search(f"^{scripts.OFF}", text, re.M):
        return []
    return [(f"{folder} {command.partition(' ')[0]}", command) for folder, command in _lines(text)]


def _contains(outer: Package, inner: Package) -> bool:
    if inner == outer or inner.stack != outer.stack:
        return False
    return outer.folder == "." or inner.folder.startswith(outer.folder + "/")


def is_of_first_release(text: str) -> bool:
    return _FIRST_FUNCTION in scripts.runnable(text)


def upgraded(text: str) -> str:
    """Return a script of release 0.1 that its user has edited, with our parts renewed and theirs kept."""
    ours = render(f"templates/scripts/{scripts.TYPECHECK}", checks=[], earlier=_earlier_checks(text))
    [function] = _FUNCTION.findall(ours)
    text = scripts.runnable(text).replace(_FIRST_FUNCTION, function)
    text = text.replace(" 'cargo check --quiet'", f" '{stack.CARGO_CHECK}'")
    return _OFF_FOR_ONE_MACHINE.sub("", text)


def try_lines(plan: Plan, text: str, announce: Callable[[str], None]) -> None:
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


def _lines(text: str) -> list[tuple[str, str]]:
    """Return the folder and the command of each check in the script."""
    found = []
    for line in re.findall(r"^check .*", scripts.runnable(text), re.M):
        try:
            _, folder, command, *_ = shlex.split(line, comments=True)
        except ValueError:  # the user's own shell code
            continue
        found.append((folder, command))
    return found
