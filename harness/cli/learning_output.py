"""What `harness learn` prints: plain words for a person, and briefings and counts for a model or a script."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from harness.base import clock, counted
from harness.cli import common
from harness.cli.common import echo
from harness.learn import promotion
from harness.learn.shapes import Board, Explanation, Overview, Promotion, Proposal


def show_promotion(result: Promotion, dry_run: bool, as_json: bool) -> None:
    if as_json:
        common.echo_json(result)
        return
    if "proposals" in result:
        _show_proposals(result["proposals"])
    else:
        _show_briefings(result)
    if dry_run:
        echo("A dry run: nothing was written.")
    if "proposals" not in result or not sys.stdout.isatty():
        _show_counts(result)


def _show_counts(result: Promotion) -> None:
    """Print what a model or a script goes by. The budget does not limit a person."""
    for row in result["patterns"]:
        if row["deferred"]:
            echo(f"{row['id']} deferred: {row['deferred']}")
    echo(
        f"candidates: {result['candidates']}, promoted: {result['promoted']}, "
        f"degraded: {result['degraded']}, deferred: {result['deferred']}"
    )


def _show_briefings(result: Promotion) -> None:
    for row in result["patterns"]:
        if row["degraded"]:
            echo(promotion.briefing(row))
    if result["promoted"]:
        echo("In the user's own terminal, `harness learn` shows these in plain words.")


def _show_proposals(proposals: Sequence[Proposal]) -> None:
    if not proposals:
        _echo_wrapped(
            "", "Nothing to propose. That takes three like corrections, or the same instruction in three sessions."
        )
        return
    if offered := [proposal for proposal in proposals if not proposal["rejected"]]:
        for proposal in offered:
            _show_proposal(proposal)
        echo("`harness learn show ID` has the exact change, and `harness learn reject ID` says no.")
    if rejected := [proposal["id"] for proposal in proposals if proposal["rejected"]]:
        echo(f"You rejected {', '.join(rejected)}, and there is no new evidence.")


def _show_proposal(proposal: Proposal) -> None:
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


def _echo_wrapped(label: str, text: str) -> None:
    """Print the text after its label. On a terminal it wraps below itself."""
    if not sys.stdout.isatty():
        echo(label + text)
        return
    width = shutil.get_terminal_size().columns
    echo(textwrap.fill(text, width, initial_indent=label, subsequent_indent=" " * len(label)))


def show_review(board: Board, overviews: list[Overview]) -> None:
    """Print what the board holds in plain words, without its hashes and measures."""
    if waiting := [row for row in overviews if row["id"] in board["pending"]]:
        _show_proposals(waiting)
    for row in overviews:
        if row["id"] in board["retract"]:
            _show_doubt(row, "You have corrected the agent more often since you approved it.")
        elif row["id"] in board["expired"]:
            _show_doubt(row, "It has not come up for a long time.")


def _show_doubt(row: Overview, reason: str) -> None:
    _echo_wrapped(f"{row['id']}  ", row["proposal"])
    _echo_wrapped("  Applied:  ", reason)
    echo(f"  Undo:     harness learn --unlearn {row['id']}")


def show_explanation(found: Explanation) -> None:
    pattern_id = found["id"]
    signals = found["evidence"]
    evidence = counted(signals["count"], "session" if signals["signalType"] == "said" else signals["signalType"])
    echo(f"{pattern_id} ({found['level']}, {found['state']}): {found['suggestion']}")
    echo(f"From {evidence}. Confidence {found['confidence']} ({found['source']}).\n")
    for words in found["words"]:
        echo(f'You said: "{words}"')
    echo(f"It adds to {', '.join(found['change']['files'])}:")
    echo(f"  + {found['change']['adds']}\n")
    calls = found["wouldHaveStopped"]
    is_said = signals["signalType"] == "said"
    if is_said and not calls:
        return
    effect = "stopped" if found["level"] == "L2" and not is_said else "applied to"
    echo(f"Past successful calls that it would have {effect}: {len(calls)}")
    for call in calls[-10:]:
        echo(f"  {clock.to_the_minute(call['ts'])}  {call['summary']}")
