"""The summary: what a session has done so far, folded from its steps into one JSON value of a bounded size."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict, TypeVar

from harness.base.shapes import Json, Step

VERSION = 2  # raise it when the same transcript would now fold to something else

Role = Literal["task", "follow-up", "question", "remark", "chore", "paste", "go-on"]
Shape = TypeVar("Shape", bound=Mapping[str, object])

_ANY_KEY = "*"
# What the lists and tables hold, since an empty one does not show it. Lists that are not named here hold text.
_SAMPLES: dict[str, object] = {
    "failing": [{"command": "", "runs": [[""]]}],
    "failed_checks": [{"words": [""], "folder": "", "ts": "", "turn": 0}],
    "turn_starts": [0],
    "plan": {_ANY_KEY: [""]},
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


class Failure(TypedDict):
    """A failed command as release 0.1 kept it."""

    command: str
    runs: list[list[str]]


class FailedCheck(TypedDict):
    words: list[str]
    folder: str
    ts: str
    turn: int


class Asked(TypedDict):
    """A prompt, as far as its words tell."""

    text: str  # the person's own words, abridged
    role: Role
    brings_plan: bool  # then the text is the plan's heading


class Exchange(Asked):
    """A prompt, with what the agent did about it."""

    ts: str
    number: int
    subjects: list[str]
    said: str  # the subjects of the agent's answer
    gist: str  # of that answer, where the prompt names too little
    leans: bool  # on the turn before it
    moves_on: bool
    interjected: bool  # typed into a running turn
    familiar: float  # the share of its subjects that had come up before
    cohesion: float  # the same of `said`
    changes_subject: bool
    answers: str  # the agent's question
    branch: str
    switched: bool  # the person changed branch before it
    plan: str  # the heading of the plan that the agent proposed
    commits: list[str]  # titles
    pull_request: str
    committed: bool  # with no edit since
    edited: list[str]
    calls: int


class Exchanges(TypedDict):
    exchanges: list[Exchange]
    objective: str  # the prompt that opened the current piece
    task_ts: str
    task_turn: int
    turn: int  # the number of the last exchange
    rewound: list[str]  # the times between which the last rewind dropped everything
    follow_up: str  # from release 0.1


class Work(TypedDict):
    prompt: str
    prompt_ts: str
    prompts: int
    asked: bool  # the last prompt was a side question
    in_turn: bool
    nudged: bool
    reply: str
    reply_turn: int
    last_said: str  # also after a nudge
    said_next: str
    question: str  # the agent's, while it is open
    question_turn: int
    recap: str
    recap_turn: int
    host_title: str
    name: str  # that the person gave the session
    plan: dict[str, list[str]]
    plan_turn: int
    calls: int
    changes: int
    corrections: int
    edited: list[str]
    edit_ts: str
    read: list[str]


class Failing(TypedDict):
    failed_checks: list[FailedCheck]
    passed_turn: int  # the last in which a check passed
    failing: list[Failure]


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
    chars: int
    turn_starts: list[int]
    compactions: int
    compacted_at: int | None


class Skills(TypedDict):
    skills: list[str]
    docs: list[str]


class Summary(Facts, Exchanges, Work, Failing, Tokens, Skills):
    """The folds, side by side."""


class Answer(TypedDict):
    ts: str
    text: str  # how it opens
    next: str
    question: str
    subjects: str


def facts() -> Facts:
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


def exchanges() -> Exchanges:
    return {"exchanges": [], "objective": "", "task_ts": "", "task_turn": 0, "turn": 0, "rewound": [], "follow_up": ""}


def exchange() -> Exchange:
    return {
        "text": "",
        "role": "go-on",
        "brings_plan": False,
        "ts": "",
        "number": 0,
        "subjects": [],
        "said": "",
        "gist": "",
        "leans": False,
        "moves_on": False,
        "interjected": False,
        "familiar": 0.0,
        "cohesion": 0.0,
        "changes_subject": False,
        "answers": "",
        "branch": "",
        "switched": False,
        "plan": "",
        "commits": [],
        "pull_request": "",
        "committed": False,
        "edited": [],
        "calls": 0,
    }


_EXCHANGE = exchange()
_EXCHANGE_TYPES = list(map(type, _EXCHANGE.values()))


def work() -> Work:
    return {
        "prompt": "",
        "prompt_ts": "",
        "prompts": 0,
        "asked": False,
        "in_turn": False,
        "nudged": False,
        "reply": "",
        "reply_turn": 0,
        "last_said": "",
        "said_next": "",
        "question": "",
        "question_turn": 0,
        "recap": "",
        "recap_turn": 0,
        "host_title": "",
        "name": "",
        "plan": {},
        "plan_turn": 0,
        "calls": 0,
        "changes": 0,
        "corrections": 0,
        "edited": [],
        "edit_ts": "",
        "read": [],
    }


def failing() -> Failing:
    return {"failed_checks": [], "passed_turn": 0, "failing": []}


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
        "chars": 0,
        "turn_starts": [],
        "compactions": 0,
        "compacted_at": None,
    }


def skills() -> Skills:
    return {"skills": [], "docs": []}


def blank() -> Summary:
    return {**facts(), **exchanges(), **work(), **failing(), **blank_tokens(), **skills()}


def blank_asked() -> Asked:
    return {"text": "", "role": "go-on", "brings_plan": False}


def blank_answer() -> Answer:
    return {"ts": "", "text": "", "next": "", "question": "", "subjects": ""}


def of_steps(steps: Iterable[Step]) -> Summary:
    summary = blank()
    for step in steps:
        advance(summary, step)
    return summary


def advance(summary: Summary, step: Step) -> None:
    from harness.session.folds import exchanges, facts, failing, skills, tokens, work

    facts.advance(summary, step)
    exchanges.advance(summary, step)
    work.advance(summary, step)
    failing.advance(summary, step)
    tokens.advance(summary, step)
    skills.advance(summary, step)


def branches_of(summary: Summary) -> list[str]:
    """Return the branches that the session worked on, oldest first."""
    return [exchange["branch"] for exchange in summary["exchanges"] if exchange["branch"]]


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
        elif key == "exchanges" and isinstance(value, list):
            values[key] = [each if _is_whole_exchange(each) else filled(exchange(), each) for each in value]
        elif _fits(value, _SAMPLES.get(key, values[key])):
            values[key] = value
    return blank


def _is_whole_exchange(stored: object) -> bool:
    """A shortcut for the usual case, since every tool call loads a score of them."""
    return isinstance(stored, dict) and list(map(type, map(stored.get, _EXCHANGE))) == _EXCHANGE_TYPES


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
