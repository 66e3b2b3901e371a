"""Formatting the files that the agent has edited."""

import os
import subprocess

from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.guard import scripts
from harness.project.paths import Project
from harness.session.folder import Session

_TIMEOUT = 20


def format_files(session: Session, paths: list[str]) -> str:
    """Run the approved formatter on the project's files among these. Return what to tell the user, once a session."""
    project = session.project
    real_paths = map(os.path.realpath, paths)
    inside = [path for path in real_paths if path.startswith(f"{project.root}/") and os.path.isfile(path)]
    if inside and os.path.exists(scripts.approved(project, scripts.FORMAT)):
        _run_formatter(project, inside)
    remark = scripts.remark(project, scripts.FORMAT)
    if remark and session.claim(f"remark-{fingerprint(remark)}"):
        return remark
    return ""


def _run_formatter(project: Project, paths: list[str]) -> None:
    command = scripts.command(project, scripts.FORMAT) + paths
    try:
        # A formatter fails on a half-written file, which is no fault of the hook.
        subprocess.run(command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
    except subprocess.TimeoutExpired:
        raise HarnessError(f"{scripts.FORMAT} took over {_TIMEOUT} seconds.") from None
