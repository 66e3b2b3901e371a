"""Commands that put harness into a project and take it out."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import click

from harness import api, hosts
from harness.base import HarnessError, Json, counted
from harness.cli import common, importing
from harness.cli.common import echo, example
from harness.guard import rule_book
from harness.install import constitution, installing, receipt, stack, uninstalling
from harness.install.plan import Change, Plan, finish_interrupted, was_interrupted
from harness.project import CONSTITUTION, USER_FOLDER, WIRED, Project, Slots, everywhere, paired_runs_folder, user_path
from harness.project.slots import current, users_file
from harness.session import listing
from harness.store import record as records


@click.command(epilog=example("init --yes", "init --global", "init --host claude --set archive_after_days=60"))
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False))
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option("--host", "chosen", multiple=True, type=common.HOST, help="Wire just this host.")
@click.option("--set", "assignments", multiple=True, metavar="SLOT=VALUE", help="VALUE is TOML, or else a string.")
@click.option("--local", is_flag=True, help="Change no tracked file, and hide our own from git.")
@click.option("--global", "is_global", is_flag=True, help="Wire the hosts for all your repositories, and change none.")
@click.option("--no-import", is_flag=True, help="Do not bring in the hosts' earlier sessions.")
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
@click.option("--downgrade", is_flag=True, help="Also write over what a newer harness wrote.")
def init(
    folder: str | None,
    yes: bool,
    chosen: tuple[str, ...],
    assignments: tuple[str, ...],
    local: bool,
    dry_run: bool,
    downgrade: bool,
    is_global: bool,
    no_import: bool,
) -> None:
    """Wire the hosts to this project, or apply a changed constitution, and import its earlier sessions.

    Without DIR, it takes the project or the git repository that you are in.
    """
    changes = constitution.parse_assignments(assignments)
    if chosen:
        changes["hosts"] = list(dict.fromkeys(chosen))
    if is_global and (folder or local):
        raise click.UsageError("--global is for all your repositories, so it takes neither DIR nor --local.")
    if "exclude" in changes and not is_global:
        raise click.UsageError("The slot exclude is your own, not a project's. Add --global.")
    project = everywhere.UserStore() if is_global else installing.project_at(folder)
    resumed = not dry_run and _resume(project)
    asks = common.is_terminal() and not yes
    is_first = not is_global and not constitution.has_slots(project.root)
    if is_first and asks:
        changes |= _ask_for_slots(project, given=changes)
    request = installing.Request(changes, local, downgrade, trial=None if dry_run else echo)
    plan, slots = installing.plan_install(project, request)
    if dry_run:
        echo("\n".join(line for change in _worth_showing(plan) for line in change.diff()) or "Nothing would change.")
        return
    installing.install(plan)
    _show_changes(plan, resumed=resumed)
    if is_global:
        but = f" outside {', '.join(slots['exclude'])}" if slots["exclude"] else ""
        echo(f"harness works in every git repository{but}, and changes none of their files.")
        echo(f"Your own settings are in {_with_tilde(users_file())}. `exclude` there keeps it out of folders.")
    else:
        _keep_earlier_sessions(project, current(project))
    if is_first:
        _offer_own_check(project, asks=asks)
    if plan.changes() or resumed:
        echo(_what_is_kept(current(project)))  # with the person's own
        _hint_at_path()
        _show_trust_steps(plan, slots, resumed=resumed)
    if not no_import:
        importing.fill_at_init(None if is_global else api.open_project(project.root), asks=asks)


@click.command(epilog=example("uninstall", "uninstall --global", "uninstall --purge ~/deleted-clone"))
@click.argument("gone", metavar="[FOLDER]", required=False)
@click.option("--global", "is_global", is_flag=True, help="Take out what `init --global` added.")
@click.option("--me", "only_me", is_flag=True, help="Just for you: change no tracked file.")
@click.option("--purge", is_flag=True, help="Also delete memory, sessions, rules and metrics.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
def uninstall(purge: bool, yes: bool, only_me: bool, is_global: bool, gone: str | None) -> None:
    """Take out what init added. Memory stays.

    With --purge, FOLDER is a clone that you have deleted, as `sessions --all` names it.
    """
    asks = common.is_terminal() and not yes
    if gone:
        _purge_gone(gone, purge=purge, asks=asks)
        return
    project = everywhere.UserStore() if is_global else _project_to_uninstall()
    if purge and asks:
        what = "your own slots, rules and notes" if is_global else "this project's memory"
        click.confirm(f"Delete {what} for good?", abort=True)

    def announce(tracked: list[str]) -> None:
        files_changed = counted(len(tracked), "tracked file")
        echo(f"This changes {files_changed}, for the whole team. `harness uninstall --me` changes none.")
        if asks:
            click.confirm("Go on?", abort=True)

    resumed = _resume(project)
    _show_changes(uninstalling.uninstall(project, purge=purge, only_me=only_me, announce=announce), resumed=resumed)


def _purge_gone(folder: str, *, purge: bool, asks: bool) -> None:
    if not purge:
        raise click.UsageError("FOLDER goes with --purge. To uninstall from a project, run this inside it.")
    if hosts.calling_sessions():
        raise HarnessError("Refused: another project's history is for the user to delete, in a terminal.")
    if asks:
        click.confirm(f"Delete the history of the clone that was in {folder} for good?", abort=True)
    if not uninstalling.purge_departed(os.path.realpath(os.path.expanduser(folder))):
        raise HarnessError(f"Nothing is kept of a deleted clone in {folder}. If it is there, run this inside it.")
    echo("Deleted its history.")


def _project_to_uninstall() -> Project:
    """An interrupted run may already have removed the files by which a project is found."""
    here = Path.cwd().resolve()
    candidates = (Project(str(folder)) for folder in (here, *here.parents))
    project = next(filter(was_interrupted, candidates), None) or common.project()
    if project.is_global_only and uninstalling.has_left_memory(project):
        return Project(project.root)
    return project


def _resume(project: Project) -> bool:
    if not was_interrupted(project):
        return False
    finish_interrupted(project)
    echo("Finished the changes of a run that was interrupted.")
    return True


def _show_trust_steps(plan: Plan, slots: Slots, *, resumed: bool) -> None:
    """Say what the user must do before each host runs our hooks."""
    is_rewired = any(not path.endswith((CONSTITUTION, receipt.FILE_NAME)) for path in plan.changed_paths())
    if plan.project.is_users_store:
        for host in dict.fromkeys(slots["hosts"]):
            if (is_rewired or resumed) and (step := hosts.config(host).USER_TRUST_STEP):
                echo(f"Once, for {hosts.facts(host).TITLE}: {step}")
    elif is_rewired:
        echo("\nEach host must trust this project once. If you have not done so yet:")
        for host in installing.reached_hosts(slots):
            for_servers = hosts.config(host).SERVER_STEP if slots["mcp_servers"] else ""
            echo(f"  {hosts.facts(host).TITLE}: {hosts.config(host).TRUST_STEP}{for_servers}")


def _offer_own_check(project: Project, *, asks: bool) -> None:
    check = stack.own_check(project.root)
    if not check:
        return
    because = "it must pass before a push"
    if not asks:
        words = ["harness", "rule", "add", "--before", "git push", "--require", check, "--because", because]
        echo(f"To have agents run `{check}` before they push:\n  {shlex.join(words)}")
    elif click.confirm(f"Have agents run `{check}` before they push?", default=False):
        rule_book.add(project, rule_book.make_requirement("git push", check, because, warn=False))


def _ask_for_slots(project: Project, given: Json) -> Json:
    """Return the answers to those questions that the command line has left open."""
    answers: Json = {}
    if "project_name" not in given:
        suggested, _ = constitution.first_values(project.root)
        answers["project_name"] = click.prompt("Project name", suggested["project_name"])
    if "hosts" not in given:
        choices = click.Choice([hosts.EVERY, *hosts.NAMES], case_sensitive=False)
        served = ", ".join(hosts.facts(host).TITLE for host in hosts.reached_by(hosts.USUAL))
        echo(f"A host is the program that runs your agent. `{hosts.EVERY}` serves {served}.")
        answer = click.prompt("Hosts", hosts.EVERY, type=choices)
        answers["hosts"] = [answer] if answer in hosts.NAMES else list(hosts.USUAL)
    question = "Add the context7 MCP server (library docs; it reaches the network)?"
    if "mcp_servers" not in given and click.confirm(question, default=False):
        answers["mcp_servers"] = ["context7"]
    return answers


def _show_changes(plan: Plan, *, resumed: bool) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for change in _worth_showing(plan):
        path = _with_tilde(change.path)
        groups.setdefault((change.action, _group_of(path)), []).append(path)
    for (action, folder), paths in groups.items():
        subject = paths[0] if len(paths) == 1 else f"{folder} ({len(paths)} files)"
        echo(f"{action:>9}  {subject}")
    if not plan.changes() and not resumed:
        echo("No file needed a change.")
    if plan.notes:
        echo("\n" + "\n".join(dict.fromkeys(plan.notes)))


def _worth_showing(plan: Plan) -> list[Change]:
    """Return the changes without those to our own bookkeeping."""
    ours = (user_path("projects/"), os.path.realpath(user_path(WIRED)), os.path.realpath(paired_runs_folder("")))
    changes = [change for change in plan.changes() if not change.path.startswith(ours)]
    return [change for change in changes if not change.path.endswith(receipt.FILE_NAME)]


def _with_tilde(path: str) -> str:
    home = os.path.expanduser("~") + "/"
    return "~/" + path.removeprefix(home) if path.startswith(home) else path


def _group_of(path: str) -> str:
    """Return the folder of a skill or a script, since those share a line. Any other path stands alone."""
    for folder in ("/skills/", "/scripts/", "/commands/"):
        if folder in path:
            return path.partition(folder)[0] + folder
    return path


def _what_is_kept(slots: Slots) -> str:
    if "history" in slots["disable"]:
        return "History is off, so only scratchpads, snapshots and the audit log are kept of a session."
    how_long = "until you `harness forget --session ID`"
    if slots["history_days"]:
        how_long = f"for {counted(slots['history_days'], 'day')}"
    return f"History is kept: prompts, answers, commits and errors, redacted, in ~/{USER_FOLDER}, {how_long}."


def _keep_earlier_sessions(project: Project, slots: Slots) -> None:
    """After an upgrade, read the sessions from before it again, so that no later command has to."""
    if records.exists(project):
        for session_id in common.progress(listing.outdated_ids(project, slots), "Saving history"):
            listing.row(project, slots, session_id)


def _hint_at_path() -> None:
    if shutil.which("harness"):
        return
    usual = os.path.expanduser("~/.local/bin")
    is_installed_there = os.path.realpath(f"{usual}/harness") == os.path.realpath(sys.argv[0])
    folder = usual if is_installed_there else user_path("bin")
    echo(f"`harness` is not on your PATH. Add {folder} to it.")
