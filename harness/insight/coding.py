"""The rubric for a coding session on any host. A point is lost only for something that the record shows."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from harness.base.files import SCRATCH_FOLDERS
from harness.base.steps import TOOK_EFFECT, Act, CallStep, Outcome, Step
from harness.insight.scoring import LOOKUP_WINDOW, Dimension, discovery
from harness.shell.argv import words_in
from harness.shell.steps import count_words

_FAILED: set[Outcome | None] = {"failed", "not_found"}
RAN: set[Outcome | None] = {*TOOK_EFFECT, None, *_FAILED}  # a call whose result never came was still made
_LOOKING: set[Act] = {"search", "list", "read", "status", "glance", "memory"}
_LONG = 3000  # characters of output
# No test is expected after a change to prose, data or settings.
_NOT_CODE = words_in("md mdx rst txt adoc log csv json jsonl yml yaml toml ini lock svg png jpg gif mp4 pdf")
_LEAST_REPORT = 1000  # characters
# What only formats, removes or puts back files.
_TIDIER = re.compile(r".*(?:fmt|format)|prettier|black|isort|goimports|rm|restore|checkout", re.S)
_TOO_OFTEN = 3
_CLOSING: set[Act] = {"check", "handoff"}
_STARTERS = ("python", "node", "go", "cargo", "npm", "pnpm", "npx", "uv", "bun", "deno", "ruby", "java", "curl")
_CHORES = {"install", "add", "fmt", "format", "mod", "commit"}


def score(steps: Sequence[Step], root: str = "", *, is_fork: bool = False) -> list[Dimension]:
    """Return the dimensions in the order of `scoring.DIMENSIONS`.

    `root` is the folder that the session worked in. A fork may have done its looking and reading before it began.
    """
    calls = calls_in(steps)
    created = {path for call in calls for path in call["created"]}
    changes_of_old_code = (at for at, call in enumerate(calls) if set(_code_edited(call, root)) - created)
    first_change = None if is_fork else next(changes_of_old_code, None)
    is_prepared = first_change is None or any(map(_informs, calls[: first_change + 1]))
    return [
        _discipline(calls, root, is_prepared=is_prepared),
        _discovery(calls, must_read=first_change is not None),
        _hygiene(calls, steps, root, is_fork=is_fork),
        _errors(calls, steps, root),
        _disclosure(calls, steps),
    ]


def _discipline(calls: list[CallStep], root: str, *, is_prepared: bool) -> Dimension:
    edits = [at for at, call in enumerate(calls) if _code_edited(call, root)]
    dimension = Dimension()
    if not edits:
        return dimension.or_else("no code was changed")
    flag = "The first change came unprepared. Search, read or recall first."
    dimension.expect(10, is_prepared, "looked before the first change", flag)
    edited = os.path.basename(_code_edited(calls[edits[-1]], root)[-1])
    flag = f"The last edit was not checked ({edited}). Run a test after it, or hand off."
    dimension.expect(10, _is_closed(calls[edits[-1] :], edited), "checked or handed off after the last edit", flag)
    return dimension


def _is_closed(calls: list[CallStep], edited: str) -> bool:
    """Tell whether the edit that these calls start with was tried or handed off, or the agent was stopped."""
    edit, *later = calls
    if edit["acts"][-1:] == ["check"] or (edit["shell"] and "check" in edit["acts"][1:]):
        return True
    if any(call["outcome"] == "refused" or _is_report(call) for call in later):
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
    return (line.startswith(("ls ", "tree", "find . ")) and not is_narrowed) or (call["chars"] or 0) >= _LONG


def _hygiene(calls: list[CallStep], steps: Sequence[Step], root: str, *, is_fork: bool) -> Dimension:
    dimension = Dimension()
    done = [call for call in calls if call["outcome"] in TOOK_EFFECT and not _is_scratch_work(call, root)]
    plans = [step["items"] for step in steps if step["kind"] == "plan" and step["replace"]]
    planned = {text for items in plans for text, _ in items.values()}
    lengths = [length for call in done for length in call["title_words"]] + [count_words(text) for text in planned]
    for length in lengths:
        if length <= 1:
            dimension.lose(5, "A task or commit was described in one word or none. Say what changes, and why.")
    if path := _first_edited_unseen(calls, may_have_seen_more=is_fork):
        dimension.lose(3, f"{os.path.basename(path)} was edited unseen. Read a file before you edit it.")
    return dimension.or_else(f"{len(lengths)} tasks and commits described; no file edited unseen")


def _errors(calls: list[CallStep], steps: Sequence[Step], root: str) -> Dimension:
    dimension = Dimension()
    for summary in dict.fromkeys(_unrecovered(calls, root)):
        dimension.lose(5, f"`{summary}` found nothing, and no lookup followed. Search for the right name.")
    if retry := _first_blind_retry(calls, [step["ts"] for step in steps if step["kind"] == "prompt"]):
        shown = retry["summary"] or retry["tool"]
        dimension.lose(5, f"`{shown}` was repeated after failing, with nothing changed. Change something first.")
    return dimension.or_else("no unrecovered error and no blind retry")


def _disclosure(calls: list[CallStep], steps: Sequence[Step]) -> Dimension:
    dimension = Dimension()
    if command := _first_guessed_at(calls):
        dimension.lose(10, f"`{command}` failed {_TOO_OFTEN} times running. Open its --help, or the skill that fits.")
    if path := _first_reread(calls, [step["ts"] for step in steps if step["kind"] in ("prompt", "compaction")]):
        name = os.path.basename(path)
        dimension.lose(10, f"{name} was read whole {_TOO_OFTEN} times in one turn. Read just the part you need.")
    return dimension.or_else("no command guessed at, and no long file read over and over")


# The lapses that take more than one call to show


def _first_edited_unseen(calls: list[CallStep], *, may_have_seen_more: bool) -> str | None:
    """Return a file that was changed though nothing can have shown it. An edit that was turned down changed none."""
    seen: set[str] = set()
    ran = [call for call in calls if call["outcome"] in RAN]
    for call in ran:
        seen.update(call["reads"], call["searched"], call["created"])
        unseen = [path for path in call["edits"] if path not in seen]
        is_unprepared = call is ran[0]  # which has a flag of its own
        if unseen and call["outcome"] in TOOK_EFFECT and not is_unprepared and not may_have_seen_more:
            return unseen[0]
        seen.update(call["edits"])
        may_have_seen_more |= _informs(call) and call["acts"] != ["list"]
    return None


def _unrecovered(calls: list[CallStep], root: str) -> Iterator[str]:
    """Yield the calls that found nothing, after which the agent neither looked nor got it right."""
    for after, call in enumerate(calls, 1):
        if call["outcome"] != "not_found" or _is_scratch_work(call, root):
            continue
        own = [later for later in calls[after:] if later["agent"] == call["agent"]]
        following = [later for later in own if later["outcome"] not in ("denied", "cancelled")][:LOOKUP_WINDOW]
        if following and not any(_recovers(later, call) for later in following):
            yield call["summary"]


def _recovers(later: CallStep, failed: CallStep) -> bool:
    got_it_right = later["outcome"] in TOOK_EFFECT and later["acts"][-1:] == failed["acts"][-1:]
    return got_it_right or later["outcome"] == "refused" or not _LOOKING.isdisjoint(later["acts"])


def _first_blind_retry(calls: list[CallStep], prompt_times: list[str]) -> CallStep | None:
    """Return a call that failed again, with no edit, escalation or word from the person since it last did."""
    failed_at: dict[tuple[str | None, ...], str] = {}
    for call in calls:
        changes = not {"change", "run", "commit"}.isdisjoint(call["acts"]) or _is_report(call)
        if (call["shell"] and "change" in call["acts"]) or (changes and call["outcome"] in TOOK_EFFECT):
            failed_at.clear()
        if call["outcome"] not in _FAILED:
            continue
        attempt = (call["agent"], call["tool"], call["summary"], call["digest"])
        since = failed_at.get(attempt)
        if since is not None and not call["escalated"] and not any(since < time <= call["ts"] for time in prompt_times):
            return call
        failed_at[attempt] = call["ts"]
    return None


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
    """Return a long, unchanged file that one agent read whole again and again, between two prompts or compactions."""
    counts: Counter[tuple[str | None, int, str]] = Counter()
    for call in calls:
        for reading in [reading for reading in counts if reading[-1] in call["edits"]]:
            del counts[reading]
        is_one_read = call["outcome"] == "ok" and call["acts"] == ["read"] and len(call["reads"]) == 1
        if not is_one_read or call["partial"] or (call["chars"] or 0) < _LONG:
            continue
        reading = (call["agent"], sum(time <= call["ts"] for time in fresh_starts), call["reads"][0])
        counts[reading] += 1
        if counts[reading] == _TOO_OFTEN:
            return call["reads"][0]
    return None


# Which calls count, and which files are the project's code


def calls_in(steps: Sequence[Step]) -> list[CallStep]:
    """Return the calls of the session and its subagents, each once and in order of time.

    One that only a hook saw is left out, so that a session and its transcript get the same grade.
    """
    calls = [step for step in steps if step["kind"] == "call" and step["chars"] is not None and not step["inherited"]]
    latest = {call["id"] or at: call for at, call in enumerate(calls)}
    return sorted(latest.values(), key=lambda call: call["ts"])


def _code_edited(call: CallStep, root: str) -> list[str]:
    """Return the files of the project's code that this call changed."""
    # A check that fails has still run, and so has a change that came before it on the same line.
    took_effect = call["outcome"] in TOOK_EFFECT or (call["outcome"] in RAN and call["acts"][-1:] == ["check"])
    tidying = sum(any(map(_TIDIER.fullmatch, words[:2])) for words in call["runs"])
    if not took_effect or call["comments_only"] or tidying >= call["acts"].count("change"):
        return []
    return [path for path in call["edits"] if _is_code(path, root)]


def _informs(call: CallStep) -> bool:
    """Tell whether the call showed the agent something of the project before it changed anything."""
    acts = call["acts"][: call["acts"].index("change")] if "change" in call["acts"] else call["acts"]
    return _is_report(call) or (call["outcome"] in RAN and any(act in (*_LOOKING, "check") for act in acts))


def _is_scratch_work(call: CallStep, root: str) -> bool:
    """Tell whether the call is about a temporary folder or a repository made for a trial."""
    elsewhere = call["summary"].replace(root, "")
    makes_one = any(words[:2] == ["git", "init"] or words[0] == "mktemp" for words in call["runs"])
    return makes_one or any(folder in elsewhere for folder in SCRATCH_FOLDERS)


def _is_report(call: CallStep) -> bool:
    """Tell whether a tool that we cannot see into, such as a subagent, came back with something to say."""
    return call["outcome"] == "ok" and not call["acts"] and not call["shell"] and (call["chars"] or 0) >= _LEAST_REPORT


def _is_code(path: str, root: str) -> bool:
    """Tell the project's code, in any of its worktrees, from a scratch file or a host's own."""
    ending = os.path.splitext(path)[1][1:].lower()
    if not ending or ending in _NOT_CODE:
        return False
    if root and path.startswith(root.rstrip("/") + "/"):
        return True
    return not path.startswith(SCRATCH_FOLDERS) and ("/." not in path or "worktrees/" in path)
