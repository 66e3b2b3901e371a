"""The rubric for a coding session on any host. A point is lost only for something that the record shows."""

import os
from collections import Counter
from collections.abc import Sequence

from harness.base.steps import TOOK_EFFECT, Act, CallStep, Step
from harness.insight import lapses, work
from harness.insight.lapses import TOO_OFTEN
from harness.insight.scoring import Dimension, discovery
from harness.insight.work import RAN
from harness.shell.steps import count_words

_CLOSING: set[Act] = {"check", "handoff"}
_STARTERS = ("python", "node", "go", "cargo", "npm", "pnpm", "npx", "uv", "bun", "deno", "ruby", "java", "curl")
_CHORES = {"install", "add", "fmt", "format", "mod", "commit"}


def score(steps: Sequence[Step], root: str = "", *, is_fork: bool = False) -> list[Dimension]:
    """Return the dimensions in the order of `scoring.DIMENSIONS`.

    `root` is the folder that the session worked in. A fork may have done its looking and reading before it began.
    """
    calls = work.calls_of(steps)
    first_change = None if is_fork else work.first_change_of_old_code(calls, root)
    is_prepared = first_change is None or any(map(work.informs, calls[: first_change + 1]))
    return [
        _discipline(calls, root, is_prepared=is_prepared),
        _discovery(calls, must_read=first_change is not None),
        _hygiene(calls, steps, root, is_fork=is_fork),
        _errors(calls, steps, root),
        _disclosure(calls, steps),
    ]


def _discipline(calls: list[CallStep], root: str, *, is_prepared: bool) -> Dimension:
    edits = [at for at, call in enumerate(calls) if work.code_edited(call, root)]
    dimension = Dimension()
    if not edits:
        return dimension.or_else("no code was changed")
    flag = "The first change came unprepared. Search, read or recall first."
    dimension.expect(10, is_prepared, "looked before the first change", flag)
    edited = os.path.basename(work.code_edited(calls[edits[-1]], root)[-1])
    flag = f"The last edit was not checked ({edited}). Run a test after it, or hand off."
    dimension.expect(10, _is_closed(calls[edits[-1] :], edited), "checked or handed off after the last edit", flag)
    return dimension


def _is_closed(calls: list[CallStep], edited: str) -> bool:
    """Tell whether the edit that these calls start with was tried or handed off, or the agent was stopped."""
    edit, *later = calls
    if edit["acts"][-1:] == ["check"] or (edit["shell"] and "check" in edit["acts"][1:]):
        return True
    if any(call["outcome"] == "refused" or work.is_report(call) for call in later):
        return True
    ran = [call for call in later if call["outcome"] in RAN]
    tried = (words for call in ran for words in call["runs"] if _CHORES.isdisjoint(words[1:3]))
    runs_code = any(words[0].rstrip("0123456789.") in _STARTERS or edited in " ".join(words[:3]) for words in tried)
    return runs_code or any(_CLOSING.intersection(call["acts"]) for call in ran)


def _discovery(calls: list[CallStep], *, must_read: bool) -> Dimension:
    ran = [call for call in calls if call["outcome"] in RAN]
    acts = Counter(act for call in ran for act in call["acts"])
    dumps = sum(_is_dump(call) for call in ran if call["acts"] == ["list"])
    dimension = discovery(acts["search"] + acts["list"] - dumps, dumps, "targeted searches", "recursive dumps")
    flag = "Code was changed with no file reads. Open what you find before acting on it."
    dimension.expect(5, acts["read"] > 0 or not must_read, f"file reads: {acts['read']}", flag)
    return dimension


def _is_dump(call: CallStep) -> bool:
    """Tell a listing of the whole tree, or a long one, from a look into a small folder."""
    line = call["summary"]
    is_narrowed = any(mark in line for mark in ("/", "|", "-maxdepth", "-L"))
    return (line.startswith(("ls ", "tree", "find . ")) and not is_narrowed) or (call["chars"] or 0) >= work.LONG


def _hygiene(calls: list[CallStep], steps: Sequence[Step], root: str, *, is_fork: bool) -> Dimension:
    dimension = Dimension()
    done = [call for call in calls if call["outcome"] in TOOK_EFFECT and not work.is_scratch_work(call, root)]
    plans = [step["items"] for step in steps if step["kind"] == "plan" and step["replace"]]
    planned = {text for items in plans for text, _ in items.values()}
    lengths = [length for call in done for length in call["title_words"]] + [count_words(text) for text in planned]
    for length in lengths:
        if length <= 1:
            dimension.lose(5, "A task or commit was described in one word or none. Say what changes, and why.")
    if path := lapses.first_edited_unseen(calls, may_have_seen_more=is_fork):
        dimension.lose(3, f"{os.path.basename(path)} was edited unseen. Read a file before you edit it.")
    return dimension.or_else(f"{len(lengths)} tasks and commits described; no file edited unseen")


def _errors(calls: list[CallStep], steps: Sequence[Step], root: str) -> Dimension:
    dimension = Dimension()
    for summary in dict.fromkeys(lapses.unrecovered(calls, root)):
        dimension.lose(5, f"`{summary}` found nothing, and no lookup followed. Search for the right name.")
    if retry := lapses.first_blind_retry(calls, [step["ts"] for step in steps if step["kind"] == "prompt"]):
        shown = retry["summary"] or retry["tool"]
        dimension.lose(5, f"`{shown}` was repeated after failing, with nothing changed. Change something first.")
    return dimension.or_else("no unrecovered error and no blind retry")


def _disclosure(calls: list[CallStep], steps: Sequence[Step]) -> Dimension:
    dimension = Dimension()
    if command := lapses.first_guessed_at(calls):
        dimension.lose(10, f"`{command}` failed {TOO_OFTEN} times running. Open its --help, or the skill that fits.")
    if path := lapses.first_reread(calls, [step["ts"] for step in steps if step["kind"] in ("prompt", "compaction")]):
        name = os.path.basename(path)
        dimension.lose(10, f"{name} was read whole {TOO_OFTEN} times in one turn. Read just the part you need.")
    return dimension.or_else("no command guessed at, and no long file read over and over")
