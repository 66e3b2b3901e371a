"""Commands that log the outcomes of skills and show their pass rates."""

import click

from harness import api
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.insight import pass_rates
from harness.session import lookup


@click.command(epilog=example("log tdd --phase red --status pass"))
@click.argument("skill")
@click.option("--phase", required=True)
@click.option(
    "--status",
    required=True,
    type=click.Choice(list(pass_rates.STATUSES), case_sensitive=False),
    metavar="pass|fail|skip",
)
@click.option("--message", default="")
@click.option("--duration-ms", type=click.IntRange(0))
@session_option
def log(skill: str, phase: str, status: str, message: str, duration_ms: int | None, session_id: str | None) -> None:
    """Record how one phase of a skill went."""
    project = common.project()
    # Any id will do here, since a skill may run where no hook has seen its session.
    session = lookup.named_or_new(project, session_id) if session_id else common.calling_session(project)
    api.log(project, session, skill, phase=phase, status=status, message=message, duration_ms=duration_ms)
    echo("Logged.")


@click.command("pass-rate", epilog=example("pass-rate tdd --window 24h"))
@click.argument("skill", required=False)
@click.option("--window", default=pass_rates.DEFAULT_WINDOW, show_default=True, help="Such as 1h30m, 7d or a date.")
@json_option
def pass_rate(skill: str | None, window: str, as_json: bool) -> None:
    """Show how often a skill, or each skill, passes."""
    project = common.project()
    if skill:
        _show_one(project, skill, window, as_json)
    else:
        _show_all(project, window, as_json)


def _show_one(project: api.Project, skill: str, window: str, as_json: bool) -> None:
    rate = pass_rates.of_skill(project, skill, window)
    if as_json:
        common.echo_json(rate)
    else:
        echo(pass_rates.in_words(rate))


def _show_all(project: api.Project, window: str, as_json: bool) -> None:
    rates = list(pass_rates.by_skill(project, window).values())
    if as_json:
        common.echo_json(rates)
    else:
        rows = [(rate["skill"], pass_rates.ratio(rate), rate["skip"]) for rate in rates]
        common.table(("Skill", f"Pass rate ({window})", "Skipped"), rows, f"no data (window: {window})")
