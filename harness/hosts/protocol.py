"""What each module of a host's package provides. For the type checker only."""

from collections.abc import Callable
from typing import Protocol

from harness.base.shapes import Json, Step
from harness.hosts.events import Event, Reply
from harness.hosts.setup import Acceptance, Question, Target
from harness.project.paths import Project


class Facts(Protocol):
    TITLE: str
    EXECUTABLE: str
    EVENT_TITLES: dict[str, str]  # its name for each of our events
    FOLDER: str  # of its project settings
    SESSION_VARIABLE: str  # holds the session id in the agent's shell
    SKILL_PREFIX: str  # what a user types before a skill's name
    SKILLS_FOLDER: str
    COMPACT_COMMAND: str
    CAN_ASK: bool  # whether a hook can make the host ask the user
    TOKEN_METRICS: tuple[str, ...]  # in its OpenTelemetry export

    def home(self) -> str: ...


class Payloads(Protocol):
    def read(self, payload: Json) -> Event: ...
    def write(self, event_name: str, reply: Reply) -> Json: ...

    def expose_command(self, launcher: str) -> str:
        """Let the agent's shell find harness, and return what the agent must type."""


class Transcript(Protocol):
    def recognises(self, row: Json) -> bool: ...

    def is_noise(self, line: bytes) -> bool:
        """True only for a line that is sure to hold no step. It saves parsing it."""

    def steps(self, row: Json, state: Json) -> list[Step]:
        """`state` is the parser's memory. It is saved with the offset, so it holds nothing unredacted."""

    def history(self) -> list[str]:
        """This person's transcripts, of every project."""


class Counts(Protocol):
    def count(self, line: bytes) -> Step | None:
        """The tokens or compaction step of this line alone, for reading from the end."""


class Window(Protocol):
    def compaction_points(self, project: Project | None, model: str, window: int | None) -> list[tuple[int, str]]:
        """Where the host will compact, each with its source. Later ones apply if the session runs past the first."""


class Config(Protocol):
    TRUST_STEP: str
    SERVER_STEP: str  # what MCP servers add to it
    COMMAND: str  # how a skill spells harness

    def targets(self, project: Project, values: Json, off_limits: Callable[[str], bool] | None) -> list[Target]:
        """`off_limits` is given for `init --local`, and tells the files that must not change."""

    def files(self, values: Json) -> dict[str, str]:
        """Whole files, by path."""

    def reviewer_file(self, name: str) -> str: ...


class Program(Protocol):
    def acceptance(self, executable: str, project: Project) -> Acceptance: ...

    def ask(self, executable: str, question: Question) -> str:
        """One read-only headless request with hooks off. The reply is unchecked text."""
