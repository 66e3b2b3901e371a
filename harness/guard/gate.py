"""The checks that run in git's pre-commit hook."""

import os
import subprocess
from collections.abc import Callable

from harness.guard import scripts
from harness.project.paths import Project, user_path
from harness.project.shapes import Slots


def run(project: Project, slots: Slots, tell: Callable[[str], None]) -> list[str]:
    """Run the approved checks, and return the names of those that failed. Their own output says why."""
    switched_on = scripts.checks_on(project, slots)
    failed = []
    for name in scripts.CHECKS:
        if remark := scripts.remark(project, name):
            tell(remark)
        if name not in switched_on or not os.path.exists(scripts.approved(project, name)):
            continue
        done = subprocess.run(scripts.command(project, name), cwd=project.root, env=_environment(project))
        if done.returncode:
            failed.append(name)
    return failed


def _environment(project: Project) -> dict[str, str]:
    variables = dict(os.environ)
    variables["PATH"] = f"{user_path('bin')}:{os.environ.get('PATH', os.defpath)}"
    if "GIT_DIR" in variables:  # git sets it in a worktree's hooks, and then takes any folder for the top
        variables["GIT_DIR"] = project.git_dir
        variables["GIT_WORK_TREE"] = project.top
    return variables
