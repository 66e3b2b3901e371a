"""Whether each host is there, accepts our files and has fired our hooks."""

import os

from harness import hosts
from harness.base import HarnessError, files, release
from harness.hosts.events import EventName
from harness.hosts.setup import HOOKS_KEY, Acceptance, run_host, version_in
from harness.install import installing, receipt, wiring
from harness.install.doctor.report import Findings, HookReport, HostReport
from harness.install.plan import tracked
from harness.project import Project, Slots, everywhere, health, is_wired_globally, slots
from harness.store import RecordError, sessions
from harness.store import record as records

_VERSION_SECONDS = 30
# Any turn fires these. The others may rightly never have had cause.
_EVERY_TURN: tuple[EventName, ...] = ("session-start", "user-prompt-submit", "stop")


def in_use(project: Project, settings: Slots) -> list[str]:
    """Return the wired hosts, and those that have come in by the hooks of one of them."""
    started = [host for host in hosts.NAMES if files.size(health.heartbeat(project, host, "session-start"))]
    return [host for host in installing.reached_hosts(settings) if host in settings["hosts"] or host in started]


def examine(project: Project, host: str, settings: Slots) -> tuple[HostReport, list[tuple[str, str]]]:
    """Ask the host about our files, and return its report and its problems."""
    facts = hosts.facts(host)
    executable = installing.find_program(host)
    version, verdict = _ask(project, host, executable) if executable else (None, Acceptance())
    in_project = executable and not project.is_user_level
    is_wired_for_user = in_project and is_wired_globally() and host in slots.current(everywhere.UserStore())["hosts"]
    if in_project and not is_wired_for_user and receipt.is_local(project):
        verdict.problems = _left_unwired(project, host, settings) or verdict.problems
    events = [event for event in facts.EVENT_TITLES if event != "post-tool-use" or settings["format_on_edit"]]
    report = HostReport(
        installed=bool(executable),
        version=version,
        accepts=not verdict.problems if executable else None,
        hooks={event: _hook_report(project, host, event, verdict) for event in events},
        delivered=_delivered(project, host),
    )
    problems = [(f"{facts.TITLE}: {what}", fix) for what, fix in verdict.problems]
    silent = [facts.EVENT_TITLES[event] for event in _EVERY_TURN if not report["hooks"][event]["last_fired"]]
    if silent and report["accepts"] and not project.is_users_store:  # there, no prompt would change that
        step = f"Send `{facts.EXECUTABLE}` one prompt here, then run doctor again."
        fix = f"{step} If that stays so, try `harness test-bed`."
        problems.append((f"{facts.TITLE}: Never fired: {', '.join(silent)}.", fix))
    if executable and is_wired_for_user and hosts.config(host).USER_TRUST_STEP:
        # A project's own hooks can hide that the host skips the person's in every other repository.
        _, verdict = _ask(everywhere.UserStore(), host, executable)
        problems += [(f"{facts.TITLE}, at user level: {what}", fix) for what, fix in verdict.problems]
    return report, problems


def _ask(project: Project, host: str, executable: str) -> tuple[str | None, Acceptance]:
    """Run the host, and return its version and what it says of our files."""
    version = None
    try:
        version = run_host([executable, "--version"], project.root, timeout=_VERSION_SECONDS).strip()
        verdict = hosts.program(host).acceptance(executable, project)
    except (HarnessError, OSError) as error:
        fix = f"Start `{hosts.facts(host).EXECUTABLE}` here by hand, and correct what it reports."
        verdict = Acceptance(problems=[(str(error), fix)])
    return version, _at_user_level(host, verdict) if project.is_user_level else verdict


def _at_user_level(host: str, verdict: Acceptance) -> Acceptance:
    """Return the verdict where only the person's own hooks count, which need no trust in the folder."""
    step = hosts.config(host).USER_TRUST_STEP
    problems = [(what, fix.replace("harness init`", "harness init --global`")) for what, fix in verdict.problems]
    kept = [(what, fix) for what, fix in problems if fix.lower() != hosts.config(host).TRUST_STEP.lower()]
    if step and not all(verdict.trusted.values()) and kept != problems:
        kept.append(("Your user-level hooks are not trusted yet, and so skipped in silence.", f"Once, {step}"))
    return Acceptance(kept, verdict.trusted if step else dict.fromkeys(verdict.trusted, True))


def _left_unwired(project: Project, host: str, settings: Slots) -> list[tuple[str, str]]:
    """Return the problem if git tracks the host's hooks file, which no `init --local` changes."""
    is_tracked = tracked(project)
    step = wiring.WIRE_GLOBALLY
    if os.path.exists(slots.users_file()):
        step = f"See that {host} is among the `hosts` in {slots.users_file()}. {step}"
    for target in hosts.config(host).targets(project, wiring.template_values(settings), is_tracked):
        is_left_alone = HOOKS_KEY in target.wanted and is_tracked(target.path)
        if is_left_alone and "harness-hook" not in files.read_text(f"{project.root}/{target.path}"):
            what = f"Our hooks are not wired, since git tracks {target.path} and --local changes no tracked file."
            return [(what, step)]
    return []


def _delivered(project: Project, host: str) -> str | None:
    flag = sessions.DELIVERED + host
    try:
        return sessions.flag(records.of(project), sessions.PROJECT, flag) if records.exists(project) else None
    except RecordError:
        return None  # another check names it


def _hook_report(project: Project, host: str, event: EventName, verdict: Acceptance) -> HookReport:
    """A user-level hook has shown that it works once it has fired in any project."""
    others = everywhere.known_projects() if project.is_user_level else []
    beats = [files.read_json(health.heartbeat(each, host, event)) for each in (project, *others)]
    beat = max(beats, key=lambda beat: str(beat.get("ts", "")))
    return HookReport(trusted=verdict.trusted.get(event), last_fired=beat.get("ts"), ms=beat.get("ms"))


def on_path(reports: dict[str, HostReport]) -> Findings:
    for facts in [hosts.facts(host) for host, report in reports.items() if not report["installed"]]:
        what = f"{facts.TITLE}: `{facts.EXECUTABLE}` is not on PATH."
        yield what, "Install it, or take it out of the slot `hosts`."


def of_versions(reports: dict[str, HostReport]) -> Findings:
    for host, report in reports.items():
        version = version_in(report["version"] or "")
        if not version:
            continue
        facts = hosts.facts(host)
        name = f"{facts.TITLE} {version}"
        oldest = facts.TESTED_VERSIONS[0]
        newest = facts.TESTED_VERSIONS[-1]
        proof = f"`harness test-bed --host {host}` shows whether it works."
        if release.is_newer(oldest, than=version):
            fix = f"Upgrade it. Until then, {proof}"
            yield f"{name} is older than {oldest}, the oldest that harness was tested on.", fix
        elif release.is_newer(version, than=newest):
            yield f"{name} is newer than {newest}, the newest that harness was tested on.", proof
        for first_without, limit in facts.LIMITS_BEFORE.items():
            if release.is_newer(first_without, than=version):
                yield f"{name} {limit}", f"Upgrade it to {first_without} or later."
