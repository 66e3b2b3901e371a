"""The command that brings in earlier transcripts."""

import time

import click

from harness.base import when
from harness.base.text import counted
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.project import slots
from harness.project.paths import Project
from harness.project.shapes import Slots


@click.command("import", epilog=example("import --since 30d"))
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=common.EXISTING_FILE)
@click.option(
    "--since", default="90d", show_default=True, metavar="WHEN", help="How far back to look: a span or a date."
)
@json_option
def import_command(paths: tuple[str, ...], since: str, as_json: bool) -> None:
    """Bring in this project's earlier transcripts. Safe to repeat."""
    from harness.insight import history

    project = common.project()
    now = time.time()
    seconds = now - when.start_of(since, now)
    transcripts = list(paths) or history.transcripts_of(project, seconds)
    fold_in(project, slots.current(project), transcripts, as_json=as_json)


def fold_in(project: Project, settings: Slots, paths: list[str], *, as_json: bool) -> None:
    """Import the transcripts, with a progress bar on a terminal, and print what came of it."""
    from harness.insight import history

    counts = history.fold_in(project, settings, paths, lambda items: common.progress(items, "Importing"))
    if as_json:
        common.echo_json(counts)
        return
    if not paths:
        echo("The hosts hold no transcript of this project from that time.")
        return
    clauses = [
        f"Imported {counted(counts['sessions'], 'session')} and wrote {counted(counts['snapshots'], 'snapshot')}"
    ]
    if counts["unchanged"]:
        clauses.append(f"{counts['unchanged']} had nothing new")
    if counts["subagents"]:
        clauses.append(f"left out {counts['subagents']} of subagents")
    echo("; ".join(clauses) + ".")
