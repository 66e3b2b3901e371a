"""Checks of a caller's arguments. Each raises `UsageError`."""

from collections.abc import Collection, Sequence

from harness.base.errors import UsageError
from harness.project.paths import Project


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"`{name}` is {value!r}, and must be one of {', '.join(choices)}.")


def check_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise UsageError(f"`{name}` is {value}, and must be at least {least}.")


def text_list(name: str, texts: Sequence[str]) -> list[str]:
    """Return the texts as a list. One string passes the type checker, but would be stored letter by letter."""
    if isinstance(texts, str):
        raise UsageError(f"`{name}` takes a list of texts, not one text.")
    return list(texts)


def path_list(project: Project, files: Sequence[str]) -> list[str]:
    """Return the paths, with those inside the project relative to its root."""
    return [project.relative(path) for path in text_list("files", files)]
