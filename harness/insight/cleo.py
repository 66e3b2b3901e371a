"""The rubric for audit entries of the CLEO task manager."""

import json
from collections import Counter

from harness.base import Json, clock
from harness.base.jsonl import object_at
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, discovery

_HELP = ("admin.help", "tools.skill.show", "tools.skill.list", "skills.list", "skills.show")
_ACTS = {"tasks.find": "search", "tasks.list": "list", **dict.fromkeys(_HELP, "help")}
_LOOKUPS = ("tasks.find", "tasks.exists")
_NOT_FOUND = 4


class _Operation:
    """What the rubric needs of an entry."""

    def __init__(self, entry: Json, moment: float) -> None:
        params = object_at(entry, "params")
        result = object_at(entry, "result")
        self.name = _name(entry)
        self.moment = moment
        self.succeeded = bool(_unquoted(result.get("success")))
        self.found_nothing = _unquoted(result.get("exitCode")) == _NOT_FOUND
        self.used_query_gateway = object_at(entry, "metadata").get("gateway") == "query"
        self.title = params.get("title")
        self.is_described = bool(str(params.get("description") or "").strip())
        self.has_parent = bool(_unquoted(params.get("parent")))


def acts(entries: list[Json]) -> list[str]:
    """Return what each entry did, for an estimate of its tokens."""
    return [_ACTS.get(_name(entry), "read") for entry in entries]


def score(entries: list[Json]) -> list[Dimension]:
    """Return the dimensions in the order of `scoring.DIMENSIONS`. Entries go by position if any has no time."""
    times = [time for entry in entries if (time := clock.to_seconds(entry.get("timestamp"))) is not None]
    moments = times if len(times) == len(entries) else range(len(entries))
    operations = sorted(map(_Operation, entries, moments), key=lambda operation: operation.moment)
    counts = Counter(operation.name for operation in operations)
    adds = [operation for operation in operations if operation.name == "tasks.add" and operation.succeeded]
    return [
        _discipline(operations),
        _discovery(counts["tasks.find"], counts["tasks.list"], counts["tasks.show"]),
        _hygiene(adds, checked_parent=counts["tasks.exists"] > 0),
        _errors(operations, adds),
        _disclosure(operations),
    ]


def _name(entry: Json) -> str:
    return f"{entry.get('domain')}.{entry.get('operation')}"


def _unquoted(value: object) -> object:
    """Return the number or truth value that was written as text, and anything else as it is."""
    try:
        return json.loads(value.lower()) if isinstance(value, str) else value
    except ValueError:
        return value


def _discipline(operations: list[_Operation]) -> Dimension:
    listings = [operation.moment for operation in operations if operation.name == "session.list"]
    tasks = [operation.moment for operation in operations if operation.name.startswith("tasks.")]
    listed = bool(listings) and listings[0] <= min(tasks, default=listings[0])
    ended = any(operation.name == "session.end" for operation in operations)
    dimension = Dimension()
    dimension.expect(10, listed, "session.list came first", "Call session.list before the first tasks operation.")
    dimension.expect(10, ended, "session.end was called", "Call session.end when the work is done.")
    return dimension


def _discovery(finds: int, lists: int, shows: int) -> Dimension:
    dimension = discovery(finds, lists, "tasks.find calls", "tasks.list calls")
    if not finds and not lists:
        dimension.lose(5, "There were no tasks.find calls. Use them to find all that the work touches.")
    flag = "There were no tasks.show calls. Open what you find before acting on it."
    dimension.expect(5, shows > 0, f"tasks.show calls: {shows}", flag)
    return dimension


def _hygiene(adds: list[_Operation], *, checked_parent: bool) -> Dimension:
    dimension = Dimension()
    for add in adds:
        if not add.is_described:
            dimension.lose(5, f"The task {add.title!r} has no description. Give tasks.add one.")
    if any(add.has_parent for add in adds) and not checked_parent:
        dimension.lose(3, "A subtask was added to an unchecked parent. Call tasks.exists first.")
    return dimension.or_else(f"{len(adds)} added, all described")


def _errors(operations: list[_Operation], adds: list[_Operation]) -> Dimension:
    dimension = Dimension()
    for after, operation in enumerate(operations, 1):
        following = operations[after : after + LOOKUP_WINDOW]
        if operation.found_nothing and not any(later.name in _LOOKUPS for later in following):
            flag = f"{operation.name} found nothing, and no lookup followed. Call tasks.find or tasks.exists next."
            dimension.lose(5, flag)
    titles = Counter(str(add.title or "").strip().casefold() for add in adds)
    if any(title and count > 1 for title, count in titles.items()):
        dimension.lose(5, "The same title was added twice. Call tasks.find before tasks.add.")
    return dimension.or_else("no unrecovered error and no repeated title")


def _disclosure(operations: list[_Operation]) -> Dimension:
    helped = any(operation.name in _HELP for operation in operations)
    queried = any(operation.used_query_gateway for operation in operations)
    dimension = Dimension()
    dimension.expect(10, helped, "help was consulted", "Call admin.help or look up a skill.")
    dimension.expect(10, queried, "the query gateway was used", "Send reads through the query gateway.")
    return dimension
