"""Whether harness works here, by the hosts' own word and by what the hooks have left behind.

Each subject has a module of checks. A check yields a finding for each thing that is wrong.
"""

import os

from harness.base import HarnessError
from harness.install import constitution, wiring
from harness.install.doctor import hook_errors, host_checks, install_checks, storage_checks, user_checks
from harness.install.doctor.wording import RUN_INIT
from harness.install.shapes import DoctorReport, Finding
from harness.project import Project, Slots, slot_block, slots
from harness.store import record as records


def examine(project: Project) -> DoctorReport:
    """Run every check. Problems keep harness from working, and notes do not."""
    is_initialised = not project.is_global_only and not project.is_users_store
    if is_initialised and install_checks.was_uninstalled(project):
        gone = Finding(what="harness is not installed here. Only its memory is left.", fix=RUN_INIT)
        return DoctorReport(ok=False, project=project.root, hosts={}, errors=[], problems=[gone], notes=[])
    settings, problems = _check_own_files(project) if is_initialised else (slots.current(project), [])
    problems += install_checks.launchers_work(project)
    problems += install_checks.can_search()
    problems += user_checks.up_to_date()
    problems += user_checks.rules_hold(project)
    notes = list(user_checks.reach(project, os.getcwd()))
    if project.is_global_only:
        problems += storage_checks.writable(project)
    if records.exists(project):
        record_problems = list(storage_checks.record_is_usable(project, notes))
        problems += record_problems
        if not record_problems:
            notes += storage_checks.rows_are_readable(project)

    reports = {}
    for host in host_checks.in_use(project, settings):
        reports[host], findings = host_checks.examine(project, host, settings)
        problems += findings
    if any(report["installed"] for report in reports.values()):
        notes += host_checks.on_path(reports)
    else:
        problems += host_checks.on_path(reports)
    notes += host_checks.of_versions(reports)
    problems += install_checks.not_paused(project)
    if not project.is_global_only:
        notes += install_checks.versions_agree(project)
    if is_initialised:
        notes += storage_checks.copies_are_kept(project)
    notes += hook_errors.strangers(project)

    errors = hook_errors.recent(project)
    problems += [hook_errors.finding(each) for each in errors if not each["harmless"]]
    notes += [hook_errors.finding(each) for each in errors if each["harmless"]]
    return DoctorReport(
        ok=not problems, project=project.root, hosts=reports, errors=errors, problems=problems, notes=notes
    )


def _check_own_files(project: Project) -> tuple[Slots, list[Finding]]:
    """Return the slots, and the problems of what `init` has put into the project."""
    problems = list(storage_checks.writable(project))
    try:
        settings = slot_block.with_defaults(slot_block.read(project.in_force(constitution.PATH)))
        problems += install_checks.up_to_date(project)
    except HarnessError as error:
        settings = _slots_of_hooks(project)
        problems.append(Finding(what=str(error), fix="Correct it, then run `harness init`."))
    problems += wiring.own_server_can_start(settings)
    problems += install_checks.gate_is_hooked(project, settings)
    problems += install_checks.scripts_are_approved(project)
    problems += storage_checks.personal_files_are_untracked(project)
    problems += storage_checks.files_parse(project)
    return settings, problems


def clear_errors(project: Project) -> None:
    hook_errors.clear(project)
    hook_errors.clear_callers(project)


def _slots_of_hooks(project: Project) -> Slots:
    """Return the slots that hooks go by while the constitution or a host's config is broken."""
    return slots.current(project) if project.installed else slot_block.defaults()
