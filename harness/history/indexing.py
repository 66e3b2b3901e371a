"""Opening the index, and keeping it in step with the record."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from harness.base import files
from harness.history import reading
from harness.history.index import Index
from harness.project import Project
from harness.store import RecordError, backup, sessions, steps
from harness.store import record as records

Result = TypeVar("Result")

_PATIENCE = 30.0  # for another process that is building it
_PARTS_A_SECOND = 10_000  # about as many as are indexed in that time
_SESSIONS_A_COMMIT = 100


def ask(project: Project, reader: Callable[[Index], Result]) -> Result:
    """Return what `reader` gets from an index that is up to date.

    A damaged index is built again. Where none can be written, as in an agent's sandbox, one is kept in memory.
    """
    if not has_history(project):
        return reader(Index(sqlite3.connect(":memory:")))
    for _ in range(2):
        try:
            with closing(_on_disk(project, _PATIENCE)) as index:
                _update(project, index)
                return reader(index)
        except RecordError:
            raise
        except (sqlite3.Error, OSError) as error:
            if not _drop_if_damaged(project, error):
                break
    with closing(_in_memory(project)) as index:
        _update(project, index)
        return reader(index)


def prepare(project: Project, seconds: float = float("inf")) -> None:
    """Index what is new, so that the next search need not. What is left undone here, that search does."""
    if not has_history(project):
        return
    try:
        with closing(_on_disk(project, min(seconds, _PATIENCE))) as index:
            _update(project, index, seconds)
    except (sqlite3.Error, OSError) as error:
        _drop_if_damaged(project, error)


def has_history(project: Project) -> bool:
    return bool(steps.history_states(records.of(project)))


def erase(project: Project, session_id: str) -> None:
    """Take a session out, so that the next search need not build the index again. Failing that, delete it."""
    try:
        with closing(_on_disk(project, _PATIENCE)) as index:
            index.erase(session_id)
    except sqlite3.Error:
        backup.drop_index(project)


def _on_disk(project: Project, patience: float) -> Index:
    path = project.outside(backup.INDEX)
    if not os.path.exists(path):
        files.create(path)  # private, which SQLite would not make it
    return Index(sqlite3.connect(path, timeout=patience))


def _in_memory(project: Project) -> Index:
    """Return a copy of the index, or an empty one if that cannot be read."""
    copy = sqlite3.connect(":memory:")
    try:
        with closing(sqlite3.connect(project.outside(backup.INDEX))) as original:
            original.execute("BEGIN")
            Index(original)  # fails at a lock, where a backup would wait for ever
            original.backup(copy)
    except sqlite3.Error:
        copy = sqlite3.connect(":memory:")
    return Index(copy)


def _drop_if_damaged(project: Project, error: Exception) -> bool:
    """Delete the index unless it is merely out of reach. Return whether it was deleted."""
    out_of_reach = ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
    if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(out_of_reach):
        return False
    with suppress(OSError):
        backup.drop_index(project)
        return True
    return False


def _update(project: Project, index: Index, seconds: float = float("inf")) -> None:
    deadline = time.monotonic() + seconds
    record = records.of(project)
    indexed = index.states()
    present = dict.fromkeys(indexed, 0) | steps.history_states(record)
    changed = [session_id for session_id, state in present.items() if state != indexed.get(session_id)]
    for number, session_id in enumerate(changed, 1):
        if steps.count_parts(record, session_id) < seconds * _PARTS_A_SECOND:
            host = sessions.get(record, session_id).host
            index.put(session_id, present[session_id], host, reading.read(project, session_id))
        if number % _SESSIONS_A_COMMIT == 0:  # so that an interrupted build goes on from here
            index.database.commit()
        if time.monotonic() > deadline:
            break
    index.database.commit()
