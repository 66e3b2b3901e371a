"""The files that a check speaks for, as git and the disk have them now. Ignored files and our own are left out."""

import json
import os
import stat
from functools import cached_property

from harness.base import clock, fingerprint
from harness.project import clone, git

_NO_PART_OF_THE_WORK = (".git/", ".harness/")
_LARGEST_HASHED = 20_000_000  # bytes
_SUBMODULE = "160000"


class WorkingTree:
    def __init__(self, root: str) -> None:
        self._root = root
        self._top = clone.repository_top(root)
        self._blobs: dict[str, str] = {}  # of the files that are as the index has them
        self._submodules: list[WorkingTree] = []
        self._files: dict[str, os.stat_result] = {}
        self._listed = self._listed_by_git() if self._top else self._listed_by_disk()
        for path in sorted(self._listed):
            if not path.startswith(_NO_PART_OF_THE_WORK) and (found := _file_at(f"{root}/{path}")):
                self._files[path] = found

    def _listed_by_git(self) -> set[str]:
        listed = set(self._ls_files("--modified", "--others", "--exclude-standard"))
        changed = listed.copy()
        for entry in self._ls_files("--stage", "-v"):
            facts, _, path = entry.partition("\t")
            tag, mode, blob, _ = facts.split()
            listed.add(path)
            if mode == _SUBMODULE and os.path.exists(f"{self._root}/{path}/.git"):
                self._submodules.append(WorkingTree(f"{self._root}/{path}"))
            elif tag == "H" and path not in changed:  # with another tag, git was told not to look at the file
                self._blobs[path] = blob
        return listed

    def _ls_files(self, *options: str) -> list[str]:
        return git.run(self._root, "ls-files", "-z", *options).split("\0")[:-1]

    def _listed_by_disk(self) -> set[str]:
        """Outside git nothing says what is ignored, so hidden folders stand for that."""
        listed: set[str] = set()
        for folder, folders, names in os.walk(self._root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            listed.update(f"{folder}/{name}".removeprefix(f"{self._root}/") for name in names)
        return listed

    @cached_property
    def names(self) -> str:
        """A fingerprint of which files there are."""
        return fingerprint("\0".join([*self._files, *(each.names for each in self._submodules)]))

    @cached_property
    def contents(self) -> str:
        """A fingerprint of the files and what they hold. Staging or committing them leaves it the same."""
        marks = {path: self._mark(path, found) for path, found in self._files.items()}
        marks |= self._hash([path for path, mark in marks.items() if not mark])
        lines = [f"{path} {found.st_mode & stat.S_IXUSR} {marks[path]}" for path, found in self._files.items()]
        return fingerprint("\0".join([*lines, *(each.contents for each in self._submodules)]))

    def _hash(self, paths: list[str]) -> dict[str, str]:
        if not paths:
            return {}
        from_top = (f"{self._root}/{path}".removeprefix(f"{self._top}/") for path in paths)
        quoted = "".join(json.dumps(path, ensure_ascii=False) + "\n" for path in from_top)
        blobs = git.run(self._top, "hash-object", "--stdin-paths", stdin=quoted).split()
        return dict(zip(paths, blobs, strict=True))

    def _mark(self, path: str, found: os.stat_result) -> str:
        """Return what stands for a file's contents, or "" if git has yet to hash them."""
        if stat.S_ISLNK(found.st_mode):
            return os.readlink(f"{self._root}/{path}")
        if self._top and stat.S_ISREG(found.st_mode) and found.st_size <= _LARGEST_HASHED:
            return self._blobs.get(path, "")
        return f"{found.st_size} {found.st_ctime_ns}"

    @cached_property
    def last_written(self) -> str:
        """When a file last changed, by a time that neither `cp -p` nor `mv` keeps."""
        latest = max((found.st_ctime for found in self._files.values()), default=0)
        return max([clock.stamp(latest), *(each.last_written for each in self._submodules)])

    @cached_property
    def last_rearranged(self) -> str:
        """When a name last came or went in one of the folders, be it that of an ignored file."""
        parents = {os.path.dirname(path) for path in self._listed if not path.startswith(_NO_PART_OF_THE_WORK)}
        folders = {self._root, *(f"{self._root}/{folder}" for parent in parents for folder in clone.upwards(parent))}
        # An untracked folder that has lost its last file is on no file's path.
        tops = self._ls_files("--others", "--exclude-standard", "--directory") if self._top else os.listdir(self._root)
        tops = [top for top in tops if not f"{top}/".startswith(_NO_PART_OF_THE_WORK if self._top else ".")]
        folders |= {folder for top in tops for folder, _, _ in os.walk(f"{self._root}/{top}")}
        latest = max(os.stat(folder).st_ctime for folder in folders if os.path.isdir(folder))
        return max([clock.stamp(latest), *(each.last_rearranged for each in self._submodules)])


def would_hold(root: str, path: str) -> bool:
    """Tell whether a file at this absolute path, which need not exist, is part of the tree at `root`."""
    inside = f"{os.path.realpath(path)}/"
    if not inside.startswith(f"{root}/") or inside.removeprefix(f"{root}/").startswith(_NO_PART_OF_THE_WORK):
        return False
    return git.attempt(root, "check-ignore", "--quiet", "--", inside.removesuffix("/")).returncode != 0


def _file_at(path: str) -> os.stat_result | None:
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return None if stat.S_ISDIR(found.st_mode) else found
