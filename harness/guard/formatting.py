"""Formatting the files that the agent has edited."""

import os
import subprocess

from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.guard import scripts
from harness.session.folder import Session

_TIMEOUT = 20


def format_files(session: Session, paths: list[str]) -> str:
    """Returns what the user should be told, once a session."""
    project = session.project
    inside = [
        real for real in map(os.path.realpath, paths) if real.startswith(project.root + "/") and os.path.isfile(real)
    ]
    if inside and os.path.exists(scripts.approved(project, scripts.FORMAT)):
        command = [*scripts.command(project, scripts.FORMAT), *inside]
        try:
            # A formatter fails on a half-written file, which is no fault of the hook.
            subprocess.run(command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            raise HarnessError(f"{scripts.FORMAT} took over {_TIMEOUT} seconds.") from None
    remark = scripts.remark(project, scripts.FORMAT)
    return remark if remark and session.claim(f"remark-{fingerprint(remark)}") else ""
