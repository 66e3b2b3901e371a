"""What a project is called and built with, and which tools it uses."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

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


@dataclass(frozen=True)
class Package:
    root: Path
    folder: str  # relative to the root
    stack: Stack

    @property
    def path(self) -> Path:
        return self.root / self.folder

    def uses(self, tool: str, *own_files: str) -> bool:
        """Return whether the package, or a monorepo's root, lists the tool or has one of the tool's own files."""
        for folder in (self.path, self.root):
            listed = tools.python_dependencies(folder) | tools.node_dependencies(folder)
            if tool in listed or _has_settings(folder, tool):
                return True
            if any(any(folder.glob(pattern)) for pattern in own_files):
                return True
        return False

    @property
    def typecheck(self) -> str:
        """The command that checks its types. Empty if it has none."""
        match self.stack:
            case "Python":
                return self._python_typecheck()
            case "TypeScript":
                has_references = '"references"' in self._read("tsconfig.json")  # only --build checks those
                return "tsc --build" if has_references else "tsc --noEmit"
            case "Go":
                return "go vet ./..."
            case "Rust":
                return "cargo check --quiet --all-targets"  # without it, tests/ and #[test] are passed over
            case "Node":
                return ""

    def _read(self, name: str) -> str:
        return files.read_text(str(self.path / name))

    def _python_typecheck(self) -> str:
        if self.uses("mypy", "mypy.ini", ".mypy.ini"):
            names_targets = any(_MYPY_TARGETS.search(self._read(name)) for name in ("pyproject.toml", "mypy.ini"))
            return "mypy" if names_targets else "mypy ."
        if self.uses("pyright", "pyrightconfig.json"):
            return "pyright"
        return ""


def _has_settings(folder: Path, tool: str) -> bool:
    in_setup = re.search(rf"^\[{re.escape(tool)}\]", files.read_text(str(folder / "setup.cfg")), re.M)
    return bool(in_setup) or tools.tool_settings(folder, tool) is not None


def packages(root: str) -> list[Package]:
    """Return a package for each stack in each folder that has a manifest."""
    found: list[Package] = []
    for folder, subfolders, names in os.walk(root):
        relative = os.path.relpath(folder, root)
        if len(Path(relative).parts) < _DEEPEST:
            subfolders[:] = sorted(filter(_may_hold_packages, subfolders))
        else:
            subfolders.clear()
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
