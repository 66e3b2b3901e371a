"""Types for the checker. Import this under `TYPE_CHECKING` only: `typing` is too slow for a hook."""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]
"""Rows from outside, such as a host's, before they are given a shape."""

Outcome = Literal["ok", "failed", "not_found", "denied", "refused"]
"""`denied` is by a rule, a hook or a headless run. `refused` is by the person, an interrupt included."""

Act = Literal[
    "search", "list", "read", "status", "glance", "help", "memory", "change", "check", "commit", "handoff", "run"
]


class SessionStep(TypedDict):
    """All that the rows so far have revealed of the session. What is unknown is empty."""

    kind: Literal["session"]
    ts: str
    session: str
    cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    model: str
    window: int | None


class PromptStep(TypedDict):
    kind: Literal["prompt"]
    ts: str
    text: str
    chars: int  # before redaction


class ReplyStep(TypedDict):
    kind: Literal["reply"]
    ts: str
    text: str
    chars: int


class NudgeStep(TypedDict):
    """Our own request at the end of a turn. What the agent says to it is not the turn's answer."""

    kind: Literal["nudge"]
    ts: str


class CallStep(TypedDict):
    kind: Literal["call"]
    ts: str
    id: str
    agent: str | None  # the subagent that made it
    tool: str  # the host's name for it, to show
    shell: bool  # it ran a command line
    summary: str
    outcome: Outcome | None  # None until its result has come
    chars: int | None  # of the call and its result; None for a call that only a hook saw
    acts: list[Act]  # what it does, in order
    reads: list[str]  # absolute paths
    edits: list[str]
    created: list[str]  # those edits that made, or may have made, a new file
    searched: list[str]
    partial: bool  # it read part of a file
    title_words: list[int]  # the length of each task's or commit's description
    runs: list[list[str]]  # the words of each command that is more than a lookup
    commit: str
    commit_title: str  # the digest of the message's first line, for a commit that prints no hash
    piped: bool  # its exit code is that of a filter
    failing: bool  # so the output had to tell
    unmatched: bool  # its id is not the one that the hook saw
    digest: str  # equal for two calls with the same input


class PlanStep(TypedDict):
    kind: Literal["plan"]
    ts: str
    items: dict[str, list[str]]  # item id to [text, status]; an empty text keeps the earlier one
    replace: bool


class SkillStep(TypedDict):
    kind: Literal["skill"]
    ts: str
    skill: str
    folder: str


class DocStep(TypedDict):
    kind: Literal["doc"]
    ts: str
    skill: str
    doc: str


class TokensStep(TypedDict):
    kind: Literal["tokens"]
    ts: str
    used: int | None  # the size of the context from here on; None if this only corrects `spent`
    spent: int  # what this request adds to the session's total
    model: str
    window: int | None
    fresh: bool  # the count that the host gave right after compacting


class CompactionStep(TypedDict):
    kind: Literal["compaction"]
    ts: str
    used: int | None
    before: int | None
    auto: bool


class UndoStep(TypedDict):
    """The person put these files back as they were before the agent's turn."""

    kind: Literal["undo"]
    ts: str
    edits: list[str]


Step = (
    SessionStep
    | PromptStep
    | ReplyStep
    | NudgeStep
    | CallStep
    | PlanStep
    | SkillStep
    | DocStep
    | TokensStep
    | CompactionStep
    | UndoStep
)
"""One host-neutral thing that happened. Its text is whole and redacted. `harness.base.steps` makes and loads them."""
