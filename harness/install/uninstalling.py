"""`harness uninstall`: taking out what the records say we added."""

import contextlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.base import HarnessError, files
from harness.install import constitution, git_hook, receipt
from harness.install.plan import Plan, tracked
from harness.install.receipt import Record
from harness.project import Project, clone, everywhere, git, git_backup, paired_runs_folder, say
from harness.store import BACKUP, FILE, sessions
from harness.store import record as records

_MEMORY = ("memory", "rules.jsonl", *files.PERSONAL_FOLDERS)
_KEPT_OUTSIDE = (FILE, f"{FILE}-journal", BACKUP, ".harness", clone.ROOT, clone.OWNER)
_CONVENTIONS = "conventions.md"


def uninstall(project: Project, *, purge: bool, only_me: bool, announce: Callable[[list[str]], None]) -> Plan:
    """Take harness out, and return the plan that was applied. Memory stays unless it is purged.

    `announce` is first given the tracked files that will change, if there are any.
    """
    if project.is_users_store:
        return _uninstall_user_level(project, purge=purge)
    if purge:
        purge_departed(project.main)
    if project.is_global_only:
        return _uninstall_global_only(project, purge=purge, only_me=only_me)
    if project.main != project.root and os.path.exists(f"{project.main}/{receipt.PERSONAL}"):
        raise HarnessError(say("install.not-in-worktree", main=project.main))
    local = receipt.is_local(project)
    if only_me and not local:
        return _uninstall_for_me(project, purge=purge)
    plan = Plan(project, spares_tracked=local)
    keeps_memory = not purge and _has_memory(project)
    _plan_recorded_files(plan, local=local)
    git_hook.hook_out(plan)
    if not keeps_memory:  # else these blocks go on keeping it from git
        for path in filter(plan.may_change, (".harness/.gitignore", ".harness/.gitattributes")):
            plan.set_block(path, [])
    plan.hide([".harness/"] if keeps_memory and local else [])
    _plan_worktrees(plan)
    if of_the_team := list(filter(tracked(project), plan.changed_paths())):
        announce(of_the_team)
    plan.apply(then_more=True)
    _clear_outside(project, purge=purge)
    if keeps_memory:
        plan.notes.append("Kept the memory in .harness/, and the history. `harness uninstall --purge` deletes them.")
    else:
        for checkout in (*_worktrees(project), project) if local else (project,):
            _delete_memory(checkout, spares_tracked=local, purge=purge)
    plan.close_journal()
    _drop_id(project)
    return plan


def _uninstall_for_me(project: Project, *, purge: bool) -> Plan:
    plan = Plan(project, spares_tracked=True)
    _plan_personal_files(plan)
    git_hook.hook_out(plan)
    plan.hide([])
    _plan_worktrees(plan)
    plan.keep_only(plan.may_change)
    plan.apply(then_more=True)
    _clear_outside(project, purge=purge)
    if purge:
        _delete_memory(project, spares_tracked=True, purge=True)
    project.leave()
    plan.close_journal()
    plan.notes.append("The committed hooks stay for the team, and do nothing for you until you run `harness init`.")
    return plan


def _uninstall_user_level(store: Project, *, purge: bool) -> Plan:
    """The launchers stay, as projects' hooks start them."""
    plan = Plan(store)
    record = _plan_personal_files(plan)
    plan.apply()
    for folder in sorted(record.content["folders"], reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    shutil.rmtree(paired_runs_folder(""), ignore_errors=True)
    if purge:
        shutil.rmtree(store.root, ignore_errors=True)
        plan.notes.append("Deleted your own slots, rules and notes. Each project's memory and history stay.")
    elif plan.changes():
        plan.notes.append("Kept all memory, and your own slots, rules and notes, which hold wherever you ran `init`.")
    return plan


def _uninstall_global_only(project: Project, *, purge: bool, only_me: bool) -> Plan:
    """There is no file to take out, so this only deletes what is kept, or switches the hooks off."""
    if not purge and not only_me:
        raise HarnessError(say("install.nothing-to-take-out"))
    plan = Plan(project)
    if purge:
        shutil.rmtree(project.outside(""), ignore_errors=True)
        plan.notes.append("Deleted this repository's memory and history.")
    if only_me:
        project.settle()
        project.leave()
        plan.notes.append("The hooks do nothing here until you run `harness resume` or `harness init`.")
    return plan


def purge_departed(root: str) -> int:
    """Delete what is kept of the clones that were once in this folder, and return how many there were."""
    once_here = [project for project in everywhere.known_projects() if project.root == root]
    departed = [project for project in once_here if isinstance(project, everywhere.Departed)]
    for project in departed:
        shutil.rmtree(project.outside(""))
    return len(departed)


def _drop_id(project: Project) -> None:
    """Take the clone's id out of its git directory, once nothing is kept under it."""
    if not project.git_folder or os.path.islink(project.git_folder) or os.path.exists(project.outside("")):
        return
    names = {path.name for path in Path(project.git_folder).rglob("*") if not path.is_dir()}
    if names <= {"id", clone.GATHERED}:  # a bare clone keeps its memory there too
        shutil.rmtree(project.git_folder, ignore_errors=True)


def has_left_memory(project: Project) -> bool:
    """Return whether `.harness/` is what an earlier uninstall kept, and not what came with the repository."""
    state = ".harness/state"
    is_kept = os.path.isdir(f"{project.main}/{state}") and not git.paths(project.main, "ls-files", "--", state)
    return is_kept and not os.path.exists(f"{project.root}/.harness/VERSION")


def _clear_outside(project: Project, *, purge: bool) -> None:
    """Delete this person's files for the project. What is kept of the past stays unless it is purged."""
    git_backup.drop(project.main, project.backup_folder)
    folder = Path(project.outside(""))
    if purge or not _keeps_anything_outside(project):
        shutil.rmtree(folder, ignore_errors=True)
        return
    for path in set(folder.iterdir()) - {folder / name for name in _KEPT_OUTSIDE}:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _keeps_anything_outside(project: Project) -> bool:
    has_sessions = records.exists(project) and sessions.keeps_any(records.of(project))
    return has_sessions or bool(files.names(project.outside(".harness")))


def _plan_recorded_files(plan: Plan, *, local: bool) -> None:
    personal = Record(plan, receipt.PERSONAL)
    shared = personal if local else Record(plan, receipt.SHARED)
    personal.content["local"] = False
    personal.content["hook"] = ""
    shared.content["rendered_by"] = ""
    personal.take_out()
    shared.take_out()
    constitution.take_out(plan, shared)
    personal.save()
    shared.save()


def _plan_personal_files(plan: Plan) -> Record:
    record = Record(plan, receipt.PERSONAL)
    record.take_out()
    plan.write(receipt.PERSONAL, None)
    return record


def _plan_worktrees(plan: Plan) -> None:
    """Plan the removal of their personal files, which git is about to see. The committed ones follow by merging."""
    for worktree in map(Plan, _worktrees(plan.project)):
        _plan_personal_files(worktree)
        for change in worktree.changes():
            plan.write(change.real_path, change.after, change.mode)


def _worktrees(project: Project) -> list[Project]:
    """Return this project in the repository's other checkouts."""
    return [Project(root) for root in project.worktree_roots()[1:] if os.path.isdir(f"{root}/.harness")]


def _memory_paths(project: Project) -> list[Path]:
    """Return the files and folders of memory, each folder after what it holds."""
    places = {Path(base, ".harness", name) for base in (project.root, project.personal_root) for name in _MEMORY}
    inside = [path for place in places if not place.is_symlink() for path in place.rglob("*")]
    return sorted({*places, *inside}, reverse=True)


def _has_memory(project: Project) -> bool:
    names = [path.name for path in _memory_paths(project) if path.is_file() and path.parent.name != "cache"]
    housekeeping = (".gitignore", receipt.FILE_NAME, _CONVENTIONS)
    is_in_checkout = any(name not in housekeeping and not name.endswith(".lock") for name in names)
    return _keeps_anything_outside(project) or is_in_checkout


def _delete_memory(project: Project, *, spares_tracked: bool, purge: bool) -> None:
    is_tracked = tracked(project)
    for path in (*_memory_paths(project), Path(project.committed(""))):
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif spares_tracked and is_tracked(str(path)):
            continue
        elif purge or path.name != _CONVENTIONS:  # if that is still here, the user has edited it
            path.unlink(missing_ok=True)
