"""Types for the checker. Import this under `TYPE_CHECKING` only: `typing` is too slow for a hook."""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]

Outcome = Literal["ok", "failed", "not_found", "denied", "refused"]
"""`denied` is by a rule, a hook or a headless run. `refused` is by the person, an interrupt included."""

Act = Literal[
    "search", "list", "read", "status", "glance", "help", "memory", "change", "check", "commit", "handoff", "run"
]


class Step(TypedDict, total=False):
    """One host-neutral thing that happened. `kind` says which other keys it has. Its text is already redacted."""

    kind: Literal["session", "prompt", "reply", "nudge", "call", "plan", "skill", "doc", "tokens", "compaction", "undo"]
    ts: str

    # session: whichever of these facts the row reveals
    session: str
    cwd: str
    branch: str
    headless: bool
    subagent: bool
    model: str
    window: int

    # prompt, reply; `chars` is the size before cutting, for a call too
    text: str
    chars: int
    next: str  # what a reply says comes next

    # call
    id: str
    agent: str
    tool: str
    summary: str
    outcome: Outcome
    acts: list[Act]  # what it does, in order
    reads: list[str]  # absolute paths
    edits: list[str]
    created: list[str]  # those edits that made, or may have made, a new file
    searched: list[str]
    partial: bool  # read part of a file
    title_words: list[int]  # the length of each task's or commit's description
    runs: list[list[str]]  # the words of each command that is more than a lookup
    commit: str
    commit_title: str  # the digest of the message's first line, for a commit that prints no hash
    piped: bool  # its exit code is that of a filter
    failing: bool  # so the output had to tell
    unmatched: bool  # its id is not the one that the hook saw
    digest: str  # equal for two calls with the same input

    # plan: item id to [text, status]; an empty text keeps the earlier one
    items: dict[str, list[str]]
    replace: bool

    # skill, doc
    skill: str
    folder: str
    doc: str

    # tokens, compaction
    used: int | None  # the size of the context from here on
    spent: int  # what this request adds to the session's total
    fresh: bool  # the count that the host gave right after compacting
    before: int | None
    auto: bool
