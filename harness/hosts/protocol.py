"""What each module of a host's package provides. For the type checker only; `contract.py` holds the hosts to it."""

from collections.abc import Callable
from typing import Protocol

from harness.base import Json
from harness.base.steps import CompactionStep, Step, TokensStep
from harness.hosts.events import Event, EventName, Reply, SignOfLife, TemplateValues
from harness.hosts.parsing import Fork
from harness.hosts.setup import Acceptance, Question, Target
from harness.project import Project


class Facts(Protocol):
    TITLE: str
    EXECUTABLE: str
    NPM_PACKAGE: str
    TESTED_VERSIONS: tuple[str, ...]  # the matrix, oldest first
    LIMITS_BEFORE: dict[str, str]  # a version, to what doctor says of any older one
    EVENT_TITLES: dict[EventName, str]  # its name for each event that we wire in it
    SHELL_TOOL: str  # its name for the tool that runs a command line
    FOLDER: str  # of its project settings
    SESSION_VARIABLE: str  # holds the session id in the agent's shell
    OLDER_SESSION_VARIABLE: str  # what versions without that one set; may be empty
    SKILL_PREFIX: str  # what a user types before a skill's name
    SKILLS_FOLDER: str
    DESCRIBES_SKILLS: bool  # whether the model's list of skills has more than their names
    COMPACT_COMMAND: str
    COMPACTS_IN_BACKGROUND: bool  # whether hooks go on running between PreCompact and the end of the compaction
    RESUME: str  # the argument before the id of a session to resume
    CAN_ASK: bool  # whether a hook can make the host ask the user
    TOKEN_METRICS: tuple[str, ...]  # in its OpenTelemetry export

    def home(self) -> str:
        """Return the folder of this person's settings and transcripts."""


class Payloads(Protocol):
    EDIT_TOOLS: tuple[str, ...]  # its names for the tools that write a file

    def read(self, payload: Json) -> Event:
        """Return a hook's input in neutral terms."""

    def write(self, event_name: EventName, reply: Reply) -> Json:
        """Return what the hook prints. If that is empty, it prints nothing."""

    def preamble(self, reply: Reply) -> list[Json]:
        """Return the lines that it prints before that."""

    def expose_command(self, launcher: str) -> str:
        """Let the agent's shell find harness, and return what the agent must type."""


class Parser(Protocol):
    def recognises(self, row: Json) -> bool:
        """Return whether this row shows that a transcript is this host's."""

    def is_noise(self, line: bytes) -> bool:
        """Return True only for a line that is sure to hold no step. It saves parsing it."""

    def row_reader(self, saved: Json) -> Callable[[Json], list[Step]]:
        """Return a function from each next row to its steps. It keeps its state in `saved`, which starts empty."""

    def history(self, ending: str = ".jsonl") -> list[str]:
        """Return this person's transcripts, of every project."""

    def subagents(self, path: str) -> dict[str, str]:
        """Return the transcript of each subagent of this session, by the agent's id."""

    def fork_of(self, path: str) -> Fork:
        """Return where the history is that this session took over from another."""


class Context(Protocol):
    def count(self, line: bytes) -> TokensStep | CompactionStep | None:
        """Return the count of this line alone, for reading from the end."""

    def compaction_points(
        self, project: Project | None, model: str, window: int | None, version: str = ""
    ) -> list[tuple[int, str]]:
        """Return where the host will compact, and why. Later points apply if the session runs past the first."""


class Config(Protocol):
    TRUST_STEP: str
    SERVER_STEP: str  # what MCP servers add to it
    COMMAND: str  # how a skill spells harness

    def targets(
        self, project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None
    ) -> list[Target]:
        """Return our part of each shared file. For `init --local`, `off_limits` tells the files that must stay."""

    def files(self, values: TemplateValues) -> dict[str, str]:
        """Return the files that are wholly ours, by path."""

    def reviewer_file(self, name: str) -> str:
        """Return the path of a reviewer's definition."""

    # For `init --global`. These paths are absolute.

    USER_TRUST_STEP: str  # empty if the host runs a person's own hooks unasked
    RUNS_BOTH_LEVELS: bool  # the person's hook and the project's. Then `setup.marked_as_global` must tell them apart
    SKILL_NAME_PREFIX: str  # where a person's skill must not have the name of a project's

    def user_targets(self, values: TemplateValues) -> list[Target]:
        """Return our part of each file that we share with the person."""

    def user_files(self, values: TemplateValues) -> dict[str, str]:
        """Return the files that are wholly ours, by path, without the skills."""

    def user_skill_file(self, name: str) -> str:
        """Return the path of the person's skill of this name."""


class Program(Protocol):
    def acceptance(self, executable: str, project: Project) -> Acceptance:
        """Run the host, and return what it says of our files."""

    def switches_off(self, project: Project) -> dict[str, str]:
        """Return each file that keeps the host from running any hook in this project, with the setting that does."""

    def sign_of_life(self, session: str, transcript: str, asked_at: str) -> SignOfLife:
        """Return whether the session is open, and what it does. `asked_at` is when a hook last saw a dialog open."""

    def ask(self, executable: str, question: Question) -> str:
        """Make one read-only headless request with hooks off, and return the unchecked reply."""
