"""Times every registered command against `python -c "import json"`: python -m harness.test_bed.benchmark"""

import sys

import click

from harness import hosts
from harness.test_bed.bench import data, measure, report, rows
from harness.test_bed.script import Failure


@click.command()
@click.option("--row", "row_names", multiple=True, type=click.Choice(rows.NAMES), help="Just this row.")
@click.option("--size", "size_names", multiple=True, type=click.Choice(list(data.SIZES)), help="Just this size.")
@click.option("--host", "host_names", multiple=True, type=click.Choice(hosts.NAMES), help="Just this host.")
@click.option("--rounds", default=15, type=click.IntRange(min=1), show_default=True, help="Runs for each figure.")
@click.option("--hooks-only", is_flag=True, help="Leave out the second table, as --row, --size and --host do.")
def main(
    row_names: tuple[str, ...], size_names: tuple[str, ...], host_names: tuple[str, ...], rounds: int, hooks_only: bool
) -> None:
    """Print the tables of docs/performance.md. Exits 1 if a target is missed."""
    click.echo(report.machine() + "\n")
    try:
        figures = measure.hooks(
            row_names or rows.NAMES, size_names or list(data.SIZES), host_names or hosts.USUAL, rounds
        )
        click.echo(report.of_hooks(figures))
        is_met = report.meets_targets(figures)
        if not any((hooks_only, row_names, size_names, host_names)):
            at_scale = measure.reports()
            transcript_mb, peak_mb = measure.import_peak()
            click.echo(f"\n{report.of_reports(at_scale)} {report.of_import(transcript_mb, peak_mb)}")
            is_met = is_met and at_scale.meet_targets() and peak_mb <= report.IMPORT_MEMORY_TARGET
    except Failure as failure:
        raise click.ClickException(str(failure)) from failure
    if not is_met:
        sys.exit(1)


if __name__ == "__main__":
    main()
