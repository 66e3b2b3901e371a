"""The command that lists tool calls."""

import click

from harness import api
from harness.base import clock
from harness.base.shapes import TOOK_EFFECT
from harness.cli import common
from harness.cli.common import example, json_option, session_option
from harness.session import audit as audit_log
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session, all_sessions
from harness.session.shapes import Call

_SHOWN = 50
_HEADINGS = ("Time (UTC)", "Session", "Tool", "Decision", "Outcome", "Summary")


@click.command(epilog=example("audit --since 24h --failed"))
@session_option
@click.option("--since", metavar="WHEN", help="Such as 30m, 7d, yesterday or 2026-12-01.")
@click.option("--tool", metavar="NAME", help="Just this tool's calls.")
@click.option("--failed", is_flag=True, help="Just calls that failed, were denied or were refused.")
@click.option(
    "--limit", type=click.IntRange(1), help=f"Just the latest so many; {_SHOWN} by default, except with --json."
)
@click.option("--all", "everything", is_flag=True, help="Every call that matches.")
@json_option
def audit(
    session_id: str | None,
    since: str | None,
    tool: str | None,
    failed: bool,
    as_json: bool,
    limit: int | None = None,
    everything: bool = False,
) -> None:
    """List tool calls with our decision and their outcome."""
    project = common.project()
    cutoff = clock.since(since) if since else ""
    sessions = [api.find_session(project, session_id)] if session_id else all_sessions(project)
    calls = [call for call in _calls_in_order(sessions) if _matches(call, cutoff, tool, failed)]
    if as_json:
        common.echo_json(calls[-limit:] if limit else calls)
        return
    shown = calls if everything else calls[-(limit or _SHOWN) :]
    common.table(_HEADINGS, map(_row, shown), "No call matches.")
    if len(shown) < len(calls):
        common.echo(f"The latest {len(shown):,} of {len(calls):,} calls. --all or --limit N shows more.")


def _calls_in_order(sessions: list[Session]) -> list[Call]:
    calls: list[Call] = []
    for session in sessions:
        catch_up_if_writable(session)
        calls += audit_log.calls(session)
    return sorted(calls, key=lambda call: call["ts"])


def _matches(call: Call, cutoff: str, tool: str | None, only_failed: bool) -> bool:
    if call["ts"] < cutoff:
        return False
    if tool and call["tool"].lower() != tool.lower():
        return False
    return not only_failed or call["outcome"] not in (*TOOK_EFFECT, None)


def _row(call: Call) -> tuple[object, ...]:
    subagent_mark = "+" if call["agent"] else ""
    return (
        clock.to_the_minute(call["ts"]),
        call["session"][-8:] + subagent_mark,
        call["tool"],
        call["decision"],
        call["outcome"] or "unknown",
        call["summary"],
    )
