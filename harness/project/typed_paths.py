"""Paths and globs as people type or paste them."""

import os
import re

from harness.project import Project

POSITION = re.compile(r"(:\d+([:-]\d+)?:?|#L\d+(-L?\d+)?)$")
_WRAPPING = re.compile(r"(?:Edit|Write|Read)\((.+)\)|`(.+)`|\"(.+)\"|'(.+)'")  # a permission rule, or quotes
_BRACES = re.compile(r"\{[^{}]*\}")


def pattern(project: Project, typed: str, *, from_root: bool = False) -> str:
    """Return what was typed in the working folder as `globs.matches` reads it: from the project's root, or from `~`.

    Quotes, a mention's `@` and a line number are dropped. Other outside paths stay absolute, or start with `..`.
    With `from_root`, as for a path in one of the project's files, the working folder plays no part.
    """
    placed = project.relative if from_root else project.typed_path
    path = _without_marks(project, typed.strip())
    if not path:  # it would stand for the current folder
        return ""
    path = placed(os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", path)))
    if "//" in path or "/." in path:
        path = os.path.normpath(path)
    if path == project.root:
        return "."
    home = os.path.expanduser("~")
    if f"{path}/".startswith(f"{home}/") and not typed.startswith(".."):
        return "~" + path.removeprefix(home)
    return _as_on_disk(project.root, path)


def _without_marks(project: Project, typed: str) -> str:
    if _exists(project, typed):
        return typed
    path = typed
    if wrapped := _WRAPPING.fullmatch(path):
        path = next(filter(None, wrapped.groups()))
    path = POSITION.sub("", path)
    path = _BRACES.sub(lambda listed: re.sub(r", +", ",", listed[0]), path)
    path = re.sub(r"\\(?=[\w*{]|$)", "/", path)  # as Windows writes it
    if path.startswith("@") and not _exists(project, path.partition("/")[0]):  # `@types` may be a real folder
        return path[1:]
    return path


def _exists(project: Project, path: str) -> bool:
    return os.path.lexists(path) or os.path.lexists(os.path.join(project.root, path))


def _as_on_disk(root: str, path: str) -> str:
    """Return the path in the letter case that its files have, which differs only on a disk that ignores case."""
    names = path.split("/")
    for depth, name in enumerate(names):
        folder = os.path.join(root, *names[:depth])
        if not name or not os.path.lexists(os.path.join(folder, name)):
            break
        listed = os.listdir(folder)
        if name not in listed:
            names[depth] = next((other for other in listed if other.casefold() == name.casefold()), name)
    return "/".join(names)
