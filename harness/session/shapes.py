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
from harness.session.summary import Answer, Asked, Summary

Section = Literal["objective", "last", "next", "blockers", "context"]
Sections = dict[Section, list[str]]
Decision = Literal["pass", "warn", "ask", "deny"]
Level = Literal["notice", "firm", "last"]
RecallKind = Literal["body", "search"]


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
