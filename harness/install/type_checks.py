"""The type check of each package, tried once so that the commit gate does not start with one that fails."""

import os
import shutil
import subprocess
from collections.abc import Callable

from harness.install import stack
from harness.install.shapes import TypeCheck
from harness.install.stack import Package

_TRIAL_SECONDS = 120
_TOOL_FOLDERS = (".venv/bin", "node_modules/.bin")


def detect(root: str, announce: Callable[[str], None] | None) -> list[TypeCheck]:
    """Return a check for each package that uses a type checker. With `announce`, each is also run."""
    packages = [package for package in stack.packages(root) if package.typecheck]
    return [
        TypeCheck(
            folder=package.folder,
            command=package.typecheck,
            inner=[other.folder for other in packages if _contains(package, other)],
            fails=_run_trial(package, announce) if announce else "",
        )
        for package in packages
    ]


def _contains(outer: Package, inner: Package) -> bool:
    if inner == outer or inner.stack != outer.stack:
        return False
    return outer.folder == "." or inner.folder.startswith(outer.folder + "/")


def _run_trial(package: Package, announce: Callable[[str], None]) -> str:
    """Run the package's check, and return why it failed. Empty if it passed."""
    command = package.typecheck
    name, *arguments = command.split()
    search_path = _search_path(package)
    program = shutil.which(name, path=search_path)
    if not program:
        return f"{name} is not installed"
    where = "" if package.folder == "." else f" in {package.folder}"
    announce(f"Trying `{command}`{where}")
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=package.path,
            env=os.environ | {"PATH": search_path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"`{command}` took over {_TRIAL_SECONDS} seconds{where}"
    return f"`{command}` already fails{where}" if done.returncode else ""


def _search_path(package: Package) -> str:
    folders = [f"{base}/{tools}" for base in (package.path, package.root) for tools in _TOOL_FOLDERS]
    return ":".join([*folders, os.environ.get("PATH", os.defpath)])
