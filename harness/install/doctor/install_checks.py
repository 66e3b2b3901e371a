"""Whether what `init` wrote is current, starts and is switched on, the commit gate and the scripts included."""

import contextlib
import os
import shlex
import sqlite3
import subprocess
import sys
from collections.abc import Iterator

from harness.base import HarnessError, files, release
from harness.guard import gate, scripts
from harness.install import git_files, git_hook, installing, journal, launchers, receipt, uninstalling
from harness.install.doctor.wording import RUN_INIT, first_few
from harness.install.plan import Plan
from harness.install.shapes import Finding
from harness.project import Project, Slots, everywhere, slot_block
from harness.project.slots import wants

# The git hook has a check of its own, and a record is only our bookkeeping.
_NOT_COMPARED = (*git_hook.FILE_NAMES, receipt.FILE_NAME)
_UPGRADE = "Upgrade harness."
_APPROVE = "Read it, then run `harness init`."


def was_uninstalled(project: Project) -> bool:
    """Return whether `uninstall` has run to its end. A branch from before `init` lacks our files too."""
    is_marked = everywhere.has_mark_of_init(project.outside(""))
    return not is_marked and not journal.is_open(project) and uninstalling.has_left_memory(project)


def up_to_date(project: Project) -> Iterator[Finding]:
    """Name the files that `init` would change. Where `init` would stop, this raises the same error."""
    if journal.is_open(project):
        yield Finding(what="An `init` or `uninstall` was interrupted.", fix="Run the same command again.")
    plan, _ = installing.plan_project(project, {}, local=False, trial=None)
    behind = [path for path, _ in plan.changed() if os.path.basename(path) not in _NOT_COMPARED]
    if behind:
        yield Finding(what=f"Behind the constitution: {first_few(behind)}.", fix=RUN_INIT)


def versions_agree(project: Project) -> Iterator[Finding]:
    """Name each version in play that is not this one, and the slots that this one passes over."""
    ours = f"this is harness {release.VERSION}"
    rendered_by = slot_block.rendered_by(project.root)
    if rendered_by not in ("", release.VERSION):
        fix = _UPGRADE if release.is_newer(rendered_by) else RUN_INIT
        yield Finding(what=f"The project's files were written by harness {rendered_by}, and {ours}.", fix=fix)
    if other := launchers.other_install():
        what = f"The hooks run another install, harness {other.version} in {other.folder}, and {ours} in {sys.prefix}."
        yield Finding(what=what, fix="Keep one of them, and run its `harness init`.")
    with contextlib.suppress(HarnessError):  # a broken constitution has a finding of its own
        _, warnings = slot_block.known_values(files.read_text(project.in_force("constitution.md")), project.root)
        yield from (Finding(what=warning, fix=_UPGRADE) for warning in warnings)


def launchers_work(project: Project) -> Iterator[Finding]:
    for path in map(launchers.path, launchers.NAMES):
        if not os.path.exists(path):
            yield Finding(what=f"The launcher {path} is missing, so no hook runs.", fix=_how_to_renew(project))
            return
        if not os.access(path, os.X_OK):
            yield Finding(what=f"The launcher {path} cannot be run.", fix=f"Run `chmod +x {shlex.quote(path)}`.")
            return
    if launchers.environment_of(launchers.COMMAND) != launchers.environment_of(launchers.HOOK):
        yield Finding(what="The two launchers start different environments.", fix=_how_to_renew(project))
    command = [launchers.path(launchers.COMMAND), "--version"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        yield Finding(what=f"The launcher points nowhere: {last_line}", fix=_how_to_renew(project))


def _how_to_renew(project: Project) -> str:
    """Our `init` leaves the launchers of a newer install alone, and a plain one would wire a project unasked."""
    other = launchers.other_install()
    program = launchers.path(launchers.COMMAND) if other and release.is_newer(other.version) else "harness"
    option = " --global" if project.is_global_only or project.is_users_store else ""
    return f"Run `{shlex.quote(program)} init{option}`."


def can_search() -> Iterator[Finding]:
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
        except sqlite3.Error:
            yield Finding(
                what=f"The SQLite of {sys.executable} lacks FTS5, so `harness search` cannot work.",
                fix="Install harness with another Python, such as uv's or python.org's, and run its `harness init`.",
            )


def not_paused(project: Project) -> Iterator[Finding]:
    if project.has_left:
        yield Finding(what="You have uninstalled harness here for yourself.", fix=RUN_INIT)
    elif project.paused:
        yield Finding(what="Every hook is paused.", fix="Run `harness resume`.")


def gate_is_hooked(project: Project, settings: Slots) -> Iterator[Finding]:
    if project.top and wants(settings, "gate") and not gate.is_hooked(project):
        yield Finding(what="Git's pre-commit hook does not run the commit gate.", fix=_how_to_hook(project))


def _how_to_hook(project: Project) -> str:
    """Name `init` only where it would change something."""
    plan = Plan(project)
    plan.off_limits = git_files.tracked(project) if receipt.is_local(project) else None
    with contextlib.suppress(HarnessError):  # a file that it cannot read has a finding of its own
        git_hook.hook_in(plan)
    if plan.changed():
        return RUN_INIT
    by_hand = f"Make {gate.hook_path(project)} executable, and have it run this line:\n    {gate.hook_line(project)}"
    return f"{by_hand}  Or go without the gate: add it to the slot `disable`."


def scripts_are_approved(project: Project) -> Iterator[Finding]:
    for name in (*scripts.CHECKS, scripts.FORMAT):
        path = f".harness/scripts/{name}"
        status = scripts.status(project, name)
        if status == "unapproved":
            yield Finding(what=f"{path} is not approved in this clone, so it is not run.", fix=_APPROVE)
        elif status == "changed":
            yield Finding(what=f"{path} has changed since it was approved, so the change is not run.", fix=_APPROVE)
