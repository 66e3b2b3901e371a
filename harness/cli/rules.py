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
    is_global: bool,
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
        pattern = common.typed_pattern(project, path)
        rule_spelling.refuse_odd_path(project.root, pattern)
        made = rule_book.make("path", pattern, reason, warn=warn)
    else:
        made = rule_book.make_requirement(before or "", require or "", reason, warn=warn)
    past = rule_book.past_calls(common.find_project() or project, made)
    if dry_run:
        common.report({"past": past}, _past_in_words(made, past))
        return
    rule_book.add(project, made)
    switched_off = rule_book.reasons_for_being_off(project, _place_of(project))
    holds = "" if switched_off else " It holds from the next call."
    place = "for you here" if project.is_global_only else f"to {rules.FILE}"
    if project.is_users_store:
        place = "for all your projects"
    added = f"Added {made['id']} {place}: {rules.in_words(made)['subject']}.{holds}"
    common.report({**made, "past": past}, f"{added}\n{_past_in_words(made, past)}")
    common.warn(switched_off)


def _past_in_words(made: Rule, past: PastCalls) -> str:
    if made.get("before") == rules.STOP:
        return "It meets no call: it applies at the end of each turn that changed files."
    if not past["sessions_read"]:
        return "No session is on record to try it on."
    calls = counted(past["calls"], "past call")
    sessions = counted(past["sessions_read"], "session")
    examples = "".join(f"\n  {one_line(call, 110)}" for call in past["examples"])
    return f"It would have met {calls} in {sessions} on record{', such as:' if examples else '.'}{examples}"


def _troubles(project: Project) -> list[str]:
    return rule_book.reasons_for_being_off(project, _place_of(project)) + rule_spelling.problems(project)


def _place_of(project: Project) -> Project:
    """Return where the rules are to hold. For the person's own, that is the project at hand, if any."""
    return (common.find_project() or project) if project.is_users_store else project


@rule.command("list", epilog=example("rule list"))
@click.option("--global", "is_global", is_flag=True, help="Only your own, which hold in all your projects.")
@json_option
def rule_list(is_global: bool) -> None:
    """List the rules, with how often each has fired for you."""
    project = common.project_or_users(is_global)
    found = rule_book.listing(project)
    troubles = _troubles(project)
    if common.wants_json():
        common.echo_json(found)
        common.warn(troubles)
        return
    reach = _hosts_reached(project)
    rows = [(each["id"], _effect(each, reach), each["fired"], *_wording(each)) for each in found]
    common.table(("Id", "Effect", "Fired", "Rule", "Because"), rows, "There is no rule. `harness rule add` adds one.")
    for trouble in troubles:
        echo(trouble, colour="yellow")


def _wording(of_rule: Rule) -> tuple[str, str]:
    words = rules.in_words(of_rule)
    origin = f" (from {of_rule['worktree']})" if "worktree" in of_rule else ""
    return words["subject"] + (" (global)" if of_rule.get("global") else origin), words["because"]


def _hosts_reached(project: Project) -> str | None:
    """Name the hosts in use that run hooks here, or return None if all do."""
    place = _place_of(project)
    off = {each["host"] for each in rule_book.hooks_off(place)}
    left = [hosts.facts(host).TITLE for host in rule_book.hosts_in_use(place) if host not in off]
    return " and ".join(left) if off else None


def _effect(of_rule: Rule, reach: str | None) -> str:
    refusing = "require" if "require" in of_rule else "refuse"
    effect = "warn" if of_rule["warn"] else refusing
    if reach is None:
        return effect
    return f"{effect} only on {reach}" if reach else "none"


@rule.command("test", epilog=example("rule test 'git push -f origin main'"))
@click.argument("line", metavar="COMMAND")
@json_option
def rule_test(line: str) -> None:
    """Say which rules meet a command, without running it."""
    project = common.project()
    met, is_whole = rule_book.met_by_line(project, line.removeprefix("$ "), os.getcwd())
    common.echo_json(met)
    reach = _hosts_reached(project)
    rows = [(each["id"], _effect(each, reach), *_wording(each)) for each in met]
    common.table(("Id", "Effect", "Rule", "Because"), rows, "No rule meets this command.")
    if not is_whole:
        common.warn(["It cannot be read whole, so a hook puts it to the user if a rule could apply."])
    common.warn(_troubles(project))


@rule.command("remove", epilog=example("rule remove R-1a2b3c"))
@click.argument("rule_id", metavar="ID")
@click.option("--global", "is_global", is_flag=True, help="It is one of your own, which hold in all your projects.")
def rule_remove(rule_id: str, is_global: bool) -> None:
    """Remove a rule. A line records that, so that no merge brings it back."""
    project = common.project_or_users(is_global)
    rule_id = ids.resolved(rule_id, [each["id"] for each in rules.load(project)], "rules") or rule_id
    rule_book.remove(project, rule_id)
    echo(f"Removed {rule_id}.")
