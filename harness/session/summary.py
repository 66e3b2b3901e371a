"""The summary: what a session has done so far, folded from its steps into one JSON value of a bounded size."""

import re
from collections.abc import Iterable
from typing import TypedDict

from harness.base import filled
from harness.base.steps import TOOK_EFFECT, CallStep, CompactionStep, Context, SessionStep, Step, TokensStep
from harness.session import progress, quoting

VERSION = 4  # raise it when the same transcript would now fold to something else

_MOST_NAMES = 200
_RATE_TURNS = 6
_TAKEN_OVER = 0  # as `previous`: the last count is that of another model or version
_NO_BRANCH = r"[-.$].*|.*/|.*\.[A-Za-z]\w*|[\da-f]{7,40}|(?:origin/|HEAD).*"  # a path or a commit


class Summary(progress.Progress, Context):
    # When and where it ran
    started: str
    updated: str
    session: str
    cwd: str
    first_cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    told_branch: str  # a host may name it only once, and the agent's own switch then shows in its commands
    parent: str  # the session that it was forked from
    midway: bool
    branches: list[str]  # all that it has been on, oldest first
    moves: list[list[str]]  # the time and the branch of its first work, and of the first after each switch
    named_model: str  # as the host names it, which may say more than the API's name
    # What it has spent
    spent: int
    spent_input: int
    spent_cache: int
    spent_output: int
    partial_counts: int  # how many tell less than was spent
    chars: int
    turn_starts: list[int]
    # What it has loaded
    skills: list[str]
    docs: list[str]


class Turn(TypedDict):
    """The current turn, as the hooks saw it. Each prompt starts it anew."""

    ts: str
    prompt: str
    asked: quoting.Asked
    prompts_before: int | None
    recall_typed: bool
    answer: quoting.Answer
    nudged: bool
    offered: str  # the options of the budget menu
    offered_in: int  # its epoch
    changed: dict[str, str]  # each file that the agent changed, with its fingerprint from before
    stopped: bool
    ended: bool


def of_steps(steps: Iterable[Step]) -> Summary:
    summary = filled(Summary)
    for step in steps:
        advance(summary, step)
    return summary


def advance(summary: Summary, step: Step) -> None:
    if not step["inherited"]:
        summary["started"] = summary["started"] or step["ts"]
    summary["updated"] = max(summary["updated"], step["ts"])
    _follow_branch(summary, step)
    progress.advance(summary, step, summary["first_cwd"], summary["branch"])
    if step["kind"] == "session":
        _session(summary, step)
    elif step["kind"] == "tokens":
        _count(summary, step)
    elif step["kind"] == "compaction":
        _compaction(summary, step)
    elif step["kind"] == "prompt" or step["kind"] == "reply" or step["kind"] == "call":
        if not step["inherited"]:
            summary["chars"] += step["chars"] or 0
        if step["kind"] == "prompt" and summary["used"]:
            summary["turn_starts"] = [*summary["turn_starts"], summary["used"]][-_RATE_TURNS:]
    elif step["kind"] == "skill":
        summary["skills"] = list(dict.fromkeys([*summary["skills"], step["skill"]]))[:_MOST_NAMES]
    elif step["kind"] == "doc":
        summary["docs"] = sorted({*summary["docs"], step["doc"]})[:_MOST_NAMES]


def _session(summary: Summary, step: SessionStep) -> None:
    summary["session"] = step["session"]
    summary["cwd"] = step["cwd"]
    summary["first_cwd"] = summary["first_cwd"] or step["cwd"]
    summary["headless"] = step["headless"]
    summary["parent"] = step["parent"]
    summary["midway"] = bool(step["midway"])
    summary["subagent"] = step["subagent"]
    summary["window"] = step["window"]
    if step["branch"] != summary["told_branch"]:
        summary["told_branch"] = step["branch"]
        summary["branch"] = step["branch"]
    _run_with(summary, summary["model"], step["version"])
    if step["model"] != summary["named_model"]:
        summary["named_model"] = step["model"]
        _run_with(summary, step["model"], step["version"])


def _follow_branch(summary: Summary, step: Step) -> None:
    if step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"] and _ran_here(summary, step):
        for words in step["runs"]:
            summary["branch"] = _branch_entered(words) or summary["branch"]
            if words[:2] == ["git", "commit"] and step["commit_branch"] and not step["inherited"]:
                summary["branch"] = step["commit_branch"]  # the person may have switched unseen
                _note_branch(summary, step["ts"])
    has_committed = step["kind"] == "call" and step["commit_branch"]  # a switch after that counts from the next step
    if step["kind"] in ("prompt", "call", "reply") and summary["branch"] and not (step["inherited"] or has_committed):
        _note_branch(summary, step["ts"])


def _ran_here(summary: Summary, step: CallStep) -> bool:
    """Return False if a command of the line may have run in another repository."""
    here = (summary["cwd"], summary["first_cwd"])
    return all(deed["folder"] in here for deed in step["deeds"]) and "git -C " not in step["summary"]


def _note_branch(summary: Summary, ts: str) -> None:
    branch = summary["branch"]
    if branch not in summary["branches"]:
        summary["branches"] = [*summary["branches"], branch][-_MOST_NAMES:]
    if not summary["moves"] or summary["moves"][-1][-1] != branch:
        summary["moves"] = [*summary["moves"], [ts, branch]][-_MOST_NAMES:]


def _branch_entered(words: list[str]) -> str:
    match [word for word in words if word not in ("-q", "--quiet")]:
        case ["git", "checkout", "-b" | "-B", name, *_] | ["git", "switch", "-c" | "-C", name, *_]:
            return name
        case ["git", "branch", "-m" | "-M", name]:
            return name
        case ["git", "checkout" | "switch", name] if not re.fullmatch(_NO_BRANCH, name):
            return name
    return ""


# What it has spent, how full its context is, and what that shows of where its host compacts


def _count(summary: Summary, step: TokensStep) -> None:
    if not step["inherited"]:
        summary["spent"] += step["spent"]
        summary["spent_input"] += step["input"]
        summary["spent_cache"] += step["cache"]
        summary["spent_output"] += step["output"]
        summary["partial_counts"] += step["partial"]
    if step["used"] is None or step["agent"]:
        return
    is_same_model = summary["model"].startswith(step["model"])
    _run_with(summary, summary["model"] if is_same_model else step["model"], step["version"])
    # The host has sent another request without compacting, so its point lies above the earlier count.
    # A compaction may log its own request too, so that is known only one count later.
    summary["survived"] = max(summary["survived"], summary["previous"] or 0)
    summary["previous"] = summary["used"]
    summary["used"] = step["used"]


def _run_with(summary: Summary, model: str, version: str) -> None:
    """Where one model or version compacted says nothing of another, so a change forgets it."""
    version = version or summary["version"]
    if model != summary["model"] or version != summary["version"]:
        summary["survived"] = 0
        summary["compacted_at"] = None
        if summary["used"]:
            summary["previous"] = _TAKEN_OVER
    summary["model"] = model
    summary["version"] = version


def _compaction(summary: Summary, step: CompactionStep) -> None:
    if not step["inherited"]:
        summary["compactions"] += 1
    # A context that was taken over may lie far above the point, and is then compacted at once.
    if step["auto"] and step["before"] and summary["previous"] != _TAKEN_OVER:
        previous = summary["previous"] or 0
        summary["compacted_at"] = step["before"]
        summary["survived"] = previous if previous < step["before"] else 0
    summary["used"] = step["used"]
    summary["previous"] = None
    summary["turn_starts"] = []
