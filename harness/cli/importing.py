"""The command that brings in earlier transcripts."""

import time
from collections import Counter
from typing import TYPE_CHECKING

import click

from harness.base import counted, when
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.project import Project, Slots, slots

if TYPE_CHECKING:
    from harness.insight.importing import Imported, Reason

_REASONS: "dict[Reason, str]" = {
    "subagent": "of subagents whose parent's transcript is not among them",
    "compressed": "compressed; unpack with `zstd -d` or `gunzip`, and import again",
    "older": "older than the time asked for; `--since` goes further back",
    "other_project": "of other projects",
    "unreadable": "empty or unreadable",
    "forgotten": "of sessions that you had harness forget",
}


@click.command("import", epilog=example("import --since 30d"))
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=common.EXISTING_FILE)
@click.option(
    "--since", default="90d", show_default=True, metavar="WHEN", help="How far back to look: a span or a date."
)
@json_option
def import_command(paths: tuple[str, ...], since: str, as_json: bool) -> None:
    """Bring in this project's earlier transcripts. Safe to repeat."""
    from harness.insight import importing

    project = common.project()
    now = time.time()
    seconds = now - when.start_of(since, now)
    found = importing.Found(list(paths)) if paths else importing.search_hosts(project, seconds)
    fold_in(project, slots.current(project), found.sessions + found.subagents, as_json=as_json, left_out=found.left_out)


def fold_in(
    project: Project, settings: Slots, paths: list[str], *, as_json: bool, left_out: "Counter[Reason] | None" = None
) -> None:
    """Import the transcripts, with a progress bar on a terminal, and print what came of it and of those left out."""
    from harness.insight import importing

    counts = importing.fold_in(project, settings, paths, lambda items: common.progress(items, "Importing"))
    counts["left_out"] = dict(Counter(counts["left_out"]) + Counter(left_out))
    if as_json:
        common.echo_json(counts)
        return
    echo(_outcome(counts) if paths else "The hosts hold no transcript of this project from that time.")
    if counts["left_out"]:
        echo(f"Left out {counted(sum(counts['left_out'].values()), 'file')}:")
    for reason, number in counts["left_out"].items():
        echo(f"  {number} {_REASONS[reason]}")
    if counts["unreadable_rows"]:
        echo(f"Could not read {counted(counts['unreadable_rows'], 'row')}. `harness doctor` says where.")


def _outcome(counts: "Imported") -> str:
    clauses = [
        f"Imported {counted(counts['sessions'], 'session')} and wrote {counted(counts['snapshots'], 'snapshot')}"
    ]
    if counts["unchanged"]:
        clauses.append(f"{counts['unchanged']} had nothing new")
    if counts["joined"]:
        clauses.append(f"took in the work of {counted(counts['joined'], 'subagent')}")
    return "; ".join(clauses) + "."
