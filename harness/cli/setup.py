"""Commands that install harness, check it and take it out."""

import os
import shutil
import sys
import time

import click

from harness import hosts
from harness.base import clock, files
from harness.base.shapes import Json
from harness.base.text import counted
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.hosts.wire import EVENT_TITLES
from harness.install import constitution, doctor, installing, uninstalling
from harness.install.plan import Plan
from harness.project import slot_block
from harness.project import slots as slot_values
from harness.project.paths import Project, user_path
from harness.project.rendering import toml_value
from harness.project.shapes import Slots


@click.command(epilog=example("init --yes", "init --host claude --set archive_after_days=60"))
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False))
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option("--host", "chosen", multiple=True, type=click.Choice(hosts.NAMES), help="Wire just this host.")
@click.option("--set", "assignments", multiple=True, metavar="SLOT=VALUE", help="VALUE is TOML, or else a string.")
@click.option("--local", is_flag=True, help="Change no tracked file, and hide our own from git.")
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
def init(
    folder: str | None, yes: bool, chosen: tuple[str, ...], assignments: tuple[str, ...], local: bool, dry_run: bool
) -> None:
    """Wire the hosts to this project, or apply a changed constitution.

    Without DIR, it takes the project or the git repository that you are in.
    """
    project = installing.project_at(folder)
    changes = constitution.parse_assignments(list(assignments)) | (
        {"hosts": list(dict.fromkeys(chosen))} if chosen else {}
    )
    asks = common.is_terminal() and not yes and not constitution.has_slots(project.root)
    if asks:
        changes = _questions(project, changes)
    plan, slots = installing.plan_install(project, changes, local=local, trial=None if dry_run else echo)
    if dry_run:
        echo("\n".join(plan.diff()) or "Nothing would change.")
        return
    installing.install(plan)
    _report(plan)
    _offer_import(project, slots, asks)
    echo("\nEach host must trust this project once. If you have not done so yet:")
    echo("\n".join(f"  {step}" for step in installing.trust_steps(slots)))


def _questions(project: Project, changes: Json) -> Json:
    answers = dict(changes)
    if "project_name" not in answers:
        answers["project_name"] = click.prompt(
            "Project name", constitution.first_values(project.root)[0]["project_name"]
        )
    if "hosts" not in answers:
        answer = click.prompt("Hosts", "both", type=click.Choice(["both", *hosts.NAMES]))
        answers["hosts"] = list(hosts.NAMES) if answer == "both" else [answer]
    if "mcp_servers" not in answers and click.confirm(
        "Add the context7 MCP server (library docs; it reaches the network)?", True
    ):
        answers["mcp_servers"] = ["context7"]
    return answers


def _report(plan: Plan) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for path, action in plan.changed():
        if path.endswith("installed.json") or path.startswith(plan.project.outside("")):
            continue  # our own bookkeeping
        path = path.replace(os.path.expanduser("~") + "/", "~/", 1) if os.path.isabs(path) else path
        folder = next((path.partition(name)[0] + name for name in ("/skills/", "/scripts/") if name in path), path)
        groups.setdefault((action, folder), []).append(path)
    for (action, folder), paths in groups.items():
        echo(f"{action:>9}  {paths[0] if len(paths) == 1 else f'{folder} ({len(paths)} files)'}")
    if not plan.changed():
        echo("No file needed a change.")
    if plan.notes:
        echo("\n" + "\n".join(plan.notes))


def _offer_import(project: Project, slots: Slots, asks: bool) -> None:
    from harness.cli import measuring
    from harness.insight import history

    if not shutil.which("harness"):
        usual = os.path.expanduser("~/.local/bin")
        folder = usual if os.path.realpath(f"{usual}/harness") == os.path.realpath(sys.argv[0]) else user_path("bin")
        echo(f"`harness` is not on your PATH. Add {folder} to it.")
    if files.names(project.personal("state/sessions")):
        return
    if found := history.transcripts_of(project, 90 * clock.DAY):
        offer = f"The hosts hold {counted(len(found), 'earlier session')} of this project."
        if asks and click.confirm(f"{offer} Import them?", True):
            measuring.fold_in(project, slots, found, as_json=False)
        elif not asks:
            echo(f"{offer} `harness import` brings them in.")


@click.command(epilog=example("slots"))
@json_option
def slots(as_json: bool) -> None:
    """List the constitution's slots with their values."""
    values = slot_values.required(common.project())
    if as_json:
        return common.echo_json(values)
    for name, slot in slot_block.schema()["properties"].items():
        echo(f"{name} = {toml_value(values[name])}")
        echo(click.wrap_text(slot["description"], 100, "    ", "    "))
    return None


@click.command(epilog=example("uninstall"))
@click.option("--purge", is_flag=True, help="Also delete memory, sessions, rules and metrics.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
def uninstall(purge: bool, yes: bool) -> None:
    """Take out what init added. Memory stays."""
    project = common.project()
    if purge and not yes and common.is_terminal():
        click.confirm("Delete this project's memory for good?", abort=True)
    _report(uninstalling.uninstall(project, purge=purge))


@click.command(epilog=example("pause"))
def pause() -> None:
    """Switch every hook off, for you and in this project."""
    files.create(common.project().outside("paused"))
    echo("Paused: no hook does anything here, the commit gate included, until `harness resume`.")


@click.command(epilog=example("resume"))
def resume() -> None:
    """Switch the hooks on again."""
    files.remove(common.project().outside("paused"))
    echo("The hooks are on.")


@click.command("doctor", epilog=example("doctor"))
@click.option("--clear", is_flag=True, help="First forget the hook errors logged so far.")
@json_option
def doctor_command(clear: bool, as_json: bool) -> int:
    """Find out whether the hooks really run, and how to mend them."""
    project = common.project(even_remains=True)
    if clear:
        doctor.clear_errors(project)
    report = doctor.examine(project)
    if as_json:
        common.echo_json(report)
        return int(not report["ok"])
    for host, facts in report["hosts"].items():
        _show_host(hosts.facts(host).TITLE, facts)
    for label, key, colour in (("Note", "notes", None), ("Problem", "problems", "red")):
        for finding in report[key]:
            echo(f"{label}: {finding['what']}", colour=colour)
            echo(f"  Fix: {finding['fix']}")
    echo("No problem found." if report["ok"] else f"{counted(len(report['problems']), 'problem')}.")
    return int(not report["ok"])


def _show_host(title: str, facts: Json) -> None:
    accepts = "accepts our files" if facts["accepts"] else "does not accept or trust all of our files"
    echo(f"{title}: {facts['version']}, {accepts}" if facts["installed"] else f"{title}: not installed")
    for event, hook in facts["hooks"].items():
        trust = {True: "trusted", False: "not trusted", None: "unknown"}[hook["trusted"]]
        fired = clock.to_seconds(hook["last_fired"])
        last = f"fired {clock.age_in_words(time.time() - fired)}, took {hook['ms']} ms" if fired else "never fired"
        echo(f"  {EVENT_TITLES[event]:<18}{trust:<13}{last}")
    if facts["delivered"] is not None:
        echo(
            "  The last SessionStart delivered:\n"
            + "\n".join(f"    | {line}" for line in facts["delivered"].split("\n"))
        )
    echo("")


@click.command("test-bed", epilog=example("test-bed", "test-bed --host codex T3 T7"))
@click.argument("names", metavar="[T1 ...]", nargs=-1)
@click.option("--host", "chosen", multiple=True, type=click.Choice(hosts.NAMES), help="Just this host.")
@json_option
def test_bed(names: tuple[str, ...], chosen: tuple[str, ...], as_json: bool) -> int:
    """Prove on the real hosts that harness reaches the model.

    It runs them in a scratch project and HOME, with a dummy key and a scripted model, so it costs nothing.
    It exits 1 if a case fails, or if none could run.
    """
    from harness.test_bed.runner import run

    results = []
    for result in run(list(names), list(chosen or hosts.NAMES)):
        results.append(result)
        if not as_json:
            line = f"{result['case']} {result['title']:<12}{result['host']:<8}{result['status']:<9}{result['detail']}"
            echo(line.rstrip(), colour={"passed": "green", "failed": "red"}.get(result["status"]))
    statuses = [result["status"] for result in results]
    if as_json:
        common.echo_json(results)
    else:
        echo(", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "failed", "skipped")))
    return int("failed" in statuses or "passed" not in statuses)


@click.command(epilog=example("completion bash >> ~/.bashrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell."""
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "harness", "_HARNESS_COMPLETE").source())
