"""Opening the index, and keeping it in step with the sessions' files."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from harness.base import files
from harness.history import places, store
from harness.history.index import Index
from harness.project.paths import Project

Result = TypeVar("Result")

_PATIENCE = 30.0  # for another process that is building it
_BYTES_A_SECOND = 2_000_000  # about as much history as is indexed in that time
_LARGEST_IN_ADVANCE = 5_000_000  # reading a larger file takes too much memory for work that nobody waits for
_SESSIONS_A_COMMIT = 100


def ask(project: Project, reader: Callable[[Index], Result]) -> Result:
    """Return what `reader` gets from an index that is up to date.

    A damaged index is built again. Where none can be written, as in an agent's sandbox, one is kept in memory.
    """
    for _ in range(2):
        try:
            with closing(_on_disk(project, _PATIENCE)) as index:
                _update(project, index)
                return reader(index)
        except (sqlite3.Error, OSError) as error:
            if not _drop_if_damaged(project, error):
                break
    with closing(_in_memory(project)) as index:
        _update(project, index)
        return reader(index)


def prepare(project: Project, seconds: float = float("inf")) -> None:
    """Index what is new, so that the next search need not. What is left undone here, that search does."""
    if not store.session_ids(project):
        return
    try:
        with closing(_on_disk(project, min(seconds, _PATIENCE))) as index:
            _update(project, index, seconds, largest=min(seconds * _BYTES_A_SECOND, _LARGEST_IN_ADVANCE))
    except (sqlite3.Error, OSError) as error:
        _drop_if_damaged(project, error)


def _on_disk(project: Project, patience: float) -> Index:
    path = places.index_file(project)
    if not os.path.exists(path):
        files.create(path)  # private, which SQLite would not make it
    return Index(sqlite3.connect(path, timeout=patience))


def _in_memory(project: Project) -> Index:
    """Return a copy of the index, or an empty one if that cannot be read."""
    copy = sqlite3.connect(":memory:")
    try:
        with closing(sqlite3.connect(places.index_file(project))) as original:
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
        store.drop_index(project)
        return True
    return False


def _update(project: Project, index: Index, seconds: float = float("inf"), largest: float = float("inf")) -> None:
    deadline = time.monotonic() + seconds
    indexed = index.sizes()
    present = dict.fromkeys(indexed, 0) | store.sizes(project)
    changed = [session_id for session_id, size in present.items() if size != indexed.get(session_id)]
    for number, session_id in enumerate(changed, 1):
        if present[session_id] <= largest:
            index.put(session_id, present[session_id], store.read(project, session_id))
        if number % _SESSIONS_A_COMMIT == 0:  # so that an interrupted build goes on from here
            index.database.commit()
        if time.monotonic() > deadline:
            break
    index.database.commit()
