"""Commands that measure the agent."""

import click

from harness.base import clock, jsonl
from harness.base.errors import HarnessError, UsageError
from harness.base.shapes import Json
from harness.base.text import counted
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.insight import pass_rates
from harness.project import slots
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session import lookup


@click.command("import", epilog=example("import --since 30d"))
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=common.EXISTING_FILE)
@click.option(
    "--since", default="90d", show_default=True, metavar="WINDOW", help="How far back to look in the hosts' folders."
)
@json_option
def import_command(paths: tuple[str, ...], since: str, as_json: bool) -> None:
    """Bring in this project's earlier transcripts. Safe to repeat."""
    from harness.insight import history

    project, seconds = common.project(), clock.window_seconds(since)
    fold_in(project, slots.current(project), list(paths) or history.transcripts_of(project, seconds), as_json=as_json)


def fold_in(project: Project, settings: Slots, paths: list[str], *, as_json: bool) -> None:
    from harness.insight import history

    counts = history.fold_in(project, settings, paths, lambda items: common.progress(items, "Importing"))
    if as_json:
        return common.echo_json(counts)
    if not paths:
        return echo("The hosts hold no transcript of this project from that time.")
    done = f"Imported {counted(counts['sessions'], 'session')} and wrote {counted(counts['snapshots'], 'snapshot')}"
    return echo(
        done
        + f"; {counts['unchanged']} had nothing new" * bool(counts["unchanged"])
        + f"; left out {counts['subagents']} of subagents" * bool(counts["subagents"])
        + "."
    )


@click.command(epilog=example("grade", "grade --compare host=claude host=codex", "grade --entries audit.jsonl"))
@click.argument("session_id", metavar="[SESSION]", required=False)
@click.option("--transcript", type=common.EXISTING_FILE, help="Grade a transcript of either host.")
@click.option("--entries", type=common.EXISTING_FILE, help="Grade CLEO audit entries.")
@click.option("--rubric", type=click.Choice(["coding", "cleo"]), help="cleo goes with --entries, coding with the rest.")
@click.option("--otel", type=common.EXISTING_FILE, help="Take the token count from this OTLP JSON export.")
@click.option("--compare", nargs=2, metavar="A B", help="Two sessions, or groups: host=, model= or branch=NAME.")
@click.option("--list", "listing", is_flag=True, help="List the saved grades.")
@json_option
def grade(
    session_id: str | None,
    transcript: str | None,
    entries: str | None,
    rubric: str | None,
    otel: str | None,
    compare: tuple[str, str] | None,
    listing: bool,
    as_json: bool,
) -> None:
    """Grade a session's working habits; by default the latest."""
    from harness.insight import grades

    if sum(map(bool, (session_id, transcript, entries, compare, listing))) > 1:
        raise UsageError("Give one of SESSION, --transcript, --entries, --compare and --list.")
    if otel and (compare or listing):
        raise UsageError("--otel goes with a single grade.")
    if listing:
        saved = jsonl.read(grades.history_file(common.project()))
        return _list([row for row in saved if rubric in (None, row.get("rubric"))], as_json)
    if rubric and (rubric == "cleo") != bool(entries):
        raise UsageError("The rubric cleo grades --entries FILE, and coding grades a session or --transcript FILE.")
    if compare:
        return _compare([grades.side(common.project(), reference) for reference in compare], as_json)
    if entries or transcript:
        result = grades.of_entries(entries) if entries else grades.of_transcript(str(transcript))
    else:
        result = grades.of_session(lookup.choose(common.project(), session_id))
    result = grades.with_otel(result, otel) if otel else result
    common.echo_json(result) if as_json else _show(result)
    try:
        return grades.save(project, result) if (project := common.find_project()) else None
    except (OSError, HarnessError) as error:
        raise HarnessError(f"The grade was not saved: {error}") from None


def _show(result: Json) -> None:
    echo(
        f"{result['letter']}  {result['totalScore']} / {result['maxScore']}  session {result['sessionId']}, "
        f"{counted(result['entryCount'], 'entry', 'entries')}"
    )
    for name, dimension in result["dimensions"].items():
        evidence = "; ".join(text for text in dimension["evidence"] if text not in result["flags"])
        echo(f"  {name:<21}{dimension['score']:>2} / {dimension['max']}  {evidence}".rstrip())
    per_thousand = f", {result['score_per_1k_tokens']:.3g} points per 1,000" if result["tokens"] else ""
    echo(f"Tokens: {result['tokens']:,} ({result['confidence']}){per_thousand}")
    for flag in result["flags"]:
        echo(f"- {flag}")


def _list(saved: list[Json], as_json: bool) -> None:
    if as_json:
        return common.echo_json(saved)
    rows = (
        (clock.to_the_minute(row.get("timestamp")), *map(row.get, ("letter", "totalScore", "rubric", "sessionId")))
        for row in saved
    )
    return common.table(("Graded (UTC)", "Grade", "Score", "Rubric", "Session"), rows, "No grade is saved yet.")


def _compare(sides: list[Json], as_json: bool) -> None:
    if as_json:
        return common.echo_json({"a": sides[0], "b": sides[1]})
    rows = [(key, *(side[key] for side in sides)) for key in ("sessions", "totalScore")]
    rows += [(name, *(side["dimensions"][name] for side in sides)) for name in sides[0]["dimensions"]]
    rows.append(("tokens a session", *(f"{side['tokens']:,} {side['confidence']}" for side in sides)))
    rows.append(("score_per_1k_tokens", *(side["score_per_1k_tokens"] for side in sides)))
    return common.table(("Mean", *(side["name"] for side in sides)), rows, "")


@click.command(epilog=example("log tdd --phase red --status pass"))
@click.argument("skill")
@click.option("--phase", required=True)
@click.option("--status", required=True, type=click.Choice(list(pass_rates.STATUSES)), metavar="pass|fail|skip")
@click.option("--message", default="")
@click.option("--duration-ms", type=click.IntRange(0))
@session_option
def log(skill: str, phase: str, status: str, message: str, duration_ms: int | None, session_id: str | None) -> None:
    """Record how one phase of a skill went."""
    project = common.project()
    if not skill.strip():
        raise UsageError("The skill's name is empty.")
    session = lookup.calling(project)
    pass_rates.log(
        project, session_id or (session.id if session else "terminal"), skill, phase, status, message, duration_ms
    )
    echo("Logged.")


@click.command("pass-rate", epilog=example("pass-rate tdd --window 24h"))
@click.argument("skill", required=False)
@click.option("--window", default=pass_rates.DEFAULT_WINDOW, show_default=True, help="Such as 30m, 1h30m or 1.5d.")
@json_option
def pass_rate(skill: str | None, window: str, as_json: bool) -> None:
    """Show how often a skill, or each skill, passes."""
    if skill:
        rate = pass_rates.of_skill(common.project(), skill, window)
        return common.echo_json(rate) if as_json else echo(pass_rates.in_words(rate))
    rates = list(pass_rates.by_skill(common.project(), window).values())
    if as_json:
        return common.echo_json(rates)
    rows = ((rate["skill"], pass_rates.ratio(rate), rate["skip"]) for rate in rates)
    return common.table(("Skill", f"Pass rate ({window})", "Skipped"), rows, f"no data (window: {window})")


@click.command(epilog=example("serve --port 8765"))
@click.option("--port", type=click.IntRange(0, 65535), default=7433, show_default=True, help="0 takes any free one.")
def serve(port: int) -> None:
    """Serve a read-only page and /pass-rate on 127.0.0.1."""
    import socket

    import waitress

    from harness.web import app

    application = app.create(common.project())
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise HarnessError(
            f"Port {port} cannot be used ({error.strerror.partition(' (')[0] if error.strerror else error}). "
            "Choose another with --port."
        ) from None
    echo(f"Serving http://127.0.0.1:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
    waitress.serve(application, sockets=[listener])
