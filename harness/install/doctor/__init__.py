"""Whether harness works here, by the hosts' own word and by what the hooks have left behind."""

import os

from harness.base import HarnessError
from harness.guard import rule_spelling
from harness.install import wiring
from harness.install.doctor import hook_errors, host_checks, install_checks, storage_checks
from harness.install.doctor.report import RUN_INIT, DoctorReport, Finding
from harness.project import CONSTITUTION, Project, Slots, slot_block, slots
from harness.store import record as records


def examine(project: Project) -> DoctorReport:
    """Run every check. Problems keep harness from working, and notes do not."""
    if not project.is_user_level and install_checks.was_uninstalled(project):
        gone = Finding(what="harness is not installed here. Only its memory is left.", fix=RUN_INIT)
        return DoctorReport(ok=False, project=project.root, hosts={}, errors=[], problems=[gone], notes=[])
    settings, problems = (slots.current(project), []) if project.is_user_level else _check_own_files(project)
    problems += install_checks.launchers_work(project)
    problems += install_checks.can_search()
    problems += install_checks.user_level_is_current()
    problems += [(problem, "Mend or delete it.") for problem in rule_spelling.problems(project)]
    notes = list(install_checks.reach(project, os.getcwd()))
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
    has_a_host = any(report["installed"] for report in reports.values())
    (notes if has_a_host else problems).extend(host_checks.on_path(reports))
    notes += host_checks.of_versions(reports)
    problems += install_checks.not_paused(project)
    if not project.is_global_only:
        notes += install_checks.versions_agree(project)
    if not project.is_user_level:
        notes += storage_checks.copies_are_kept(project)
    notes += hook_errors.strangers(project)

    errors = hook_errors.recent(project)
    problems += [hook_errors.finding(each) for each in errors if not each["harmless"]]
    notes += [hook_errors.finding(each) for each in errors if each["harmless"]]
    return DoctorReport(
        ok=not problems,
        project=project.root,
        hosts=reports,
        errors=errors,
        problems=[Finding(what=what, fix=fix) for what, fix in problems],
        notes=[Finding(what=what, fix=fix) for what, fix in notes],
    )


def _check_own_files(project: Project) -> tuple[Slots, list[tuple[str, str]]]:
    """Return the slots, and the problems of what `init` has put into the project."""
    problems = list(storage_checks.writable(project))
    try:
        settings = slot_block.with_defaults(slot_block.read(project.in_force(CONSTITUTION)))
        problems += install_checks.project_is_current(project)
    except HarnessError as error:
        # These are what hooks go by while the constitution or a host's config is broken.
        settings = slots.current(project) if project.installed else slot_block.defaults()
        problems.append((str(error), "Correct it, then run `harness init`."))
    problems += wiring.own_server_can_start(settings)
    problems += install_checks.gate_is_hooked(project, settings)
    problems += install_checks.scripts_are_approved(project)
    problems += storage_checks.personal_files_are_untracked(project)
    problems += storage_checks.files_parse(project)
    return settings, problems
