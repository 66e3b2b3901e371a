"""Ids as people type them: any unique start or end, in either case, and with the brackets that they were shown in."""

from collections.abc import Iterable

from harness.base import HarnessError, one_line

_SURROUNDINGS = "[]()<>`'\",.… \t\r\n"
_MOST_NAMED = 5


def bare(reference: str) -> str:
    """Return the reference without what was copied along with it."""
    return reference.strip(_SURROUNDINGS)


def fitting(reference: str, known: Iterable[str]) -> list[str]:
    """Return the ids that the reference may mean, sorted. A whole id means only itself, though it begins another."""
    distinct = set(known)
    if reference in distinct:
        return [reference]
    wanted = bare(reference).lower()
    if not wanted:
        return []
    partial = sorted(each for each in distinct if each.lower().startswith(wanted) or each.lower().endswith(wanted))
    return [each for each in partial if each.lower() == wanted] or partial


def resolved(reference: str, known: Iterable[str], plural: str) -> str | None:
    """Return the one id that is meant, or None if none fits. Raise if several do; `plural` says what they are."""
    found = fitting(reference, known)
    if len(found) > 1:
        choices = ", ".join(found[:_MOST_NAMED])
        if len(found) > _MOST_NAMED:
            choices += ", …"
        raise HarnessError(f"{len(found)} {plural} fit {one_line(reference, 80)}: {choices}. Type more of the id.")
    return found[0] if found else None
