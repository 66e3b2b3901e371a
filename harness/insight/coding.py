"""The rubric for a coding session on any host."""

from collections.abc import Sequence

from harness.base.shapes import Act, CallStep, Outcome, Step
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, discovery
from harness.shell.steps import count_words

_PREPARING: set[Act] = {"search", "list", "read", "memory", "status"}
_RECOVERING: set[Act] = {"search", "list", "read", "status", "glance"}
_CLOSING: set[Act] = {"check", "handoff"}
_FAILED: set[Outcome] = {"failed", "not_found"}
_RAN: set[Outcome] = {"ok", *_FAILED}


def calls_in(steps: Sequence[Step]) -> list[CallStep]:
    """Return the session's own calls that its transcript holds, so that both get the same grade."""
    return [step for step in steps if step["kind"] == "call" and step["chars"] is not None and not step["agent"]]


def score(steps: Sequence[Step]) -> list[Dimension]:
    """Return the dimensions in the order of `scoring.DIMENSIONS`."""
    calls = calls_in(steps)
    acts = [act for call in calls if call["outcome"] in _RAN for act in call["acts"]]
    names = ("targeted searches", "recursive dumps", "file reads")
    return [
        _discipline(calls),
        discovery(acts.count("search"), acts.count("list"), acts.count("read"), names),
        _hygiene(calls, steps),
        _errors(calls),
        _disclosure(calls, steps, acts),
    ]


def _acts_that_took_effect(call: CallStep) -> list[Act]:
    if call["outcome"] not in _RAN:
        return []
    # A check that fails has still run, and so has a change that came before it on the same line.
    if call["outcome"] == "ok" or call["acts"][-1:] == ["check"]:
        return call["acts"]
    return [act for act in call["acts"] if act in _PREPARING or act == "check"]


def _discipline(calls: list[CallStep]) -> Dimension:
    acts = [act for call in calls for act in _acts_that_took_effect(call)]
    dimension = Dimension()
    if "change" not in acts and "commit" not in acts:
        return dimension.or_else("nothing was changed")
    dimension.expect(
        10,
        _starts_prepared(acts),
        "looked before the first change",
        "The first change came unprepared. Search, read or recall first.",
    )
    dimension.expect(
        10,
        _ends_closed(acts),
        "checked or handed off after the last edit",
        "The last edit was not checked. Run a test after it, or hand off.",
    )
    return dimension


def _starts_prepared(acts: list[Act]) -> bool:
    for act in acts:
        if act in ("change", "commit"):
            return False
        if act in _PREPARING:
            break
    return True


def _ends_closed(acts: list[Act]) -> bool:
    for act in reversed(acts):
        if act == "change":
            return False
        if act in _CLOSING:
            break
    return True


def _hygiene(calls: list[CallStep], steps: Sequence[Step]) -> Dimension:
    dimension = Dimension()
    lengths = _description_lengths(calls, steps)
    for length in lengths:
        if length <= 1:
            dimension.lose(5, "A task or commit was described in one word or none. Say what changes, and why.")
    if path := _first_edited_unseen(calls):
        name = path.rpartition("/")[2]
        dimension.lose(3, f"{name} was edited unseen. Read a file before you edit it.")
    return dimension.or_else(f"{len(lengths)} tasks and commits described; no file edited unseen")


def _description_lengths(calls: list[CallStep], steps: Sequence[Step]) -> list[int]:
    """Return the number of words of each commit, task and distinct item of a plan."""
    lengths = [length for call in calls if call["outcome"] == "ok" for length in call["title_words"]]
    planned: set[str] = set()
    for step in steps:
        if step["kind"] == "plan" and step["replace"]:
            planned.update(text for text, _ in step["items"].values())
    return lengths + [count_words(text) for text in planned]


def _first_edited_unseen(calls: list[CallStep]) -> str | None:
    seen: set[str] = set()
    for call in calls:
        if call["outcome"] in _RAN:
            seen.update(call["reads"], call["searched"], call["created"])
        unseen = [path for path in call["edits"] if path not in seen]
        if unseen and call["outcome"] == "ok":
            return unseen[0]
    return None


def _errors(calls: list[CallStep]) -> Dimension:
    dimension = Dimension()
    for after, call in enumerate(calls, 1):
        if call["outcome"] == "not_found" and not _has_lookup(calls[after : after + LOOKUP_WINDOW]):
            dimension.lose(5, f"`{call['summary']}` found nothing, and no lookup followed. Search for the right name.")
    if retry := _first_blind_retry(calls):
        shown = retry["summary"] or retry["tool"]
        dimension.lose(5, f"`{shown}` was repeated after failing, with nothing changed. Change something first.")
    return dimension.or_else("no unrecovered error and no blind retry")


def _has_lookup(calls: list[CallStep]) -> bool:
    return any(act in _RECOVERING for call in calls for act in call["acts"])


def _first_blind_retry(calls: list[CallStep]) -> CallStep | None:
    failed = set()
    for call in calls:
        attempt = (call["tool"], call["summary"], call["digest"])
        if attempt in failed:
            return call
        if call["outcome"] in _FAILED:
            failed.add(attempt)
        if _may_have_changed_something(call):
            failed.clear()
    return None


def _may_have_changed_something(call: CallStep) -> bool:
    if "change" in _acts_that_took_effect(call):
        return True
    return call["outcome"] == "ok" and any(act in ("run", "commit") for act in call["acts"])


def _disclosure(calls: list[CallStep], steps: Sequence[Step], acts: list[Act]) -> Dimension:
    guided = "help" in acts or any(step["kind"] in ("skill", "doc") for step in steps)
    sparing = "memory" in acts or any(call["partial"] and call["outcome"] == "ok" for call in calls)
    dimension = Dimension()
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
