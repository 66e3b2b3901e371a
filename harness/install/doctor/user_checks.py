"""Whether the user-level install is current, and how it serves the folder at hand."""

import os
from collections.abc import Iterator

from harness import hosts
from harness.base import HarnessError
from harness.guard import rule_spelling
from harness.install import journal, receipt, user_wiring
from harness.install.doctor.wording import first_few
from harness.install.shapes import Finding
from harness.project import Project, everywhere, is_wired_globally, slots
from harness.project.everywhere import UserStore

RUN_INIT = "Run `harness init --global`."


def rules_hold(project: Project) -> Iterator[Finding]:
    for problem in rule_spelling.problems(project):
        yield Finding(what=problem, fix="Mend or delete it.")


def up_to_date() -> Iterator[Finding]:
    """Name what is wrong with the person's own slots, and the files that `init --global` would change."""
    store = UserStore()
    if journal.is_open(store):
        yield Finding(what="An `init --global` or its uninstall was interrupted.", fix="Run the same command again.")
    if not os.path.exists(slots.users_file()):
        return
    if problem := slots.load(store)[1]:
        yield Finding(what=problem, fix="Correct it. Until then the last good values hold.")
    elif is_wired_globally():
        yield from _files_are_current()


def _files_are_current() -> Iterator[Finding]:
    try:
        plan, _ = user_wiring.plan_hosts({})
    except HarnessError as error:
        yield Finding(what=str(error), fix=f"Correct it. {RUN_INIT}")
        return
    behind = [path for path, _ in plan.changed() if not path.endswith(receipt.FILE_NAME)]
    if behind:
        yield Finding(what=f"At user level, missing or out of date: {first_few(behind)}.", fix=RUN_INIT)


def reach(project: Project, folder: str) -> Iterator[Finding]:
    """Say why harness does less in this folder than one might expect."""
    if not is_wired_globally():
        return
    if project.is_users_store and everywhere.is_excluded(os.path.realpath(folder)):
        yield Finding(what="harness does nothing here: it is under `exclude`.", fix=f"See {slots.users_file()}.")
    elif project.is_users_store:
        yield Finding(what="harness does nothing here, outside a git repository.", fix="Run doctor in a project too.")
    elif root := everywhere.passed_over(project, folder):
        what = f"The harness files that came with {root} have no effect, as you have not run `init` there."
        yield Finding(what=what, fix="Read them, then run `harness init` there.")


def at_user_level(host: str, problems: list[tuple[str, str]], trusted: bool) -> list[tuple[str, str]]:
    """Return a host's problems where only the person's own hooks count, which need no trust in the folder."""
    step = hosts.config(host).USER_TRUST_STEP
    of_the_folder = hosts.config(host).TRUST_STEP.lower()
    kept = [(what, fix.replace("harness init`", "harness init --global`")) for what, fix in problems]
    kept = [(what, fix) for what, fix in kept if fix.lower() != of_the_folder]
    if step and not trusted and len(kept) < len(problems):
        kept.append(("Your user-level hooks are not trusted yet, and so skipped in silence.", f"Once, {step}"))
    return kept
