"""`harness learn` and its subcommands."""

import shutil
import sys
from collections.abc import Sequence
from textwrap import TextWrapper

import click

from harness.base import UsageError, clock, counted, safe_name
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.learn import applying, promotion, review
from harness.learn.ledger import Ledger, editing
from harness.learn.shapes import Answer, Board, Level, Overview, Promotion, Proposal
from harness.learn.signals import NO_SESSION
from harness.project import Project, slot_block, slots
from harness.session import lookup

_COUNTS = "candidates: {candidates}, promoted: {promoted}, degraded: {degraded}, deferred: {deferred}"
_NOTHING = "Nothing to propose. That takes three like corrections, or the same instruction in three sessions."
_LEVEL = click.Choice(["L1", "L2", "L3"], case_sensitive=False)
ids_argument = click.argument("pattern_ids", metavar="P-NNN...", nargs=-1, required=True)


def _session_id(project: Project, given: str | None) -> str:
    """Return the id of "this session". In a plain terminal that lasts until the next one starts in a host."""
    if given:
        return safe_name(given)
    session = lookup.calling(project) or lookup.latest(project)
    return session.id if session else NO_SESSION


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
def learn(
    features: str,
    session_id: str | None,
    budget: int | None,
    dry_run: bool,
    unlearn: str | None,
    because: str | None,
    retract_check: bool,
) -> None:
    """Propose rules and instructions from what you keep correcting or saying."""
    subcommand = click.get_current_context().invoked_subcommand
    if sum([bool(subcommand), unlearn is not None, retract_check, dry_run]) > 1:
        raise UsageError("Give one of --dry-run, --unlearn, --retract-check and a subcommand.")
    if subcommand:
        return
    project = common.project()
    if unlearn is not None:
        _unlearn(project, unlearn, because)
    elif retract_check:
        _retract_check(project)
    else:
        if dry_run:  # refreshing the slots' cache would be a write
            own = slot_block.read(project.in_force("constitution.md"))
            settings = slot_block.with_defaults(slot_block.read(slots.users_file()) | own)
        else:
            settings = slots.required(project)
        budget = settings["learn_budget"] if budget is None else budget
        chosen = [name.strip() for name in features.split(",") if name.strip()]
        session = _session_id(project, session_id)
        result = promotion.run(project, session, chosen, budget, dry_run=dry_run, for_person=_is_for_person(project))
        _show_promotion(result, dry_run)


def _retract_check(project: Project) -> None:
    slots.required(project)  # raises for a constitution that cannot be read
    found = review.retract_check(project)
    line = "{id}: overrides per session rose from {before} to {now}. Consider `harness learn --unlearn {id}`."
    common.report(found, "\n".join(map(line.format_map, found)) or "No applied pattern has made things worse.")


def _unlearn(project: Project, typed: str, because: str | None) -> None:
    with editing(project) as ledger:
        pattern_id = ledger.meant_id(typed)
        reversal = applying.unlearn(ledger, pattern_id, because)
    if reversal is None:
        common.report({"id": pattern_id, "already": True}, f"{pattern_id} is already unlearned.")
    elif reversal["commit"]:
        common.report(reversal, f"Unlearned {pattern_id} in commit {reversal['commit'][:12]}.")
    else:
        common.report(reversal, f"Unlearned {pattern_id}; there was nothing to commit.")


@learn.command(epilog=example("learn submit P-001 --level L2 --confidence 0.9"))
@click.argument("pattern_id", metavar="P-NNN")
@click.option("--level", required=True, type=_LEVEL, help="A reminder, a refusal or a paragraph.")
@click.option("--confidence", required=True, type=click.FloatRange(0, 1))
@click.option("--target", metavar="SKILL", help="For L3: one of the project's skills or reviewer agents.")
def submit(pattern_id: str, level: Level, confidence: float, target: str | None) -> None:
    """Replace a heuristic pattern by the model's judgement."""
    if not 0 <= confidence <= 1:  # click lets "nan" through
        raise UsageError("--confidence is a number from 0 to 1.")
    if (level == "L3") != bool(target):
        raise UsageError("--target names a skill or reviewer. L3 needs it, and the other levels take none.")
    with editing(common.project()) as ledger:
        pattern_id = ledger.meant_id(pattern_id)
        promotion.submit(ledger, pattern_id, level, confidence, target)
    echo(f"{pattern_id} is now {level}, and waits for the user's approval.")


@learn.command("review", epilog=example("learn review"))
@session_option
@json_option
def review_command(session_id: str | None) -> None:
    """Write the board, if a review is due."""
    project = common.project()
    slots.required(project)  # raises for a constitution that cannot be read
    result = review.board(project, _session_id(project, session_id))
    common.echo_json(result)
    if result["archived"]:
        echo(f"Archived after {review.UNREVIEWED_SESSIONS} sessions without a review: {', '.join(result['archived'])}")
    if not result["board"]:
        echo(f"No review is needed. Pending: {', '.join(result['pending']) or 'none'}")
    elif _is_for_person(project) and sys.stdout.isatty():
        _show_review(result, review.overviews(project))
    else:
        echo(result["board"])


@learn.command(epilog=example("learn show P-001"))
@click.argument("pattern_id", metavar="P-NNN")
@json_option
def show(pattern_id: str) -> None:
    """Explain a pattern: its words, its exact change, and what it would have stopped."""
    project = common.project()
    found = review.explain(project, Ledger(project).meant_id(pattern_id), for_person=_is_for_person(project))
    common.echo_json(found)
    is_said = found["evidence"]["signalType"] == "said"
    evidence = counted(found["evidence"]["count"], "session" if is_said else found["evidence"]["signalType"])
    echo(f"{found['id']} ({found['level']}, {found['state']}): {found['suggestion']}")
    echo(f"From {evidence}. Confidence {found['confidence']} ({found['source']}).\n")
    for words in found["words"]:
        echo(f'You said: "{words}"')
    echo(f"It adds to {', '.join(found['change']['files'])}:")
    echo(f"  + {found['change']['adds']}\n")
    calls = found["wouldHaveStopped"]
    if is_said and not calls:
        return
    effect = "stopped" if found["level"] == "L2" and not is_said else "applied to"
    echo(f"Past successful calls that it would have {effect}: {len(calls)}")
    for call in calls[-10:]:
        echo(f"  {clock.to_the_minute(call['ts'])}  {call['summary']}")


@learn.command(epilog=example("learn approve P-001 --because 'we use pnpm'"))
@ids_argument
@click.option("--because", help="The reason that the model is given; by default what you said as you refused.")
@click.option("--as", "wording", metavar="TEXT", help="Other words for a standing instruction.")
def approve(pattern_ids: tuple[str, ...], because: str | None, wording: str | None) -> None:
    """Apply patterns, each in a commit of its own."""
    project = common.project()
    with editing(project) as ledger:
        pattern_ids = tuple(map(ledger.meant_id, pattern_ids))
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
    echo("Only new evidence brings a rejected pattern back among your proposals.")


@learn.command(epilog=example("learn skip P-001"))
@ids_argument
@session_option
def skip(pattern_ids: tuple[str, ...], session_id: str | None) -> None:
    """Leave patterns for later, which hides them for this session."""
    _hide(pattern_ids, session_id, "skipped")


def _hide(pattern_ids: tuple[str, ...], session_id: str | None, answer: Answer) -> None:
    project = common.project()
    with editing(project) as ledger:
        for pattern_id in [ledger.meant_id(typed) for typed in pattern_ids]:
            review.hide(ledger, pattern_id, _session_id(project, session_id), answer)
            echo(f"{pattern_id} is {answer}, and hidden for this session.")


# Plain words for a person, and briefings and counts for a model or a script


def _show_promotion(result: Promotion, dry_run: bool) -> None:
    common.echo_json(result)
    if "proposals" in result:
        _show_proposals(result["proposals"])
    elif result["promoted"]:
        for row in result["patterns"]:
            if row["degraded"]:
                echo(promotion.briefing(row))
        echo("In the user's own terminal, `harness learn` shows these in plain words.")
    if dry_run:
        echo("A dry run: nothing was written.")
    if "proposals" not in result or not sys.stdout.isatty():  # the budget does not limit a person
        for row in result["patterns"]:
            if row["deferred"]:
                echo(f"{row['id']} deferred: {row['deferred']}")
        echo(_COUNTS.format_map(result))


def _show_proposals(proposals: Sequence[Proposal]) -> None:
    if not proposals:
        _echo_wrapped("", _NOTHING)
    offered = [proposal for proposal in proposals if not proposal["rejected"]]
    for proposal in offered:
        _echo_wrapped(f"{proposal['id']}  ", proposal["proposal"])
        _echo_wrapped("  Why:      ", proposal["evidence"])
        for words in proposal["words"]:
            _echo_wrapped("  You said: ", f'"{words}"')
        if proposal["reason"] in proposal["words"]:
            _echo_wrapped(" " * 12, "The first is committed as the reason, unless you add --because TEXT.")
        echo(f"  Accept:   {proposal['accept']}")
        if proposal["can_reword"]:
            echo(f"  Reword:   {proposal['accept']} --as TEXT")
        echo("")
    if offered:
        echo("`harness learn show ID` has the exact change, and `harness learn reject ID` says no.")
    if rejected := [proposal["id"] for proposal in proposals if proposal["rejected"]]:
        echo(f"You rejected {', '.join(rejected)}, and there is no new evidence.")


def _echo_wrapped(label: str, text: str) -> None:
    """Print the text after its label. On a terminal it wraps below itself."""
    wrapper = TextWrapper(shutil.get_terminal_size().columns, initial_indent=label, subsequent_indent=" " * len(label))
    echo(wrapper.fill(text) if sys.stdout.isatty() else label + text)


def _show_review(board: Board, overviews: list[Overview]) -> None:
    """Print what the board holds in plain words, without its hashes and measures."""
    if waiting := [row for row in overviews if row["id"] in board["pending"]]:
        _show_proposals(waiting)
    doubts = dict.fromkeys(board["expired"], "It has not come up for a long time.")
    doubts |= dict.fromkeys(board["retract"], "You have corrected the agent more often since you approved it.")
    for row in overviews:
        if row["id"] in doubts:
            _echo_wrapped(f"{row['id']}  ", row["proposal"])
            _echo_wrapped("  Applied:  ", doubts[row["id"]])
            echo(f"  Undo:     harness learn --unlearn {row['id']}")
