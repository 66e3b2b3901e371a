"""Commands that list the sessions, tell one's story, carry one on, and list their calls."""

import os
import shutil
import sys
from typing import get_args

import click

from harness import api, hosts
from harness.api.past import leave_story
from harness.base import HarnessError, clock, one_line
from harness.cli import common, spanning, totals
from harness.cli.common import echo, example, json_option, session_option
from harness.project import typed_paths
from harness.session import branch_story, now, story, telling
from harness.session.catch_up import catch_up_all, catch_up_if_writable
from harness.session.totals import Grouping
from harness.store import record as records
from harness.store import steps

_HEADINGS = ("Id ends", "State", "Active", "Host", "Worktree", "Branch", "Input", "Cache", "Output", "Title")
_GROUPINGS = click.Choice(get_args(Grouping), case_sensitive=False)
_USUAL_WIDTH = 120
_TABLE_WIDTH = 150
_LEAST_WIDTH = 40
_CALLS_SHOWN = 50
_NONE_YET = "There is no session yet. Work in a host, or run `harness import`."


@click.command(epilog=example("sessions --since 7d", "sessions --file src/cart.py", "sessions --by day --since monday"))
@click.option("--since", metavar="WHEN", help="Active since then, such as 7d, yesterday or 2026-12-01.")
@click.option("--until", metavar="WHEN", help="Active by then. A day counts whole.")
@click.option("--file", metavar="PATH", help="Just those that edited this file, folder or glob.")
@click.option("--branch", metavar="NAME", help="Just those on this branch.")
@click.option("--host", type=common.HOST, help="Just those of this host.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Just the newest N.")
@click.option("--by", type=_GROUPINGS, help="Give totals of tokens and money.")
@spanning.all_option
@json_option
def sessions(limit: int | None, by: Grouping | None, spans: bool, **wanted: str | None) -> None:
    """List the sessions, live ones first: what each is doing, and has spent."""
    empty = "No session matches." if any(wanted.values()) else _NONE_YET
    project = None if spans and spanning.is_allowed() else common.project()
    if project and wanted["file"]:
        wanted["file"] = typed_paths.pattern(project, wanted["file"])
    if by:
        if project:
            found = api.totals(project, by, **wanted)
        else:
            found = totals.of_all(spanning.of_each_project(lambda each: api.totals(each, by, **wanted)), by)
        common.report(found[:limit], totals.in_lines(found, by, limit) if found else empty)
    elif project:
        _show(api.sessions(project, skip=0, limit=limit, **wanted), empty)
    else:
        by_root = spanning.of_each_project(lambda each: api.sessions(each, skip=0, limit=limit, **wanted))
        _show_of_all(list(by_root), limit)


def _show(overviews: list[api.ListedSession], empty: str) -> None:
    common.echo_json(overviews)
    if overviews and _is_narrow():
        echo("\n".join(_short_lines(overview, _worktree(overview)) for overview in overviews))
    else:
        common.table(_HEADINGS, map(_row, overviews), empty)


def _show_of_all(by_root: list[tuple[str, list[api.ListedSession]]], limit: int | None) -> None:
    found = {(root, overview["id"]): (root, overview) for root, overviews in by_root for overview in overviews}
    newest = sorted(found.values(), key=lambda each: now.rank(each[1]), reverse=True)[:limit]
    common.echo_json([{**overview, "project": root} for root, overview in newest])
    if newest and _is_narrow():
        for root, overview in newest:
            echo(_short_lines(overview, spanning.shown(overview["worktree"] or root)))
    else:
        rows = [(*_row(overview)[:5], spanning.shown(root), _title(overview)) for root, overview in newest]
        common.table((*_HEADINGS[:5], "Project", "Title"), rows, "No session matches.")


def _columns() -> int:
    return max(shutil.get_terminal_size((_USUAL_WIDTH, 0)).columns, _LEAST_WIDTH)


def _is_narrow() -> bool:
    """Return whether this is a terminal on which a table would leave the title no room."""
    return sys.stdout.isatty() and _columns() < _TABLE_WIDTH


def _short_lines(overview: api.ListedSession, place: str) -> str:
    width = _columns()
    lead = f"{overview['id'][-8:]:<8}  "
    first = f"{clock.to_the_minute(overview['updated'])} {overview['title']}"
    where = [overview["host"], place, one_line(overview["branch"] or "", 16)]
    facts = " · ".join(filter(None, [overview["state"], *where, telling.spent_in_words(overview)]))
    below = [" " * len(lead) + one_line(text, width - len(lead)) for text in (facts, _awaited(overview)) if text]
    return "\n".join([lead + one_line(first, width - len(lead)), *below])


def _row(overview: api.ListedSession) -> tuple[object, ...]:
    return (
        overview["id"][-8:],
        overview["state"],
        clock.to_the_minute(overview["updated"]),
        overview["host"],
        _worktree(overview),
        one_line(overview["branch"] or "", 16),
        *_token_cells(overview),
        f"{_title(overview)} {overview['marker']}",
    )


def _worktree(overview: api.ListedSession) -> str:
    return one_line(os.path.basename(overview["worktree"] or ""), 20)


def _title(overview: api.ListedSession) -> str:
    return " · ".join(filter(None, [overview["title"], _awaited(overview)]))


def _awaited(overview: api.ListedSession) -> str:
    if overview["waiting_for"] == "permission":
        return f"Needs permission: {overview['waiting_on'] or 'see its screen'}"
    if overview["waiting_for"] == "question" or overview["waiting_on"]:
        return f"Asks: {overview['waiting_on'] or 'see its screen'}"
    return ""


def _token_cells(overview: api.Overview) -> list[str]:
    split = [overview["tokens_input"], overview["tokens_cache"], overview["tokens_output"]]
    mark = "≥" if overview["at_least"] else ""
    if known := [mark + telling.short_count(count) for count in split if count is not None]:
        return known
    if not overview["tokens"]:
        return ["", "", ""]
    return [f"{telling.short_count(overview['tokens'])} in all", overview["confidence"], ""]


@click.command(epilog=example("show 1a2b3c4d", "show --branch feat/refunds"))
@click.argument("reference", metavar="[SESSION]", required=False)
@click.option("--branch", metavar="NAME", help="Tell this branch's story instead, across sessions, as Markdown.")
@click.option("--all", "whole", is_flag=True, help="Every prompt, file, commit and failure, however long that gets.")
@json_option
def show(reference: str | None, branch: str | None, whole: bool) -> None:
    """Tell a session's story: what was asked, done and left.

    Inside an agent's session it counts as a fetch.
    """
    if bool(reference) == bool(branch):
        raise api.UsageError("Give either a session's id or --branch NAME. `harness sessions` lists both.")
    project = spanning.project_with(reference) if reference else common.project()
    caller = common.calling_session(project)
    if branch:
        whole_branch = api.branch_story(project, caller, branch)
        words = branch_story.quoted(whole_branch) if caller else branch_story.markdown(whole_branch)
        common.report(whole_branch, words)
        return
    told = api.story(project, caller, reference or "")
    common.echo_json(told)
    if caller:
        echo(telling.quoted(told))
    else:
        shown = told if whole else story.abridged(told, story.SCREENFUL)
        echo("\n".join(telling.lines(shown, _columns(), whole=whole)))
        if shown != told:
            echo(f"\n`harness show {told['id'][-8:]} --all` leaves nothing out.")


@click.command("continue", epilog=example("continue 1a2b3c4d", f"continue 1a2b3c4d --in {hosts.NAMES[-1]}"))
@click.argument("reference", metavar="SESSION")
@click.argument("host_arguments", metavar="[-- FOR THE HOST]", nargs=-1)
@click.option("--in", "host", type=common.HOST, help="By default, its own host.")
def continue_command(reference: str, host_arguments: tuple[str, ...], host: str | None) -> None:
    """Start a host on a past session.

    Its own host resumes it. Another, or one that has deleted the transcript, starts a new session that is given the
    scratchpad and the story.
    """
    project = common.project()
    way = api.continuation(project, common.calling_session(project), reference, host=host)
    facts = hosts.facts(way["host"])
    executable = shutil.which(facts.EXECUTABLE)
    if not executable:
        raise HarnessError(f"`{facts.EXECUTABLE}` is not on your PATH. Install it, or choose another host with --in.")
    if way["carried"]:
        leave_story(project, way["host"], way["carried"])
        echo(f"Starting a new {facts.TITLE} session, which is given that one's scratchpad and story.", err=True)
    else:
        echo(f"Resuming it in {facts.TITLE}.", err=True)
    sys.stderr.flush()
    executable = os.path.abspath(executable)
    os.chdir(way["folder"])
    os.execve(executable, [*way["command"], *host_arguments], {**os.environ, "PWD": way["folder"]})


@click.command(epilog=example("audit --since 24h --failed"))
@session_option
@click.option("--since", metavar="WHEN", default="", help="Such as 30m, 7d, yesterday or 2026-12-01.")
@click.option("--tool", metavar="NAME", default="", help="Just this tool's calls.")
@click.option("--failed", is_flag=True, help="Just calls that failed, were denied or were refused.")
@click.option(
    "--limit", type=click.IntRange(1), help=f"Just the latest so many; {_CALLS_SHOWN} by default, except with --json."
)
@click.option("--all", "everything", is_flag=True, help="Every call that matches.")
@json_option
def audit(session_id: str | None, since: str, tool: str, failed: bool, limit: int | None, everything: bool) -> None:
    """List tool calls with our decision and their outcome."""
    project = common.project()
    session = api.find_session(project, session_id) if session_id else None
    wanted = steps.CallFilter(session.id if session else "", since and clock.since(since), tool, failed)
    if session:
        catch_up_if_writable(session)
    else:
        catch_up_all(project)
    record = records.of(project)
    if common.wants_json():
        common.echo_json(steps.calls(record, wanted, limit))
        return
    shown = steps.calls(record, wanted, None if everything else limit or _CALLS_SHOWN)
    common.table(("Time", "Session", "Tool", "Decision", "Outcome", "Summary"), map(_cells, shown), "No call matches.")
    if len(shown) < (matching := steps.count_calls(record, wanted)):
        echo(f"The latest {len(shown):,} of {matching:,} calls. --all or --limit N shows more.")


def _cells(call: steps.Call) -> tuple[object, ...]:
    time = clock.to_the_minute(call["ts"])
    session = call["session"][-8:] + ("+" if call["agent"] else "")
    return time, session, call["tool"], call["decision"], call["outcome"] or "unknown", call["summary"]
