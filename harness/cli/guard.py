"""Commands for the commit gate and the auditor."""

from pathlib import Path

import click

from harness.base import HarnessError, UsageError
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.guard import bans, cycles, formatters, type_check
from harness.guard import gate as checks
from harness.project import slots

_MOST_FINDINGS = 100


@click.group(invoke_without_command=True, epilog=example("gate"))
@click.pass_context
def gate(context: click.Context) -> None:
    """Run the pre-commit checks on what is staged. Git's hook calls this."""
    project = common.find_project()
    # Git's hook stays when a branch, or a whole clone, has no harness.
    if context.invoked_subcommand or not project or project.paused:
        return
    settings = slots.required(project)
    if not slots.wants(settings, "gate"):
        return
    if failed := " and ".join(checks.run(project, settings, _tell)):
        raise HarnessError(f"The commit is stopped by {failed}. Fix what is reported above, and commit again.")


@gate.command("bans", epilog=example("gate bans"))
def gate_bans() -> int:
    """Match the slot anti_flag_rules against the staged lines."""
    project = common.project()
    return _report_findings(bans.violations(project, slots.required(project)["anti_flag_rules"]))


@gate.command("cycles", epilog=example("gate cycles"))
def gate_cycles() -> int:
    """Check imports against the slot dependency_flow."""
    project = common.project()
    found, unread = cycles.violations(project, slots.required(project)["dependency_flow"])
    for remark in unread:
        _tell(remark)
    return _report_findings(found)


@gate.command("types", epilog=example("gate types packages/web 'tsc --noEmit'"))
@click.argument("folder")
@click.argument("command")
def gate_types(folder: str, command: str) -> int:
    """Run a type checker in a package's folder, on what is staged."""
    return 0 if type_check.passes(common.project(), folder, command, _tell) else 1


@gate.command("format", epilog=example("gate format src/cart.py"))
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def gate_format(paths: tuple[Path, ...]) -> None:
    """Format each file with the formatter that its package has chosen."""
    project = common.project()
    lacks = [formatters.format_file(project, path.resolve()) for path in paths]
    for lack in dict.fromkeys(filter(None, lacks)):
        echo(f"[harness] {lack}")


def _tell(text: str) -> None:
    echo(text, err=True)


def _report_findings(found: list[str]) -> int:
    """Print the findings, and return the exit code."""
    for finding in found[:_MOST_FINDINGS]:
        echo(finding, err=True)
    if len(found) > _MOST_FINDINGS:
        echo(f"... and {len(found) - _MOST_FINDINGS} more", err=True)
    return 1 if found else 0


@click.command(epilog=example("review --staged --focus 'error handling'"))
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--against", metavar="REV", help="Review all that has changed since REV.")
@click.option("--focus", default="", help="What to look at.")
@click.option("--diagnose", is_flag=True, help="Ask for hypotheses about a bug in place of a verdict.")
@click.option("--timeout", type=click.FloatRange(1), default=600, show_default=True, help="In seconds.")
@json_option
def review(
    paths: tuple[str, ...], staged: bool, against: str | None, focus: str, diagnose: bool, timeout: float
) -> int:
    """Have a second model read a change against the constitution.

    By default it reads all that is not committed. FAIL exits 1, and so does anything short of a valid verdict.
    """
    # Here, so that git's hook does not load them at every commit.
    from rich.console import Console

    from harness.guard import auditor

    if [staged, bool(against), bool(paths)].count(True) > 1:
        raise UsageError("Give one of --staged, --against and FILE.")
    project = common.project()
    settings = slots.required(project)
    may_be_empty = diagnose and bool(focus)
    target, text = auditor.change(project, staged=staged, against=against, paths=paths, may_be_empty=may_be_empty)
    with Console(stderr=True).status(f"{settings['auditor_model']} is reading the change"):
        result = auditor.review(project, settings, target, text, focus=focus, diagnose=diagnose, timeout=timeout)
    common.report(result, "\n".join(auditor.in_words(result)))
    for line in result["masked"]:
        echo(f"Masked before sending: {line}", err=True)
    auditor.keep(project, result)
    has_failed = "verdict" in result and result["verdict"] == "FAIL"
    return 1 if has_failed else 0
