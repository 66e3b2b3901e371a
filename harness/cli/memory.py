"""Commands that write and read memory."""

import click

from harness import api
from harness.api import working
from harness.api.projects import read_memory
from harness.base import counted
from harness.cli import common, spanning
from harness.cli.common import echo, example, json_option, session_option
from harness.memory import entries
from harness.memory.writer import archive_due
from harness.project import typed_paths

KINDS = click.Choice(entries.NOTE_KINDS, case_sensitive=False)


@click.command(epilog=example("remember 'Prices are integer cents' --kind decision --file src/billing"))
@click.argument("text")
@click.option("--kind", type=KINDS, default="observation", show_default=True)
@click.option("--details", default="", help="The reason, or anything longer.")
@click.option("--feature", help="By default, from the branch's name.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="A path, folder or glob that it is about.")
@click.option("--tag", "tags", multiple=True)
@click.option("--personal", is_flag=True, help="Keep a decision out of the committed file.")
@click.option("--supersedes", metavar="ID", help="The entry that this one replaces.")
@click.option("--always", is_flag=True, help="Make it a standing instruction: a decision that every session is given.")
@click.option("--global", "is_global", is_flag=True, help="Make it your own note, in all your projects.")
@json_option
def remember(
    text: str,
    kind: api.NoteKind,
    details: str,
    feature: str | None,
    paths: tuple[str, ...],
    tags: tuple[str, ...],
    personal: bool,
    supersedes: str | None,
    always: bool,
    as_json: bool,
    is_global: bool = False,
) -> None:
    """Save a note. A decision is shared and never ages."""
    project = common.project_or_users(is_global)
    saved = api.remember(
        project,
        common.calling_session(project),
        text,
        kind=kind,
        details=details,
        feature=feature,
        files=[common.typed_pattern(project, path) for path in paths],
        tags=tags,
        personal=personal,
        supersedes=supersedes,
        always=always,
    )
    common.warn(saved["warnings"])
    if as_json:
        common.echo_json(saved["entry"])
        return
    echo(entries.line(saved["entry"]))
    if saved["shared"]:
        echo("Saved in .harness/memory/decisions.jsonl.")
    elif is_global:
        echo("It holds in all your projects.")
    if always:
        echo("Every session is given it as an instruction.")


@click.command(epilog=example("forget DEC-20261225-1a2b3c4d", "forget --session 1a2b3c4d"))
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--session", "session_id", metavar="ID", help="Instead, delete all text of this session, for good.")
@click.option("--global", "is_global", is_flag=True, help="It is one of your notes for all your projects.")
@json_option
def forget(entry_id: str | None, session_id: str | None, as_json: bool, is_global: bool = False) -> None:
    """Retire an entry, which stays on file, or delete a session."""
    if session_id and not entry_id:
        _show_forgotten(spanning.forget_session(session_id), as_json)
    elif not entry_id or session_id:
        raise click.UsageError("Give either an entry's ID or --session ID.")
    elif as_json:
        common.echo_json(api.forget(common.project_or_users(is_global), entry_id))
    else:
        echo(entries.line(api.forget(common.project_or_users(is_global), entry_id)))


def _show_forgotten(forgotten: api.Forgotten, as_json: bool) -> None:
    if as_json:
        common.echo_json(forgotten)
        return
    snapshots = counted(forgotten["snapshots"], "snapshot")
    echo(f"Forgot session {forgotten['id']}, with {snapshots}. Its host's own transcript is not ours to delete.")
    if forgotten["notes_kept"]:
        echo(f"The notes that it saved stay: {', '.join(forgotten['notes_kept'])}. `harness forget ID` retires one.")


@click.command(epilog=example("recall --deep 'why did magic links break?'", "recall DEC-20261225-1a2b3c4d"))
@click.argument("words", metavar="[ID | WORDS]", nargs=-1)
@click.option("--deep", is_flag=True, help="Search the archive and past sessions too.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most results of a search.")
@session_option
@json_option
def recall(words: tuple[str, ...], deep: bool, limit: int, session_id: str | None, as_json: bool) -> None:
    """Print the manifest, one entry, or the results of a search.

    Inside an agent's session, 3 bodies and 1 deep search are allowed between two compactions, unless the slot
    recall_caps says otherwise.
    """
    project = common.project()
    session = common.calling_session(project, session_id)
    try:
        result = api.recall(project, session, " ".join(words), deep=deep, limit=limit)
    except api.RecallError as error:
        _show_fetched(error.partial, as_json)
        raise
    if result["kind"] == "fetch":
        _show_fetched(result, as_json)
    else:
        _show_listing(result, deep, as_json)


def _show_fetched(fetched: api.Fetched, as_json: bool) -> None:
    common.warn(fetched["warnings"])
    found = fetched["entries"]
    if not found:
        return
    common.report(found[0] if len(found) == 1 else found, fetched["text"], as_json)


def _show_listing(listing: api.Listing, deep: bool, as_json: bool) -> None:
    common.warn(listing["warnings"])
    if as_json:
        common.echo_json(listing["entries"])
    elif listing["entries"]:
        echo(listing["text"])
    elif listing["kind"] == "manifest":
        echo("Memory is empty. Add to it with `harness remember`.")
    elif deep:
        echo("Nothing matches.")
    else:
        echo("Nothing matches. --deep searches the archive and past sessions too.")


@click.command(epilog=example("handoff --focus 'Stop double submits' --next 'Add the row lock'"))
@click.option("--focus", required=True, help="The task, in one line.")
@click.option("--next", "next_step", required=True, help="The first thing to do next.")
@click.option("--decision", "decisions", multiple=True, help="Something that was settled.")
@click.option("--problem", "problems", multiple=True, help="Something that is still open.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="A file that matters.")
@session_option
@json_option
def handoff(
    focus: str,
    next_step: str,
    decisions: tuple[str, ...],
    problems: tuple[str, ...],
    paths: tuple[str, ...],
    session_id: str | None,
    as_json: bool,
) -> None:
    """Save where the work stands, for the next session on any host."""
    working.check_wording(focus, next_step)  # a wrong call is told before a missing project or session
    project = common.project()
    snapshot = api.handoff(
        project,
        common.calling_session(project, session_id),
        focus=focus,
        next_step=next_step,
        decisions=decisions,
        problems=problems,
        files=[typed_paths.pattern(project, path) for path in paths],
    )
    common.report(snapshot, entries.line(snapshot), as_json)


@click.command(epilog=example("archive"))
@json_option
def archive(as_json: bool) -> None:
    """Move personal entries that are due into the monthly files."""
    moved = archive_due(read_memory(common.project()))
    common.report({"archived": moved}, f"Archived {counted(moved, 'entry', 'entries')}.", as_json)
