"""Reads and writes of our own files. Writes are private, whole, and follow no symlink inside `.harness/`."""

import json
import os
import re
import stat
from contextlib import suppress

from harness.base import HarnessError, Json

PERSONAL_FOLDERS = ("state", "memory/sessions", "metrics", "learning", "audits", "inbox")
PRIVATE = 0o600
SHARED = 0o666
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL

# A Mac has each under `/private` too, and its `$TMPDIR` in `/var/folders`.
SCRATCH_FOLDERS = tuple(f"{top}/{name}/" for top in ("", "/private") for name in ("tmp", "var/tmp", "var/folders"))


def read_bytes(path: str) -> bytes:
    """Return the content, which is empty if there is no such file."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def read_text(path: str) -> str:
    return read_bytes(path).decode(errors="replace").removeprefix("\ufeff")


def read_json(path: str) -> Json:
    """Return the object, or an empty one for a missing or corrupt file: state can be rebuilt, and doctor reports it."""
    try:
        value = json.loads(read_text(path) or "{}")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def encode(value: object) -> bytes:
    """Return the value as one line of JSON."""
    return _ENCODER.encode(value).encode(errors="backslashreplace") + b"\n"


def names(folder: str) -> list[str]:
    """Return a folder's names in order, without the hidden ones. A missing folder has none."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def modified(path: str) -> float:
    """Return when the file was last written, or 0 if there is none."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def size(path: str) -> int:
    """Return the number of bytes, or 0 if there is no such file."""
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


def is_readable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def prepare(path: str) -> None:
    """Make the folders above `path`. A new personal folder hides itself from git."""
    root, marker, inside = path.rpartition("/.harness/")
    if not marker:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return
    parts = inside.split("/")[:-1]
    for depth in range(len(parts) + 1):
        relative = "/".join(parts[:depth])
        folder = f"{root}{marker}{relative}".rstrip("/")
        try:
            if stat.S_ISLNK(os.lstat(folder).st_mode):
                raise HarnessError(f"{folder} is a symlink, which harness does not write through. Make it a folder.")
        except FileNotFoundError:
            os.makedirs(folder, 0o700 if relative.startswith(PERSONAL_FOLDERS) else 0o777, exist_ok=True)
            if relative in PERSONAL_FOLDERS:
                create(f"{folder}/.gitignore", b"*\n")


def create(path: str, data: bytes = b"") -> bool:
    """Create the file unless it exists, and return True to the one caller that did."""
    prepare(path)
    try:
        descriptor = os.open(path, _CREATE, PRIVATE)
    except FileExistsError:
        return False
    with open(descriptor, "wb") as file:
        file.write(data)
    return True


def replace(path: str, data: bytes, mode: int = PRIVATE, *, durable: bool = False) -> None:
    """Write the file so that readers see the old content or the new, never a part."""
    prepare(path)
    aside = f"{os.path.dirname(path)}/.{os.urandom(6).hex()}.tmp"
    try:
        with open(os.open(aside, _CREATE, mode), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(aside, path)
    except OSError as error:
        remove(aside)
        error.filename = path
        raise


def remove_torn(path: str) -> None:
    """Remove what a killed `replace` has left in this file's folder."""
    folder = os.path.dirname(path)
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        if re.fullmatch(r"\.[0-9a-f]{12}\.tmp", name):
            remove(f"{folder}/{name}")


def overwrite(path: str, data: bytes) -> None:
    """Write in place a record that is always the same size.

    Renaming over a file makes ext4 flush it, which takes a twentieth of a hook's time.
    """
    prepare(path)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, PRIVATE), "wb") as file:
        file.write(data)
        if os.fstat(file.fileno()).st_size > len(data):
            file.truncate()


def write_json(path: str, value: object) -> None:
    replace(path, encode(value))


def append(path: str, lines: bytes, mode: int = PRIVATE, *, durable: bool = False) -> None:
    """Add whole lines in one write, after ending a torn last line."""
    prepare(path)
    if os.path.islink(path):
        raise HarnessError(f"{path} is a symlink, which harness does not write through. Make it a file.")
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, mode)
    try:
        end = os.fstat(descriptor).st_size
        if end and os.pread(descriptor, 1, end - 1) != b"\n":
            lines = b"\n" + lines
        while lines:
            written = os.write(descriptor, lines)
            lines = lines[written:]
        if durable:
            os.fsync(descriptor)
    except OSError as error:
        error.filename = path
        raise
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    """Delete the file if it is there."""
    if os.path.lexists(path):
        prepare(path)  # refuses a path through a symlink
        with suppress(FileNotFoundError):
            os.unlink(path)
