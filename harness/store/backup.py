"""The record's backup, and getting over damage."""

import os
import shutil
import struct
import time
from contextlib import closing

from harness.base import clock, files
from harness.base.locks import HOOK_PATIENCE, locked
from harness.project import Project
from harness.store import BACKUP, FILE, DamagedRecordError, Record, damaged, patience

INDEX = "index.sqlite"
DAMAGED = "record-damaged.sqlite"
_ASIDE = f"{BACKUP}.new"
_WITH_LONG_VALUES = ("sessions", "summaries", "listings", "parts", "edits")  # they fill pages that have no structure
_QUICK_TO_COPY = 20_000_000  # bytes, which take about a tenth of a second
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8sIIIII")


def save(project: Project, record: Record) -> None:
    """Replace the backup. The record is read row by row, so a damaged one raises and leaves the old backup."""
    if record.refusal:
        raise record.refusal
    path = project.outside(BACKUP)
    aside = project.outside(_ASIDE)
    # Or a copy that began before a session was forgotten could replace the one from after it.
    with locked(f"{path}.lock", max(patience(), HOOK_PATIENCE)):
        files.remove(f"{aside}-journal")
        files.replace(aside, b"")
        try:
            record.rows("VACUUM INTO ?", aside)
            copy = Record(record.path, aside)
            with closing(copy.connection):
                copy.read_through(_WITH_LONG_VALUES)
            os.replace(aside, path)
        finally:
            files.remove(aside)


def save_if_due(project: Project, record: Record, *, if_quick: bool = False) -> None:
    """Back the record up once a day. With `if_quick`, do so after any change instead, while it is small."""
    path = project.outside(FILE)
    saved = files.modified(project.outside(BACKUP))
    if if_quick:
        is_due = files.size(path) < _QUICK_TO_COPY and files.modified(path) >= saved
    else:
        is_due = abs(time.time() - saved) > clock.DAY
    if is_due:
        save(project, record)


def erase_deleted(project: Project, record: Record) -> None:
    """Leave no byte of deleted rows, in the record's free space or in any copy of it."""
    files.remove(project.outside(DAMAGED))
    record.rows("VACUUM")
    try:
        save(project, record)
    except OSError:
        files.remove(project.outside(BACKUP))
        raise


def check(record: Record) -> None:
    """Read the whole record, and raise if it is damaged."""
    verdict = record.value("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise damaged(record.path, " ".join(verdict.split()))
    record.read_through(record.column("SELECT name FROM sqlite_master WHERE type = 'table'"))


def restore(project: Project) -> float:
    """Put the backup in the damaged record's place, which is kept aside. Return the backup's time, or 0 for none."""
    path = project.outside(FILE)
    backup = project.outside(BACKUP)
    drop_index(project)
    files.remove(f"{path}-journal")
    if os.path.exists(path):
        os.replace(path, project.outside(DAMAGED))
    if not _is_whole(backup):
        files.remove(backup)
        return 0
    shutil.copy(backup, project.outside(_ASIDE))
    os.replace(project.outside(_ASIDE), path)
    return files.modified(backup)


def drop_index(project: Project) -> None:
    for ending in ("", "-journal"):
        files.remove(project.outside(INDEX + ending))


def as_last_committed(path: str) -> bytes:
    """Return the database without the write of a process that was killed in it. No file changes.

    SQLite will only roll back in place. The journal's format is part of its documented file format.
    """
    while True:
        written_at = files.modified(path)
        journal = files.read_bytes(f"{path}-journal")
        content = bytearray(files.read_bytes(path))
        if files.modified(path) == written_at:  # no lock keeps a hook from writing meanwhile
            break
    start = 0
    while journal.startswith(_JOURNAL_MAGIC, start):
        _, page_count, _, pages_before, sector, page_size = _JOURNAL_HEADER.unpack_from(journal, start)
        start += sector
        for _ in range(page_count):
            number = int.from_bytes(journal[start : start + 4])
            content[(number - 1) * page_size : number * page_size] = journal[start + 4 : start + 4 + page_size]
            start += 4 + page_size + 4  # its number, the page, a checksum
        del content[pages_before * page_size :]
        start += -start % sector
    return bytes(content)


def _is_whole(path: str) -> bool:
    if not files.size(path):
        return False
    try:
        check(Record(path, path))
    except DamagedRecordError:
        return False
    return True
