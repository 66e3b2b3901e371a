"""Formatting the files that the agent has edited."""

import os
import subprocess

from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.guard import scripts
from harness.project.paths import Project, user_path
from harness.session.folder import Session

_TIMEOUT = 20


def format_files(session: Session, paths: list[str]) -> str:
    """Run the approved formatter on the project's files among these. Return what to tell the user, once a session."""
    project = session.project
    real_paths = map(os.path.realpath, paths)
    inside = [path for path in real_paths if path.startswith(f"{project.root}/") and os.path.isfile(path)]
    remarks = [scripts.remark(project, scripts.FORMAT)]
    if inside and os.path.exists(scripts.approved(project, scripts.FORMAT)):
        remarks += _run_formatter(project, inside)
    return "\n".join(remark for remark in remarks if remark and session.claim(f"remark-{fingerprint(remark)}"))


def _run_formatter(project: Project, paths: list[str]) -> list[str]:
    """Return the lines of its output that are meant for the user."""
    command = scripts.command(project, scripts.FORMAT) + paths
    variables = os.environ | {"PATH": f"{user_path('bin')}:{os.environ.get('PATH', os.defpath)}"}
    try:
        # A formatter fails on a half-written file, which is no fault of the hook.
        done = subprocess.run(
            command, cwd=project.root, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise HarnessError(f"{scripts.FORMAT} took over {_TIMEOUT} seconds.") from None
    return [line for line in done.stdout.decode(errors="replace").split("\n") if line.startswith("[harness] ")]
