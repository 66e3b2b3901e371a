"""The summary: what a session has done so far, folded from its steps into one JSON value of a bounded size."""

import re
from collections.abc import Iterable, Mapping
from typing import TypedDict, TypeVar

from harness.base import Json
from harness.base.steps import (
    TOOK_EFFECT,
    CallStep,
    CompactionStep,
    PromptStep,
    ReplyStep,
    SessionStep,
    Step,
    TokensStep,
)
from harness.session import progress
from harness.session.progress import Progress
from harness.session.quoting import Answer as Answer
from harness.session.quoting import Asked as Asked
from harness.session.quoting import blank_answer as blank_answer
from harness.session.quoting import blank_asked as blank_asked

VERSION = 4  # raise it when the same transcript would now fold to something else

Shape = TypeVar("Shape", bound=Mapping[str, object])

_MOST_NAMES = 200
_RATE_TURNS = 6
_TAKEN_OVER = 0  # as `previous`: the last count is that of another model or version
_NO_BRANCH = r"[-.$].*|.*/|.*\.[A-Za-z]\w*|[\da-f]{7,40}|(?:origin/|HEAD).*"  # a path or a commit
_ANY_KEY = "*"
# What the lists and tables hold, since an empty one does not show it. Lists that are not named here hold text.
_SAMPLES: dict[str, object] = {
    "asked": [{**blank_asked(), "ts": "", "turn": 0, "answers": "", "follows": "", "edited": [""]}],
    "names": [{"kind": "", "text": "", "turn": 0, "branch": "", "inherited": False}],
    "failures": [{"words": [""], "folder": "", "ts": "", "turn": 0, "error": "", "since": ""}],
    "moves": [["", ""]],
    "turn_starts": [0],
    "tasks": {_ANY_KEY: [""]},
    "inherited": {_ANY_KEY: [""]},
    "changed": {_ANY_KEY: ""},
    "versions": {_ANY_KEY: 0},
    "agents": {_ANY_KEY: {}},
}


class Facts(TypedDict):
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


class Tokens(TypedDict):
    model: str
    named_model: str  # as the host names it, which may say more than the API's name
    window: int | None
    used: int | None
    previous: int | None
    survived: int  # the largest context after which the host did not compact
    version: str  # the host's
    spent: int
    spent_input: int
    spent_cache: int
    spent_output: int
    partial_counts: int  # how many tell less than was spent
    chars: int
    turn_starts: list[int]
    compactions: int
    compacted_at: int | None


class Skills(TypedDict):
    skills: list[str]
    docs: list[str]


class Summary(Facts, Progress, Tokens, Skills):
    branches: list[str]  # all that it has been on, oldest first
    moves: list[list[str]]  # the time and the branch of its first work, and of the first after each switch


def blank() -> Summary:
    return {
        **_blank_facts(),
        **progress.blank(),
        **blank_tokens(),
        "skills": [],
        "docs": [],
        "branches": [],
        "moves": [],
    }


def _blank_facts() -> Facts:
    return {
        "started": "",
        "updated": "",
        "session": "",
        "cwd": "",
        "first_cwd": "",
        "branch": "",
        "headless": None,
        "subagent": False,
        "parent": "",
        "midway": False,
        "told_branch": "",
    }


def blank_tokens() -> Tokens:
    return {
        "model": "",
        "named_model": "",
        "window": None,
        "used": None,
        "previous": None,
        "survived": 0,
        "version": "",
        "spent": 0,
        "spent_input": 0,
        "spent_cache": 0,
        "spent_output": 0,
        "partial_counts": 0,
        "chars": 0,
        "turn_starts": [],
        "compactions": 0,
        "compacted_at": None,
    }


def of_steps(steps: Iterable[Step]) -> Summary:
    summary = blank()
    for step in steps:
        advance(summary, step)
    return summary


def advance(summary: Summary, step: Step) -> None:
    _facts(summary, step)
    progress.advance(summary, step, summary["first_cwd"], summary["branch"])
    _tokens(summary, step)
    if step["kind"] == "skill":
        summary["skills"] = list(dict.fromkeys([*summary["skills"], step["skill"]]))[:_MOST_NAMES]
    elif step["kind"] == "doc":
        summary["docs"] = sorted({*summary["docs"], step["doc"]})[:_MOST_NAMES]


def branches_of(summary: Summary) -> list[str]:
    """Return the branches that the session worked on, oldest first."""
    return summary["branches"].copy()


def filled(blank: Shape, stored: object) -> Shape:
    """Return `blank` with what is stored. A value of the wrong type counts as missing, and unknown keys are kept."""
    values: Json = blank  # type: ignore[assignment]
    if not isinstance(stored, dict):
        return blank
    for key, value in stored.items():
        if key not in values:
            values[key] = value
        elif isinstance(values[key], dict) and values[key]:
            filled(values[key], value)
        elif _fits(value, _SAMPLES.get(key, values[key])):
            values[key] = value
    return blank


def _fits(value: object, sample: object) -> bool:
    if sample is None:  # a number or a flag that may be unknown
        return value is None or isinstance(value, int)
    if isinstance(sample, list):
        item_sample = sample[0] if sample else ""
        return isinstance(value, list) and all(_fits(item, item_sample) for item in value)
    if not isinstance(sample, dict):
        return type(value) is type(sample)
    if not isinstance(value, dict):
        return False
    if _ANY_KEY in sample:
        return all(_fits(item, sample[_ANY_KEY]) for item in value.values())
    return all(_fits(value.get(key), item_sample) for key, item_sample in sample.items())


# When and where it ran


def _facts(summary: Summary, step: Step) -> None:
    if not step["inherited"]:
        summary["started"] = summary["started"] or step["ts"]
    summary["updated"] = max(summary["updated"], step["ts"])
    if step["kind"] == "session":
        summary["session"] = step["session"]
        summary["cwd"] = step["cwd"]
        summary["first_cwd"] = summary["first_cwd"] or step["cwd"]
        summary["headless"] = step["headless"]
        summary["parent"] = step["parent"]
        summary["midway"] = bool(step["midway"])
        summary["subagent"] = step["subagent"]
        if step["branch"] != summary["told_branch"]:
            summary["told_branch"] = step["branch"]
            summary["branch"] = step["branch"]
    elif step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"] and _ran_here(summary, step):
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


def _tokens(tokens: Tokens, step: Step) -> None:
    if step["kind"] == "session":
        _session(tokens, step)
    elif step["kind"] == "tokens":
        _spend(tokens, step)
        _count(tokens, step)
    elif step["kind"] == "compaction":
        _compaction(tokens, step)
    elif step["kind"] == "prompt" or step["kind"] == "reply" or step["kind"] == "call":
        _text(tokens, step)


def _text(tokens: Tokens, step: PromptStep | ReplyStep | CallStep) -> None:
    if not step["inherited"]:
        tokens["chars"] += step["chars"] or 0
    if step["kind"] == "prompt" and tokens["used"]:
        tokens["turn_starts"] = [*tokens["turn_starts"], tokens["used"]][-_RATE_TURNS:]


def _session(tokens: Tokens, step: SessionStep) -> None:
    tokens["window"] = step["window"]
    _run_with(tokens, tokens["model"], step["version"])
    if step["model"] != tokens["named_model"]:
        tokens["named_model"] = step["model"]
        _run_with(tokens, step["model"], step["version"])


def _spend(tokens: Tokens, step: TokensStep) -> None:
    if step["inherited"]:
        return
    tokens["spent"] += step["spent"]
    tokens["spent_input"] += step["input"]
    tokens["spent_cache"] += step["cache"]
    tokens["spent_output"] += step["output"]
    tokens["partial_counts"] += step["partial"]


def _count(tokens: Tokens, step: TokensStep) -> None:
    if step["used"] is None or step["agent"]:
        return
    is_same_model = tokens["model"].startswith(step["model"])
    _run_with(tokens, tokens["model"] if is_same_model else step["model"], step["version"])
    # The host has sent another request without compacting, so its point lies above the earlier count.
    # A compaction may log its own request too, so that is known only one count later.
    tokens["survived"] = max(tokens["survived"], tokens["previous"] or 0)
    tokens["previous"] = tokens["used"]
    tokens["used"] = step["used"]


def _run_with(tokens: Tokens, model: str, version: str) -> None:
    """Where one model or version compacted says nothing of another, so a change forgets it."""
    version = version or tokens["version"]
    if model != tokens["model"] or version != tokens["version"]:
        tokens["survived"] = 0
        tokens["compacted_at"] = None
        if tokens["used"]:
            tokens["previous"] = _TAKEN_OVER
    tokens["model"] = model
    tokens["version"] = version


def _compaction(tokens: Tokens, step: CompactionStep) -> None:
    if not step["inherited"]:
        tokens["compactions"] += 1
    # A context that was taken over may lie far above the point, and is then compacted at once.
    if step["auto"] and step["before"] and tokens["previous"] != _TAKEN_OVER:
        previous = tokens["previous"] or 0
        tokens["compacted_at"] = step["before"]
        tokens["survived"] = previous if previous < step["before"] else 0
    tokens["used"] = step["used"]
    tokens["previous"] = None
    tokens["turn_starts"] = []
