"""Commands that write, read and tend memory."""

import os
from collections.abc import Iterator
from typing import Unpack

import click

from harness import api, hosts
from harness.api import working
from harness.api.projects import read_memory
from harness.api.remembering import NoteOptions
from harness.base import counted, jsonl
from harness.cli import common, spanning
from harness.cli.common import example, json_option, session_option
from harness.memory import entries, places, writer
from harness.project import typed_paths

_KINDS = click.Choice(entries.NOTE_KINDS, case_sensitive=False)
_id_argument = click.argument("note_id", metavar="ID")
_COMMIT_IT = "Commit .harness/memory/decisions.jsonl for the team to see it."


@click.command(epilog=example("remember 'Prices are integer cents' --kind decision --file src/billing"))
@click.argument("text")
@click.option("--kind", type=_KINDS, default="observation", show_default=True)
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
    text: str, paths: tuple[str, ...], personal: bool, is_global: bool, **options: Unpack[NoteOptions]
) -> None:
    """Save a note. A decision is shared and never ages."""
    project = common.project_or_users(is_global)
    files = [common.typed_pattern(project, path) for path in paths]
    saved = api.remember(project, common.calling_session(project), text, files=files, personal=personal, **options)
    common.warn(saved["warnings"])
    lines = [entries.line(saved["entry"])]
    if saved["shared"]:
        lines.append("Saved in .harness/memory/decisions.jsonl.")
    elif is_global:
        lines.append("It holds in all your projects.")
    if options["always"]:
        lines.append("Every session is given it as an instruction.")
    common.report(saved["entry"], "\n".join(lines))


@click.command(epilog=example("forget DEC-20261225-1a2b3c4d", "forget --session 1a2b3c4d"))
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--session", "session_id", metavar="ID", help="Instead, delete all text of this session, for good.")
@click.option("--global", "is_global", is_flag=True, help="It is one of your notes for all your projects.")
@json_option
def forget(entry_id: str | None, session_id: str | None, is_global: bool) -> None:
    """Retire an entry, which stays on file, or delete a session."""
    if bool(entry_id) == bool(session_id):
        raise click.UsageError("Give either an entry's ID or --session ID.")
    if entry_id:
        entry = api.forget(common.project_or_users(is_global), entry_id)
        common.report(entry, entries.line(entry))
        return
    forgotten = spanning.forget_session(session_id or "")
    snapshots = counted(forgotten["snapshots"], "snapshot")
    text = f"Forgot session {forgotten['id']}, with {snapshots}. Its host's own transcript is not ours to delete."
    if kept := forgotten["notes_kept"]:
        text += f"\nThe notes that it saved stay: {', '.join(kept)}. `harness forget ID` retires one."
    common.report(forgotten, text)


@click.command(epilog=example("recall --deep 'why did magic links break?'", "recall DEC-20261225-1a2b3c4d"))
@click.argument("words", metavar="[ID | WORDS]", nargs=-1)
@click.option("--deep", is_flag=True, help="Search the archive and past sessions too.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most results of a search.")
@session_option
@json_option
def recall(words: tuple[str, ...], deep: bool, limit: int, session_id: str | None) -> None:
    """Print the manifest, one entry, or the results of a search.

    Inside an agent's session, 3 bodies and 1 deep search are allowed between two compactions, unless the slot
    recall_caps says otherwise.
    """
    project = common.project()
    session = common.calling_session(project, session_id)
    try:
        result = api.recall(project, session, " ".join(words), deep=deep, limit=limit)
    except api.RecallError as error:
        _show_fetched(error.partial)
        raise
    if result["kind"] == "fetch":
        _show_fetched(result)
        return
    if result["kind"] == "manifest":
        empty = "Memory is empty. Add to it with `harness remember`."
    else:
        empty = "Nothing matches." if deep else "Nothing matches. --deep searches the archive and past sessions too."
    common.warn(result["warnings"])
    common.report(result["entries"], result["text"] or empty)


def _show_fetched(fetched: api.Fetched) -> None:
    common.warn(fetched["warnings"])
    if found := fetched["entries"]:
        common.report(found[0] if len(found) == 1 else found, fetched["text"])


@click.command(epilog=example("handoff --focus 'Stop double submits' --next 'Add the row lock'"))
@click.option("--focus", required=True, help="The task, in one line.")
@click.option("--next", "next_step", required=True, help="The first thing to do next.")
@click.option("--decision", "decisions", multiple=True, help="Something that was settled.")
@click.option("--problem", "problems", multiple=True, help="Something that is still open.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="A file that matters.")
@session_option
@json_option
def handoff(paths: tuple[str, ...], session_id: str | None, **wording: Unpack[working.Wording]) -> None:
    """Save where the work stands, for the next session on any host."""
    working.check_wording(wording["focus"], wording["next_step"])  # a wrong call is told before a missing project
    project = common.project()
    files = [typed_paths.pattern(project, path) for path in paths]
    snapshot = api.handoff(project, common.calling_session(project, session_id), files=files, **wording)
    common.report(snapshot, entries.line(snapshot))


@click.command(epilog=example("archive"))
@json_option
def archive() -> None:
    """Move personal entries that are due into the monthly files."""
    moved = writer.archive_due(read_memory(common.project()))
    common.report({"archived": moved}, f"Archived {counted(moved, 'entry', 'entries')}.")


@click.group(invoke_without_command=True, epilog=example("notes --kind decision", "notes share 1a2b3c4d"))
@click.option("--kind", type=_KINDS, help="Only this kind.")
@click.option("--stale", is_flag=True, help="Only those whose files are all gone.")
@click.option("--always", is_flag=True, help="Only the standing instructions.")
@click.option("--global", "is_global", is_flag=True, help="Only your own, which hold in all your projects.")
@json_option
def notes(kind: api.NoteKind | None, stale: bool, always: bool, is_global: bool) -> None:
    """List the notes in force, or edit, share or unshare one."""
    if click.get_current_context().invoked_subcommand:
        return
    project = common.project_or_users(is_global)
    found = api.notes(project, kind=kind, only_stale=stale, only_always=always)
    common.warn(_broken_lines(project))
    withheld = "details" if hosts.calling_sessions() else None  # or an agent would get round its cap on fetches
    common.echo_json([{key: value for key, value in note.items() if key != withheld} for note in found])
    empty = "No note fits." if kind or stale or always else "There are no notes. Add one with `harness remember`."
    common.table(("Id", "Kind", "By", "For", "Note"), map(_cells, found), empty)


def _broken_lines(project: api.Project) -> Iterator[str]:
    for path in dict.fromkeys(map(os.path.realpath, places.note_sources(project))):
        lines = jsonl.numbered(path) if path.endswith(".jsonl") else []
        if broken := [str(number) for number, row in lines if row is None]:
            place = f"{project.relative(path)} has lines that do not parse, which are left out"
            yield f"{place}: {', '.join(broken[:5])}. Each line is one JSON object, in UTF-8."


def _cells(note: api.ListedNote) -> list[str]:
    return [
        note["id"],
        "always" if entries.is_standing(note) else note["kind"],
        "you" if note["mine"] else note["author"],
        "shared" if note["shared"] else "personal",
        " ".join([entries.headline(note), *entries.marks(note)]),
    ]


@notes.command(epilog=example("notes edit 1a2b3c4d 'Prices are integer cents' --file src/billing"))
@_id_argument
@click.argument("text", required=False)
@click.option("--details", help="The reason, or anything longer.")
@click.option("--feature", help="The feature that it belongs to.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="Replaces its paths; '' leaves none.")
@click.option("--tag", "tags", multiple=True, help="Replaces its tags; '' leaves none.")
@json_option
def edit(note_id: str, paths: tuple[str, ...], tags: tuple[str, ...], **texts: str | None) -> None:
    """Change a note's text, or what else is given. It keeps its id."""
    project = common.project()
    files = [typed_paths.pattern(project, path) for path in paths]
    note = api.edit_note(project, note_id, files=files or None, tags=tags or None, **texts)
    _show(note, f"Changed. {_COMMIT_IT}" if entries.is_for_the_team(note) else "Changed.")


@notes.command(epilog=example("notes share 1a2b3c4d"))
@_id_argument
@json_option
def share(note_id: str) -> None:
    """Put a note of any kind into the committed file."""
    _show(api.share_note(common.project(), note_id), f"It is shared. {_COMMIT_IT}")


@notes.command(epilog=example("notes unshare 1a2b3c4d"))
@_id_argument
@json_option
def unshare(note_id: str) -> None:
    """Take a note out of the committed file, and keep it for yourself."""
    _show(api.unshare_note(common.project(), note_id), "It is personal. Earlier commits keep what they hold.")


def _show(note: api.Note, outcome: str) -> None:
    common.report(note, f"{entries.line(note)}\n{outcome}")
