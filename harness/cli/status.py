"""Commands about where one session's work and context stand."""

import sys

import click

from harness import api, hosts
from harness.api import working
from harness.base import HarnessError, jsonl, one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.guard import rule_book
from harness.hosts.events import Event
from harness.project import everywhere, slots
from harness.session import Session, allowance, lookup, scratchpad
from harness.session import budget as budgets
from harness.session.catch_up import catch_up_if_writable


@click.command(epilog=example("status"))
@session_option
@json_option
def status(session_id: str | None) -> None:
    """Show a session's scratchpad, recall allowance and budget."""
    project = common.project()
    hooks_off = rule_book.hooks_off(project)
    try:
        found = api.status(project, common.chosen_session(project, session_id))
    except HarnessError:
        common.warn(rule_book.hooks_off_in_words(hooks_off))  # it may be why there is no session
        raise
    overview = found["overview"]
    left = found["recall_left"]
    facts = {"session": overview["id"], "host": overview["host"], "paused": found["paused"]}
    state = {"scratchpad": found["scratchpad"], "recall_left": left, "budget": found["budget"]}
    common.echo_json({**facts, "marker": overview["marker"], **state, "hooks_off": hooks_off})
    host = overview["host"] and f"on {overview['host']}"
    echo(" ".join(filter(None, ["Session", overview["id"], host, overview["marker"]])))
    if found["paused"]:
        echo("The hooks are paused.")
    for sentence in rule_book.hooks_off_in_words(hooks_off):
        echo(sentence, colour="yellow")
    echo(f"Budget: {found['budget_in_words']}")
    fetches = allowance.in_words(project, "body")
    searches = allowance.in_words(project, "search")
    echo(f"Recall: {left['body']} of {fetches} and {left['search']} of {searches} left\n")
    echo(found["scratchpad"].rstrip())


@click.command("scratchpad", epilog=example("scratchpad --next 'Add the row lock'"))
@click.option("--objective", help="The current objective.")
@click.option("--last", help="The last step taken.")
@click.option("--next", "next_step", help="The next step.")
@click.option("--blocker", "blockers", multiple=True, help="A blocker or an open question. '' clears them.")
@click.option("--context", multiple=True, help="A fact that bears on the next decision; 3 at most. '' clears them.")
@session_option
@json_option
def scratchpad_command(
    blockers: tuple[str, ...], context: tuple[str, ...], session_id: str | None, **texts: str | None
) -> None:
    """Write sections of the session's scratchpad, or print it."""
    working.check_context(context)  # a wrong call is told before a missing project or session
    project = common.project()
    session = common.chosen_session(project, session_id)
    pad = api.scratchpad(project, session, blockers=blockers or None, context=context or None, **texts)
    text = "Scratchpad saved." if pad["saved"] else pad["text"].rstrip()
    common.report({"session": session.id} | pad["sections"], text)


@click.command(epilog=example("budget"))
@click.argument("transcript", required=False, type=common.EXISTING_FILE)
@session_option
@json_option
def budget(transcript: str | None, session_id: str | None) -> None:
    """Show context use against the point at which the host compacts."""
    if transcript:
        project = common.find_project()
        context_use = budgets.of_transcript(project, slots.current(project) if project else None, transcript)
    else:
        project = common.project()
        session = common.chosen_session(project, session_id)
        catch_up_if_writable(session, seconds=1)
        context_use = budgets.of_session(session, slots.current(project))
    common.report(context_use.as_json(), context_use.in_words())


@click.command(epilog=example("statusline"))
def statusline() -> None:
    """Print budget and objective in one line, for a host's status line.

    It reads the host's JSON on standard input. The slot `statusline` wires it.
    """
    payload = None if sys.stdin.isatty() else jsonl.parse(sys.stdin.buffer.read())
    echo(_status_line(hosts.payloads(hosts.STATUS_LINE_HOST).read(payload or {})))


def _status_line(event: Event) -> str:
    project = everywhere.find(event.cwd)
    if not project:
        return ""
    if project.paused:
        return "harness is paused"
    session = Session(project, event.session) if event.session else lookup.latest(project)
    if not session:
        return ""
    if event.session:
        session.assume(event)  # the line follows a change of model at once, which no hook does
    objective = one_line(scratchpad.title(session, catch_up_if_writable(session, seconds=0.3)), 70)
    context_use = budgets.of_session(session, slots.current(project)).in_brief()
    return f"{context_use} · {objective}" if objective else context_use
