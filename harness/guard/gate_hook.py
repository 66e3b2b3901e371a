"""The line that runs the gate, and the hook that stands in for husky's where `npm install` has not yet written that."""

import os
import shlex

from harness.base import files
from harness.guard.scripts import GATE_MARK
from harness.project import git
from harness.project.paths import USER_FOLDER, Project

EXECUTABLE = 0o777
HUSKY_FOLDER = "_"  # generated and ignored; its hooks call those in the folder above


def line(project: Project) -> str:
    """Return the line that runs the gate. It does nothing for a teammate who has not installed harness."""
    launcher = f'"$HOME/{USER_FOLDER}/bin/harness"'
    call = f"{launcher} gate"
    if subfolder := project.root[len(project.top) + 1 :]:
        call = f"(cd {shlex.quote(subfolder)} 2>/dev/null || exit 0; {call})"
    return f"[ ! -x {launcher} ] || {call} || exit 1 {GATE_MARK}\n"


def hooks_folder(project: Project) -> str:
    """Return the folder in which git looks for this checkout's hooks."""
    folder = git.run(project.top, "rev-parse", "--git-path", "hooks").strip()
    return os.path.realpath(os.path.join(project.top, folder))


def stand_in(project: Project) -> dict[str, str]:
    """Return the stand-in's files with their texts, or none where husky is not in charge. Husky overwrites both.

    It runs the gate alone: the project's other hooks would fail without node_modules.
    """
    folder = hooks_folder(project)
    if os.path.basename(folder) != HUSKY_FOLDER or not folder.startswith(project.top + "/"):
        return {}
    return {f"{folder}/.gitignore": "*", f"{folder}/pre-commit": f"#!/bin/sh\n{line(project)}"}


def write_stand_in(project: Project) -> None:
    """Write it if husky's folder is missing altogether."""
    wanted = stand_in(project)
    if any(os.path.lexists(os.path.dirname(path)) for path in wanted):
        return
    for path, text in wanted.items():
        files.replace(path, text.encode(), EXECUTABLE)
