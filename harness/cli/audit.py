"""The command that lists tool calls."""

import click

from harness import api
from harness.base import clock
from harness.cli import common
from harness.cli.common import example, json_option, session_option
from harness.session.catch_up import catch_up_all, catch_up_if_writable
from harness.store import record as records
from harness.store import steps
from harness.store.steps import Call, CallFilter

_SHOWN = 50
_HEADINGS = ("Time", "Session", "Tool", "Decision", "Outcome", "Summary")


@click.command(epilog=example("audit --since 24h --failed"))
@session_option
@click.option("--since", metavar="WHEN", default="", help="Such as 30m, 7d, yesterday or 2026-12-01.")
@click.option("--tool", metavar="NAME", default="", help="Just this tool's calls.")
@click.option("--failed", is_flag=True, help="Just calls that failed, were denied or were refused.")
@click.option(
    "--limit", type=click.IntRange(1), help=f"Just the latest so many; {_SHOWN} by default, except with --json."
)
@click.option("--all", "everything", is_flag=True, help="Every call that matches.")
@json_option
def audit(
    session_id: str | None, since: str, tool: str, failed: bool, limit: int | None, everything: bool, as_json: bool
) -> None:
    """List tool calls with our decision and their outcome."""
    project = common.project()
    session = api.find_session(project, session_id) if session_id else None
    wanted = CallFilter(session.id if session else "", since and clock.since(since), tool, failed)
    if session:
        catch_up_if_writable(session)
    else:
        catch_up_all(project)
    record = records.of(project)
    if as_json:
        common.echo_json(steps.calls(record, wanted, limit))
        return
    shown = steps.calls(record, wanted, None if everything else limit or _SHOWN)
    common.table(_HEADINGS, map(_row, shown), "No call matches.")
    if len(shown) < (matching := steps.count_calls(record, wanted)):
        common.echo(f"The latest {len(shown):,} of {matching:,} calls. --all or --limit N shows more.")


def _row(call: Call) -> tuple[object, ...]:
    time = clock.to_the_minute(call["ts"])
    session = call["session"][-8:] + ("+" if call["agent"] else "")
    return time, session, call["tool"], call["decision"], call["outcome"] or "unknown", call["summary"]
