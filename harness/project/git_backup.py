"""The copies in the git folder, from which personal files come back after `git clean`.

A copy is a hard link, so a line that is appended reaches it at once, even from a sandbox that cannot write to the
git folder. Only a file that is new, replaced or deleted needs work. The git folder is laid out as the checkout is.
"""

import os
import time

from harness.base import files
from harness.base.locks import locked
from harness.project import clone

# An empty folder in each store. While it is there, a file that is missing was deleted on purpose.
_WITNESS = ".kept"
_RECORD = ".harness/state/installed.json"
_LOCAL_FILES = (
    "constitution.md",
    ".harness/VERSION",
    ".harness/rules.jsonl",
    ".harness/memory/conventions.md",
    ".harness/memory/decisions.jsonl",
    _RECORD,
)
_LOCAL_FOLDERS = (".harness/scripts", ".harness/evals")
_CLOCK_TICK_NS = 20_000_000
_TIME_FOR_A_CLEAN = 0.1
_PATIENCE = 2.0


class _Listing:
    """A store's files with their inodes, and its stamp, by their paths in the checkout or in the git folder."""

    def __init__(self, base: str, store: str) -> None:
        self._base = base
        self.inodes: dict[str, int] = {}
        self.stamp: dict[str, int] = {}
        if store == clone.INSTALL:
            self._add_local_install()
        else:
            self._add_folder(f".harness/{store}")

    def _add_local_install(self) -> None:
        self._watch(_RECORD)
        if not files.read_json(f"{self._base}/{_RECORD}").get("local"):
            return
        for path in _LOCAL_FILES:
            self._watch(path)
            if os.path.isfile(f"{self._base}/{path}") and not self._is_linked(path):
                self.inodes[path] = os.stat(f"{self._base}/{path}").st_ino
        for folder in _LOCAL_FOLDERS:
            self._add_folder(folder)

    def _add_folder(self, folder: str) -> None:
        self._watch(folder)
        if not os.path.isdir(f"{self._base}/{folder}") or self._is_linked(folder):
            return
        for entry in list(os.scandir(f"{self._base}/{folder}")):
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                self._add_folder(f"{folder}/{entry.name}")
            elif entry.is_file(follow_symlinks=False):
                self.inodes[f"{folder}/{entry.name}"] = entry.inode()

    def _is_linked(self, path: str) -> bool:
        return os.path.realpath(f"{self._base}/{path}") != f"{os.path.realpath(self._base)}/{path}"

    def _watch(self, path: str) -> None:
        when = clone.changed_at(f"{self._base}/{path}")
        may_change_unseen = time.time_ns() - when < _CLOCK_TICK_NS
        self.stamp[path] = -1 if may_change_unseen else when


def restore(checkout: str, git_folder: str) -> None:
    """Bring back the stores that a clean has taken."""
    for store in (clone.INSTALL, *clone.STORES):
        witness = _witness(checkout, store)
        if os.path.isdir(witness) or not _Listing(git_folder, store).inodes:
            continue
        with locked(f"{checkout}/.harness/state/restore.lock", _PATIENCE):
            if not os.path.isdir(witness):
                for path in _Listing(git_folder, store).inodes:
                    merge(f"{git_folder}/{path}", f"{checkout}/{path}")
                files.prepare(f"{witness}/")


def merge(source: str, target: str) -> None:
    """Give `target` what it lacks of `source`: the whole file, or the lines of a JSONL file."""
    if not os.path.lexists(target):
        _duplicate(source, target)
    elif target.endswith(".jsonl") and not os.path.islink(target):
        present = set(files.read_bytes(target).split(b"\n"))
        missing = [line + b"\n" for line in files.read_bytes(source).split(b"\n") if line and line not in present]
        if missing:
            files.append(target, b"".join(missing), durable=True)


def update(checkout: str, git_folder: str, stores: list[str]) -> None:
    """Make the copies of these stores what the stores are now. Call `restore` first."""
    stamps = files.read_json(f"{git_folder}/{clone.STAMPS}")
    updated = stamps | {store: _update_store(checkout, git_folder, store) for store in stores}
    if updated != stamps:
        files.write_json(f"{git_folder}/{clone.STAMPS}", updated)


def _update_store(checkout: str, git_folder: str, store: str) -> dict[str, int]:
    """Return the stamp under which the copies stay right. It is empty if they must be compared every time."""
    live = _Listing(checkout, store)
    kept = _Listing(git_folder, store).inodes
    witness = _witness(checkout, store)
    if not os.path.isdir(witness):
        if kept:  # a clean has come since `restore`
            return {}
        if live.inodes:
            files.prepare(f"{witness}/")
    changed = sorted(path for path, inode in live.inodes.items() if kept.get(path) != inode)
    are_links = [_duplicate(f"{checkout}/{path}", f"{git_folder}/{path}") for path in changed]
    if deleted := kept.keys() - live.inodes.keys():
        time.sleep(_TIME_FOR_A_CLEAN)  # one that is under way has yet to take the witness
        if os.path.isdir(witness):
            for path in deleted - _Listing(checkout, store).inodes.keys():
                files.remove(f"{git_folder}/{path}")
    return live.stamp if all(are_links) else {}


def _duplicate(source: str, target: str) -> bool:
    """Put the source at `target` too. Return False if that had to be a copy, as between two file systems."""
    files.prepare(target)
    aside = f"{os.path.dirname(target)}/.{os.urandom(6).hex()}.tmp"
    try:
        os.link(source, aside)
    except OSError:
        _copy_if_different(source, target)
        return False
    os.replace(aside, target)
    files.remove(aside)  # renaming one link of a file onto another leaves both
    return True


def _copy_if_different(source: str, target: str) -> None:
    status = os.stat(source)
    if files.size(target) == status.st_size and files.modified(target) == status.st_mtime:
        return
    with open(source, "rb") as file:
        files.replace(target, file.read(), status.st_mode & 0o777, durable=True)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _witness(checkout: str, store: str) -> str:
    return os.path.join(checkout, ".harness", store, _WITNESS)


def drop(checkout: str, git_folder: str) -> None:
    """Delete the copies, and the witnesses in the checkout."""
    import shutil

    if not git_folder or os.path.islink(git_folder):
        return
    shutil.rmtree(f"{git_folder}/.harness", ignore_errors=True)
    for name in ("constitution.md", clone.STAMPS):
        files.remove(f"{git_folder}/{name}")
    for store in (clone.INSTALL, *clone.STORES):
        if os.path.isdir(_witness(checkout, store)):
            os.rmdir(_witness(checkout, store))
