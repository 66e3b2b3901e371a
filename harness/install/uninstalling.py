"""`harness uninstall`: taking out what the records say we added."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.base import files
from harness.base.errors import HarnessError
from harness.install import constitution, git_files, record
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project import git
from harness.project.paths import Project

_MEMORY = ("memory", "rules.jsonl", *files.PERSONAL_FOLDERS)


def uninstall(project: Project, *, purge: bool) -> Plan:
    if project.main != project.root and os.path.exists(f"{project.main}/{record.PERSONAL}"):
        raise HarnessError(
            f"Worktrees share the git hook and the memory. Uninstall in the main checkout, {project.main}."
        )
    plan = Plan(project)
    personal = Record(plan, record.PERSONAL)
    off_limits = git_files.tracked(project) if personal.content.pop("local", False) else None
    personal.content.pop("hook", None)
    records = [personal] if off_limits else [personal, Record(plan, record.SHARED)]
    for each in records:
        _take_out(each)
    constitution.take_out(plan, records[-1])
    for each in records:
        each.save()
    git_files.hook_out(plan, off_limits)
    side_plans = list(map(_worktree_plan, _worktrees(project)))
    keeps_memory = not purge and _has_memory(project)
    for path in (".harness/.gitignore", ".harness/.gitattributes"):
        if not keeps_memory and not (off_limits and off_limits(path)):
            git_files.set_block(plan, path, [])
    git_files.hide(plan, [".harness/"] if off_limits and keeps_memory else [])
    for each_plan in (plan, *side_plans):
        each_plan.apply()
    shutil.rmtree(project.outside(""), ignore_errors=True)
    if keeps_memory:
        plan.notes.append("Kept the memory in .harness/. `harness uninstall --purge` deletes it.")
    else:
        for checkout in (*(_worktrees(project) if off_limits else ()), project):
            _delete_memory(checkout, git_files.tracked(checkout) if off_limits else None, everything=purge)
    return plan


def _take_out(added: Record) -> None:
    for path in list(added.merged):
        added.merge(path, {})
    for path in list(added.files):
        added.disown(path)


def _worktrees(project: Project) -> list[Project]:
    listed = git.attempt(project.root, "worktree", "list", "--porcelain").stdout.split("\n")
    roots = (
        line.removeprefix("worktree ") + project.root[len(project.top) :]
        for line in listed
        if line.startswith("worktree ")
    )
    return [Project(root) for root in roots if root != project.root and os.path.isdir(f"{root}/.harness")]


def _worktree_plan(worktree: Project) -> Plan:
    """Its personal files, which the clone is about to stop hiding. Its committed ones follow by merging."""
    plan = Plan(worktree)
    personal = Record(plan, record.PERSONAL)
    _take_out(personal)
    personal.content.clear()
    personal.save()
    return plan


def _memory_files(project: Project) -> list[Path]:
    places = {Path(base, ".harness", name) for base in (project.root, project.main) for name in _MEMORY}
    inside = [path for place in places if not place.is_symlink() for path in place.rglob("*")]
    return sorted({*places, *inside}, reverse=True)


def _is_housekeeping(path: Path) -> bool:
    own = path.name in (".gitignore", "installed.json", "conventions.md") or path.name.endswith(".lock")
    return own or path.parent.name == "cache"


def _has_memory(project: Project) -> bool:
    return any(path.is_file() and not _is_housekeeping(path) for path in _memory_files(project))


def _delete_memory(project: Project, off_limits: Callable[[str], bool] | None, *, everything: bool) -> None:
    for path in [*_memory_files(project), Path(project.committed(""))]:
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif not (off_limits and off_limits(str(path))) and (everything or path.name != "conventions.md"):
            path.unlink(missing_ok=True)
