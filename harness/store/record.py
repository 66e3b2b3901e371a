"""Opening a project's record: one SQLite database, outside the project, with all that harness observes."""

import os
import threading

from harness import store
from harness.project import Project
from harness.store import BACKUP, FILE, DamagedRecordError, Record, RecordError, can_write, has_old_files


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
    store.wait_at_most(seconds)
    _process.is_hook = True


def do_without(project: Project, error: Exception) -> None:
    """Let an empty record stand in, so that a hook still does what needs none."""
    _held(store.in_memory(project.outside(FILE), b"")).refusal = RecordError(str(error))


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
    if has_old_files(project):
        from harness.store import migration

        if _process.is_hook:
            migration.for_a_hook(project)
        elif can_write(path):
            migration.for_a_command(project)
        else:
            return _read_only_copy(project, path)
    try:
        return store.on_disk(project)
    except OSError as error:
        # A copy may take longer than a hook has.
        if isinstance(error, DamagedRecordError) or _process.is_hook or can_write(path):
            raise
    return _read_only_copy(project, path)


def _read_only_copy(project: Project, path: str) -> Record:
    """A sandbox cannot make the record, migrate it, or roll back the write of a hook that was killed."""
    from harness.store import backup, migration

    record = store.in_memory(path, backup.as_last_committed(path))
    migration.in_memory(project, record)
    record.refusal = store.read_only(path)
    return record
