"""Commands that log the outcomes of skills, show their pass rates, and grade sessions."""

import click

from harness import api
from harness.base import HarnessError, Json, UsageError, clock, counted, jsonl
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.insight import grades, pass_rates
from harness.session import lookup

_STATUS = click.Choice(list(pass_rates.STATUSES), case_sensitive=False)
_RUBRIC = click.Choice(["coding", "cleo"], case_sensitive=False)


@click.command(epilog=example("log tdd --phase red --status pass"))
@click.argument("skill")
@click.option("--phase", required=True)
@click.option("--status", required=True, type=_STATUS, metavar="pass|fail|skip")
@click.option("--message", default="")
@click.option("--duration-ms", type=click.IntRange(0))
@session_option
def log(skill: str, phase: str, status: str, message: str, duration_ms: int | None, session_id: str | None) -> None:
    """Record how one phase of a skill went."""
    project = common.project()
    # Any id will do here, since a skill may run where no hook has seen its session.
    session = lookup.named_or_new(project, session_id) if session_id else common.calling_session(project)
    api.log(project, session, skill, phase=phase, status=status, message=message, duration_ms=duration_ms)
    echo("Logged.")


@click.command("pass-rate", epilog=example("pass-rate tdd --window 24h"))
@click.argument("skill", required=False)
@click.option("--window", default=pass_rates.DEFAULT_WINDOW, show_default=True, help="Such as 1h30m, 7d or a date.")
@json_option
def pass_rate(skill: str | None, window: str) -> None:
    """Show how often a skill, or each skill, passes."""
    project = common.project()
    if skill:
        rate = pass_rates.of_skill(project, skill, window)
        common.report(rate, pass_rates.in_words(rate))
        return
    rates = list(pass_rates.by_skill(project, window).values())
    common.echo_json(rates)
    rows = [(rate["skill"], pass_rates.ratio(rate), rate["skip"]) for rate in rates]
    common.table(("Skill", f"Pass rate ({window})", "Skipped"), rows, f"no data (window: {window})")


@click.command(epilog=example("grade", "grade --compare host=claude host=codex", "grade --entries audit.jsonl"))
@click.argument("session_id", metavar="[SESSION]", required=False)
@click.option("--transcript", type=common.EXISTING_FILE, help="Grade a transcript of any host.")
@click.option("--entries", type=common.EXISTING_FILE, help="Grade a log of CLEO, a task manager for agents.")
@click.option("--rubric", type=_RUBRIC, help="cleo goes with --entries, coding with the rest.")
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
) -> None:
    """Grade a session's working habits; by default the latest."""
    if sum(map(bool, (session_id, transcript, entries, compare, listing))) > 1:
        raise UsageError("Give one of SESSION, --transcript, --entries, --compare and --list.")
    if otel and (compare or listing):
        raise UsageError("--otel goes with a single grade.")
    if listing:
        _show_saved(rubric)
        return
    if rubric and rubric != ("cleo" if entries else "coding"):
        raise UsageError("The rubric cleo grades --entries FILE, and coding grades a session or --transcript FILE.")
    if compare:
        _show_comparison(compare)
        return
    if entries:
        result = grades.of_entries(entries)
    elif transcript:
        result = grades.of_transcript(transcript)
    else:
        result = grades.of_session(common.chosen_session(common.project(), session_id))
    if otel:
        result = grades.with_otel(result, otel)
    common.report(result, _in_words(result))
    try:
        if project := common.find_project():
            grades.save(project, result)
    except (OSError, HarnessError) as error:
        raise HarnessError(f"The grade was not saved: {error}") from None


def _in_words(result: grades.Grade) -> str:
    if result["letter"] is None:
        return f"No grade: session {result['sessionId']} has done no work with tools."
    size = counted(result["entryCount"], "entry", "entries")
    score = f"{result['totalScore']} / {result['maxScore']}"
    lines = [f"{result['letter']}  {score}  session {result['sessionId']}, {size}"]
    for name, dimension in result["dimensions"].items():
        evidence = "; ".join(text for text in dimension["evidence"] if text not in result["flags"])
        lines.append(f"  {name:<21}{dimension['score']:>2} / {dimension['max']}  {evidence}".rstrip())
    points = f", {result['score_per_1k_tokens']:.3g} points per 1,000" if result["tokens"] else ""
    lines.append(f"Tokens: {result['tokens']:,} ({result['confidence']}){points}")
    return "\n".join(lines + [f"- {flag}" for flag in result["flags"]])


def _show_saved(rubric: str | None) -> None:
    saved = [row for row in jsonl.read(grades.history_file(common.project())) if rubric in (None, row.get("rubric"))]
    common.echo_json(saved)
    common.table(("Graded", "Grade", "Score", "Rubric", "Session"), map(_saved_row, saved), "No grade is saved yet.")


def _saved_row(row: Json) -> tuple[object, ...]:
    """Return the cells of a stored row, which another tool may have written with other keys."""
    graded = clock.to_the_minute(row.get("timestamp"))
    if row.get("rubric") == "coding" and row.get("entryCount") == 0:
        return graded, "none", "-", "coding", row.get("sessionId")
    return graded, row.get("letter"), row.get("totalScore"), row.get("rubric"), row.get("sessionId")


def _scores(side: grades.Side) -> list[object]:
    """Return a side's column of the total and the dimensions."""
    if not side["sessions"]:
        return ["no grade", *("-" for _ in side["dimensions"])]
    return [side["totalScore"], *side["dimensions"].values()]


def _show_comparison(references: tuple[str, str]) -> None:
    project = common.project()
    a, b = (grades.side(project, reference) for reference in references)
    common.echo_json({"a": a, "b": b})
    rows = [
        ("sessions", a["sessions"], b["sessions"]),
        *zip(("totalScore", *a["dimensions"]), _scores(a), _scores(b), strict=True),
        ("tokens a session", f"{a['tokens']:,} {a['confidence']}", f"{b['tokens']:,} {b['confidence']}"),
        ("score_per_1k_tokens", a["score_per_1k_tokens"], b["score_per_1k_tokens"]),
    ]
    common.table(("Mean", a["name"], b["name"]), rows, "")
