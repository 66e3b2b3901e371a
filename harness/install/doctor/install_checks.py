"""Whether what `init` wrote is current, starts, and is switched on."""

import os
import subprocess
from collections.abc import Iterator

from harness.install import git_hook, installing, launchers, record
from harness.install.doctor.wording import RUN_INIT, first_few
from harness.install.shapes import Finding
from harness.project.paths import Project

# The git hook has a check of its own, and a record is only our bookkeeping.
_NOT_COMPARED = (*git_hook.FILE_NAMES, record.FILE_NAME)


def up_to_date(project: Project) -> Iterator[Finding]:
    """Name the files that `init` would change. Where `init` would stop, this raises the same error."""
    plan, _ = installing.plan_project(project, {}, local=False, trial=None)
    behind = [path for path, _ in plan.changed() if os.path.basename(path) not in _NOT_COMPARED]
    if behind:
        yield Finding(what=f"Behind the constitution: {first_few(behind)}.", fix=RUN_INIT)


def launchers_work() -> Iterator[Finding]:
    for name in launchers.NAMES:
        if not os.access(launchers.path(name), os.X_OK):
            yield Finding(what=f"The launcher {launchers.path(name)} is missing, so no hook runs.", fix=RUN_INIT)
            return
    if launchers.environment_of(launchers.COMMAND) != launchers.environment_of(launchers.HOOK):
        yield Finding(what="The two launchers start different environments.", fix=RUN_INIT)
    command = [launchers.path(launchers.COMMAND), "--version"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        yield Finding(what=f"The launcher points nowhere: {last_line}", fix=RUN_INIT)


def not_paused(project: Project) -> Iterator[Finding]:
    if project.paused:
        yield Finding(what="Every hook is paused.", fix="Run `harness resume`.")
