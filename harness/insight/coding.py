"""The rubric for a coding session on any host. A point is lost only for something that the record shows."""

import os
from collections import Counter
from collections.abc import Sequence

from harness.base.shapes import Act, CallStep, Step
from harness.insight import work
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, lose_for_listing
from harness.insight.work import FAILED, RAN
from harness.shell.steps import count_words

_LOOKING: set[Act] = {"search", "list", "read", "status", "glance", "memory"}
_CLOSING: set[Act] = {"check", "handoff"}
_STARTERS = ("python", "node", "go", "cargo", "npm", "pnpm", "npx", "uv", "bun", "deno", "ruby", "java", "curl")
_LONG = 3000  # characters of output
_TOO_OFTEN = 3


def calls_in(steps: Sequence[Step]) -> list[CallStep]:
    """Return the calls that are graded."""
    return work.calls_of(steps)


def score(steps: Sequence[Step], root: str = "") -> list[Dimension]:
    """Return the dimensions in the order of `scoring.DIMENSIONS`. `root` is the folder that the session worked in."""
    calls = calls_in(steps)
    return [
        _discipline(calls, root),
        _discovery(calls, root),
        _hygiene(calls, steps, root),
        _errors(calls, steps),
        _disclosure(calls, steps),
    ]


def _discipline(calls: list[CallStep], root: str) -> Dimension:
    edits = [at for at, call in enumerate(calls) if work.code_edited(call, root)]
    dimension = Dimension()
    if not edits:
        return dimension.or_else("no code was changed")
    last_edited = os.path.basename(work.code_edited(calls[edits[-1]], root)[-1])
    dimension.expect(
        10,
        any(map(_informs, calls[: edits[0] + 1])),
        "looked before the first change",
        "The first change came unprepared. Search, read or recall first.",
    )
    dimension.expect(
        10,
        _is_closed(calls[edits[-1] :], last_edited),
        "checked or handed off after the last edit",
        f"The last edit was not checked ({last_edited}). Run a test after it, or hand off.",
    )
    return dimension


def _informs(call: CallStep) -> bool:
    """Tell whether the call showed the agent something of the project before it changed anything."""
    acts = call["acts"][: call["acts"].index("change")] if "change" in call["acts"] else call["acts"]
    return work.is_report(call) or (call["outcome"] in RAN and any(act in (*_LOOKING, "check") for act in acts))


def _is_closed(calls: list[CallStep], edited: str) -> bool:
    """Tell whether the edit that these calls start with was tried or handed off, or the agent was stopped."""
    edit, *later = calls
    if edit["acts"][-1:] == ["check"] or (edit["shell"] and "check" in edit["acts"][1:]):
        return True
    if any(call["outcome"] == "refused" or work.is_report(call) for call in later):
        return True
    return any(_CLOSING.intersection(call["acts"]) or _runs_code(call, edited) for call in later if call["outcome"] in RAN)


def _runs_code(call: CallStep, edited: str) -> bool:
    tried = (words for words in call["runs"] if not {"install", "add", "fmt", "format", "mod"} & set(words[1:3]))
    return any(words[0].rstrip("0123456789.") in _STARTERS or edited in " ".join(words[:2]) for words in tried)


def _discovery(calls: list[CallStep], root: str) -> Dimension:
    ran = [call for call in calls if call["outcome"] in RAN]
    acts = Counter(act for call in ran for act in call["acts"])
    dumps = sum(map(_is_dump, ran))
    searches = acts["search"] + acts["list"] - dumps
    dimension = Dimension(evidence=[f"targeted searches: {searches}, recursive dumps: {dumps}"])
    lose_for_listing(dimension, searches, dumps, ("targeted searches", "recursive dumps"))
    changed_old_code = any(set(work.code_edited(call, root)) - set(call["created"]) for call in calls)
    dimension.expect(
        5,
        acts["read"] > 0 or not changed_old_code,
        f"file reads: {acts['read']}",
        "Code was changed with no file reads. Open what you find before acting on it.",
    )
    return dimension


def _is_dump(call: CallStep) -> bool:
    """Tell a listing of the whole tree, or a long one, from a look into a small folder."""
    if call["acts"] != ["list"]:
        return False
    names_no_folder = call["shell"] and not any(mark in call["summary"] for mark in "/|")
    return names_no_folder or (call["chars"] or 0) >= _LONG


def _hygiene(calls: list[CallStep], steps: Sequence[Step], root: str) -> Dimension:
    dimension = Dimension()
    lengths = _description_lengths([call for call in calls if not _is_in_a_scratch_repository(call, root)], steps)
    for length in lengths:
        if length <= 1:
            dimension.lose(5, "A task or commit was described in one word or none. Say what changes, and why.")
    if path := _first_edited_unseen(calls):
        dimension.lose(3, f"{os.path.basename(path)} was edited unseen. Read a file before you edit it.")
    return dimension.or_else(f"{len(lengths)} tasks and commits described; no file edited unseen")


def _is_in_a_scratch_repository(call: CallStep, root: str) -> bool:
    elsewhere = call["summary"].replace(root, "")
    makes_one = any(words[:2] == ["git", "init"] or words[0] == "mktemp" for words in call["runs"])
    return makes_one or any(folder in elsewhere for folder in work.SCRATCH_FOLDERS)


def _description_lengths(calls: list[CallStep], steps: Sequence[Step]) -> list[int]:
    """Return the number of words of each commit, task and distinct item of a plan."""
    lengths = [length for call in calls if call["outcome"] == "ok" for length in call["title_words"]]
    planned: set[str] = set()
    for step in steps:
        if step["kind"] == "plan" and step["replace"]:
            planned.update(text for text, _ in step["items"].values())
    return lengths + [count_words(text) for text in planned]


def _first_edited_unseen(calls: list[CallStep]) -> str | None:
    """Return a file that was not read, if its edit failed or nothing else can have shown it."""
    seen: set[str] = set()
    may_have_seen_more = False
    for call in calls:
        if call["outcome"] in RAN:
            seen.update(call["reads"], call["searched"], call["created"])
        unseen = [path for path in call["edits"] if path not in seen]
        if unseen and call["outcome"] == "failed" and not call["shell"]:
            return unseen[0]
        if unseen and call["outcome"] == "ok" and not may_have_seen_more:
            return unseen[0]
        seen.update(call["edits"])
        may_have_seen_more |= _informs(call) and call["acts"] != ["list"]
    return None


def _errors(calls: list[CallStep], steps: Sequence[Step]) -> Dimension:
    dimension = Dimension()
    for summary in dict.fromkeys(_unrecovered(calls)):
        dimension.lose(5, f"`{summary}` found nothing, and no lookup followed. Search for the right name.")
    if retry := _first_blind_retry(calls, [step["ts"] for step in steps if step["kind"] == "prompt"]):
        shown = retry["summary"] or retry["tool"]
        dimension.lose(5, f"`{shown}` was repeated after failing, with nothing changed. Change something first.")
    return dimension.or_else("no unrecovered error and no blind retry")


def _unrecovered(calls: list[CallStep]) -> list[str]:
    """Return the calls that found nothing, after which the agent neither looked nor got it right."""
    found = []
    for after, call in enumerate(calls, 1):
        if call["outcome"] != "not_found":
            continue
        following = [later for later in calls[after:] if later["agent"] == call["agent"]][:LOOKUP_WINDOW]
        if following and not any(_recovers(later, call) for later in following):
            found.append(call["summary"])
    return found


def _recovers(later: CallStep, failed: CallStep) -> bool:
    got_it_right = later["outcome"] == "ok" and later["acts"][-1:] == failed["acts"][-1:]
    return got_it_right or later["outcome"] == "refused" or not _LOOKING.isdisjoint(later["acts"])


def _first_blind_retry(calls: list[CallStep], prompt_times: list[str]) -> CallStep | None:
    """Return a call that failed again, with no edit, escalation or word from the person since it last did."""
    failed_at: dict[tuple[str | None, ...], str] = {}
    for call in calls:
        if _may_have_changed_something(call):
            failed_at.clear()
        if call["outcome"] not in FAILED:
            continue
        attempt = (call["agent"], call["tool"], call["summary"], call["digest"])
        since = failed_at.get(attempt)
        if since is not None and not call["escalated"] and not any(since < time <= call["ts"] for time in prompt_times):
            return call
        failed_at[attempt] = call["ts"]
    return None


def _may_have_changed_something(call: CallStep) -> bool:
    if call["shell"] and "change" in call["acts"]:
        return True
    changes = not {"change", "run", "commit"}.isdisjoint(call["acts"])
    return call["outcome"] == "ok" and (changes or work.is_report(call))


def _disclosure(calls: list[CallStep], steps: Sequence[Step]) -> Dimension:
    dimension = Dimension()
    if command := _first_guessed_at(calls):
        dimension.lose(10, f"`{command}` failed {_TOO_OFTEN} times running. Open its --help, or the skill that fits.")
    if path := _first_reread(calls, [step["ts"] for step in steps if step["kind"] in ("prompt", "compaction")]):
        name = os.path.basename(path)
        dimension.lose(10, f"{name} was read whole {_TOO_OFTEN} times in one turn. Read just the part you need.")
    return dimension.or_else("no command guessed at, and no long file read over and over")


def _first_guessed_at(calls: list[CallStep]) -> str | None:
    """Return a command that was tried in several forms, and failed each time, with nothing else in between."""
    command = ""
    forms: set[str] = set()
    for call in calls:
        is_miss = call["outcome"] == "failed" and call["acts"] == ["run"]
        tried = " ".join(call["runs"][0][:2]) if is_miss and call["runs"] else ""
        if tried != command:
            forms.clear()
        command = tried
        forms.add(call["digest"])
        if command and len(forms) == _TOO_OFTEN:
            return command
    return None


def _first_reread(calls: list[CallStep], fresh_starts: list[str]) -> str | None:
    """Return a long file that one agent read whole again and again, between two prompts or compactions."""
    counts: Counter[tuple[str | None, int, str]] = Counter()
    for call in calls:
        is_long_read = call["acts"] == ["read"] and len(call["reads"]) == 1 and (call["chars"] or 0) >= _LONG
        if call["outcome"] != "ok" or call["partial"] or not is_long_read:
            continue
        reading = (call["agent"], sum(time <= call["ts"] for time in fresh_starts), call["reads"][0])
        counts[reading] += 1
        if counts[reading] == _TOO_OFTEN:
            return call["reads"][0]
    return None
