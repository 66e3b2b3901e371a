"""Things that befall a record: a killed hook, another's lock, damage, and a home folder that takes no write."""

import contextlib
import shlex
import sqlite3
import sys
from pathlib import Path

import harness
from harness.store import record as records
from tests.support import record_file, unavailable

PAGE = 4096
# A hook whose cache is so small that its write has reached the file, killed as it is about to commit.
_DYING = f"""
import os, sqlite3, sys
sys.path.insert(0, {str(Path(harness.__file__).parents[1])!r})
def connect(path, connect=sqlite3.connect, **options):
    def die_if_hot(statement):
        if statement == "COMMIT" and open(path + "-journal", "rb").read(1) == bytes([0xD9]):
            os.kill(os.getpid(), 9)
    connection = connect(path, **options)
    connection.execute("PRAGMA cache_size = 1")
    connection.set_trace_callback(die_if_hot)
    return connection
sqlite3.connect = connect
from harness.hooks.run import main
main()
"""
DYING_HOOK = shlex.join([sys.executable, "-P", "-c", _DYING])
READ_ONLY = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME"'
FULL = (
    'cp -a "$HOME" "$HOME-copy" && mount -t tmpfs -o size=4m small "$HOME" && cp -a "$HOME-copy/." "$HOME";'
    ' rm -r "$HOME-copy"; cat /dev/zero >"$HOME/fill"'
)


def run_under(place, mount, command, stdin="", **variables):
    """Run a line of shell for which the home folder is mounted so."""
    if place.run("sh", "-c", "unshare -rm true").returncode:
        unavailable("there are no mount namespaces here")
    return place.run("unshare", "-rm", "sh", "-c", f"({mount}) 2>/dev/null; {command}", stdin=stdin, **variables)


def command(place, *arguments):
    return shlex.join([str(place.launchers / "harness"), *arguments])


@contextlib.contextmanager
def locked(place, mode="EXCLUSIVE"):
    with contextlib.closing(sqlite3.connect(record_file(place), isolation_level=None)) as connection:
        connection.execute(f"BEGIN {mode}")
        yield


def run_sql(place, statement):
    with contextlib.closing(sqlite3.connect(record_file(place), isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def _overwrite(place, offset, data):
    with record_file(place).open("r+b") as file:
        file.seek(offset)
        file.write(data)


def _spoil_table(place, table):
    [(page,)] = run_sql(place, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    _overwrite(place, (page - 1) * PAGE, b"\xff" * PAGE)


def _spoil_value(place):
    """SQLite's own check finds nothing wrong with this."""
    offset = record_file(place).read_bytes().index(b'"first_cwd"')
    _overwrite(place, offset, bytes(10))


DAMAGE = {
    "garbage": lambda place: record_file(place).write_bytes(b"garbage!" * PAGE),
    "cut short": lambda place: record_file(place).write_bytes(record_file(place).read_bytes()[: 3 * PAGE + 100]),
    "emptied": lambda place: record_file(place).write_bytes(b""),
    "deleted": lambda place: record_file(place).unlink(),
    "a bad page of sessions": lambda place: _spoil_table(place, "sessions"),
    "a bad page of flags": lambda place: _spoil_table(place, "flags"),
    "a bad page of summaries": lambda place: _spoil_table(place, "summaries"),
    "a bad value": _spoil_value,
}


def damage(place, how):
    records.close()
    DAMAGE[how](place)
