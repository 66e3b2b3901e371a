"""Opening a project's record: one SQLite database, outside the project, with all that harness observes."""

import os
import threading

from harness.project.paths import Project
from harness.store.database import (
    BACKUP,
    FILE,
    Record,
    RecordError,
    can_write,
    has_old_files,
    in_memory,
    on_disk,
    patience,
    wait_at_most,
)


class _Process(threading.local):
    """The record that this thread last opened."""

    record: Record | None = None
    identity: tuple[str, int, int] = ("", 0, 0)
    is_hook = False


_process = _Process()


def of(project: Project) -> Record:
    """Return the project's record, made or migrated first if need be."""
    path = project.outside(FILE)
    if _process.record and _process.identity == _identity(path):
        return _process.record
    return _held(_opened(project, path))


def wait_as_a_hook(seconds: float) -> None:
    """From now on, wait no longer than this for another process, and leave a migration to one in the background."""
    wait_at_most(seconds)
    _process.is_hook = True


def do_without(project: Project, error: RecordError) -> None:
    """Let an empty record stand in, so that a hook still does what needs none."""
    _held(in_memory(project.outside(FILE), b"")).refusal = error


def close() -> None:
    """Let go of the file, before it is replaced or this process forks."""
    if _process.record:
        _process.record.connection.close()
    _process.record = None


def exists(project: Project) -> bool:
    """Return whether anything is kept, without making a record."""
    return any(os.path.exists(project.outside(name)) for name in (FILE, BACKUP)) or has_old_files(project)


def _held(record: Record) -> Record:
    _process.record = record
    _process.identity = _identity(record.path)
    return record


def _identity(path: str) -> tuple[str, int, int]:
    """A server outlives a purge and a restore, and a forked process must not use its parent's connection."""
    try:
        return path, os.stat(path).st_ino, os.getpid()
    except OSError:
        return path, 0, os.getpid()


def _opened(project: Project, path: str) -> Record:
    if has_old_files(project) and can_write(path):
        from harness.store import migration

        return migration.migrated(project, patience() if _process.is_hook else None)
    if not has_old_files(project):
        try:
            return on_disk(project)
        except OSError:
            if can_write(path):
                raise
    return _read_only_copy(project, path)


def _read_only_copy(project: Project, path: str) -> Record:
    """A sandbox cannot make the record, migrate it, or roll back the write of a hook that was killed."""
    from harness.store import backup, migration

    record = in_memory(path, backup.as_last_committed(path))
    migration.copy_old_files(project, record)
    record.refusal = RecordError(f"The record {path} cannot be written from here.")
    return record
