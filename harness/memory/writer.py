"""Adding to memory. Everything is an appended line, under the store's lock."""

import codecs
import os
from collections.abc import Sequence

from harness.base import HarnessError, files, ids, jsonl
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.memory import entries, places, reader, words
from harness.memory.shapes import Entry, Note, Retirement, Row
from harness.memory.shared import checkout_name
from harness.project import Project, inbox

_LEAST_LIKENESS = 0.5  # the share of their words that two headlines have in common


def save_personal(project: Project, rows: Sequence[Row], patience: float = COMMAND_PATIENCE) -> None:
    notes_file, snapshots_file = places.recall_files(project)
    # Rows from the inbox or from a program may have no kind.
    snapshots = [row for row in rows if jsonl.text_at(row, "kind") == entries.SNAPSHOT]
    others = [row for row in rows if jsonl.text_at(row, "kind") != entries.SNAPSHOT]
    with locked(places.lock_file(project), patience):
        jsonl.append(notes_file, others, durable=True)
        jsonl.append(snapshots_file, snapshots, durable=True)
    project.back_up()


def save(project: Project, rows: Sequence[Row], shared: Sequence[Row] | None = None) -> None:
    """Save a command's rows, through the inbox if it is sandboxed. `shared` also go to the committed file."""
    own = [copy_of(project, row) if row in (shared or ()) else row for row in rows]
    inbox.write_or_leave(project, lambda: save_personal(project, own), "entries", {"rows": own})
    if shared:
        inbox.add_team_lines(project, "decisions", b"".join(map(files.encode, shared)).decode())


def copy_of(project: Project, row: Row) -> Row:
    """Return the personal copy of a shared line, which says where that was written."""
    copy = row.copy()
    copy["made_on"] = project.branch
    copy["worktree"] = checkout_name(project)
    return copy


def save_to(memory: reader.Memory, rows: Sequence[Row], shared: Sequence[Row]) -> None:
    """Save as `save` does. A shared file that went before it was ever committed gets its notes back first."""
    project = memory.project
    if shared and not os.path.exists(places.shared_file(project)):
        here = checkout_name(project)
        mislaid = [entry for entry in memory.live if entry.get("worktree") == here]
        notes = [entries.revision(entry, {}) for entry in mislaid if entry["kind"] != entries.SNAPSHOT]
        shared = [*notes, *shared]
    save(project, rows, shared)


def remember(memory: reader.Memory, entry: Note, *, personal: bool, supersedes: str | None) -> None:
    """Save the note. If it supersedes an entry, retire that one, and set the note's `supersedes` to its id."""
    rows: list[Row] = [entry]
    shared: list[Row] = []
    if entry["kind"] == "decision" and not personal:
        shared.append(entry)
    if supersedes:
        earlier = the_one_named(memory, supersedes)
        entry["supersedes"] = earlier["id"]
        retirement = _retirement(earlier, supersedes, by=entry["id"])
        rows.append(retirement)
        if not personal and _is_team_wide(memory, earlier):
            shared.append(retirement)
    save_to(memory, rows, shared)


def forget(memory: reader.Memory, reference: str) -> Entry:
    """Retire the entry unless it is retired already, and return it as it was."""
    entry = the_one_named(memory, reference)
    if "retired" not in entry:
        rows = [_retirement(entry, reference, by=None)]
        shared = rows if _is_team_wide(memory, entry) else []
        save_to(memory, rows, shared)
    return entry


def _is_team_wide(memory: reader.Memory, entry: Entry) -> bool:
    if memory.is_shared(entry):
        return True
    # It may have been shared on another branch, while this one has only the personal copy.
    return entries.is_for_the_team(entry)


def the_one_named(memory: reader.Memory, reference: str) -> Entry:
    """Return the entry that an id, or its start or end, names, to change it. Raise unless there is just one."""
    found = memory.find(reference) or _by_start_or_end(memory, reference)
    if not found:
        raise HarnessError(f"No entry has the id {reference}. Look for it with `harness recall --deep WORDS`.")
    if memory.is_global(found[0]):
        raise HarnessError(
            f"{found[0]['id']} holds in all the user's projects. To retire or replace it, add --global to "
            "`harness forget ID` or `harness remember --supersedes ID`."
        )
    if len(found) > 1 and "@" not in reference:
        choices = ", ".join(map(entries.exact_reference, found))
        raise HarnessError(f"{len(found)} entries have this id. Name one of {choices}.")
    return found[0]


def _by_start_or_end(memory: reader.Memory, reference: str) -> list[Entry]:
    meant = ids.resolved(reference, reader.fitting_ids(memory, reference), "entries")
    return memory.find(meant) if meant else []


def _retirement(entry: Entry, reference: str, by: str | None) -> Retirement:
    target = entries.exact_reference(entry) if "@" in reference else entry["id"]
    return entries.retirement(target, by)


# Finding the note that a new one nearly repeats.


def nearly_repeated(note: Note, others: list[Entry]) -> Entry | None:
    terms = set(words.terms(note["summary"]))
    candidates = [other for other in others if other["kind"] != entries.SNAPSHOT]
    best = max(candidates, key=lambda other: (_likeness(terms, other), other["ts"]), default=None)
    return best if best and _likeness(terms, best) >= _LEAST_LIKENESS else None


def _likeness(terms: set[str], other: Entry) -> float:
    other_terms = set(words.terms(entries.headline(other)))
    return len(terms & other_terms) / max(len(terms | other_terms), 1)


# Moving entries that are due into monthly files. Lines move byte for byte, so nothing in them is lost.


def archive_due(memory: reader.Memory, patience: float = COMMAND_PATIENCE) -> int:
    """Archive what is due, and return how many entries left recall."""
    with locked(places.lock_file(memory.project), patience):
        return sum(_move_due_from(memory, path) for path in places.recall_files(memory.project))


def _move_due_from(memory: reader.Memory, path: str) -> int:
    kept: list[bytes] = []
    due: dict[str, list[bytes]] = {}
    for line in files.read_bytes(path).removeprefix(codecs.BOM_UTF8).split(b"\n"):
        if month := _month_if_due(memory, line):
            due.setdefault(month, []).append(line)
        elif line.strip():
            kept.append(line)
    # An entry is in the archive before it leaves recall, and is not added twice, so a kill at any point is safe.
    for month, lines in due.items():
        _append_missing(f"{places.archive_folder(memory.project)}/{month}.jsonl", lines)
    if due:
        files.replace(path, _joined(kept), durable=True)
    return sum(len(lines) for lines in due.values())


def _month_if_due(memory: reader.Memory, line: bytes) -> str | None:
    row = jsonl.parse(line)
    if not row:
        return None
    entry = entries.complete(row)
    month = entry["ts"][:7]
    is_fit_for_a_file_name = month.replace("-", "", 1).isdigit()
    return month if is_fit_for_a_file_name and memory.is_due(entry) else None


def _append_missing(path: str, lines: list[bytes]) -> None:
    present = set(files.read_bytes(path).split(b"\n"))
    missing = [line for line in dict.fromkeys(lines) if line not in present]
    if missing:
        files.append(path, _joined(missing), durable=True)


def _joined(lines: list[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)
