"""A repository that only the user-level install has served: what `init` and `uninstall` do with its files."""

import os
import shutil
from pathlib import Path

from harness.base import HarnessError, files
from harness.guard import rules
from harness.install.plan import Plan
from harness.project import INITIALISED, Project, clone, git_backup, settling

STORE = ".harness"  # in the clone's folder outside the project


def adopt(plan: Plan) -> None:
    """Mark the clone as one in which this person ran `init`, and bring in what was kept for it until now."""
    project = plan.project
    files.create(project.outside(INITIALISED))
    files.replace(project.outside(clone.ROOT), os.fsencode(project.main))
    store = Path(project.outside(STORE)).resolve()
    if not store.is_dir():
        return
    settling.move_personal(store, project.personal_root)
    _move_rules(plan, project.outside(rules.FILE))
    plan.notes.append("The memory that was kept for this repository is now in .harness/, and is still personal.")
    shutil.rmtree(store / "state", ignore_errors=True)
    if not any(path.is_file() and not path.name.startswith(".") for path in store.rglob("*")):
        shutil.rmtree(store)
    project.back_up()


def _move_rules(plan: Plan, source: str) -> None:
    if os.path.exists(source):
        git_backup.merge(source, plan.project.in_force(rules.FILE))
        files.remove(source)
        plan.notes.append(f"The rules that you added here are now in {rules.FILE}.")


def uninstall(project: Project, *, purge: bool, only_me: bool) -> Plan:
    """There is no file to take out, so this only deletes what is kept, or switches the hooks off."""
    if not purge and not only_me:
        raise HarnessError(
            "Only your user-level install serves this repository, so there is nothing to take out.\n"
            "--me switches it off here, --purge deletes what is kept of it, and --global unwires the hosts."
        )
    plan = Plan(project)
    if purge:
        shutil.rmtree(project.outside(""), ignore_errors=True)
        plan.notes.append("Deleted this repository's memory and history.")
    if only_me:
        project.settle()
        project.leave()
        plan.notes.append("The hooks do nothing here until you run `harness resume` or `harness init`.")
    return plan
