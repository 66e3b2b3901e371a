"""The command that runs the test-bed's cases."""

import click

from harness import hosts
from harness.cli import common
from harness.cli.common import echo, example, json_option

_COLOURS = {"passed": "green", "failed": "red", "skipped": None}


@click.command("test-bed", epilog=example("test-bed", "test-bed --host codex T3 T7"))
@click.argument("names", metavar="[T1 ...]", nargs=-1)
@click.option(
    "--host", "chosen", multiple=True, type=click.Choice(hosts.NAMES, case_sensitive=False), help="Just this host."
)
@json_option
def test_bed(names: tuple[str, ...], chosen: tuple[str, ...], as_json: bool) -> int:
    """Prove on the real hosts that harness reaches the model.

    It runs them in a scratch project and HOME, with a dummy key and a scripted model, so it costs nothing.
    It exits 1 if a case fails, or if none could run.
    """
    from harness.test_bed.runner import run

    results = []
    for result in run(list(names), list(chosen or hosts.NAMES)):
        results.append(result)
        if not as_json:
            line = f"{result['case']} {result['title']:<12}{result['host']:<8}{result['status']:<9}{result['detail']}"
            echo(line.rstrip(), colour=_COLOURS[result["status"]])
            for step in result["skipped_steps"]:
                echo(f"   Skipped {step}.")
    statuses = [result["status"] for result in results]
    if as_json:
        common.echo_json(results)
    else:
        echo(", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "failed", "skipped")))
    has_passed = "passed" in statuses and "failed" not in statuses
    return 0 if has_passed else 1
