"""Listing the notes in force, and changing one. A function that takes an id raises `HarnessError` unless one fits."""

from collections.abc import Iterator, Sequence

from harness.api import checks
from harness.api.projects import read_memory
from harness.base import HarnessError, UsageError
from harness.memory import entries, standing
from harness.memory.reader import Memory
from harness.memory.shapes import ListedNote, Note, NoteChanges, NoteKind
from harness.project import Project, say


def notes(
    project: Project, *, kind: NoteKind | None = None, only_stale: bool = False, only_always: bool = False
) -> list[ListedNote]:
    """Return the notes in force, newest first, each with whose it is and whether it is shared."""
    checks.check_choice("kind", kind, entries.NOTE_KINDS, required=False)
    memory = read_memory(project)
    live = standing.among(memory.live) if only_always else memory.live
    found = [entry for entry in live if entry["kind"] != entries.SNAPSHOT and kind in (None, entry["kind"])]
    found.sort(key=lambda note: note["ts"], reverse=True)
    return [note for note in _with_facts(memory, found) if note["stale"] or not only_stale]


def edit_note(
    project: Project,
    note_id: str,
    text: str | None = None,
    *,
    details: str | None = None,
    feature: str | None = None,
    files: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
) -> Note:
    """Replace what is given, and return the note. It keeps its id, and a shared one changes in the committed file."""
    from harness.memory import revising

    changes: NoteChanges = {}
    if text is not None:
        changes["summary"] = text.strip()
    if details is not None:
        changes["details"] = details
    if feature is not None:
        changes["feature"] = feature or None
    if files is not None:
        changes["files"] = [path for path in checks.path_list(project, files) if path]
    if tags is not None:
        changes["tags"] = [tag for tag in checks.text_list("tags", tags) if tag]
    if not changes:
        raise UsageError("There is nothing to change. Give the new text, details, feature, files or tags.")
    memory = read_memory(project)
    note = _note_named(memory, note_id)
    if entries.is_standing(note):
        standing.check_length(text or "")
    return revising.edit(memory, note, changes)


def share_note(project: Project, note_id: str) -> Note:
    """Put a note of any kind into the committed file, and return it."""
    from harness.memory import revising

    if project.is_global_only:
        raise HarnessError(say("global.needs-init", what="Sharing a note"))
    memory = read_memory(project)
    return revising.share(memory, _note_to_keep(memory, note_id))


def unshare_note(project: Project, note_id: str) -> Note:
    """Take a note out of the committed file, keep it as a personal one, and return it. Git's history still has it."""
    from harness.memory import revising

    memory = read_memory(project)
    return revising.unshare(memory, _note_to_keep(memory, note_id))


def _note_named(memory: Memory, reference: str) -> Note:
    entry = memory.the_one_named(reference)
    if entry["kind"] == entries.SNAPSHOT:
        raise HarnessError(f"{entry['id']} is a snapshot, not a note. `harness handoff` writes a newer one.")
    return entry


def _note_to_keep(memory: Memory, reference: str) -> Note:
    """Return the note, unless it is a lapsed standing instruction that would come back as one too many."""
    note = _note_named(memory, reference)
    if "lapsed" in note and entries.is_standing(note):
        standing.check_fits(memory, note)
    return note


def _with_facts(memory: Memory, found: list[Note]) -> Iterator[ListedNote]:
    from harness.memory import tracing
    from harness.project import git

    project = memory.project
    name = git.attempt(project.root, "config", "user.name").stdout.strip()
    email = git.attempt(project.root, "config", "user.email").stdout.strip()
    first_authors = {row["id"]: author for author, row in reversed(tracing.additions(project, "HEAD"))}
    for note in found:
        author, _, address = first_authors.get(note["id"], f"{name} <{email}>").rpartition(" <")
        is_mine = address == f"{email}>"
        is_stale = "on_branch" not in note and entries.files_are_gone(project.root, entries.listed(note, "files"), None)
        facts = {
            "author": name if is_mine else author,
            "mine": is_mine,
            "shared": memory.is_shared(note) or "on_branch" in note,
            "stale": is_stale,
        }
        yield note | facts  # type: ignore[misc]
