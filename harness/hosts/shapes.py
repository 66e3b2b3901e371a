"""The data of this package."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from harness.base.shapes import CallStep, Json, Outcome, PromptStep, SessionStep, Step

EventName = Literal[
    "session-start", "user-prompt-submit", "pre-tool-use", "post-tool-use", "stop", "pre-compact", "session-end"
]

Source = Literal["startup", "resume", "clear", "compact", "fork", ""]
"""Why a session starts. Empty for any other event, and for a reason that we do not know."""

ToolKind = Literal["shell", "edit", "mcp", "other"]

TemplateValues = Mapping[str, Any]
"""The variables of the templates in `cli_configs/`."""


class Fork(TypedDict):
    """Where a forked session's history is. All is empty for a session that is no fork."""

    parent: str
    session: str  # its own id, if the copied rows bear the parent's
    copied: int  # the offset after the rows that it copied
    base: str  # the parent's transcript, if it copied none, until that has been read
    base_end: int  # the offset in that at which it was forked
    base_cursor: Json


class Cursor(TypedDict):
    """How far a transcript has been read. It is saved, so it holds nothing unredacted."""

    offset: int
    identity: str  # tells whether the file is still the one that was read
    oversized: int  # the number of lines that were too long to read
    unreadable: int  # the number of lines that were no JSON, or made the parser fail
    fork: Fork | None  # None before the session's first row
    parser: Json  # a ParserState, which only its host loads
    skill_folders: dict[str, str]  # the folder of each skill loaded so far, to its name


class Revealed(TypedDict, total=False):
    """What one row says of its session."""

    session: str
    cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    parent: str
    version: str
    model: str
    window: int | None


class ParserState(TypedDict):
    """What every parser keeps from one row for a later one."""

    facts: SessionStep
    recent: dict[str, int]  # the ids seen last, oldest first; the values mean nothing
    labels: dict[str, str]  # the fingerprint of the last label of each kind


class Thread(TypedDict):
    """The places that a conversation can be rewound to."""

    prompts: int  # the number of those that still stand
    points: dict[str, int]  # a row's id to the number of prompts before it
    last_reply: str
    linked: bool  # its rows name their parents


class Launch(TypedDict):
    """A command that was sent to the background."""

    call: CallStep
    succeeded: bool | None  # by its exit code; None while it runs
    told: Outcome | None


class ClaudeState(ParserState):
    sidechain: bool | None  # whether this is a subagent's file; None before its first row
    counted: dict[str, int]  # message id to the tokens counted for it
    pending: dict[str, list[Step]]  # call id to the call, then the steps that follow if it succeeds
    typed: PromptStep | None  # a slash command that may turn out to be no built-in
    queue: list[list[Step]]  # the steps of each message that waits for the agent
    steered: dict[str, int]  # the fingerprints of the prompts that the queue gave; the values mean nothing
    thread: Thread
    launches: dict[str, Launch]  # by task id
    agents: dict[str, int]  # a subagent's id to the total counted for it; -1 if its own rows were
    called: list[str]  # the skills that the last results loaded


class Script(TypedDict):
    """A code-mode script of Codex."""

    id: str
    calls: list[CallStep]  # those that have not ended
    polls: list[str]  # the processes that it waits for


class CodexState(ParserState):
    own_from: int | None  # the ordinal of the first row that is no copy of a parent's; None before the first row
    used: int | None
    working: bool  # this turn has had a prompt
    pending: dict[str, CallStep]  # by call id
    running: dict[str, CallStep]  # by process id
    polls: dict[str, str]  # the id of a call that waits for a process, to the process id or the cell id
    stopped: dict[str, bool]  # the digests of calls that the person interrupted
    script: Script
    cells: dict[str, Script]  # the scripts that outlived their call, by cell id
    printed: dict[str, str]  # the end of each running call's output so far, by its id
    itemized: bool  # this version writes an item for each call in a script
    turns: list[int]  # the number of prompts in each of the last turns
    fork_id: str  # of a fork whose copy of its parent may be yet to end
    copied_at: str  # when that copy was written; empty outside it
