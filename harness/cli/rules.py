"""Commands for rules."""

import os

import click

from harness.base import ids
from harness.base.errors import UsageError
from harness.base.text import counted, one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.guard import rule_book, rule_problems, rule_spelling, rule_trials, rules
from harness.guard.shapes import ListedRule, PastCalls, Rule
from harness.project import slots
from harness.project.messages import say
from harness.project.paths import Project


@click.group(epilog=example("rule add --command 'npm install' --because 'we use pnpm'"))
def rule() -> None:
    """Keep rules that every tool call is held to."""


@rule.command(
    "add",
    epilog=example(
        "rule add --path 'src/generated/**' --because 'run make proto instead'",
        "rule add --before 'git push' --require 'make lint' --because 'CI fails on lint'",
    ),
)
@click.option("--command", help="A program with the subcommand and the flags that it must not be run with.")
@click.option("--path", help="A path, folder or glob that must not be written to.")
@click.option("--before", metavar="COMMAND", help="The command that --require guards, or `stop` for a turn's end.")
@click.option("--require", metavar="COMMAND", help="A command that must have passed on the files as they are.")
@click.option("--because", help="The reason, which the model is given. Only --dry-run does without.")
@click.option("--warn", is_flag=True, help="Remind, and let the call through.")
@click.option("--global", "is_global", is_flag=True, help="Make it your own rule, in all your projects.")
@click.option("--dry-run", is_flag=True, help="Only show which past calls the rule would have met.")
@json_option
def rule_add(
    command: str | None,
    path: str | None,
    before: str | None,
    require: str | None,
    because: str | None,
    warn: bool,
    dry_run: bool,
    as_json: bool,
    is_global: bool = False,
) -> None:
    """Add a rule to the committed file, or to your own."""
    if [command, path, before or require].count(None) != 2:
        raise UsageError("Give either --command or --path, or else --before with --require.")
    if because is None and not dry_run:
        raise UsageError("Give --because, with the reason that the model is to be told.")
    project = common.project_or_users(is_global)
    reason = "a trial" if because is None else because
    if command is not None:
        made = rule_book.make("command", command, reason, warn=warn)
    elif path is not None:
        made = rule_book.make("path", _path_from_root(project, path), reason, warn=warn)
    else:
        made = rule_book.make_requirement(before or "", require or "", reason, warn=warn)
    past = rule_trials.on_past_calls(common.find_project() or project, made)
    if dry_run:
        _show_trial(made, past, as_json=as_json)
    else:
        rule_book.add(project, made)
        _show_added(project, made, past, as_json=as_json)


def _path_from_root(project: Project, typed: str) -> str:
    path = common.typed_pattern(project, typed)
    if path.startswith(("/", "../")) or path == "..":
        raise UsageError(f"{typed} is outside the project. Give a path from its root, like src/generated, or from ~.")
    if path.startswith("!"):
        raise UsageError("A path rule has no exceptions with `!`. Name what must not be written to.")
    rule_spelling.refuse_odd_path(project.root, path)
    return path


def _show_added(project: Project, made: Rule, past: PastCalls, *, as_json: bool) -> None:
    is_global = project.is_users_store
    switched_off = [] if is_global else _reasons_for_being_off(project)
    if as_json:
        common.echo_json({**made, "past": past})
    else:
        holds = "" if switched_off else " It holds from the next call."
        place = "for all your projects" if is_global else "for you here" if project.is_guest else f"to {rules.FILE}"
        echo(f"Added {made['id']} {place}: {rules.in_words(made)['subject']}.{holds}")
        _show_past(made, past)
    common.warn(switched_off)


def _show_trial(made: Rule, past: PastCalls, *, as_json: bool) -> None:
    if as_json:
        common.echo_json({"past": past})
    else:
        _show_past(made, past)


def _show_past(made: Rule, past: PastCalls) -> None:
    if made.get("before") == rules.STOP:
        echo("It meets no call: it applies at the end of each turn that changed files.")
        return
    if not past["sessions_read"]:
        echo("No session is on record to try it on.")
        return
    calls = counted(past["calls"], "past call")
    sessions = counted(past["sessions_read"], "session")
    echo(f"It would have met {calls} in {sessions} on record{', such as:' if past['examples'] else '.'}")
    for call in past["examples"]:
        echo(f"  {one_line(call, 110)}")


def _reasons_for_being_off(project: Project) -> list[str]:
    if project.paused:
        return [say("guard.paused")]
    if not slots.wants(slots.current(project), "rules"):
        return [say("guard.disabled")]
    return []


@rule.command("list", epilog=example("rule list"))
@click.option("--global", "is_global", is_flag=True, help="Only your own, which hold in all your projects.")
@json_option
def rule_list(as_json: bool, is_global: bool = False) -> None:
    """List the rules, with how often each has fired for you."""
    project = common.project_or_users(is_global)
    found = rule_book.listing(project)
    troubles = _reasons_for_being_off(project) + rule_problems.of(project)
    if as_json:
        common.echo_json(found)
        common.warn(troubles)
        return
    headings = ("Id", "Effect", "Fired", "Rule", "Because")
    common.table(headings, map(_rule_row, found), "There is no rule. `harness rule add` adds one.")
    for trouble in troubles:
        echo(trouble, colour="yellow")


def _rule_row(listed: ListedRule) -> tuple[str, str, int, str, str]:
    words = rules.in_words(listed)
    subject = f"{words['subject']} (global)" if listed.get("global") else words["subject"]
    return words["id"], _effect(listed), listed["fired"], subject, words["because"]


def _effect(of_rule: Rule) -> str:
    if of_rule["warn"]:
        return "warn"
    return "require" if "require" in of_rule else "refuse"


@rule.command("test", epilog=example("rule test 'git push -f origin main'"))
@click.argument("line", metavar="COMMAND")
@json_option
def rule_test(line: str, as_json: bool) -> None:
    """Say which rules meet a command, without running it."""
    project = common.project()
    met, is_whole = rule_trials.on_line(project, line.removeprefix("$ "), os.getcwd())
    if as_json:
        common.echo_json(met)
    else:
        common.table(("Id", "Effect", "Rule", "Because"), map(_met_row, met), "No rule meets this command.")
    if not is_whole:
        common.warn(["It cannot be read whole, so a hook puts it to the user if a rule could apply."])
    common.warn(_reasons_for_being_off(project) + rule_problems.of(project))


def _met_row(met: Rule) -> tuple[str, str, str, str]:
    words = rules.in_words(met)
    return words["id"], _effect(met), words["subject"], words["because"]


@rule.command("remove", epilog=example("rule remove R-1a2b3c"))
@click.argument("rule_id", metavar="ID")
@click.option("--global", "is_global", is_flag=True, help="It is one of your own, which hold in all your projects.")
def rule_remove(rule_id: str, is_global: bool = False) -> None:
    """Remove a rule. A line records that, so that no merge brings it back."""
    project = common.project_or_users(is_global)
    rule_id = ids.resolved(rule_id, [each["id"] for each in rules.load(project)], "rules") or rule_id
    rule_book.remove(project, rule_id)
    echo(f"Removed {rule_id}.")
