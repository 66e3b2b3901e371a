"""Changing a note, or whom it is for, under the same id."""

import codecs
import os

from harness.base import HarnessError, clock, files, jsonl
from harness.base.locks import locked
from harness.memory import entries, places, shared, tracing, writer
from harness.memory.reader import Memory
from harness.memory.shapes import Note, NoteChanges, Row
from harness.project import Project


def edit(memory: Memory, note: Note, changes: NoteChanges) -> Note:
    _check_is_here(note)
    _check_is_in_force(note)
    revised = entries.revision(note, changes)
    if memory.is_team_wide(note):
        _replace_lines(memory.project, note, [revised])
        if memory.is_own(note):
            writer.save(memory.project, [writer.copy_of(memory.project, revised)])
    else:
        writer.save(memory.project, [revised])
    return revised


def share(memory: Memory, note: Note) -> Note:
    """Put the note into the shared file, with what it supersedes there. A copy that has lapsed comes back so."""
    if memory.is_shared(note):
        return note
    if "lapsed" not in note:
        _check_is_in_force(note)
    revised = entries.revision(note, {"personal": False})
    rows: list[Row] = [revised]
    if any(memory.is_shared(earlier) for earlier in memory.entries if earlier["id"] == note.get("supersedes")):
        rows.append(entries.retirement(note["supersedes"], by=note["id"]))
    writer.save_to(memory, rows, rows)
    return revised


def unshare(memory: Memory, note: Note) -> Note:
    """Take the note out of the shared file, with what it supersedes there, and keep it as a personal one."""
    _check_is_here(note)
    if not memory.is_team_wide(note):
        return note
    revised = entries.revision(note, {"personal": True})
    rows: list[Row] = [revised]
    if "supersedes" in note:
        rows.append(entries.retirement(note["supersedes"], by=note["id"]))
    writer.save(memory.project, rows)  # first, so that a kill in between loses nothing
    if memory.is_shared(note):
        _replace_lines(memory.project, note, _removal(memory.project, note), with_retirements=True)
    return revised


def _removal(project: Project, note: Note) -> list[Row]:
    """Return the line that keeps a merge from bringing the note back. One that was never committed needs none."""
    if all(row["id"] != note["id"] for _, row in tracing.additions(project, "--all")):
        return []
    removal = entries.retirement(note["id"], by=None)
    removal["ts"] = max(clock.now(), shared.last_change(note))
    removal["unshared"] = True
    return [removal]


def _check_is_here(note: Note) -> None:
    if "on_branch" in note:
        raise HarnessError(f"{note['id']} is on the branch {note['on_branch']}. Switch to that, or merge it, first.")


def _check_is_in_force(note: Note) -> None:
    if "retired" in note:
        raise HarnessError(f"{note['id']} is no longer in force. Save a new note with `harness remember`.")


def _replace_lines(project: Project, note: Note, rows: list[Row], *, with_retirements: bool = False) -> None:
    """Put the rows in place of the note's lines in the shared file. Every other line stays byte for byte."""
    path = places.shared_file(project)
    if os.path.islink(path):
        raise HarnessError(f"{path} is a symlink, which harness does not write through. Make it a file.")
    with locked(project.committed("state/decisions.lock")):
        content = files.read_bytes(path)
        lines = content.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        hits = [at for at, line in enumerate(lines) if _is_line_of(line, note, with_retirements=with_retirements)]
        kept = [line for at, line in enumerate(lines) if at not in hits]
        kept.insert(min(hits, default=0), b"".join(map(files.encode, rows)))
        files.replace(path, b"".join(kept), files.SHARED, durable=True)


def _is_line_of(line: bytes, note: Note, *, with_retirements: bool) -> bool:
    parsed = jsonl.parse(line)
    if not parsed:
        return False
    row = entries.complete(parsed)
    if row["kind"] == entries.RETIREMENT:
        return with_retirements and shared.is_part_of(row, note["id"])
    return (row["id"], row["ts"]) == (note["id"], note["ts"])
