"""The record's backup, and getting over damage."""

import os
import shutil
import struct
import time

from harness.base import clock, files
from harness.project.paths import Project
from harness.store import database
from harness.store.database import BACKUP, FILE, DamagedRecordError, Record

INDEX = "index.sqlite"
DAMAGED = "record-damaged.sqlite"
_QUICK_TO_COPY = 20_000_000  # bytes, which take about a tenth of a second
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8sIIIII")


def save(project: Project, record: Record) -> None:
    """Replace the backup. The record is read row by row, so a damaged one raises and leaves the old backup."""
    from harness.base.locks import HOOK_PATIENCE, locked

    if record.refusal:
        raise record.refusal
    path = project.outside(BACKUP)
    aside = f"{path}.new"
    # Or a copy that began before a session was forgotten could replace the one from after it.
    with locked(f"{path}.lock", max(database.patience(), HOOK_PATIENCE)):
        files.remove(f"{aside}-journal")
        files.replace(aside, b"")
        try:
            record.rows("VACUUM INTO ?", aside)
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
    record.rows("VACUUM")
    files.remove(project.outside(DAMAGED))
    try:
        save(project, record)
    except OSError:
        files.remove(project.outside(BACKUP))
        raise


def damage(project: Project) -> DamagedRecordError | None:
    """Read the whole record, and return what is wrong with it."""
    try:
        _check(database.on_disk(project))
    except DamagedRecordError as error:
        return error
    return None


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
    shutil.copy(backup, f"{path}.new")
    os.replace(f"{path}.new", path)
    return files.modified(backup)


def drop_index(project: Project) -> None:
    for ending in ("", "-journal"):
        files.remove(project.outside(INDEX + ending))


def as_last_committed(path: str) -> bytes:
    """Return the database without the write of a process that was killed in it. No file changes.

    SQLite will only roll back in place. The journal's format is part of its documented file format.
    """
    journal = files.read_bytes(f"{path}-journal")
    content = bytearray(files.read_bytes(path))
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
        _check(Record(path, path))
    except DamagedRecordError:
        return False
    return True


def _check(record: Record) -> None:
    verdict = record.value("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise database.damaged(record.path, " ".join(verdict.split()))
