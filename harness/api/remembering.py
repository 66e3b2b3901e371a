"""Saving a note, and retiring an entry."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from harness.api import checks
from harness.api.projects import read_memory
from harness.base import HarnessError, UsageError
from harness.base.redact import MASK
from harness.memory import entries, standing, words
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, Note, NoteFields, NoteKind
from harness.project import Project, slots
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
    from harness.memory import writer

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
    from harness.memory import writer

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
