"""One package per host. Each part is imported on demand, so a hook loads only what it uses of its own host.

A package has its `Facts` under the host's name in capitals. Each other part is a module with a class of the same name.
"""

import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from harness.base import Json
from harness.hosts import events

if TYPE_CHECKING:  # `setup` brings `dataclasses` and `subprocess`
    from harness.base.steps import CompactionStep, TokensStep
    from harness.hosts.parsing import Transcript
    from harness.hosts.setup import Config, Program
    from harness.project import Project

NAMES = ("claude", "codex", "copilot")
USUAL = ("claude", "codex")  # wired unless a person chooses
EVERY = "all"  # what a person answers to mean the usual ones
_ALSO_RUNS_HOOKS_OF = {"copilot": "claude"}
STATUS_LINE_HOST = "claude"  # the one that runs a command for its status line

Points = list[tuple[int, str]]  # where a host compacts, and why


class Facts(NamedTuple):
    TITLE: str
    EXECUTABLE: str
    NPM_PACKAGE: str
    TESTED_VERSIONS: tuple[str, ...]  # the matrix, oldest first
    FOLDER: str  # of its project settings
    SKILLS_FOLDER: str
    HOME_VARIABLE: str
    SESSION_VARIABLE: str  # holds the session id in the agent's shell
    OLDER_SESSION_VARIABLE: str = ""  # what versions without that one set
    LIMITS_BEFORE: dict[str, str] = {}  # a version, to what doctor says of any older one
    EVENT_TITLES: dict[events.EventName, str] = events.EVENT_TITLES  # its name for each event that we wire in it
    SHELL_TOOL: str = events.SHELL_TOOL
    SKILL_PREFIX: str = "/"  # what a user types before a skill's name
    DESCRIBES_SKILLS: bool = True  # whether the model's list of skills has more than their names
    COMPACT_COMMAND: str = "/compact"
    COMPACTS_IN_BACKGROUND: bool = False  # whether hooks go on running between PreCompact and the end of the compaction
    RESUME: str = "--resume"  # the argument before the id of a session to resume
    CAN_ASK: bool = True  # whether a hook can make the host ask the user
    TOKEN_METRICS: tuple[str, ...] = ()  # in its OpenTelemetry export

    def home(self) -> str:
        """Return the folder of this person's settings and transcripts."""
        return os.environ.get(self.HOME_VARIABLE) or os.path.expanduser(f"~/.{self.EXECUTABLE}")


class Context(ABC):
    """How full a host's context is, and where it compacts. Apart from the transcript, because every tool call asks."""

    @abstractmethod
    def count(self, line: bytes) -> "TokensStep | CompactionStep | None":
        """Return the count of this line alone, for reading from the end."""

    @abstractmethod
    def compaction_points(self, project: "Project | None", model: str, window: int | None, version: str = "") -> Points:
        """Later points apply if the session runs past the first."""


def reached_by(wired: Sequence[str]) -> list[str]:
    """Return the hosts that run our hooks if these are wired."""
    return [host for host in NAMES if host in wired or _ALSO_RUNS_HOOKS_OF.get(host) in wired]


def session_variables() -> list[str]:
    """Return every variable by which a command can know that an agent runs it."""
    pairs = [(each.SESSION_VARIABLE, each.OLDER_SESSION_VARIABLE) for each in map(facts, NAMES)]
    return [variable for pair in pairs for variable in pair if variable]


def calling_sessions() -> list[str]:
    """Return the ids of the sessions in whose shell this process runs. One host can be started from another's."""
    found = [os.getenv(each.SESSION_VARIABLE) or os.getenv(each.OLDER_SESSION_VARIABLE) for each in map(facts, NAMES)]
    return [session for session in found if session]


def facts(host: str) -> Facts:
    return cast(Facts, _load(host, host.upper()))


def payloads(host: str) -> events.Payloads:
    return cast(events.Payloads, _load(f"{host}.payloads", "Payloads")())


def transcript(host: str, saved: Json | None = None) -> "Transcript":
    """Return a reader of the host's transcripts, which keeps its state in `saved`."""
    return cast("Transcript", _load(f"{host}.transcript", "Transcript")({} if saved is None else saved))


def context(host: str) -> Context:
    return cast(Context, _load(f"{host}.context", "Context")())


def config(host: str) -> "Config":
    return cast("Config", _load(f"{host}.config", "Config")(host))


def program(host: str) -> "Program":
    return cast("Program", _load(f"{host}.program", "Program")())


def _load(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"harness.hosts.{module}"), name)
