"""Commands for rules."""

import os

import click

from harness import hosts
from harness.base import UsageError, counted, ids, one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.guard import rule_book, rule_spelling, rules
from harness.guard.rule_book import PastCalls
from harness.guard.rules import Rule
from harness.project import Project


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
    past = rule_book.past_calls(common.find_project() or project, made)
    if dry_run:
        _show_trial(made, past, as_json=as_json)
    else:
        rule_book.add(project, made)
        _show_added(project, made, past, as_json=as_json)


def _path_from_root(project: Project, typed: str) -> str:
    path = common.typed_pattern(project, typed)
    rule_spelling.refuse_odd_path(project.root, path)
    return path


def _show_added(project: Project, made: Rule, past: PastCalls, *, as_json: bool) -> None:
    is_global = project.is_users_store
    switched_off = _reasons_for_being_off(project)
    if as_json:
        common.echo_json({**made, "past": past})
    else:
        holds = "" if switched_off else " It holds from the next call."
        place = (
            "for all your projects" if is_global else "for you here" if project.is_global_only else f"to {rules.FILE}"
        )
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
    return rule_book.reasons_for_being_off(project, _place_of(project))


def _place_of(project: Project) -> Project:
    """Return where the rules are to hold. For the person's own, that is the project at hand, if any."""
    return (common.find_project() or project) if project.is_users_store else project


@rule.command("list", epilog=example("rule list"))
@click.option("--global", "is_global", is_flag=True, help="Only your own, which hold in all your projects.")
@json_option
def rule_list(as_json: bool, is_global: bool = False) -> None:
    """List the rules, with how often each has fired for you."""
    project = common.project_or_users(is_global)
    found = rule_book.listing(project)
    troubles = _reasons_for_being_off(project) + rule_spelling.problems(project)
    if as_json:
        common.echo_json(found)
        common.warn(troubles)
        return
    off_on = _hosts_without_hooks(project)
    rows = [(each["id"], _effect(each, off_on), each["fired"], *_wording(each)) for each in found]
    common.table(("Id", "Effect", "Fired", "Rule", "Because"), rows, "There is no rule. `harness rule add` adds one.")
    for trouble in troubles:
        echo(trouble, colour="yellow")


def _wording(of_rule: Rule) -> tuple[str, str]:
    words = rules.in_words(of_rule)
    subject = words["subject"]
    if of_rule.get("global"):
        subject += " (global)"
    elif "worktree" in of_rule:
        subject += f" (from {of_rule['worktree']})"
    return subject, words["because"]


def _hosts_without_hooks(project: Project) -> dict[str, bool]:
    """Return, for each host in use, whether its hooks are switched off here."""
    place = _place_of(project)
    off = {each["host"] for each in rule_book.hooks_off(place)}
    return {hosts.facts(host).TITLE: host in off for host in rule_book.hosts_in_use(place)}


def _effect(of_rule: Rule, off_on: dict[str, bool]) -> str:
    refusing = "require" if "require" in of_rule else "refuse"
    effect = "warn" if of_rule["warn"] else refusing
    if not any(off_on.values()):
        return effect
    left = [host for host, is_off in off_on.items() if not is_off]
    return f"{effect} only on {' and '.join(left)}" if left else "none"


@rule.command("test", epilog=example("rule test 'git push -f origin main'"))
@click.argument("line", metavar="COMMAND")
@json_option
def rule_test(line: str, as_json: bool) -> None:
    """Say which rules meet a command, without running it."""
    project = common.project()
    met, is_whole = rule_book.met_by_line(project, line.removeprefix("$ "), os.getcwd())
    if as_json:
        common.echo_json(met)
    else:
        off_on = _hosts_without_hooks(project)
        rows = [(each["id"], _effect(each, off_on), *_wording(each)) for each in met]
        common.table(("Id", "Effect", "Rule", "Because"), rows, "No rule meets this command.")
    if not is_whole:
        common.warn(["It cannot be read whole, so a hook puts it to the user if a rule could apply."])
    common.warn(_reasons_for_being_off(project) + rule_spelling.problems(project))


@rule.command("remove", epilog=example("rule remove R-1a2b3c"))
@click.argument("rule_id", metavar="ID")
@click.option("--global", "is_global", is_flag=True, help="It is one of your own, which hold in all your projects.")
def rule_remove(rule_id: str, is_global: bool = False) -> None:
    """Remove a rule. A line records that, so that no merge brings it back."""
    project = common.project_or_users(is_global)
    rule_id = ids.resolved(rule_id, [each["id"] for each in rules.load(project)], "rules") or rule_id
    rule_book.remove(project, rule_id)
    echo(f"Removed {rule_id}.")
