"""Commands about sessions."""

import sys

import click

from harness import hosts
from harness.base import clock, jsonl
from harness.base.errors import UsageError
from harness.base.text import one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.project import paths as projects
from harness.project import slots
from harness.session import allowance, lookup, notes, overview
from harness.session import audit as audit_log
from harness.session import budget as budgets
from harness.session import scratchpad as pads
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session, all_sessions


@click.command(epilog=example("status"))
@session_option
@json_option
def status(session_id: str | None, as_json: bool) -> None:
    """Show a session's scratchpad, recall allowance and budget."""
    project = common.project()
    session, settings = lookup.choose(project, session_id), slots.current(project)
    facts, left = overview.of(session, settings), allowance.left(session)
    pad, now = pads.render(pads.sections(session, catch_up_if_writable(session))), budgets.of_session(session, settings)
    if as_json:
        shown = {"session": session.id, "host": session.host, "paused": project.paused, "marker": facts["marker"]}
        return common.echo_json(shown | {"scratchpad": pad, "recall_left": left, "budget": now.as_json()})
    echo(" ".join(filter(None, ["Session", session.id, session.host and f"on {session.host}", facts["marker"]])))
    if project.paused:
        echo("The hooks are paused.")
    echo(f"Budget: {now.in_words()}\nRecall: {left['body']} of 3 fetches and {left['search']} of 1 deep search left\n")
    return echo(pad.rstrip())


@click.command(epilog=example("scratchpad --next 'Add the row lock'"))
@click.option("--objective", help="The current objective.")
@click.option("--last", help="The last step taken.")
@click.option("--next", "next_step", help="The next step.")
@click.option("--blocker", "blockers", multiple=True, help="A blocker or an open question. '' clears them.")
@click.option("--context", multiple=True, help="A fact that bears on the next decision; 3 at most. '' clears them.")
@session_option
@json_option
def scratchpad(
    objective: str | None,
    last: str | None,
    next_step: str | None,
    blockers: tuple[str, ...],
    context: tuple[str, ...],
    session_id: str | None,
    as_json: bool,
) -> None:
    """Write sections of the session's scratchpad, or print it."""
    if len(context) > pads.MOST_CONTEXT:
        raise UsageError(
            f"The scratchpad holds {pads.MOST_CONTEXT} context bullets at most. `harness remember` keeps more."
        )
    session = lookup.choose(common.project(), session_id)
    single = {"objective": objective, "last": last, "next": next_step}
    given = {name: [text] for name, text in single.items() if text is not None}
    given |= {name: list(texts) for name, texts in (("blockers", blockers), ("context", context)) if texts}
    if given:
        notes.write(session, given)
    sections = pads.sections(session, catch_up_if_writable(session))
    if as_json:
        return common.echo_json({"session": session.id, **sections})
    return echo("Scratchpad saved." if given else pads.render(sections).rstrip())


@click.command(epilog=example("budget"))
@click.argument("transcript", required=False, type=common.EXISTING_FILE)
@session_option
@json_option
def budget(transcript: str | None, session_id: str | None, as_json: bool) -> None:
    """Show context use against the point at which the host compacts."""
    if transcript:
        found = common.find_project()
        now = budgets.of_transcript(found, slots.current(found) if found else {}, transcript)
    else:
        session = lookup.choose(common.project(), session_id)
        catch_up_if_writable(session, seconds=1)
        now = budgets.of_session(session, slots.current(session.project))
    return common.echo_json(now.as_json()) if as_json else echo(now.in_words())


@click.command(epilog=example("statusline"))
def statusline() -> None:
    """Print budget and objective in one line, for a host's status line.

    It reads the host's JSON on standard input. The slot `statusline` wires it.
    """
    payload = {} if sys.stdin.isatty() else jsonl.parse(sys.stdin.buffer.read()) or {}
    event = hosts.payloads(hosts.STATUS_LINE_HOST).read(payload)
    project = projects.find(event.cwd)
    session = project and (Session(project, event.session) if event.session else lookup.latest(project))
    if not project or not session or project.paused:
        return echo("harness is paused" if project and project.paused else "")
    if event.session:  # it follows a change of model at once, which no hook does
        told = {"host": event.host, "transcript": event.transcript, "model": event.model, "window": event.window}
        session.read("session").update({key: value for key, value in told.items() if value})
    summary = catch_up_if_writable(session, seconds=0.3)
    objective = one_line(" ".join(pads.sections(session, summary)["objective"]), 70)
    return echo(" · ".join(filter(None, [budgets.of_session(session, slots.current(project)).in_brief(), objective])))


@click.command(epilog=example("sessions"))
@json_option
def sessions(as_json: bool) -> None:
    """List the sessions, newest first."""
    project = common.project()
    settings = slots.current(project)
    rows = [overview.of(session, settings) for session in overview.newest_first(project)]
    if as_json:
        return common.echo_json(rows)
    cells = (
        (
            row["id"][-8:],
            clock.to_the_minute(row["updated"]),
            row["host"],
            one_line(row["branch"] or "", 24),
            row["calls"],
            f"{row['tokens']:,} {row['confidence']}",
            row["compactions"],
            f"{one_line(row['objective'], 70)} {row['marker']}",
        )
        for row in rows
    )
    headings = ("Id ends", "Active (UTC)", "Host", "Branch", "Calls", "Tokens", "Compactions", "Objective")
    return common.table(headings, cells, "There is no session yet. Work in a host, or run `harness import`.")


@click.command(epilog=example("audit --since 24h --failed"))
@session_option
@click.option("--since", metavar="WINDOW", help="Such as 30m, 24h or 7d.")
@click.option("--tool", metavar="NAME", help="Just this tool's calls.")
@click.option("--failed", is_flag=True, help="Just calls that failed, were denied or were refused.")
@json_option
def audit(session_id: str | None, since: str | None, tool: str | None, failed: bool, as_json: bool) -> None:
    """List tool calls with our decision and their outcome."""
    project, cutoff = common.project(), clock.ago(clock.window_seconds(since)) if since else ""
    calls = []
    for session in [lookup.named(project, session_id)] if session_id else all_sessions(project):
        catch_up_if_writable(session)
        calls += [call for call in audit_log.calls(session) if call["ts"] >= cutoff]
    calls = [call for call in calls if not tool or call["tool"].lower() == tool.lower()]
    calls = sorted(
        (call for call in calls if not failed or call["outcome"] not in ("ok", None)), key=lambda call: call["ts"]
    )
    if as_json:
        return common.echo_json(calls)
    cells = (
        (
            clock.to_the_minute(c["ts"]),
            c["session"][-8:] + "+" * bool(c["agent"]),
            c["tool"],
            c["decision"],
            c["outcome"] or "unknown",
            c["summary"],
        )
        for c in calls
    )
    return common.table(("Time (UTC)", "Session", "Tool", "Decision", "Outcome", "Summary"), cells, "No call matches.")
