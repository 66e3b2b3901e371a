"""Whether what `init` wrote is current, starts and is switched on, in the project and at user level."""

import contextlib
import os
import shlex
import sqlite3
import sys

from harness.base import HarnessError, files, release
from harness.guard import gate, scripts
from harness.install import git_hook, installing, launchers, receipt, uninstalling
from harness.install.doctor.report import RUN_INIT, Findings, first_few
from harness.install.plan import Plan, was_interrupted
from harness.project import CONSTITUTION, Project, Slots, everywhere, is_wired_globally, say, slot_block, slots

# The git hook has a check of its own, and a record is only our bookkeeping.
_NOT_COMPARED = (*git_hook.FILE_NAMES, receipt.FILE_NAME)
_UPGRADE = "Upgrade harness."
_RUN_INIT_GLOBALLY = "Run `harness init --global`."
_APPROVE = "Read it, then run `harness init`."


def was_uninstalled(project: Project) -> bool:
    """Return whether `uninstall` has run to its end. A branch from before `init` lacks our files too."""
    is_marked = everywhere.has_mark_of_init(project.outside(""))
    return not is_marked and not was_interrupted(project) and uninstalling.has_left_memory(project)


def project_is_current(project: Project) -> Findings:
    """Name the files that `init` would change. Where `init` would stop, this raises the same error."""
    if was_interrupted(project):
        yield "An `init` or `uninstall` was interrupted.", "Run the same command again."
    plan, _ = installing.plan_project(project, installing.Request())
    if behind := [path for path in plan.changed_paths() if os.path.basename(path) not in _NOT_COMPARED]:
        yield f"Behind the constitution: {first_few(behind)}.", RUN_INIT


def user_level_is_current() -> Findings:
    """Name what is wrong with the person's own slots, and the files that `init --global` would change."""
    store = everywhere.UserStore()
    if was_interrupted(store):
        yield "An `init --global` or its uninstall was interrupted.", "Run the same command again."
    if not os.path.exists(slots.users_file()):
        return
    if problem := slots.load(store)[1]:
        yield problem, "Correct it. Until then the last good values hold."
    elif is_wired_globally():
        try:
            plan, _ = installing.plan_user_level(store, installing.Request())
            if behind := [path for path in plan.changed_paths() if not path.endswith(receipt.FILE_NAME)]:
                yield f"At user level, missing or out of date: {first_few(behind)}.", _RUN_INIT_GLOBALLY
        except HarnessError as error:
            yield str(error), f"Correct it. {_RUN_INIT_GLOBALLY}"


def reach(project: Project, folder: str) -> Findings:
    """Say why harness does less in this folder than one might expect."""
    if not is_wired_globally():
        return
    if project.is_users_store and everywhere.is_excluded(os.path.realpath(folder)):
        yield "harness does nothing here: it is under `exclude`.", f"See {slots.users_file()}."
    elif project.is_users_store:
        yield "harness does nothing here, outside a git repository.", "Run doctor in a project too."
    elif root := everywhere.passed_over(project, folder):
        what = f"The harness files that came with {root} have no effect, as you have not run `init` there."
        yield what, "Read them, then run `harness init` there."


def versions_agree(project: Project) -> Findings:
    """Name each version in play that is not this one, and the slots that this one passes over."""
    ours = f"this is harness {release.VERSION}"
    rendered_by = slot_block.rendered_by(project.root)
    if rendered_by not in ("", release.VERSION):
        fix = _UPGRADE if release.is_newer(rendered_by) else RUN_INIT
        yield f"The project's files were written by harness {rendered_by}, and {ours}.", fix
    if other := launchers.other_install():
        what = f"The hooks run another install, harness {other.version} in {other.folder}, and {ours} in {sys.prefix}."
        yield what, "Keep one of them, and run its `harness init`."
    with contextlib.suppress(HarnessError):  # a broken constitution has a finding of its own
        _, warnings = slot_block.known_values(files.read_text(project.in_force(CONSTITUTION)), project.root)
        yield from ((warning, _UPGRADE) for warning in warnings)


def launchers_work(project: Project) -> Findings:
    paths = [launchers.path(launchers.COMMAND), launchers.path(launchers.HOOK)]
    for path in paths:
        if not os.path.exists(path):
            yield f"The launcher {path} is missing, so no hook runs.", _how_to_renew(project)
            return
        if not os.access(path, os.X_OK):
            yield f"The launcher {path} cannot be run.", f"Run `chmod +x {shlex.quote(path)}`."
            return
    if len({launchers.environment_in(files.read_text(path)) for path in paths}) > 1:
        yield "The two launchers start different environments.", _how_to_renew(project)
    done = launchers.ask_version()
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        yield f"The launcher points nowhere: {last_line}", _how_to_renew(project)


def _how_to_renew(project: Project) -> str:
    """Our `init` leaves the launchers of a newer install alone, and a plain one would wire a project unasked."""
    other = launchers.other_install()
    program = launchers.path(launchers.COMMAND) if other and release.is_newer(other.version) else "harness"
    option = " --global" if project.is_user_level else ""
    return f"Run `{shlex.quote(program)} init{option}`."


def can_search() -> Findings:
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
        except sqlite3.Error:
            what = f"The SQLite of {sys.executable} lacks FTS5, so `harness search` cannot work."
            yield what, "Install harness with another Python, such as uv's or python.org's, and run its `harness init`."


def not_paused(project: Project) -> Findings:
    if project.has_left:
        yield "You have uninstalled harness here for yourself.", RUN_INIT
    elif project.paused:
        yield "Every hook is paused.", "Run `harness resume`."


def gate_is_hooked(project: Project, settings: Slots) -> Findings:
    """Name `init` only where it would change something."""
    if not project.top or not slots.wants(settings, "gate") or gate.is_hooked(project):
        return
    plan = Plan(project, spares_tracked=receipt.is_local(project))
    with contextlib.suppress(HarnessError):  # a file that it cannot read has a finding of its own
        git_hook.hook_in(plan)
    by_hand = say("install.hook-by-hand", path=gate.hook_path(project), line=gate.hook_line(project).strip())
    yield "Git's pre-commit hook does not run the commit gate.", RUN_INIT if plan.changes() else by_hand


def scripts_are_approved(project: Project) -> Findings:
    for name in (*scripts.CHECKS, scripts.FORMAT):
        path = f".harness/scripts/{name}"
        status = scripts.status(project, name)
        if status == "unapproved":
            yield f"{path} is not approved in this clone, so it is not run.", _APPROVE
        elif status == "changed":
            yield f"{path} has changed since it was approved, so the change is not run.", _APPROVE
