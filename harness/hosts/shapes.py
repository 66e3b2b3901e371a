"""The data of this package. What a hook loads imports this under `TYPE_CHECKING` only."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from harness.base.shapes import CallStep, Json, PromptStep, SessionStep, Step

EventName = Literal[
    "session-start", "user-prompt-submit", "pre-tool-use", "post-tool-use", "stop", "pre-compact", "session-end"
]

Source = Literal["startup", "resume", "clear", "compact", "fork", ""]
"""Why a session starts. Empty for any other event, and for a reason that we do not know."""

ToolKind = Literal["shell", "edit", "mcp", "other"]

TemplateValues = Mapping[str, Any]
"""The variables of the templates in `cli_configs/`."""


class Cursor(TypedDict):
    """How far a transcript has been read. It is saved, so it holds nothing unredacted."""

    offset: int
    identity: str  # tells whether the file is still the one that was read
    oversized: int  # the number of lines that were too long to read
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


class ClaudeState(ParserState):
    sidechain: bool | None  # whether this is a subagent's file; None before its first row
    counted: dict[str, int]  # message id to the tokens counted for it
    pending: dict[str, list[Step]]  # call id to the call, then the steps that follow if it succeeds
    typed: PromptStep | None  # a slash command that may turn out to be no built-in
    queue: list[list[Step]]  # the steps of each message that waits for the agent
    steered: dict[str, int]  # the fingerprints of the prompts that the queue gave; the values mean nothing
    called: list[str]  # the skills that the last results loaded


class Script(TypedDict):
    """A code-mode script of Codex."""

    id: str
    calls: list[CallStep]  # those that have not ended


class CodexState(ParserState):
    own_from: int | None  # the ordinal of the first row that is no copy of a parent's; None before the first row
    used: int | None
    working: bool  # this turn has had a prompt
    pending: dict[str, CallStep]  # by call id
    running: dict[str, CallStep]  # by process id
    polls: dict[str, str]  # the id of a call that waits for a process, to the process id
    stopped: dict[str, bool]  # the digests of calls that the person interrupted
    script: Script


@dataclass
class Target:
    """A JSON or TOML file that we share with the user and other tools."""

    path: str
    wanted: Json
    personal: bool = False  # stays out of git


@dataclass
class Acceptance:
    """What the host itself says of our files."""

    problems: list[tuple[str, str]] = field(default_factory=list)  # each with its fix
    trusted: dict[str, bool] = field(default_factory=dict)  # by event


@dataclass
class Question:
    """One request to a second model."""

    prompt: str
    schema: Json
    folder: str
    model: str
    timeout: float
