"""A session's files, and what is made of them.."""

from typing import Literal, TypedDict

from harness.base.shapes import (
    CallStep,
    CompactionStep,
    DocStep,
    Json,
    LabelStep,
    NudgeStep,
    Outcome,
    PlanStep,
    PromptStep,
    ReplyStep,
    RewindStep,
    SessionStep,
    SkillStep,
    TokensStep,
    UndoStep,
)

Section = Literal["objective", "last", "next", "blockers", "context"]
Sections = dict[Section, list[str]]
Decision = Literal["pass", "warn", "ask", "deny"]
Role = Literal["task", "follow-up", "question", "remark", "chore", "paste", "go-on"]
Level = Literal["notice", "firm", "last"]
RecallKind = Literal["body", "search"]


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


class Fold(TypedDict):
    """`fold.json`. Offset and summary are one file, so that they cannot disagree."""

    versions: dict[str, int]
    cursor: Json
    agents: dict[str, Json]  # a cursor for each subagent
    summary: Summary


class Whereabouts(TypedDict):
    """`session.json`: what the hooks' payloads said."""

    host: str
    transcript: str
    model: str
    window: int | None
    root: str
    branch: str
    headless: bool | None


class Opening(TypedDict):
    """What a session remembers of its SessionStart."""

    command: str  # what its agent types to run harness
    shown: list[str]  # the manifest's ids
    inherited: Sections  # from the scratchpad that it was given


class Context(Opening):
    """`context.json`."""

    epoch: int
    compacted_at_offset: int


class Answer(TypedDict):
    ts: str
    text: str  # how it opens
    next: str
    question: str
    subjects: str


class Turn(TypedDict):
    """`turn.json`. Each prompt starts it anew."""

    ts: str
    prompt: str
    asked: Asked
    prompts_before: int | None
    recall_typed: bool
    answer: Answer
    nudged: bool
    offered: str  # the options of the budget menu
    offered_in: int  # its epoch
    changed: dict[str, str]  # each file that the agent changed, with its fingerprint from before
    stopped: bool
    ended: bool


class Note(TypedDict):
    ts: str
    lines: list[str]


Notes = dict[Section, Note]
"""`notes.json`: what the agent wrote."""


class LoggedCall(CallStep):
    session: str
    host: str
    decision: Decision | None
    rules: list[str]


LoggedStep = (
    SessionStep
    | PromptStep
    | ReplyStep
    | NudgeStep
    | LoggedCall
    | PlanStep
    | SkillStep
    | DocStep
    | TokensStep
    | CompactionStep
    | LabelStep
    | RewindStep
    | UndoStep
)


class Call(TypedDict):
    """A row of `harness audit`."""

    ts: str
    session: str
    host: str
    agent: str | None
    id: str
    tool: str
    summary: str
    decision: Decision | None
    outcome: Outcome | None
    rules: list[str]


class Overview(TypedDict):
    """A row of `harness sessions`."""

    id: str
    host: str
    model: str | None
    branch: str | None
    started: str | None
    updated: str
    title: str
    objective: str
    calls: int
    tokens: int
    tokens_input: int | None  # this and the next two add up to `tokens`; None if the transcript does not split them
    tokens_cache: int | None
    tokens_output: int | None
    confidence: str
    compactions: int
    marker: str


class BudgetReport(TypedDict):
    used: int | None
    limit: int | None
    percent: int | None
    source: str | None
    confidence: str | None


class Handoff(TypedDict):
    focus: str
    next: str
    decisions: list[str]
    problems: list[str]
    files: list[str]
