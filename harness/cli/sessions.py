"""The command that lists the sessions."""

import click

from harness import api
from harness.base import clock
from harness.base.text import one_line
from harness.cli import common
from harness.cli.common import example, json_option

_HEADINGS = ("Id ends", "Active (UTC)", "Host", "Branch", "Calls", "Tokens", "Compactions", "Objective")


@click.command(epilog=example("sessions"))
@json_option
def sessions(as_json: bool) -> None:
    """List the sessions, newest first."""
    overviews = api.sessions(common.project())
    if as_json:
        common.echo_json(overviews)
    else:
        empty = "There is no session yet. Work in a host, or run `harness import`."
        common.table(_HEADINGS, map(_row, overviews), empty)


def _row(overview: api.Overview) -> tuple[object, ...]:
    return (
        overview["id"][-8:],
        clock.to_the_minute(overview["updated"]),
        overview["host"],
        one_line(overview["branch"] or "", 24),
        overview["calls"],
        f"{overview['tokens']:,} {overview['confidence']}",
        overview["compactions"],
        f"{one_line(overview['objective'], 70)} {overview['marker']}",
    )
