"""`harness learn` and its subcommands."""

import click

from harness.base import clock
from harness.base.errors import UsageError
from harness.base.shapes import Json
from harness.base.text import counted, safe_name
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.learn import applying, promotion, review
from harness.learn.ledger import editing
from harness.learn.signals import NO_SESSION
from harness.project import slot_block, slots
from harness.project.paths import Project
from harness.session import lookup

ids_argument = click.argument("pattern_ids", metavar="P-NNN...", nargs=-1, required=True)


def _session(project: Project, given: str | None) -> str:
    """In a plain terminal, "this session" lasts until the next one starts in a host."""
    session = lookup.calling(project) or lookup.latest(project)
    return safe_name(given) if given else session.id if session else NO_SESSION


@click.group(invoke_without_command=True, epilog=example("learn", "learn --unlearn P-001 --because 'too strict'"))
@click.option("--features", default="", metavar="A,B", help="Count just these features' signals.")
@click.option("--session", "session_id", metavar="ID", help="The session whose budget the briefings use.")
@click.option("--budget", type=click.IntRange(0), help="Briefings per session; by default the slot learn_budget.")
@click.option("--dry-run", is_flag=True, help="Write nothing.")
@click.option("--unlearn", metavar="P-NNN", help="Reverse an applied pattern, and commit that.")
@click.option("--because", help="The reason for unlearning.")
@click.option("--retract-check", is_flag=True, help="Find applied patterns under which things got worse.")
@json_option
@click.pass_context
def learn(
    context: click.Context,
    features: str,
    session_id: str | None,
    budget: int | None,
    dry_run: bool,
    unlearn: str | None,
    because: str | None,
    retract_check: bool,
    as_json: bool,
) -> None:
    """Turn repeated corrections into patterns for you to approve."""
    if sum((bool(context.invoked_subcommand), unlearn is not None, retract_check, dry_run)) > 1:
        raise UsageError("Give one of --dry-run, --unlearn, --retract-check and a subcommand.")
    if context.invoked_subcommand:
        return None
    project = common.project()
    if unlearn is not None:
        return _unlearn(project, unlearn, because, as_json)
    # A dry run does not even refresh the cache of slots.
    settings = (
        slot_block.defaults() | slot_block.read(project.in_force("constitution.md"))
        if dry_run
        else slots.required(project)
    )
    if retract_check:
        found = review.retract_check(project, settings)
        lines = [
            f"{row['id']}: overrides per session rose from {row['before']} to {row['now']}. Consider `harness "
            f"learn --unlearn {row['id']}`."
            for row in found
        ]
        return (
            common.echo_json(found)
            if as_json
            else echo("\n".join(lines) or "No applied pattern has made things worse.")
        )
    chosen = [name.strip() for name in features.split(",") if name.strip()]
    room = settings["learn_budget"] if budget is None else budget
    result = promotion.run(project, settings, _session(project, session_id), chosen, room, dry_run=dry_run)
    return common.echo_json(result) if as_json else _show_run(result, dry_run)


def _show_run(result: Json, dry_run: bool) -> None:
    for row in result["patterns"]:
        if row["degraded"]:
            echo(promotion.briefing(row))
        elif row["deferred"]:
            echo(f"{row['id']} deferred: {row['deferred']}")
    if dry_run:
        echo("A dry run: nothing was written.")
    elif result["promoted"]:
        echo("`harness learn show ID` explains a pattern, and `harness learn approve ID` applies it.")
    echo(", ".join(f"{name}: {result[name]}" for name in ("candidates", "promoted", "degraded", "deferred")))


def _unlearn(project: Project, pattern_id: str, because: str | None, as_json: bool) -> None:
    with editing(project) as ledger:
        record = applying.unlearn(ledger, pattern_id, because)
    if as_json:
        return common.echo_json(record or {"id": pattern_id, "already": True})
    if not record:
        return echo(f"{pattern_id} is already unlearned.")
    return echo(
        f"Unlearned {pattern_id}"
        + (f" in commit {record['commit'][:12]}." if record["commit"] else "; there was nothing to commit.")
    )


@learn.command(epilog=example("learn submit P-001 --level L2 --confidence 0.9"))
@click.argument("pattern_id", metavar="P-NNN")
@click.option(
    "--level", required=True, type=click.Choice(["L1", "L2", "L3"]), help="A reminder, a refusal or a paragraph."
)
@click.option("--confidence", required=True, type=click.FloatRange(0, 1))
@click.option("--target", metavar="SKILL", help="For L3: one of the project's skills or reviewer agents.")
def submit(pattern_id: str, level: str, confidence: float, target: str | None) -> None:
    """Replace a heuristic pattern by the model's judgement."""
    if not 0 <= confidence <= 1:  # click lets "nan" through
        raise UsageError("--confidence is a number from 0 to 1.")
    promotion.submit(common.project(), pattern_id, level, confidence, target)
    echo(f"{pattern_id} is now {level}, and waits for the user's approval.")


@learn.command("review", epilog=example("learn review"))
@session_option
@json_option
def review_command(session_id: str | None, as_json: bool) -> None:
    """Write the board, if a review is due."""
    project = common.project()
    result = review.board(project, slots.required(project), _session(project, session_id))
    if as_json:
        return common.echo_json(result)
    if result["archived"]:
        echo(f"Archived after 7 sessions without a review: {', '.join(result['archived'])}")
    return echo(result["board"] or f"No review is needed. Pending: {', '.join(result['pending']) or 'none'}")


@learn.command(epilog=example("learn show P-001"))
@click.argument("pattern_id", metavar="P-NNN")
@json_option
def show(pattern_id: str, as_json: bool) -> None:
    """Explain a pattern: its words, its exact change, and what it would have stopped."""
    found = review.explain(common.project(), pattern_id)
    if as_json:
        return common.echo_json(found)
    evidence, stopped = found["evidence"], found["wouldHaveStopped"]
    echo(f"{pattern_id} ({found['level']}, {found['status']}): {found['suggestion']}")
    echo(
        f"From {counted(evidence['count'], evidence['signalType'])}. Confidence {found['confidence']} "
        f"({found['source']}).\n"
    )
    echo(f"It adds to {', '.join(found['change']['files'])}:\n  + {found['change']['adds']}\n")
    echo(
        f"Past successful calls that it would have {'stopped' if found['level'] == 'L2' else 'applied to'}: "
        f"{len(stopped)}"
    )
    for call in stopped[-10:]:
        echo(f"  {clock.to_the_minute(call['ts'])}  {call['summary']}")
    return None


@learn.command(epilog=example("learn approve P-001 --because 'we use pnpm'"))
@ids_argument
@click.option("--because", help="The reason in your words, which the model will be given.")
def approve(pattern_ids: tuple[str, ...], because: str | None) -> None:
    """Apply patterns, each in a commit of its own."""
    with editing(common.project()) as ledger:
        for pattern_id in pattern_ids:
            ledger.pattern(pattern_id)  # a wrong id stops it before the first commit
        for pattern_id in pattern_ids:
            applied = applying.approve(ledger, pattern_id, because)
            how = (
                f"in commit {applied['commit'][:12]}"
                if applied["commit"]
                else "without a commit, as git does not see it"
            )
            echo(
                f"Applied {pattern_id} to {', '.join(applied['files'])} {how}. `harness learn --unlearn "
                f"{pattern_id}` undoes it."
            )


@learn.command(epilog=example("learn reject P-001"))
@ids_argument
@session_option
def reject(pattern_ids: tuple[str, ...], session_id: str | None) -> None:
    """Say no to patterns, which hides them for this session."""
    _hide(pattern_ids, session_id, "rejected")


@learn.command(epilog=example("learn skip P-001"))
@ids_argument
@session_option
def skip(pattern_ids: tuple[str, ...], session_id: str | None) -> None:
    """Leave patterns for later, which hides them for this session."""
    _hide(pattern_ids, session_id, "skipped")


def _hide(pattern_ids: tuple[str, ...], session_id: str | None, answer: str) -> None:
    project = common.project()
    with editing(project) as ledger:
        for pattern_id in pattern_ids:
            review.hide(ledger, pattern_id, _session(project, session_id), answer)
            echo(f"{pattern_id} is {answer}, and hidden for this session.")
