"""Saving a note, and retiring an entry."""

from collections.abc import Sequence

from harness.api import checks, signals
from harness.api.projects import read_memory
from harness.api.shapes import Remembered
from harness.base import HarnessError, UsageError
from harness.base.redact import MASK
from harness.memory import entries, standing
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, Note, NoteFields, NoteKind
from harness.project import Project
from harness.session import Session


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
    from harness.memory import writer

    checks.check_choice("kind", kind, entries.NOTE_KINDS)
    personal = personal or project.is_global_only or project.is_users_store  # neither has a committed file
    if always:
        kind = _kind_of_instruction(kind)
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
    _check_standing(memory, session, entry, supersedes)
    writer.remember(memory, entry, personal=personal, supersedes=supersedes)
    if not project.is_users_store and (supersedes or (kind == "failure" and files)):
        signals.record_regrets(project)
    shared = kind == "decision" and not personal
    warnings = _masking_warnings(entry, text + details) + _repeat_warnings(memory, entry)
    return {"entry": entry, "shared": shared, "warnings": warnings}


def forget(project: Project, entry_id: str) -> Entry:
    """Retire an entry and return it. It leaves the manifest and stays on file. Retiring it again changes nothing."""
    from harness.memory import writer

    entry = writer.forget(read_memory(project), entry_id).copy()
    entry["retired"] = True
    return entry


def _kind_of_instruction(given: NoteKind) -> NoteKind:
    if given == "failure":
        raise UsageError("A standing instruction is a decision, not a failure. Leave out the kind.")
    return "decision"


def _check_standing(memory: Memory, session: Session | None, entry: Note, supersedes: str | None) -> None:
    """Refuse one instruction too many, and an agent's plain note that would end one with nobody asked."""
    from harness.memory import writer

    earlier = writer.the_one_named(memory, supersedes) if supersedes else None
    if entries.is_standing(entry):
        standing.check_fits(memory, entry, replacing=earlier["id"] if earlier else "")
    elif session and earlier and entries.is_standing(earlier):
        raise HarnessError(f"Not saved: {earlier['id']} is a standing instruction. Add --always to replace it.")


def _repeat_warnings(memory: Memory, entry: Note) -> list[str]:
    from harness.memory import writer

    similar = None if "supersedes" in entry else writer.nearly_repeated(entry, memory.live)
    if similar is None or memory.is_global(similar):
        return []
    similar_id = entries.shown_id(similar)
    return [
        f"this is much like {similar_id}, {entries.quoted(entries.headline(similar), 80)}. Both now hold: "
        f"`--supersedes {similar_id}` would have replaced it, and `harness forget {similar_id}` retires it now."
    ]


def _masking_warnings(entry: Entry, given: str) -> list[str]:
    if MASK in str(entry) and MASK not in given:
        return [f"something looked like a secret, and is stored as {MASK}. Reword it if it is none."]
    return []
