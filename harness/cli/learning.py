"""`harness learn` and its subcommands."""

import sys
from typing import cast

import click

from harness.base import UsageError, safe_name
from harness.cli import common, learning_output
from harness.cli.common import echo, example, json_option, session_option
from harness.learn import applying, promotion, review
from harness.learn.ledger import Ledger, editing
from harness.learn.shapes import Answer, Level, Promotion
from harness.learn.signals import NO_SESSION
from harness.project import Project, Slots, slot_block, slots
from harness.project.slots import users_file
from harness.session import lookup

ids_argument = click.argument("pattern_ids", metavar="P-NNN...", nargs=-1, required=True)


def _session_id(project: Project, given: str | None) -> str:
    """Return the id of "this session". In a plain terminal that lasts until the next one starts in a host."""
    if given:
        return safe_name(given)
    session = lookup.calling(project) or lookup.latest(project)
    return session.id if session else NO_SESSION


def _meant_id(project: Project, typed: str) -> str:
    return Ledger(project).meant_id(typed)


def _checked(project: Project) -> Project:
    slots.required(project)  # raises for a constitution that cannot be read
    return project


def _is_for_person(project: Project) -> bool:
    """Return False if an agent runs the command, whose output then goes to a model."""
    return lookup.calling(project) is None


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
    """Propose rules and instructions from what you keep correcting or saying."""
    modes = [bool(context.invoked_subcommand), unlearn is not None, retract_check, dry_run]
    if modes.count(True) > 1:
        raise UsageError("Give one of --dry-run, --unlearn, --retract-check and a subcommand.")
    if context.invoked_subcommand:
        return
    project = common.project()
    if unlearn is not None:
        _unlearn(project, _meant_id(project, unlearn), because, as_json)
    elif retract_check:
        _retract_check(project, as_json)
    else:
        result = _promote(project, features, session_id, budget, dry_run)
        learning_output.show_promotion(result, dry_run, as_json)


def _promote(project: Project, features: str, session_id: str | None, budget: int | None, dry_run: bool) -> Promotion:
    settings = _uncached_slots(project) if dry_run else slots.required(project)
    if budget is None:
        budget = settings["learn_budget"]
    chosen = [name.strip() for name in features.split(",") if name.strip()]
    session = _session_id(project, session_id)
    return promotion.run(project, session, chosen, budget, dry_run=dry_run, for_person=_is_for_person(project))


def _uncached_slots(project: Project) -> Slots:
    """Return the slots without refreshing their cache, which would be a write."""
    written = slot_block.read(users_file()) | slot_block.read(project.in_force("constitution.md"))
    return cast(Slots, {**slot_block.defaults(), **written})


def _retract_check(project: Project, as_json: bool) -> None:
    found = review.retract_check(_checked(project))
    if as_json:
        common.echo_json(found)
        return
    if not found:
        echo("No applied pattern has made things worse.")
    for row in found:
        rise = f"overrides per session rose from {row['before']} to {row['now']}"
        echo(f"{row['id']}: {rise}. Consider `harness learn --unlearn {row['id']}`.")


def _unlearn(project: Project, pattern_id: str, because: str | None, as_json: bool) -> None:
    with editing(project) as ledger:
        reversal = applying.unlearn(ledger, pattern_id, because)
    if as_json:
        common.echo_json(reversal or {"id": pattern_id, "already": True})
    elif reversal is None:
        echo(f"{pattern_id} is already unlearned.")
    elif reversal["commit"]:
        echo(f"Unlearned {pattern_id} in commit {reversal['commit'][:12]}.")
    else:
        echo(f"Unlearned {pattern_id}; there was nothing to commit.")


@learn.command(epilog=example("learn submit P-001 --level L2 --confidence 0.9"))
@click.argument("pattern_id", metavar="P-NNN")
@click.option(
    "--level",
    required=True,
    type=click.Choice(["L1", "L2", "L3"], case_sensitive=False),
    help="A reminder, a refusal or a paragraph.",
)
@click.option("--confidence", required=True, type=click.FloatRange(0, 1))
@click.option("--target", metavar="SKILL", help="For L3: one of the project's skills or reviewer agents.")
def submit(pattern_id: str, level: Level, confidence: float, target: str | None) -> None:
    """Replace a heuristic pattern by the model's judgement."""
    if not 0 <= confidence <= 1:  # click lets "nan" through
        raise UsageError("--confidence is a number from 0 to 1.")
    project = common.project()
    pattern_id = _meant_id(project, pattern_id)
    promotion.submit(project, pattern_id, level, confidence, target)
    echo(f"{pattern_id} is now {level}, and waits for the user's approval.")


@learn.command("review", epilog=example("learn review"))
@session_option
@json_option
def review_command(session_id: str | None, as_json: bool) -> None:
    """Write the board, if a review is due."""
    project = common.project()
    result = review.board(_checked(project), _session_id(project, session_id))
    if as_json:
        common.echo_json(result)
        return
    if result["archived"]:
        archived = ", ".join(result["archived"])
        echo(f"Archived after {review.UNREVIEWED_SESSIONS} sessions without a review: {archived}")
    if not result["board"]:
        pending = ", ".join(result["pending"]) or "none"
        echo(f"No review is needed. Pending: {pending}")
    elif _is_for_person(project) and sys.stdout.isatty():
        learning_output.show_review(result, review.overviews(project))
    else:
        echo(result["board"])


@learn.command(epilog=example("learn show P-001"))
@click.argument("pattern_id", metavar="P-NNN")
@json_option
def show(pattern_id: str, as_json: bool) -> None:
    """Explain a pattern: its words, its exact change, and what it would have stopped."""
    project = common.project()
    pattern_id = _meant_id(project, pattern_id)
    found = review.explain(project, pattern_id, for_person=_is_for_person(project))
    if as_json:
        common.echo_json(found)
    else:
        learning_output.show_explanation(found)


@learn.command(epilog=example("learn approve P-001 --because 'we use pnpm'"))
@ids_argument
@click.option("--because", help="The reason that the model is given; by default what you said as you refused.")
@click.option("--as", "wording", metavar="TEXT", help="Other words for a standing instruction.")
def approve(pattern_ids: tuple[str, ...], because: str | None, wording: str | None) -> None:
    """Apply patterns, each in a commit of its own."""
    project = common.project()
    pattern_ids = tuple(_meant_id(project, typed) for typed in pattern_ids)
    with editing(project) as ledger:
        for pattern_id in pattern_ids:
            promotion.open_deferred(ledger, pattern_id)
            ledger.pattern(pattern_id)  # a wrong id stops it before the first commit
        kinds = [ledger.entry(pattern_id)["context"]["kind"] for pattern_id in pattern_ids]
        if wording and kinds != ["instruction"]:
            raise UsageError("--as rewords one standing instruction. A rule takes --because.")
        left = [key for key in dict.fromkeys(pattern_ids) if not applying.stands(project, ledger.entry(key))]
        for pattern_id in left or pattern_ids:  # a run that failed halfway can be repeated as it was typed
            applied = applying.approve(ledger, pattern_id, because, wording)
            commit = applied["commit"]
            how = f"in commit {commit[:12]}" if commit else "without a commit, as git does not see it"
            paths = ", ".join(applied["files"])
            echo(f"Applied {pattern_id} to {paths} {how}. `harness learn --unlearn {pattern_id}` undoes it.")


@learn.command(epilog=example("learn reject P-001"))
@ids_argument
@session_option
def reject(pattern_ids: tuple[str, ...], session_id: str | None) -> None:
    """Say no to patterns, which are then not proposed to you until there is new evidence."""
    _hide(pattern_ids, session_id, "rejected")


@learn.command(epilog=example("learn skip P-001"))
@ids_argument
@session_option
def skip(pattern_ids: tuple[str, ...], session_id: str | None) -> None:
    """Leave patterns for later, which hides them for this session."""
    _hide(pattern_ids, session_id, "skipped")


def _hide(pattern_ids: tuple[str, ...], session_id: str | None, answer: Answer) -> None:
    project = common.project()
    pattern_ids = tuple(_meant_id(project, typed) for typed in pattern_ids)
    with editing(project) as ledger:
        for pattern_id in pattern_ids:
            review.hide(ledger, pattern_id, _session_id(project, session_id), answer)
            echo(f"{pattern_id} is {answer}, and hidden for this session.")
    if answer == "rejected":
        echo("Only new evidence brings a rejected pattern back among your proposals.")
