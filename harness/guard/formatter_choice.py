"""Which formatter a folder has chosen: by the nearest settings of one, or else by the nearest list of dependencies."""

import re
import tomllib
from pathlib import Path

from harness.base import files
from harness.base.jsonl import object_at
from harness.base.shapes import Json

_RUFF_FILES = ("ruff.toml", ".ruff.toml")
_DEPENDENCY_KEYS = ("dependencies", "optional-dependencies", "dependency-groups", "dev-dependencies")
_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)\s*(?:$|[\[<>=!~;@(#])")
_BIOME_IS_OFF = re.compile(r'"formatter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false')
_INNER_OBJECT = re.compile(
    r'"(?:javascript|json|css|graphql|html|grit|overrides)"\s*:\s*[{\[](?:[^{}]|\{[^{}]*\})*[}\]]'
)


def read_toml(path: Path) -> Json:
    """Return the file's tables. One that is missing or half written has none."""
    try:
        return tomllib.loads(files.read_text(str(path)))
    except tomllib.TOMLDecodeError:
        return {}


def tool_settings(folder: Path, tool: str) -> Json | None:
    tables = object_at(read_toml(folder / "pyproject.toml"), "tool")
    return object_at(tables, tool) if tool in tables else None


def for_python(folders: list[Path]) -> tuple[str, Path] | None:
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


def for_web(folders: list[Path]) -> tuple[str, Path] | None:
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
