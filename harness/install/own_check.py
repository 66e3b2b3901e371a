"""The command with which a project lints or tests itself, to offer as a rule before a push."""

import re
from pathlib import Path

from harness.base import files
from harness.base.jsonl import object_at

_TASKS = ("lint", "check", "test")
# Each runner's file, how a task is declared in it, and how one is run.
_RUNNERS = (
    ("mise.toml", r"^\[tasks\.\"?{task}\"?\]", "mise run {task}"),
    ("justfile", r"^{task}\b[^\n=]*:(?!=)", "just {task}"),
    ("Makefile", r"^{task}\s*:(?!=)", "make {task}"),
    ("Taskfile.yml", r"^  {task}:", "task {task}"),
)
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_BY_MANIFEST = (
    ("pyproject.toml", "[tool.ruff", "ruff check ."),
    ("pyproject.toml", "[tool.pytest", "pytest"),
    ("Cargo.toml", "[", "cargo test"),
    ("go.mod", "module", "go test ./..."),
)


def command(root: str) -> str:
    """Return the project's own lint task, or else its tests. Empty if it has neither."""
    for task in _TASKS:
        if found := _by_runner(root, task) or _by_package_script(root, task):
            return found
    return next((run for name, sign, run in _BY_MANIFEST if sign in files.read_text(f"{root}/{name}")), "")


def _by_runner(root: str, task: str) -> str:
    for name, declaration, run in _RUNNERS:
        if re.search(declaration.format(task=task), files.read_text(f"{root}/{name}"), re.M):
            return run.format(task=task)
    return ""


def _by_package_script(root: str, task: str) -> str:
    script = object_at(files.read_json(f"{root}/package.json"), "scripts").get(task)
    if not script or "no test specified" in str(script):  # npm's placeholder
        return ""
    manager = next((name for lock, name in _LOCK_FILES.items() if Path(root, lock).exists()), "npm")
    return f"{manager} run {task}"
