"""`harness uninstall`: taking out what the records say we added."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.base import HarnessError, files
from harness.install import constitution, git_files, git_hook, global_only, journal, receipt
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.install.shapes import OffLimits
from harness.project import Project, clone, everywhere, git, git_backup
from harness.store import BACKUP, FILE, sessions
from harness.store import record as records

_MEMORY = ("memory", "rules.jsonl", *files.PERSONAL_FOLDERS)
_KEPT_OUTSIDE = (FILE, f"{FILE}-journal", BACKUP, global_only.STORE, clone.ROOT, clone.OWNER)
_CONVENTIONS = "conventions.md"


def uninstall(
    project: Project, *, purge: bool, only_me: bool = False, announce: Callable[[list[str]], None] | None = None
) -> Plan:
    """Take harness out of the project, and return the plan that was applied. Memory stays unless it is purged.

    `announce` is first given the tracked files that will change. With `only_me` there are none.
    """
    if purge:
        purge_departed(project.main)
    if project.is_global_only:
        return global_only.uninstall(project, purge=purge, only_me=only_me)
    if project.main != project.root and os.path.exists(f"{project.main}/{receipt.PERSONAL}"):
        raise HarnessError(
            f"Worktrees share the git hook and the memory. Uninstall in the main checkout, {project.main}."
        )
    if only_me and not receipt.is_local(project):
        return _uninstall_for_me(project, purge=purge)
    plan = Plan(project)
    personal = Record(plan, receipt.PERSONAL)
    local = personal.content["local"]
    plan.off_limits = git_files.tracked(project) if local else None
    keeps_memory = not purge and _has_memory(project)
    _plan_recorded_files(plan, personal)
    git_hook.hook_out(plan)
    _plan_git_files(plan, keeps_memory=keeps_memory)
    for worktree in _worktrees(project):
        plan.take_over(_worktree_plan(worktree))
    if announce:
        announce(list(filter(git_files.tracked(project), (path for path, _ in plan.changed()))))
    plan.apply(then_more=True)
    _clear_outside(project, purge=purge)
    if keeps_memory:
        plan.notes.append("Kept the memory in .harness/, and the history. `harness uninstall --purge` deletes them.")
    else:
        _delete_memory(project, local=local, purge=purge)
    journal.close(project)
    _drop_id(project)
    return plan


def purge_departed(root: str) -> int:
    """Delete what is kept of the clones that were once in this folder, and return how many there were."""
    departed = [
        project
        for project in everywhere.known_projects()
        if isinstance(project, everywhere.Departed) and project.root == root
    ]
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


def _uninstall_for_me(project: Project, *, purge: bool) -> Plan:
    is_tracked = git_files.tracked(project)
    plan = _worktree_plan(project)
    plan.off_limits = is_tracked
    git_hook.hook_out(plan)
    git_files.hide(plan, [])
    for worktree in _worktrees(project):
        plan.take_over(_worktree_plan(worktree))
    plan.spare_off_limits()
    plan.apply(then_more=True)
    _clear_outside(project, purge=purge)
    if purge:
        _delete_memory_of_checkout(project, is_tracked, purge=True)
    project.leave()
    journal.close(project)
    plan.notes.append("The committed hooks stay for the team, and do nothing for you until you run `harness init`.")
    return plan


def _clear_outside(project: Project, *, purge: bool) -> None:
    """Delete this person's files for the project. What is kept of the past stays unless it is purged."""
    git_backup.drop(project.main, project.backup_folder)
    folder = Path(project.outside(""))
    if purge or not _keeps_anything_outside(project):
        shutil.rmtree(folder, ignore_errors=True)
        return
    for path in folder.iterdir():
        if path.name in _KEPT_OUTSIDE:
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _keeps_anything_outside(project: Project) -> bool:
    has_sessions = records.exists(project) and sessions.keeps_any(records.of(project))
    return has_sessions or bool(files.names(project.outside(global_only.STORE)))


def _plan_recorded_files(plan: Plan, personal: Record) -> None:
    shared = personal if personal.content["local"] else Record(plan, receipt.SHARED)
    personal.content["local"] = False
    personal.content["hook"] = ""
    shared.content["rendered_by"] = ""
    personal.take_out_all()
    shared.take_out_all()
    constitution.take_out(plan, shared)
    personal.save()
    shared.save()


def _plan_git_files(plan: Plan, *, keeps_memory: bool) -> None:
    """Take out our blocks, but for those that keep the remaining memory from git."""
    if keeps_memory:
        git_files.hide(plan, [".harness/"] if plan.off_limits else [])
        return
    for path in (".harness/.gitignore", ".harness/.gitattributes"):
        if plan.may_change(path):
            git_files.set_block(plan, path, [])
    git_files.hide(plan, [])


def _worktrees(project: Project) -> list[Project]:
    """Return this project in the repository's other checkouts."""
    subfolder = project.root.removeprefix(project.top)
    listing = git.attempt(project.root, "worktree", "list", "--porcelain").stdout
    tops = [line.removeprefix("worktree ") for line in listing.split("\n") if line.startswith("worktree ")]
    roots = [top + subfolder for top in tops]
    return [Project(root) for root in roots if root != project.root and os.path.isdir(f"{root}/.harness")]


def _worktree_plan(worktree: Project) -> Plan:
    """Plan the removal of its personal files, which git is about to see. Its committed ones follow by merging."""
    plan = Plan(worktree)
    Record(plan, receipt.PERSONAL).take_out_all()
    plan.write(receipt.PERSONAL, None)
    return plan


def _memory_paths(project: Project) -> list[Path]:
    """Return the files and folders of memory, each folder after what it holds."""
    places = {Path(base, ".harness", name) for base in (project.root, project.personal_root) for name in _MEMORY}
    inside = [path for place in places if not place.is_symlink() for path in place.rglob("*")]
    return sorted({*places, *inside}, reverse=True)


def _is_housekeeping(path: Path) -> bool:
    if path.name in (".gitignore", receipt.FILE_NAME, _CONVENTIONS):
        return True
    return path.name.endswith(".lock") or path.parent.name == "cache"


def _has_memory(project: Project) -> bool:
    if _keeps_anything_outside(project):
        return True
    return any(path.is_file() and not _is_housekeeping(path) for path in _memory_paths(project))


def _delete_memory(project: Project, *, local: bool, purge: bool) -> None:
    if not local:
        _delete_memory_of_checkout(project, None, purge=purge)
        return
    for checkout in (*_worktrees(project), project):
        _delete_memory_of_checkout(checkout, git_files.tracked(checkout), purge=purge)


def _delete_memory_of_checkout(project: Project, off_limits: OffLimits, *, purge: bool) -> None:
    for path in (*_memory_paths(project), Path(project.committed(""))):
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif off_limits and off_limits(str(path)):
            continue
        elif purge or path.name != _CONVENTIONS:  # if that is still here, the user has edited it
            path.unlink(missing_ok=True)
