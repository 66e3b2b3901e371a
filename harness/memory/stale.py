"""Telling that all the files which a note names are gone."""

import os
from collections.abc import Iterator

from harness.base import globs

MARK = "(stale: its files are gone)"
_QUICK = 500  # the names that a hook looks at for one glob, before it takes the files to be there


def are_gone(root: str, patterns: list[str], patience: int | None = _QUICK) -> bool:
    """Return whether there are patterns, and none of them matches anything."""
    plain = [each for pattern in patterns for each in globs.alternatives(pattern)]
    return bool(plain) and not any(_may_exist(root, pattern, patience) for pattern in plain)


def fixed_start(pattern: str) -> str:
    """Return the folders before a glob's first wildcard."""
    fixed = []
    for part in pattern.removeprefix("./").rstrip("/").split("/"):
        if globs.is_glob(part):
            break
        fixed.append(part)
    return "/".join(fixed)


def _may_exist(root: str, pattern: str, patience: int | None) -> bool:
    if os.path.lexists(os.path.join(root, pattern)):
        return True
    if not globs.is_glob(pattern):
        return False
    for count, path in enumerate(_paths_below(root, fixed_start(pattern))):
        if count == patience or globs.matches(pattern, path):
            return True
    return False


def _paths_below(root: str, start: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(os.path.join(root, start)):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for name in names + subfolders:
            yield os.path.join(folder, name).removeprefix(root + "/")
