"""Commands for rules, the commit gate and the auditor."""

import click

from harness.base.errors import HarnessError, UsageError
from harness.base.shapes import Json
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.guard import bans, cycles, rule_book, rules
from harness.guard import gate as checks
from harness.project import slots


@click.group(epilog=example("rule add --command 'npm install' --because 'we use pnpm'"))
def rule() -> None:
    """Keep rules that every tool call is held to."""


@rule.command("add", epilog=example("rule add --path 'src/generated/**' --because 'run make proto instead'"))
@click.option("--command", help="A program with the subcommand and the flags that it must not be run with.")
@click.option("--path", help="A path, folder or glob that must not be written to.")
@click.option("--because", required=True, help="The reason, which the model is given.")
@click.option("--warn", is_flag=True, help="Remind, and let the call through.")
@json_option
def rule_add(command: str | None, path: str | None, because: str, warn: bool, as_json: bool) -> None:
    """Add a rule to the committed file."""
    if (command is None) == (path is None):
        raise UsageError("Give either --command or --path.")
    project = common.project()
    subject = project.typed_path(path) if path else command or ""
    if path and subject.startswith(("/", "..")):
        raise UsageError(f"{path} is outside the project. Give a path from its root, like src/generated.")
    made = rule_book.make("command" if path is None else "path", subject, because, warn=warn)
    rule_book.add(project, made)
    return (
        common.echo_json(made) if as_json else echo(f"Added {made['id']} to {rules.FILE}. It holds from the next call.")
    )


@rule.command("list", epilog=example("rule list"))
@json_option
def rule_list(as_json: bool) -> None:
    """List the rules, with how often each has fired for you."""
    found = rule_book.listing(common.project())
    if as_json:
        return common.echo_json(found)
    words = [(rules.in_words(each), each) for each in found]
    rows = (
        (w["id"], "warn" if each.get("warn") else "refuse", each["fired"], w["subject"], w["because"])
        for w, each in words
    )
    return common.table(
        ("Id", "Effect", "Fired", "Rule", "Because"), rows, "There is no rule. `harness rule add` adds one."
    )


@rule.command("remove", epilog=example("rule remove R-1a2b3c"))
@click.argument("rule_id", metavar="ID")
def rule_remove(rule_id: str) -> None:
    """Remove a rule."""
    rule_book.remove(common.project(), rule_id)
    echo(f"Removed {rule_id}.")


@click.group(invoke_without_command=True, epilog=example("gate"))
@click.pass_context
def gate(context: click.Context) -> None:
    """Run the pre-commit checks on what is staged. Git's hook calls this."""
    project = common.find_project()
    # Git's hook stays when a branch, or a whole clone, has no harness.
    if context.invoked_subcommand or not project or project.paused:
        return
    settings = slots.required(project)
    if "gate" not in settings["disable"] and (
        failed := checks.run(project, settings, lambda text: echo(text, err=True))
    ):
        raise HarnessError(
            f"The commit is stopped by {' and '.join(failed)}. Fix what is reported above, and commit again."
        )


@gate.command("bans", epilog=example("gate bans"))
def gate_bans() -> int:
    """Match the slot anti_flag_rules against the staged lines."""
    project = common.project()
    return _findings(bans.violations(project, slots.required(project)["anti_flag_rules"]))


@gate.command("cycles", epilog=example("gate cycles"))
def gate_cycles() -> int:
    """Check imports against the slot dependency_flow."""
    project = common.project()
    return _findings(cycles.violations(project, slots.required(project)["dependency_flow"]))


def _findings(found: list[str]) -> int:
    for finding in found[:100]:
        echo(finding, err=True)
    if len(found) > 100:
        echo(f"... and {len(found) - 100} more", err=True)
    return int(bool(found))


@click.command(epilog=example("review --staged --focus 'error handling'"))
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--against", metavar="REV", help="Review all that has changed since REV.")
@click.option("--focus", default="", help="What to look at.")
@click.option("--diagnose", is_flag=True, help="Ask for hypotheses about a bug in place of a verdict.")
@click.option("--timeout", type=click.FloatRange(1), default=600, show_default=True, help="In seconds.")
@json_option
def review(
    paths: tuple[str, ...], staged: bool, against: str | None, focus: str, diagnose: bool, timeout: float, as_json: bool
) -> int:
    """Have a second model read a change against the constitution.

    By default it reads all that is not committed. FAIL exits 1, and so does anything short of a valid verdict.
    """
    from rich.console import Console

    from harness.guard import auditor

    if staged + bool(against) + bool(paths) > 1:
        raise UsageError("Give one of --staged, --against and FILE.")
    project = common.project()
    settings = slots.required(project)
    target, text = auditor.change(
        project, staged=staged, against=against, paths=paths, may_be_empty=diagnose and bool(focus)
    )
    with Console(stderr=True).status(f"{settings['auditor_model']} is reading the change"):
        result = auditor.review(project, settings, target, text, focus=focus, diagnose=diagnose, timeout=timeout)
    common.echo_json(result) if as_json else echo(_in_words(result))
    auditor.keep(project, result)
    return int(result.get("verdict") == "FAIL")


def _in_words(result: Json) -> str:
    if "hypotheses" in result:
        numbered = enumerate(result["hypotheses"], 1)
        return "\n".join(
            f"{n}. {h['summary']}\n   Evidence: {h['evidence']}\n   Next: {h['next_step']}" for n, h in numbered
        )
    lines = [f"{result['verdict']}: risk {result['risk_score']} of 10, for {result['target']}"]
    lines += [f"Waived because: {result['waiver_reason']}"] * (result["verdict"] == "WAIVED")
    for label, key in (("Blocking", "blocking_items"), ("Advisory", "advisory_items")):
        lines += [
            f"{label}: {item['finding']}" + f" ({item['rule_source']})" * bool(item["rule_source"])
            for item in result[key]
        ]
    return "\n".join(lines)
