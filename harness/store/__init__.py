"""The record's file: connections, transactions, the schema's versions, and errors in plain words.

It uses the rollback journal, since a sandboxed agent could not read a closed WAL database.
"""

import errno
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from harness.base import files
from harness.project import Project

VERSION = 1  # the number of the last file in schema/
FILE = "record.sqlite"
BACKUP = "record-backup.sqlite"
_COMMAND_PATIENCE = 10.0
_SECONDS_BEFORE_WAITING_AGAIN = 5
_SECONDS_BETWEEN_TRIES = 0.002
# Each lies in a project's personal folder, or outside it, until the migration has removed it.
SIGNS_OF_OLD_FILES = (
    "state/sessions",
    "state/compactions.json",
    "learning/signals",
    "learning/ledger-said.json",
    "metrics/rule-firings.jsonl",
)
_OUTSIDE_SIGNS_OF_OLD_FILES = ("history", ".harness/state/sessions")

sqlite3.register_converter("JSON", json.loads)
sqlite3.register_converter("BOOL", lambda stored: stored == b"1")


class RecordError(OSError):
    """The record cannot be read or written. The message says why, and what to do."""

    def __str__(self) -> str:
        return str(self.args[-1])  # an `errno` may come first


class DamagedRecordError(RecordError):
    """Its message is made by `damaged`."""


class NewerRecordError(RecordError):
    """Its schema has a version that this harness does not know."""


def damaged(path: str, cause: object) -> DamagedRecordError:
    return DamagedRecordError(f"The record {path} is damaged ({cause}). `harness doctor` restores its backup.")


def read_only(path: str) -> RecordError:
    return RecordError(errno.EROFS, f"The record {path} cannot be written from here.")


class Record:
    """An open record. Rows come as dicts, and lists and dicts go in and out as JSON."""

    def __init__(self, path: str, database: str) -> None:
        self.path = path
        self.refusal: RecordError | None = None  # why this stand-in for the file takes no write
        self._patience = patience()
        try:
            self.connection = sqlite3.connect(
                database, timeout=self._patience, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES
            )
        except sqlite3.Error as error:
            raise RecordError(f"The record {path} cannot be opened: {error}.") from None

    @property
    def is_writable(self) -> bool:
        return not self.refusal and can_write(self.path)

    def rows(self, query: str, *values: object) -> list[Any]:
        """Fetch all at once, since a query that is left open keeps every writer out."""
        with self._explained():
            cursor = self.connection.execute(query, list(map(_as_stored, values)))
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def row(self, query: str, *values: object) -> Any:
        """Return the first row, or None."""
        return next(iter(self.rows(query, *values)), None)

    def column(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return [row[0] for row in self.connection.execute(query, list(map(_as_stored, values)))]

    def value(self, query: str, *values: object) -> Any:
        """Return the first value, or None."""
        return next(iter(self.column(query, *values)), None)

    def read_through(self, tables: Iterable[str]) -> None:
        """Raise if a value does not decode. SQLite's own check sees only the structure around the values."""
        with self._explained():
            for table in tables:
                for _ in self.connection.execute(f"SELECT * FROM {table}"):
                    pass

    def change(self, statement: str, *values: object) -> int:
        """Return how many rows it changed."""
        return self.change_each(statement, [values])

    def change_each(self, statement: str, rows: Iterable[Sequence[object]]) -> int:
        with self.writing():
            return self.connection.executemany(statement, (list(map(_as_stored, row)) for row in rows)).rowcount

    def put(self, table: str, row: dict[str, Any]) -> None:
        names = ", ".join(f'"{name}"' for name in row)
        self.change(f"REPLACE INTO {table} ({names}) VALUES ({placeholders(row)})", *row.values())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the block one transaction, or a part of the one that is open. Other writers wait meanwhile."""
        if self.refusal:
            raise self.refusal
        with self._explained():
            if self.connection.in_transaction:
                yield
                return
            self._begin()
            with self.connection:  # commits, or rolls back
                yield

    def _begin(self) -> None:
        """SQLite asks for a lock ever more rarely. A hook keeps asking, and so gets in before an import's workers."""
        deadline = time.monotonic() + patience()
        if _waiting.has_priority:
            self._wait(_SECONDS_BETWEEN_TRIES)
        while not self.connection.in_transaction:
            try:
                self.connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                    raise
        self._wait(patience())

    def upgrade(self) -> None:
        """Set the connection up, and apply the migrations that the file lacks."""
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA temp_store = MEMORY")  # a sandbox may have no folder for them
        self.rows("PRAGMA secure_delete = ON")
        if self.version() == VERSION:
            return
        with self.writing():
            for number in range(self.version() + 1, VERSION + 1):
                for statement in files.read_text(f"{os.path.dirname(__file__)}/schema/{number:03}.sql").split(";\n"):
                    self.connection.execute(statement)
            self.connection.execute(f"PRAGMA user_version = {VERSION}")

    def version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > VERSION:
            raise NewerRecordError(f"The record {self.path} was written by a newer harness. Upgrade this one.")
        return version

    def _wait(self, seconds: float) -> None:
        if seconds != self._patience:
            self._patience = seconds
            self.connection.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._wait(patience())
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")  # without one, a value did not decode
            if code.startswith("SQLITE_BUSY"):
                give_up_waiting()
                raise RecordError(f"Another process holds the lock of the record {self.path}.") from None
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise damaged(self.path, error) from None
            if code.startswith("SQLITE_READONLY"):
                raise read_only(self.path) from None
            if code == "SQLITE_FULL":
                raise RecordError(errno.ENOSPC, f"No space left for the record {self.path}.") from None
            raise RecordError(f"The record {self.path} cannot be used: {error}.") from None


class _Waiting(threading.local):
    seconds = _COMMAND_PATIENCE
    has_priority = False
    gave_up_at = float("-inf")  # when it last waited in vain. It does not do so for each statement


_waiting = _Waiting()


def wait_at_most(seconds: float) -> None:
    _waiting.seconds = seconds
    _waiting.has_priority = True
    _waiting.gave_up_at = float("-inf")


def give_up_waiting() -> None:
    _waiting.gave_up_at = time.monotonic()


def patience() -> float:
    """Return how long to wait for another process."""
    return 0 if time.monotonic() - _waiting.gave_up_at < _SECONDS_BEFORE_WAITING_AGAIN else _waiting.seconds


def has_old_files(project: Project) -> bool:
    signs = [*map(project.personal, SIGNS_OF_OLD_FILES), *map(project.outside, _OUTSIDE_SIGNS_OF_OLD_FILES)]
    return any(map(os.path.exists, signs))


def placeholders(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)


def can_write(path: str) -> bool:
    folder = os.path.dirname(path)
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)


def on_disk(project: Project) -> Record:
    """Open the file as it is, with no look at old files."""
    path = project.outside(FILE)
    if not files.size(path) and os.path.exists(project.outside(BACKUP)):
        raise damaged(path, "it is missing or empty")
    if not os.path.exists(path):
        files.create(path)  # private, which SQLite would not make it
    record = Record(path, path)
    record.upgrade()
    return record


def in_memory(path: str, content: bytes) -> Record:
    record = Record(path, ":memory:")
    if content:
        record.connection.deserialize(content)
    record.upgrade()
    return record


def _as_stored(value: object) -> object:
    if isinstance(value, (list, dict)):
        return files.encode(value).decode().removesuffix("\n")
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()  # JSON can hold halves of characters, and SQLite cannot
    return value
