"""Finding the project's own tools on this machine."""

import os
import shutil
from pathlib import Path

from harness.project.paths import Project

_TOOL_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")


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
