"""Commands that check an install, and prove on the real hosts that it reaches the model."""

import time

import click

from harness import hosts
from harness.base import clock, counted
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.hosts.setup import version_in
from harness.install import doctor
from harness.install.doctor import hook_errors
from harness.install.doctor.report import HookReport, HostReport

_TRUST = {True: "trusted", False: "not trusted", None: "unknown"}
_COLOURS = {"passed": "green", "failed": "red", "skipped": None}


@click.command("doctor", epilog=example("doctor"))
@click.option("--clear", is_flag=True, help="First forget the hook errors logged so far.")
@json_option
def doctor_command(clear: bool) -> int:
    """Find out whether the hooks really run, and how to mend them."""
    project = common.nearest_store(even_remains=True)
    if clear:
        hook_errors.clear(project)
    report = doctor.examine(project)
    common.echo_json(report)
    for host, host_report in report["hosts"].items():
        facts = hosts.facts(host)
        echo(f"{facts.TITLE}: {_standing(host_report)}")
        for event, hook in host_report["hooks"].items():
            echo(f"  {facts.EVENT_TITLES[event]:<19}{_TRUST[hook['trusted']]:<13}{_last_firing(hook)}")
        echo("")
    _show_delivered(report["hosts"])
    for label, findings, colour in (("Note", report["notes"], None), ("Problem", report["problems"], "red")):
        for finding in findings:
            echo(f"{label}: {finding['what']}", colour=colour)
            echo(f"  Fix: {finding['fix']}")
    echo("No problem found." if report["ok"] else f"{counted(len(report['problems']), 'problem')}.")
    return 0 if report["ok"] else 1


def _show_delivered(reports: dict[str, HostReport]) -> None:
    """Show the latest start's text. Those of the other hosts are much the same, and are in the JSON."""
    started = [host for host, report in reports.items() if report["delivered"] is not None]
    if not started:
        return
    host = max(started, key=lambda host: reports[host]["hooks"]["session-start"]["last_fired"] or "")
    facts = hosts.facts(host)
    echo(f"The last {facts.EVENT_TITLES['session-start']} delivered, in {facts.TITLE}:")
    for line in (reports[host]["delivered"] or "").split("\n"):
        echo(f"  | {line}")
    echo("")


def _standing(report: HostReport) -> str:
    if not report["installed"]:
        return "not installed"
    version = version_in(report["version"] or "") or "version unknown"
    verdict = "accepts our files" if report["accepts"] else "does not accept or trust all of our files"
    return f"{version}, {verdict}"


def _last_firing(hook: HookReport) -> str:
    fired = clock.to_seconds(hook["last_fired"])
    if not fired:
        return "never fired"
    return f"fired {clock.age_in_words(time.time() - fired)}, took {hook['ms']} ms"


@click.command("test-bed", epilog=example("test-bed", "test-bed --host codex T3 T7"))
@click.argument("names", metavar="[T1 ...]", nargs=-1)
@click.option("--host", "chosen", multiple=True, type=common.HOST, help="Just this host.")
@json_option
def test_bed(names: tuple[str, ...], chosen: tuple[str, ...]) -> int:
    """Prove on the real hosts that harness reaches the model.

    It runs them in a scratch project and HOME, with a dummy key and a scripted model, so it costs nothing.
    It exits 1 if a case fails, or if none could run.
    """
    from harness.test_bed.runner import run  # here, so that `harness --help` does not load the cases

    results = []
    for result in run(list(names), list(chosen or hosts.NAMES)):
        results.append(result)
        line = f"{result['case']} {result['title']:<12}{result['host']:<8}{result['status']:<9}{result['detail']}"
        echo(line.rstrip(), colour=_COLOURS[result["status"]])
        for step in result["skipped_steps"]:
            echo(f"   Skipped {step}.")
    statuses = [result["status"] for result in results]
    common.echo_json(results)
    echo(", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "failed", "skipped")))
    has_passed = "passed" in statuses and "failed" not in statuses
    return 0 if has_passed else 1
