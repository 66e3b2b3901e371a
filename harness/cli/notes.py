"""Commands that list and tend the notes."""

import os
from collections.abc import Iterator

import click

from harness import api, hosts
from harness.base import jsonl
from harness.cli import common
from harness.cli.common import example, json_option
from harness.cli.memory import KINDS
from harness.memory import entries, places
from harness.project import typed_paths

_id_argument = click.argument("note_id", metavar="ID")
_COMMIT_IT = "Commit .harness/memory/decisions.jsonl for the team to see it."


@click.group(invoke_without_command=True, epilog=example("notes --kind decision", "notes share 1a2b3c4d"))
@click.option("--kind", type=KINDS, help="Only this kind.")
@click.option("--stale", is_flag=True, help="Only those whose files are all gone.")
@click.option("--always", is_flag=True, help="Only the standing instructions.")
@click.option("--global", "is_global", is_flag=True, help="Only your own, which hold in all your projects.")
@json_option
def notes(kind: api.NoteKind | None, stale: bool, always: bool, is_global: bool, as_json: bool) -> None:
    """List the notes in force, or edit, share or unshare one."""
    if click.get_current_context().invoked_subcommand:
        return
    project = common.project_or_users(is_global)
    found = api.notes(project, kind=kind, only_stale=stale, only_always=always)
    common.warn(_broken_lines(project))
    if as_json:
        withheld = "details" if hosts.calling_sessions() else None  # or an agent would get round its cap on fetches
        common.echo_json([{key: value for key, value in note.items() if key != withheld} for note in found])
        return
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
def edit(note_id: str, paths: tuple[str, ...], tags: tuple[str, ...], as_json: bool, **texts: str | None) -> None:
    """Change a note's text, or what else is given. It keeps its id."""
    project = common.project()
    files = [typed_paths.pattern(project, path) for path in paths]
    note = api.edit_note(project, note_id, files=files or None, tags=tags or None, **texts)
    _show(note, f"Changed. {_COMMIT_IT}" if entries.is_for_the_team(note) else "Changed.", as_json)


@notes.command(epilog=example("notes share 1a2b3c4d"))
@_id_argument
@json_option
def share(note_id: str, as_json: bool) -> None:
    """Put a note of any kind into the committed file."""
    _show(api.share_note(common.project(), note_id), f"It is shared. {_COMMIT_IT}", as_json)


@notes.command(epilog=example("notes unshare 1a2b3c4d"))
@_id_argument
@json_option
def unshare(note_id: str, as_json: bool) -> None:
    """Take a note out of the committed file, and keep it for yourself."""
    _show(api.unshare_note(common.project(), note_id), "It is personal. Earlier commits keep what they hold.", as_json)


def _show(note: api.Note, outcome: str, as_json: bool) -> None:
    common.report(note, f"{entries.line(note)}\n{outcome}", as_json)
