"""The command that brings in earlier transcripts."""

import time
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import click

from harness import hosts
from harness.base import HarnessError, counted, when
from harness.cli import common, spanning
from harness.cli.common import echo, example, json_option
from harness.insight import importing
from harness.insight.importing import Found, Imported, Reason
from harness.project import USER_FOLDER, Project, say, slots

T = TypeVar("T")

_REASONS: dict[Reason, str] = {
    "subagent": "of subagents whose parent's transcript is not among them",
    "compressed": "compressed; unpack with `zstd -d` or `gunzip`, and import again",
    "older": "older than the time asked for; `--since` goes further back",
    "other_project": "of other projects",
    "unreadable": "empty or unreadable",
    "forgotten": "of sessions that you had harness forget",
}


@click.command("import", epilog=example("import --since 30d", "import --all"))
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=common.EXISTING_FILE)
@click.option("--since", metavar="WHEN", help="How far back to look: a span or a date. Without --all, 90d by default.")
@click.option("--all", "spans", is_flag=True, help="For every repository that the hosts have sessions of.")
@json_option
def import_command(paths: tuple[str, ...], since: str | None, spans: bool) -> None:
    """Bring in this project's earlier transcripts. Safe to repeat."""
    if spans and paths:
        raise click.UsageError("--all finds the transcripts itself, so it takes no FILE.")
    now = time.time()
    seconds = now - when.start_of("90d" if since is None else since, now)
    if spans and spanning.is_allowed():
        _import_all(seconds if since else float("inf"))
        return
    project = common.project()
    chosen = list(paths)
    left_out: Counter[Reason] = Counter()
    if not paths:
        (found,), left_out = importing.search_hosts(project, seconds)
        chosen = found.paths
    counts = _fold_in(project, chosen)
    counts["left_out"] = dict(Counter(counts["left_out"]) + left_out)
    common.echo_json(counts)
    echo(_outcome(counts) if chosen else "The hosts hold no transcript of this project from that time.")
    _show_left_out(counts["left_out"])
    if counts["unreadable_rows"]:
        echo(f"Could not read {counted(counts['unreadable_rows'], 'row')}. `harness doctor` says where.")


def _import_all(seconds: float) -> None:
    found, left_out = importing.search_hosts(None, seconds)
    by_root = _of_each(found, lambda each: _fold_in(each.project, each.paths))
    common.echo_json([{**counts, "project": root} for root, counts in by_root])
    for root, counts in by_root:
        echo(f"{spanning.shown(root)}: {_outcome(counts)}")
        left_out.update(counts["left_out"])
    if not found:
        echo("The hosts hold no transcript of any repository from that time.")
    _show_left_out(
        left_out, _REASONS | {"other_project": "of folders that are gone, excluded, paused or no repository"}
    )


def fill_at_init(only: Project | None, *, asks: bool) -> None:
    """Import what is new to this project or to all, of any age that history keeps, and say what can now be asked."""
    if not only and hosts.calling_sessions():  # an agent gets nothing of other projects, nor their names
        echo("To bring in earlier sessions, run `harness import --all` in a terminal.")
        return
    found = _of_each(importing.search_hosts(only, float("inf"))[0], importing.due_at_init)
    due = [each for _, each in found if each.sessions]
    if not due:
        return
    total = counted(sum(len(each.sessions) for each in due), "earlier session")
    whose = "this project" if only else counted(len(due), "repository", "repositories")
    echo("\n" + say("history.importing", sessions=total, whose=whose, folder=USER_FOLDER))
    if asks and not click.confirm("Import them?", default=True):
        return
    imported = _of_each(due, lambda each: _fold_in(each.project, each.paths))
    for root, counts in imported:
        echo(f"Imported {counted(counts['sessions'], 'session')} of {spanning.shown(root)}.")
    if imported:
        echo(say("history.ask-now"))


def _of_each(found: list[Found], work: Callable[[Found], T]) -> list[tuple[str, T]]:
    """Return each project's root and result. One that cannot be read or written is named, and stops no other."""
    results = []
    for each in found:
        try:
            each.project.check_format()
            each.project.settle()
            results.append((each.project.main, work(each)))
        except (HarnessError, OSError) as error:
            common.warn([f"Imported nothing of {each.project.main}: {error}"])
    return results


def _fold_in(project: Project, paths: list[str]) -> Imported:
    return importing.fold_in(project, slots.current(project), paths, lambda items: common.progress(items, "Importing"))


def _show_left_out(left_out: dict[Reason, int], reasons: dict[Reason, str] = _REASONS) -> None:
    if left_out:
        echo(f"Left out {counted(sum(left_out.values()), 'file')}:")
    for reason, number in left_out.items():
        echo(f"  {number} {reasons[reason]}")


def _outcome(counts: Imported) -> str:
    clauses = [
        f"Imported {counted(counts['sessions'], 'session')} and wrote {counted(counts['snapshots'], 'snapshot')}"
    ]
    if counts["unchanged"]:
        clauses.append(f"{counts['unchanged']} had nothing new")
    if counts["joined"]:
        clauses.append(f"took in the work of {counted(counts['joined'], 'subagent')}")
    return "; ".join(clauses) + "."
