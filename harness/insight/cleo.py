"""The rubric for audit entries of the CLEO task manager."""

from collections import Counter

from harness.base import clock
from harness.base.jsonl import object_at
from harness.base.shapes import Json
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, discovery

_HELP = ("admin.help", "tools.skill.show", "tools.skill.list", "skills.list", "skills.show")
_ACTS = {"tasks.find": "search", "tasks.list": "list", **dict.fromkeys(_HELP, "help")}


def _name(entry: Json) -> str:
    return f"{entry.get('domain')}.{entry.get('operation')}"


def acts(entries: list[Json]) -> list[str]:
    return [_ACTS.get(_name(entry), "read") for entry in entries]


def score(entries: list[Json]) -> list[Dimension]:
    times = [clock.to_seconds(entry.get("timestamp")) for entry in entries]
    moments = [float(at) if None in times else time or 0 for at, time in enumerate(times)]
    entries = [entries[at] for at in sorted(range(len(entries)), key=moments.__getitem__)]
    names = list(map(_name, entries))
    adds = [entry for entry in entries if _name(entry) == "tasks.add" and object_at(entry, "result").get("success")]
    finds, lists, shows = (names.count(f"tasks.{name}") for name in ("find", "list", "show"))
    return [
        _discipline(names, sorted(moments)),
        discovery(finds, lists, shows, ("tasks.find calls", "tasks.list calls", "tasks.show calls")),
        _hygiene([object_at(add, "params") for add in adds], names),
        _errors(entries, names, [object_at(add, "params") for add in adds]),
        _disclosure(entries, names),
    ]


def _discipline(names: list[str], moments: list[float]) -> Dimension:
    first_task = next((moments[at] for at, name in enumerate(names) if name.startswith("tasks.")), float("inf"))
    listed, dimension = "session.list" in names and moments[names.index("session.list")] <= first_task, Dimension()
    dimension.expect(10, listed, "session.list came first", "Call session.list before the first tasks operation.")
    dimension.expect(10, "session.end" in names, "session.end was called", "Call session.end when the work is done.")
    return dimension


def _hygiene(adds: list[Json], names: list[str]) -> Dimension:
    dimension = Dimension()
    for add in adds:
        if not str(add.get("description") or "").strip():
            dimension.lose(5, f"The task {add.get('title')!r} has no description. Give tasks.add one.")
    if any(add.get("parent") for add in adds) and "tasks.exists" not in names:
        dimension.lose(3, "A subtask was added to an unchecked parent. Call tasks.exists first.")
    return dimension.or_else(f"{len(adds)} added, all described")


def _errors(entries: list[Json], names: list[str], adds: list[Json]) -> Dimension:
    dimension = Dimension()
    for at, entry in enumerate(entries):
        recovered = {"tasks.find", "tasks.exists"} & set(names[at + 1 : at + 1 + LOOKUP_WINDOW])
        if object_at(entry, "result").get("exitCode") == 4 and not recovered:
            dimension.lose(
                5, f"{names[at]} found nothing, and no lookup followed. Call tasks.find or tasks.exists next."
            )
    titles = Counter(str(add.get("title") or "").strip().casefold() for add in adds)
    if any(title and count > 1 for title, count in titles.items()):
        dimension.lose(5, "The same title was added twice. Call tasks.find before tasks.add.")
    return dimension.or_else("no unrecovered error and no repeated title")


def _disclosure(entries: list[Json], names: list[str]) -> Dimension:
    dimension, queried = Dimension(), any(object_at(entry, "metadata").get("gateway") == "query" for entry in entries)
    dimension.expect(10, bool(set(names) & set(_HELP)), "help was consulted", "Call admin.help or look up a skill.")
    dimension.expect(10, queried, "the query gateway was used", "Send reads through the query gateway.")
    return dimension
