"""Listing the notes in force, and changing one. A function that takes an id raises `HarnessError` unless one fits."""

from collections.abc import Iterator, Sequence

from harness.api import checks
from harness.api.projects import read_memory
from harness.base import HarnessError, UsageError, clock
from harness.memory import entries, shared, standing
from harness.memory.reader import Memory
from harness.memory.shapes import ListedNote, Note, NoteChanges, NoteKind, Row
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
    from harness.memory import writer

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
    _check_is_here(note)
    _check_is_in_force(note)
    revised = entries.revision(note, changes)
    if not memory.is_team_wide(note):
        writer.save(project, [revised])
        return revised
    writer.replace_shared(project, note, [revised])
    if memory.is_own(note):
        writer.save(project, [writer.copy_of(project, revised)])
    return revised


def share_note(project: Project, note_id: str) -> Note:
    """Put a note of any kind into the committed file, and return it."""
    from harness.memory import writer

    if project.is_global_only:
        raise HarnessError(say("global.needs-init", what="Sharing a note"))
    memory = read_memory(project)
    note = _note_to_keep(memory, note_id)
    if memory.is_shared(note):
        return note
    if "lapsed" not in note:  # a copy that has lapsed comes back so
        _check_is_in_force(note)
    revised = entries.revision(note, {"personal": False})
    rows: list[Row] = [revised]
    if any(memory.is_shared(earlier) for earlier in memory.entries if earlier["id"] == note.get("supersedes")):
        rows.append(entries.retirement(note["supersedes"], by=note["id"]))
    writer.save_to(memory, rows, rows)
    return revised


def unshare_note(project: Project, note_id: str) -> Note:
    """Take a note out of the committed file, keep it as a personal one, and return it. Git's history still has it."""
    from harness.memory import tracing, writer

    memory = read_memory(project)
    note = _note_to_keep(memory, note_id)
    _check_is_here(note)
    if not memory.is_team_wide(note):
        return note
    revised = entries.revision(note, {"personal": True})
    retirements = [entries.retirement(note["supersedes"], by=note["id"])] if "supersedes" in note else []
    writer.save(project, [revised, *retirements])  # first, so that a kill in between loses nothing
    if memory.is_shared(note):
        # This line keeps a merge from bringing the note back. One that was never committed needs none.
        ts = max(clock.now(), shared.last_change(note))
        removal = entries.retirement(note["id"], by=None) | {"ts": ts, "unshared": True}
        was_committed = any(row["id"] == note["id"] for _, row in tracing.additions(project, "--all"))
        writer.replace_shared(project, note, [removal] if was_committed else [], with_retirements=True)
    return revised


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


def _check_is_here(note: Note) -> None:
    if "on_branch" in note:
        raise HarnessError(f"{note['id']} is on the branch {note['on_branch']}. Switch to that, or merge it, first.")


def _check_is_in_force(note: Note) -> None:
    if "retired" in note:
        raise HarnessError(f"{note['id']} is no longer in force. Save a new note with `harness remember`.")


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
