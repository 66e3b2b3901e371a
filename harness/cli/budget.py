"""Commands that show context use."""

import sys

import click

from harness import hosts
from harness.base import jsonl
from harness.base.text import one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.hosts.events import Event
from harness.project import everywhere, slots
from harness.session import budget as budgets
from harness.session import lookup, scratchpad
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session


@click.command(epilog=example("budget"))
@click.argument("transcript", required=False, type=common.EXISTING_FILE)
@session_option
@json_option
def budget(transcript: str | None, session_id: str | None, as_json: bool) -> None:
    """Show context use against the point at which the host compacts."""
    context_use = _of_transcript(transcript) if transcript else _of_session(session_id)
    common.report(context_use.as_json(), context_use.in_words(), as_json)


def _of_transcript(path: str) -> budgets.Budget:
    project = common.find_project()
    settings = slots.current(project) if project else None
    return budgets.of_transcript(project, settings, path)


def _of_session(session_id: str | None) -> budgets.Budget:
    project = common.project()
    session = common.chosen_session(project, session_id)
    catch_up_if_writable(session, seconds=1)
    return budgets.of_session(session, slots.current(project))


@click.command(epilog=example("statusline"))
def statusline() -> None:
    """Print budget and objective in one line, for a host's status line.

    It reads the host's JSON on standard input. The slot `statusline` wires it.
    """
    payload = None if sys.stdin.isatty() else jsonl.parse(sys.stdin.buffer.read())
    event = hosts.payloads(hosts.STATUS_LINE_HOST).read(payload or {})
    echo(_status_line(event))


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
    sections = scratchpad.sections(session, catch_up_if_writable(session, seconds=0.3))
    objective = one_line(" ".join(sections["objective"]), 70)
    context_use = budgets.of_session(session, slots.current(project)).in_brief()
    return f"{context_use} · {objective}" if objective else context_use
