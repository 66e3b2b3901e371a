"""What a project is called and built with, and which tools it uses."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from harness.base import files
from harness.base.jsonl import object_at
from harness.guard import tools

Stack = Literal["Python", "Node", "TypeScript", "Go", "Rust"]

_MANIFESTS: dict[str, Stack] = {
    "pyproject.toml": "Python",
    "setup.py": "Python",
    "setup.cfg": "Python",
    "requirements.txt": "Python",
    "package.json": "Node",
    "tsconfig.json": "TypeScript",
    "go.mod": "Go",
    "Cargo.toml": "Rust",
}
# Without --all-targets, cargo passes over tests/ and #[test].
_TYPECHECKS = {"TypeScript": "tsc --noEmit", "Go": "go vet ./...", "Rust": "cargo check --quiet --all-targets"}
_NOT_PACKAGES = {"node_modules", "venv", "vendor", "target", "dist", "build", "docs", "fixtures", "testdata", "tests"}
_DEEPEST = 3

_TOML_NAME = re.compile(r"""^\[(?:project|package|tool\.poetry)\](?:\n(?!\[).*|\r)*?\nname *= *["'](.+?)["']""", re.M)
_GO_NAME = re.compile(r"^module +\S*?([^/\s]+?)(?:/v\d+)?\s*$", re.M)
_MYPY_TARGETS = re.compile(r"^\[(?:tool\.)?mypy\].*(?:\n(?!\[).*)*?\n(?:files|packages) *=", re.M)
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


class Package(NamedTuple):
    root: Path
    folder: str  # relative to the root
    stack: Stack

    def contains(self, other: "Package") -> bool:
        is_below = self.folder == "." or other.folder.startswith(self.folder + "/")
        return is_below and other != self and other.stack == self.stack

    @property
    def typecheck(self) -> str:
        """The command that checks its types. Empty if it has none."""
        if self.stack == "TypeScript" and '"references"' in self._read("tsconfig.json"):
            return "tsc --build"  # nothing else checks those
        if self.stack != "Python":
            return _TYPECHECKS.get(self.stack, "")
        if self._uses("mypy", "mypy.ini", ".mypy.ini"):
            names_targets = any(_MYPY_TARGETS.search(self._read(name)) for name in ("pyproject.toml", "mypy.ini"))
            return "mypy" if names_targets else "mypy ."
        return "pyright" if self._uses("pyright", "pyrightconfig.json") else ""

    def _uses(self, tool: str, *own_files: str) -> bool:
        """Return whether the package, or a monorepo's root, lists the tool, or has settings for it."""
        for folder in (self.root / self.folder, self.root):
            is_listed = tool in tools.python_dependencies(folder) | tools.node_dependencies(folder)
            is_in_setup = re.search(rf"^\[{tool}\]", files.read_text(f"{folder}/setup.cfg"), re.M)
            has_file = any((folder / name).exists() for name in own_files)
            if is_listed or is_in_setup or has_file or tools.tool_settings(folder, tool) is not None:
                return True
        return False

    def _read(self, name: str) -> str:
        return files.read_text(f"{self.root}/{self.folder}/{name}")


def packages(root: str) -> list[Package]:
    """Return a package for each stack in each folder that has a manifest."""
    found: list[Package] = []
    for folder, subfolders, names in os.walk(root):
        relative = os.path.relpath(folder, root)
        subfolders[:] = sorted(filter(_may_hold_packages, subfolders)) if len(Path(relative).parts) < _DEEPEST else []
        stacks = {stack for manifest, stack in _MANIFESTS.items() if manifest in names}
        if "TypeScript" in stacks:
            stacks.discard("Node")
        found.extend(Package(Path(root), relative, stack) for stack in sorted(stacks))
    return found


def _may_hold_packages(name: str) -> bool:
    is_template = "{{" in name
    return not is_template and not name.startswith(".") and name not in _NOT_PACKAGES and name.isprintable()


def project_name(root: str) -> str:
    """Return the name that a manifest gives, or else the folder's."""
    for manifest in ("pyproject.toml", "Cargo.toml"):
        if found := _TOML_NAME.search(files.read_text(f"{root}/{manifest}")):
            return found[1]
    if name := files.read_json(f"{root}/package.json").get("name"):
        return str(name)
    if found := _GO_NAME.search(files.read_text(f"{root}/go.mod")):
        return found[1]
    return Path(root).name


def own_check(root: str) -> str:
    """Return the project's own lint task, or else its tests. Empty if it has neither."""
    package_scripts = object_at(files.read_json(f"{root}/package.json"), "scripts")
    for task in _TASKS:
        for name, declaration, run in _RUNNERS:
            if re.search(declaration.format(task=task), files.read_text(f"{root}/{name}"), re.M):
                return run.format(task=task)
        if package_scripts.get(task) and "no test specified" not in str(package_scripts[task]):  # npm's placeholder
            manager = next((name for lock, name in _LOCK_FILES.items() if Path(root, lock).exists()), "npm")
            return f"{manager} run {task}"
    return next((run for name, sign, run in _BY_MANIFEST if sign in files.read_text(f"{root}/{name}")), "")
