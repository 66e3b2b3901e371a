"""What a project is called and built with, and which tools it uses."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from harness.base import files

_MANIFESTS = {
    "pyproject.toml": "Python",
    "setup.py": "Python",
    "setup.cfg": "Python",
    "requirements.txt": "Python",
    "package.json": "Node",
    "go.mod": "Go",
    "Cargo.toml": "Rust",
}
_NOT_PACKAGES = {"node_modules", "venv", "vendor", "target", "dist", "build", "docs", "fixtures", "testdata", "tests"}
_WEB_FILES = "*.js|*.jsx|*.mjs|*.cjs|*.ts|*.tsx|*.json|*.css"
_DEEPEST = 3


@dataclass(frozen=True)
class Package:
    root: Path
    folder: str
    stack: str

    def uses(self, tool: str, *own_files: str) -> bool:
        """By the package's own settings or, in a monorepo, the root's."""
        listings = ("pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt", "package.json")
        for folder in (self.root / self.folder, self.root):
            text = "\n".join(files.read_text(str(folder / name)) for name in listings)
            if re.search(rf"(?<![\w-]){tool}(?![\w-])", text) or any(any(folder.glob(name)) for name in own_files):
                return True
        return False

    @property
    def typecheck(self) -> str:
        if self.stack == "Python" and self.uses("mypy", "mypy.ini", ".mypy.ini"):
            settings = (files.read_text(str(self.root / self.folder / name)) for name in ("pyproject.toml", "mypy.ini"))
            return (
                "mypy"
                if re.search(r"^(files|packages) *=", "\n".join(map(_mypy_section, settings)), re.M)
                else "mypy ."
            )
        if self.stack == "Python" and self.uses("pyright", "pyrightconfig.json"):
            return "pyright"
        if self.stack == "TypeScript" and '"references"' in files.read_text(f"{self.root}/{self.folder}/tsconfig.json"):
            return "tsc --build"  # without it, the projects referred to are not checked
        return {"TypeScript": "tsc --noEmit", "Go": "go vet ./...", "Rust": "cargo check --quiet"}.get(self.stack, "")

    @property
    def formatter(self) -> tuple[str, str] | None:
        """The files that it takes, and its command."""
        if self.stack == "Python" and self.uses("black"):
            return "*.py|*.pyi", "black --quiet"
        if self.stack == "Python" and self.uses("ruff", "ruff.toml", ".ruff.toml"):
            return "*.py|*.pyi", "ruff format --quiet --force-exclude"
        if self.stack in ("Node", "TypeScript") and self.uses("prettier", ".prettierrc*"):
            return _WEB_FILES, "prettier --log-level silent --write"
        if self.stack in ("Node", "TypeScript") and self.uses("biome", "biome.json*"):
            return _WEB_FILES, "biome format --write"
        # Given a file, rustfmt also formats the modules that it declares.
        rust = """sh -c 'out=$(rustfmt --edition 2021 <"$0") && printf "%s\\n" "$out" >"$0"'"""
        return {"Go": ("*.go", "gofmt -w"), "Rust": ("*.rs", rust)}.get(self.stack)


def _mypy_section(settings: str) -> str:
    return re.split(r"^\[(?:tool\.)?mypy\]", settings + "\n[mypy]", flags=re.M)[1].partition("\n[")[0]


def packages(root: str) -> list[Package]:
    found = []
    for folder, inner, names in os.walk(root):
        relative = os.path.relpath(folder, root)
        deeper = sorted(name for name in inner if name[0] != "." and name not in _NOT_PACKAGES and name.isprintable())
        inner[:] = deeper if relative.count("/") < _DEEPEST - 1 else []
        stacks = {stack for manifest, stack in _MANIFESTS.items() if manifest in names}
        if "tsconfig.json" in names:
            stacks = stacks - {"Node"} | {"TypeScript"}
        found += [Package(Path(root), relative, stack) for stack in sorted(stacks)]
    return found


def project_name(root: str) -> str:
    for manifest in ("pyproject.toml", "Cargo.toml"):
        section = r"""^\[(?:project|package|tool\.poetry)\](?:\n(?!\[).*|\r)*?\nname *= *["'](.+?)["']"""
        if name := re.search(section, files.read_text(f"{root}/{manifest}"), re.M):
            return name[1]
    module = re.search(r"^module +\S*?([^/\s]+?)(?:/v\d+)?\s*$", files.read_text(f"{root}/go.mod"), re.M)
    return str(files.read_json(f"{root}/package.json").get("name") or (module[1] if module else Path(root).name))
