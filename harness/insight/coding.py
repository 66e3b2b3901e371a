"""The rubric for a coding session on any host."""

from harness.base.shapes import Json
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, discovery
from harness.shell.steps import count_words

_LOOKS = {"search", "list", "read", "memory", "status"}
_LOOKUPS = {"search", "list", "read", "status", "glance"}
_RAN = ("ok", "failed", "not_found")


def calls_in(steps: list[Json]) -> list[Json]:
    """The session's own calls that its transcript holds, so that a session and its transcript get the same grade."""
    return [step for step in steps if step.get("kind") == "call" and "chars" in step and not step.get("agent")]


def score(steps: list[Json]) -> list[Dimension]:
    calls = calls_in(steps)
    acts = [act for call in calls if call["outcome"] in _RAN for act in call["acts"]]
    finds, lists, shows = map(acts.count, ("search", "list", "read"))
    return [
        _discipline(calls),
        discovery(finds, lists, shows, ("targeted searches", "recursive dumps", "file reads")),
        _hygiene(calls, steps),
        _errors(calls),
        _disclosure(calls, steps, acts),
    ]


def _took_effect(call: Json) -> list[str]:
    """A check that fails has still run, and so has a change that came before it on the same line."""
    if call["outcome"] == "ok" or (call["outcome"] in _RAN and call["acts"][-1:] == ["check"]):
        return list(call["acts"])
    return [act for act in call["acts"] if act in (*_LOOKS, "check") and call["outcome"] in _RAN]


def _discipline(calls: list[Json]) -> Dimension:
    acts, dimension = [act for call in calls for act in _took_effect(call)], Dimension()
    changes = [at for at, act in enumerate(acts) if act in ("change", "commit")]
    if not changes:
        return dimension.or_else("nothing was changed")
    last_edit = max((at for at in changes if acts[at] == "change"), default=None)
    looked = bool(_LOOKS & set(acts[: changes[0]]))
    closed = last_edit is None or bool({"check", "handoff"} & set(acts[last_edit:]))
    dimension.expect(
        10, looked, "looked before the first change", "The first change came unprepared. Search, read or recall first."
    )
    dimension.expect(
        10,
        closed,
        "checked or handed off after the last edit",
        "The last edit was not checked. Run a test after it, or hand off.",
    )
    return dimension


def _hygiene(calls: list[Json], steps: list[Json]) -> Dimension:
    dimension, done = Dimension(), [call for call in calls if call["outcome"] == "ok"]
    planned = {text for step in steps if step.get("replace") for text, _ in step["items"].values()}
    lengths = [length for call in done for length in call.get("title_words", ())] + list(map(count_words, planned))
    for _ in range(sum(length <= 1 for length in lengths)):
        dimension.lose(5, "A task or commit was described in one word or none. Say what changes, and why.")
    known: set[str] = set()
    for call in calls:
        if call["outcome"] in _RAN:
            known.update(call.get("reads", ()), call.get("searched", ()), call.get("created", ()))
        if call["outcome"] == "ok" and (blind := [path for path in call.get("edits", ()) if path not in known]):
            dimension.lose(3, f"{blind[0].rpartition('/')[2]} was edited unseen. Read a file before you edit it.")
            break
    return dimension.or_else(f"{len(lengths)} tasks and commits described; no file edited unseen")


def _errors(calls: list[Json]) -> Dimension:
    dimension, failed, repeated = Dimension(), set(), ""
    for at, call in enumerate(calls):
        following = (act for later in calls[at + 1 : at + 1 + LOOKUP_WINDOW] for act in later["acts"])
        if call["outcome"] == "not_found" and not _LOOKUPS & set(following):
            dimension.lose(5, f"`{call['summary']}` found nothing, and no lookup followed. Search for the right name.")
        key = (call["tool"], call["summary"], call.get("digest"))
        if key in failed:
            repeated = repeated or call["summary"] or call["tool"]
        if call["outcome"] in ("failed", "not_found"):
            failed.add(key)
        if "change" in _took_effect(call) or (call["outcome"] == "ok" and {"run", "commit"} & set(call["acts"])):
            failed.clear()
    if repeated:
        dimension.lose(5, f"`{repeated}` was repeated after failing, with nothing changed. Change something first.")
    return dimension.or_else("no unrecovered error and no blind retry")


def _disclosure(calls: list[Json], steps: list[Json], acts: list[str]) -> Dimension:
    dimension = Dimension()
    guided = "help" in acts or any(step.get("kind") in ("skill", "doc") for step in steps)
    sparing = "memory" in acts or any(call.get("partial") and call["outcome"] == "ok" for call in calls)
    dimension.expect(
        10,
        guided,
        "loaded a skill, a doc or a --help",
        "No guidance was loaded. Open the skill that fits, or a --help.",
    )
    dimension.expect(
        10,
        sparing,
        "used memory or read part of a file",
        "Nothing was fetched on demand. Use `harness recall`, or read just the part you need.",
    )
    return dimension
