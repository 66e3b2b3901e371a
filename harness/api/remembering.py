"""Saving, listing and changing notes. A function that takes an id raises `HarnessError` unless one fits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypedDict

from harness.api import checks
from harness.api.projects import read_memory
from harness.base import HarnessError, UsageError, clock
from harness.base.redact import MASK
from harness.memory import entries, shared, standing, words, writer
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, ListedNote, Note, NoteChanges, NoteFields, NoteKind, Row
from harness.project import Project, say, slots
from harness.session import Session

_LEAST_LIKENESS = 0.5  # the share of their words that two headlines have in common


class NoteOptions(TypedDict, total=False):
    """What the command and the tool hand on to `remember` as it comes."""

    kind: NoteKind
    details: str
    feature: str | None
    tags: Sequence[str]
    supersedes: str | None
    always: bool


class Remembered(TypedDict):
    entry: Note
    shared: bool  # it is in the committed file
    warnings: list[str]


def remember(
    project: Project,
    session: Session | None,
    text: str,
    *,
    kind: NoteKind = "observation",
    details: str = "",
    feature: str | None = None,
    files: Sequence[str] = (),
    tags: Sequence[str] = (),
    personal: bool = False,
    supersedes: str | None = None,
    always: bool = False,
) -> Remembered:
    """Save a decision, a failure or an observation, with its secrets masked.

    A decision goes into the committed file unless it is `personal`. `feature` is by default the branch's. `files` are
    paths, folders or globs, absolute or from the project's root. `supersedes` is the id of an entry to retire.
    `always` makes it a decision that every session is given as a standing instruction; an eleventh is refused.
    """
    checks.check_choice("kind", kind, entries.NOTE_KINDS)
    personal = personal or project.is_global_only or project.is_users_store  # neither has a committed file
    if always and kind == "failure":
        raise UsageError("A standing instruction is a decision, not a failure. Leave out the kind.")
    kind = "decision" if always else kind
    fields: NoteFields = {
        "details": details,
        "feature": feature or project.feature,
        "files": checks.path_list(project, files),
        "tags": checks.text_list("tags", tags),
    }
    if session:
        fields["session"] = session.id
    if kind == "decision":
        fields["personal"] = personal
    if always:
        fields["always"] = True
    entry = entries.note(kind, text, **fields)
    memory = read_memory(project)
    earlier = memory.the_one_named(supersedes) if supersedes else None
    if always:
        standing.check_fits(memory, entry, replacing=earlier["id"] if earlier else "")
    elif session and earlier and entries.is_standing(earlier):  # an agent would end it with nobody asked
        raise HarnessError(f"Not saved: {earlier['id']} is a standing instruction. Add --always to replace it.")
    writer.remember(memory, entry, personal=personal, supersedes=supersedes)
    if not project.is_users_store and (supersedes or (kind == "failure" and files)):
        _record_regrets(project)
    warnings = [] if supersedes else _repeat_warnings(memory, entry)
    if MASK in str(entry) and MASK not in text + details:
        warnings.insert(0, f"something looked like a secret, and is stored as {MASK}. Reword it if it is none.")
    return {"entry": entry, "shared": kind == "decision" and not personal, "warnings": warnings}


def forget(project: Project, entry_id: str) -> Entry:
    """Retire an entry and return it. It leaves the manifest and stays on file. Retiring it again changes nothing."""
    return writer.forget(read_memory(project), entry_id)


def _record_regrets(project: Project) -> None:
    """Tell `harness learn` of the failures and superseded decisions in memory. It finds a missed one by itself."""
    if slots.wants(slots.current(project), "learn"):
        from harness.learn import signals

        with suppress(OSError, HarnessError):
            signals.Signals(project).add(signals.regrets_in_memory(project, read_memory(project).entries))


def _repeat_warnings(memory: Memory, note: Note) -> list[str]:
    terms = set(words.terms(note["summary"]))

    def likeness(other: Entry) -> float:
        other_terms = set(words.terms(entries.headline(other)))
        return len(terms & other_terms) / max(len(terms | other_terms), 1)

    others = [other for other in memory.live if other["kind"] != entries.SNAPSHOT]
    similar = max(others, key=lambda other: (likeness(other), other["ts"]), default=None)
    if not similar or likeness(similar) < _LEAST_LIKENESS or memory.is_global(similar):
        return []
    similar_id = entries.shown_id(similar)
    return [
        f"this is much like {similar_id}, {entries.quoted(entries.headline(similar), 80)}. Both now hold: "
        f"`--supersedes {similar_id}` would have replaced it, and `harness forget {similar_id}` retires it now."
    ]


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
    from harness.memory import tracing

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
