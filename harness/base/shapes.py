"""The shape of a step, and the types that every package uses."""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]
"""Rows from outside, such as a host's, before they are given a shape."""

Outcome = Literal["ok", "failed", "not_found", "denied", "refused", "unknown"]
"""`denied` is by a rule, a hook or a headless run. `refused` is by the person, an interrupt included.

`unknown` is a line that ran to its end, with a check whose result it hid, as behind `| tail -1`.
"""

TOOK_EFFECT: tuple[Outcome, ...] = ("ok", "unknown")
"""The outcomes of a call whose reads, edits and commits happened."""

Act = Literal[
    "search", "list", "read", "status", "glance", "help", "memory", "change", "check", "commit", "handoff", "run"
]


PromptOrigin = Literal["typed", "queued", "command", "refusal", "answer"]
"""`queued` was typed while the agent worked, `refusal` with a refused call, and `answer` into a question tool."""

Label = Literal["title", "name", "recap", "plan", "pr-link"]
"""The host's title, the person's name for the session, the host's recap, a proposed plan, or a pull request's URL."""


class Check(TypedDict):
    """One run of tests, a build, a type check or a linter."""

    words: list[str]
    folder: str
    passed: bool | None  # None is unknown: it has not ended or did not run, or neither exit code nor output tells


class Link(TypedDict):
    """One pipeline of a shell line that holds a check."""

    program: str
    check: int | None  # its place in the call's checks
    says: str  # what it echoes
    filters: list[list[str]]  # the commands that its output is piped through
    masked: bool  # its exit code is that of a filter
    decisive: bool  # if the line succeeded, so did its first command
    diverted: bool  # it may fail without a word: its output goes to a file, or `timeout` ends it
    then: str  # what joins it to the next: && || ; &


class Deed(TypedDict):
    """One command of a shell line that runs something or changes files."""

    words: list[str]
    folder: str
    edits: list[str]
    decisive: bool  # if the line succeeded, so did this


class Message(TypedDict):
    kind: Literal["commit", "pr"]
    text: str  # whole, with its title on the first line


class _Happening(TypedDict):
    ts: str
    inherited: bool  # a fork's copy of its parent's history: it tells where the work stands, and counts for nothing


class SessionStep(_Happening):
    """All that the rows so far have revealed of the session. What is unknown is empty."""

    kind: Literal["session"]
    session: str
    cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    parent: str  # the session that it was forked from
    midway: bool | None  # its transcript begins in the middle of a conversation
    version: str  # the host's
    model: str
    window: int | None


class PromptStep(_Happening):
    kind: Literal["prompt"]
    text: str
    chars: int  # before redaction
    origin: PromptOrigin


class ReplyStep(_Happening):
    kind: Literal["reply"]
    text: str
    chars: int
    final: bool  # False if the host shows that the turn goes on


class NudgeStep(_Happening):
    """Our own request at the end of a turn. What the agent says to it is not the turn's answer."""

    kind: Literal["nudge"]


class CallStep(_Happening):
    kind: Literal["call"]
    id: str
    agent: str | None  # the subagent that made it
    tool: str  # the host's name for it, to show
    shell: bool  # it ran a command line
    mcp: bool  # it is a tool of an MCP server
    summary: str
    outcome: Outcome | None  # None until its result has come
    chars: int | None  # of the call and its result; None for a call that only a hook saw
    acts: list[Act]  # what it does, in order
    reads: list[str]  # absolute paths
    edits: list[str]
    created: list[str]  # those edits that made, or may have made, a new file
    comments_only: bool  # its edit changed no line of code
    searched: list[str]
    partial: bool  # it read part of a file
    title_words: list[int]  # the length of each task's or commit's description
    runs: list[list[str]]  # the words of each command that is more than a lookup
    commit: str
    commit_title: str  # the digest of the message's first line, for a commit that prints no hash
    failing: bool  # its exit code was 0, and the output told of a failed check
    unmatched: bool  # its id is not the one that the hook saw
    digest: str  # equal for two calls with the same input
    escalated: bool  # it asked to run outside the sandbox
    again: bool  # it was given before with no outcome, as a launch in the background
    checks: list[Check]
    chain: list[Link]  # for settling its checks; not stored
    deeds: list[Deed]  # in order; not stored
    ended: str  # when its result was written down; not stored
    pull_request: str  # the URL of one that it opened
    # These three are for history, and stay out of the audit log.
    errors: list[str]  # up to five lines
    messages: list[Message]
    defines: list[str]  # the names that an edit defines


class PlanStep(_Happening):
    kind: Literal["plan"]
    items: dict[str, list[str]]  # item id to [text, status]; an empty text keeps the earlier one
    replace: bool


class SkillStep(_Happening):
    kind: Literal["skill"]
    skill: str
    folder: str


class DocStep(_Happening):
    kind: Literal["doc"]
    skill: str
    doc: str


class TokensStep(_Happening):
    kind: Literal["tokens"]
    used: int | None  # the size of the context from here on; None if this only corrects `spent`
    spent: int  # what this request adds to the session's total
    input: int  # this and the next two add up to `spent`
    cache: int
    output: int
    agent: str | None  # the subagent that spent them
    version: str  # the host's, if the row tells it
    model: str
    window: int | None
    fresh: bool  # the count that the host gave right after compacting


class CompactionStep(_Happening):
    kind: Literal["compaction"]
    used: int | None
    before: int | None
    auto: bool
    version: str  # the host's, if the row tells it


class LabelStep(_Happening):
    kind: Literal["label"]
    label: Label
    text: str


class RewindStep(_Happening):
    """The last so many prompts, and all that followed them, are no longer in the conversation."""

    kind: Literal["rewind"]
    prompts: int


class UndoStep(_Happening):
    """The person put these files back as they were before the agent's turn."""

    kind: Literal["undo"]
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
    | LabelStep
    | RewindStep
    | UndoStep
)
"""One host-neutral thing that happened. Its text is whole and redacted. `harness.base.steps` makes and loads them."""
