"""Which tools a project has chosen, by their settings or its dependencies, and where they are on this machine."""

import os
import re
import shutil
import tomllib
from pathlib import Path

from harness.base import Json, files
from harness.base.jsonl import object_at
from harness.project import Project

_TOOL_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")
_RUFF_FILES = ("ruff.toml", ".ruff.toml")
_DEPENDENCY_KEYS = ("dependencies", "optional-dependencies", "dependency-groups", "dev-dependencies")
_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)\s*(?:$|[\[<>=!~;@(#])")
_BIOME_IS_OFF = re.compile(r'"formatter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false')
_INNER_OBJECT = re.compile(
    r'"(?:javascript|json|css|graphql|html|grit|overrides)"\s*:\s*[{\[](?:[^{}]|\{[^{}]*\})*[}\]]'
)


def upwards(folder: Path, top: Path) -> list[Path]:
    """Return the folder and its parents, innermost first, up to and with `top`."""
    return [each for each in (folder, *folder.parents) if each.is_relative_to(top)]


def checkouts(project: Project) -> list[Path]:
    """Return the top of this checkout, and then of the main one, whose tools a new worktree borrows."""
    if not project.top:
        return [Path(project.root)]
    main_top = project.main.removesuffix(project.subfolder)
    return [Path(top) for top in dict.fromkeys((project.top, main_top))]


def homes(project: Project, folder: Path) -> list[Path]:
    """Return the folders in which the tools and libraries for this folder may be installed, nearest first."""
    tops = checkouts(project)
    inside = folder.relative_to(tops[0])
    return [each for top in tops for each in upwards(top / inside, top)]


def search_path(project: Project, folder: Path) -> str:
    own = [str(home / tools) for home in homes(project, folder) for tools in _TOOL_FOLDERS]
    return os.pathsep.join([*filter(os.path.isdir, own), os.environ.get("PATH", os.defpath)])


def find(project: Project, folder: Path, program: str) -> str | None:
    return shutil.which(program, path=search_path(project, folder))


def read_toml(path: Path) -> Json:
    """Return the file's tables. One that is missing or half written has none."""
    try:
        return tomllib.loads(files.read_text(str(path)))
    except tomllib.TOMLDecodeError:
        return {}


def tool_settings(folder: Path, tool: str) -> Json | None:
    tables = object_at(read_toml(folder / "pyproject.toml"), "tool")
    return object_at(tables, tool) if tool in tables else None


def python_formatter(folders: list[Path]) -> tuple[str, Path] | None:
    """Return the formatter, and the folder that chose it. `folders` goes from the file's own upwards."""
    for folder in folders:
        hooks = _without_comments(folder / ".pre-commit-config.yaml")
        if any("format" in settings for settings in _ruff_settings(folder)) or re.search(r"id: *ruff-format", hooks):
            return "ruff", folder
        if tool_settings(folder, "black") is not None or re.search(r"id: *black(?![\w-])", hooks):
            return "black", folder
    listed = {folder: python_dependencies(folder) for folder in folders}
    for folder in folders:  # ruff beside black only lints
        if "black" in listed[folder]:
            return "black", folder
    for folder in folders:
        if "ruff" in listed[folder] or _ruff_settings(folder):
            return "ruff", folder
    return None


def web_formatter(folders: list[Path]) -> tuple[str, Path] | None:
    """Return the formatter, and the folder that chose it. `folders` goes from the file's own upwards."""
    has_biome_off = False
    for folder in folders:
        for config in folder.glob("biome.json*"):
            has_biome_off = bool(_BIOME_IS_OFF.search(_INNER_OBJECT.sub("", files.read_text(str(config)))))
            if not has_biome_off:
                return "biome", folder
        has_file = any(folder.glob(".prettierrc*")) or any(folder.glob("prettier.config.*"))
        if has_file or "prettier" in files.read_json(str(folder / "package.json")):
            return "prettier", folder
    for folder in folders:
        listed = node_dependencies(folder)
        if "prettier" in listed:
            return "prettier", folder
        if "@biomejs/biome" in listed and not has_biome_off:
            return "biome", folder
    return None


def node_dependencies(folder: Path) -> set[str]:
    manifest = files.read_json(str(folder / "package.json"))
    return {*object_at(manifest, "dependencies"), *object_at(manifest, "devDependencies")}


def python_dependencies(folder: Path) -> set[str]:
    """Return the names that the folder's manifests require. A word in a comment or in another setting is none."""
    lines = _declared(read_toml(folder / "pyproject.toml"), is_inside=False)
    for listing in (*folder.glob("*requirements*.txt"), *folder.glob("requirements/*.txt")):
        lines += _without_comments(listing).split("\n")
    lines += [line for line in _without_comments(folder / "setup.cfg").split("\n") if line[:1].isspace()]
    pipfile = read_toml(folder / "Pipfile")
    lines += [*object_at(pipfile, "packages"), *object_at(pipfile, "dev-packages")]
    return {found[1].lower() for line in lines if (found := _REQUIREMENT.match(line))}


def _declared(value: object, *, is_inside: bool) -> list[str]:
    """Return the keys and texts below any key that lists dependencies."""
    if isinstance(value, str):
        return [value] if is_inside else []
    if isinstance(value, list):
        return [line for item in value for line in _declared(item, is_inside=is_inside)]
    if not isinstance(value, dict):
        return []
    lines = list(value) if is_inside else []
    for key, item in value.items():
        lines += _declared(item, is_inside=is_inside or key in _DEPENDENCY_KEYS)
    return lines


def _ruff_settings(folder: Path) -> list[Json]:
    found = [read_toml(folder / name) for name in _RUFF_FILES if (folder / name).exists()]
    in_pyproject = tool_settings(folder, "ruff")
    return found if in_pyproject is None else [*found, in_pyproject]


def _without_comments(path: Path) -> str:
    return re.sub(r"#.*", "", files.read_text(str(path)))
