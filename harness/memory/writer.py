"""Writing memory, under the store's lock."""

import codecs
import os
from collections.abc import Sequence

from harness.base import HarnessError, files, jsonl
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.memory import entries, places, reader
from harness.memory.shapes import Entry, Note, Retirement, Row
from harness.memory.shared import is_part_of
from harness.project import Project, inbox


def save_personal(project: Project, rows: Sequence[Row], patience: float = COMMAND_PATIENCE) -> None:
    notes_file, snapshots_file = places.recall_files(project)
    # Rows from the inbox or from a program may have no kind.
    snapshots = [row for row in rows if jsonl.text_at(row, "kind") == entries.SNAPSHOT]
    others = [row for row in rows if jsonl.text_at(row, "kind") != entries.SNAPSHOT]
    with locked(places.lock_file(project), patience):
        jsonl.append(notes_file, others, durable=True)
        jsonl.append(snapshots_file, snapshots, durable=True)
    project.back_up()


def save(project: Project, rows: Sequence[Row], shared: Sequence[Row] = ()) -> None:
    """Save a command's rows, through the inbox if it is sandboxed. `shared` also go to the committed file."""
    own = [copy_of(project, row) if row in shared else row for row in rows]
    inbox.write_or_leave(project, lambda: save_personal(project, own), "entries", {"rows": own})
    if shared:
        inbox.add_team_lines(project, "decisions", b"".join(map(files.encode, shared)).decode())


def copy_of(project: Project, row: Row) -> Row:
    """Return the personal copy of a shared line, which says where that was written."""
    return row | {"made_on": project.branch, "worktree": project.worktree_name}


def save_to(memory: reader.Memory, rows: Sequence[Row], shared: Sequence[Row]) -> None:
    """Save as `save` does. A shared file that went before it was ever committed gets its notes back first."""
    project = memory.project
    if shared and not os.path.exists(places.shared_file(project)):
        mislaid = [entry for entry in memory.live if entry.get("worktree") == project.worktree_name]
        notes = [entries.revision(entry, {}) for entry in mislaid if entry["kind"] != entries.SNAPSHOT]
        shared = [*notes, *shared]
    save(project, rows, shared)


def remember(memory: reader.Memory, entry: Note, *, personal: bool, supersedes: str | None) -> None:
    """Save the note. If it supersedes an entry, retire that one, and set the note's `supersedes` to its id."""
    rows: list[Row] = [entry]
    shared: list[Row] = [entry] if entry["kind"] == "decision" and not personal else []
    if supersedes:
        earlier = memory.the_one_named(supersedes)
        entry["supersedes"] = earlier["id"]
        retirement = _retirement(earlier, supersedes, by=entry["id"])
        rows.append(retirement)
        if not personal and memory.is_team_wide(earlier):
            shared.append(retirement)
    save_to(memory, rows, shared)


def forget(memory: reader.Memory, reference: str) -> Entry:
    """Retire the entry unless it is retired already, and return it."""
    entry = memory.the_one_named(reference)
    if "retired" not in entry:
        rows = [_retirement(entry, reference, by=None)]
        save_to(memory, rows, rows if memory.is_team_wide(entry) else [])
    return entry | {"retired": True}


def replace_shared(project: Project, note: Note, rows: list[Row], *, with_retirements: bool = False) -> None:
    """Put the rows in place of the note's lines in the shared file. Every other line stays byte for byte."""

    def is_of_the_note(row: Row) -> bool:
        if row["kind"] == entries.RETIREMENT:
            return with_retirements and is_part_of(row, note["id"])
        return (row["id"], row["ts"]) == (note["id"], note["ts"])

    path = places.shared_file(project)
    if os.path.islink(path):
        raise HarnessError(f"{path} is a symlink, which harness does not write through. Make it a file.")
    with locked(project.committed("state/decisions.lock")):
        lines = files.read_bytes(path).removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        hits = [at for at, line in enumerate(lines) if (row := entries.parse(line)) and is_of_the_note(row)]
        kept = [line for at, line in enumerate(lines) if at not in hits]
        kept.insert(min(hits, default=0), b"".join(map(files.encode, rows)))
        files.replace(path, b"".join(kept), files.SHARED, durable=True)


def _retirement(entry: Entry, reference: str, by: str | None) -> Retirement:
    return entries.retirement(entries.exact_reference(entry) if "@" in reference else entry["id"], by)


# Moving entries that are due into monthly files. Lines move byte for byte, so nothing in them is lost.


def archive_due(memory: reader.Memory, patience: float = COMMAND_PATIENCE) -> int:
    """Archive what is due, and return how many entries left recall."""
    with locked(places.lock_file(memory.project), patience):
        return sum(_move_due_from(memory, path) for path in places.recall_files(memory.project))


def _move_due_from(memory: reader.Memory, path: str) -> int:
    kept: list[bytes] = []
    due: dict[str, list[bytes]] = {}
    for line in files.read_bytes(path).removeprefix(codecs.BOM_UTF8).split(b"\n"):
        row = entries.parse(line)
        month = row["ts"][:7] if row and memory.is_due(row) else ""
        if month.replace("-", "", 1).isdigit():  # it becomes a file's name
            due.setdefault(month, []).append(line + b"\n")
        elif line.strip():
            kept.append(line + b"\n")
    # An entry is in the archive before it leaves recall, and is not added twice, so a kill at any point is safe.
    for month, lines in due.items():
        archive = f"{places.archive_folder(memory.project)}/{month}.jsonl"
        present = {line + b"\n" for line in files.read_bytes(archive).split(b"\n")}
        if missing := [line for line in dict.fromkeys(lines) if line not in present]:
            files.append(archive, b"".join(missing), durable=True)
    if due:
        files.replace(path, b"".join(kept), durable=True)
    return sum(len(lines) for lines in due.values())
