"""Whether each host is there, accepts our files and has fired our hooks."""

import os
import shutil
from collections.abc import Iterator

from harness import hosts
from harness.base import HarnessError, Json, files, release
from harness.hosts.events import EventName
from harness.hosts.setup import Acceptance, run_host, version_in
from harness.install import git_files, receipt, wiring
from harness.install.doctor import user_checks
from harness.install.shapes import Finding, HookReport, HostReport
from harness.project import Project, Slots, everywhere, health, is_wired_globally, slots
from harness.project.everywhere import UserStore
from harness.store import RecordError, sessions
from harness.store import record as records
from harness.store.sessions import DELIVERED, PROJECT

_VERSION_SECONDS = 30
# Any turn fires these. The others may rightly never have had cause.
_EVERY_TURN: tuple[EventName, ...] = ("session-start", "user-prompt-submit", "stop")


def in_use(project: Project, settings: Slots) -> list[str]:
    """Return the wired hosts, and those that have come in by the hooks of one of them."""
    wired = settings["hosts"]
    others = [
        host for host in hosts.reached_by(wired) if host not in wired and shutil.which(hosts.facts(host).EXECUTABLE)
    ]
    return [*wired, *(host for host in others if files.size(health.heartbeat(project, host, "session-start")))]


def examine(project: Project, host: str, settings: Slots) -> tuple[HostReport, list[Finding]]:
    """Ask the host about our files, and return its report and its problems."""
    facts = hosts.facts(host)
    executable = shutil.which(facts.EXECUTABLE)
    version, verdict = _ask(project, host, executable) if executable else (None, Acceptance())
    if project.is_global_only or project.is_users_store:
        verdict.problems = user_checks.at_user_level(host, verdict.problems, all(verdict.trusted.values()))
        if not hosts.config(host).USER_TRUST_STEP:
            verdict.trusted = dict.fromkeys(verdict.trusted, True)
    elif executable and (unwired := _is_not_wired(project, host, settings)):
        verdict.problems = [unwired]
    report = HostReport(
        installed=bool(executable),
        version=version,
        accepts=not verdict.problems if executable else None,
        hooks={event: _hook_report(project, host, event, verdict) for event in _wired_events(host, settings)},
        delivered=_delivered(project, host),
    )
    problems = [Finding(what=f"{facts.TITLE}: {what}", fix=fix) for what, fix in verdict.problems]
    if report["accepts"] and not project.is_users_store:  # no prompt here would change that
        problems += _has_fired(host, report)
    if executable and not project.is_global_only and not project.is_users_store:
        problems += _trusts_user_level(host, executable)
    return report, problems


def _is_not_wired(project: Project, host: str, settings: Slots) -> tuple[str, str] | None:
    """Return the problem and its step if git tracks the host's hooks file, which no `init --local` changes."""
    if not receipt.is_local(project) or _is_wired_at_user_level(host):
        return None
    path = wiring.tracked_hooks_file(project, host, settings, git_files.tracked(project))
    if not path:
        return None
    step = wiring.WIRE_GLOBALLY
    if os.path.exists(slots.users_file()):
        step = f"See that {host} is among the `hosts` in {slots.users_file()}. {step}"
    return f"Our hooks are not wired, since git tracks {path} and --local changes no tracked file.", step


def _is_wired_at_user_level(host: str) -> bool:
    return is_wired_globally() and host in slots.current(UserStore())["hosts"]


def _trusts_user_level(host: str, executable: str) -> Iterator[Finding]:
    """A project's own hooks can hide that the host skips the person's in every other repository."""
    if not _is_wired_at_user_level(host) or not hosts.config(host).USER_TRUST_STEP:
        return
    _, verdict = _ask(UserStore(), host, executable)
    for what, fix in user_checks.at_user_level(host, verdict.problems, all(verdict.trusted.values())):
        yield Finding(what=f"{hosts.facts(host).TITLE}, at user level: {what}", fix=fix)


def on_path(reports: dict[str, HostReport]) -> Iterator[Finding]:
    for host, report in reports.items():
        if not report["installed"]:
            facts = hosts.facts(host)
            yield Finding(
                what=f"{facts.TITLE}: `{facts.EXECUTABLE}` is not on PATH.",
                fix="Install it, or take it out of the slot `hosts`.",
            )


def of_versions(reports: dict[str, HostReport]) -> Iterator[Finding]:
    for host, report in reports.items():
        if version := version_in(report["version"] or ""):
            yield from _is_tested(host, version)
            yield from _limits(host, version)


def _is_tested(host: str, version: str) -> Iterator[Finding]:
    facts = hosts.facts(host)
    oldest = facts.TESTED_VERSIONS[0]
    newest = facts.TESTED_VERSIONS[-1]
    proof = f"`harness test-bed --host {host}` shows whether it works."
    if release.is_newer(oldest, than=version):
        what = f"{facts.TITLE} {version} is older than {oldest}, the oldest that harness was tested on."
        yield Finding(what=what, fix=f"Upgrade it. Until then, {proof}")
    elif release.is_newer(version, than=newest):
        what = f"{facts.TITLE} {version} is newer than {newest}, the newest that harness was tested on."
        yield Finding(what=what, fix=proof)


def _limits(host: str, version: str) -> Iterator[Finding]:
    facts = hosts.facts(host)
    for first_without, limit in facts.LIMITS_BEFORE.items():
        if release.is_newer(first_without, than=version):
            yield Finding(what=f"{facts.TITLE} {version} {limit}", fix=f"Upgrade it to {first_without} or later.")


def _ask(project: Project, host: str, executable: str) -> tuple[str | None, Acceptance]:
    """Run the host, and return its version and what it says of our files."""
    version = None
    try:
        version = run_host([executable, "--version"], project.root, timeout=_VERSION_SECONDS).strip()
        return version, hosts.program(host).acceptance(executable, project)
    except (HarnessError, OSError) as error:
        fix = f"Start `{hosts.facts(host).EXECUTABLE}` here by hand, and correct what it reports."
        return version, Acceptance(problems=[(str(error), fix)])


def _wired_events(host: str, settings: Slots) -> list[EventName]:
    return [event for event in hosts.facts(host).EVENT_TITLES if event != "post-tool-use" or settings["format_on_edit"]]


def _delivered(project: Project, host: str) -> str | None:
    try:
        return sessions.flag(records.of(project), PROJECT, DELIVERED + host) if records.exists(project) else None
    except RecordError:
        return None  # another check names it


def _hook_report(project: Project, host: str, event: EventName, verdict: Acceptance) -> HookReport:
    beat = max(_heartbeats(project, host, event), key=lambda beat: str(beat.get("ts", "")))
    return HookReport(trusted=verdict.trusted.get(event), last_fired=beat.get("ts"), ms=beat.get("ms"))


def _heartbeats(project: Project, host: str, event: EventName) -> list[Json]:
    """A user-level hook has shown that it works once it has fired in any project."""
    others = everywhere.known_projects() if project.is_global_only or project.is_users_store else []
    return [files.read_json(health.heartbeat(each, host, event)) for each in (project, *others)]


def _has_fired(host: str, report: HostReport) -> Iterator[Finding]:
    facts = hosts.facts(host)
    silent = [facts.EVENT_TITLES[event] for event in _EVERY_TURN if not report["hooks"][event]["last_fired"]]
    if silent:
        yield Finding(
            what=f"{facts.TITLE}: Never fired: {', '.join(silent)}.",
            fix=f"Send `{facts.EXECUTABLE}` one prompt here, then run doctor again. "
            "If that stays so, try `harness test-bed`.",
        )
