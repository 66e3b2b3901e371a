"""What the cases need of a host."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import hosts
from harness.base.shapes import Json
from harness.project.shapes import Slots
from harness.test_bed import server
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Move, Run

NO_MODEL = "http://127.0.0.1:9"  # for a host command that sends no request
DUMMY_KEY = "dummy-key-for-a-scripted-model"


@dataclass
class Setup:
    """A way to start the host, and the point at which it then compacts."""

    title: str
    point: int
    model: str = ""
    settings: Slots = field(default_factory=dict)


@dataclass
class Launch:
    cwd: Path
    setup: Setup
    unrestricted: bool  # the host's own permissions and sandbox stop nothing
    resume: str
    person_refuses: bool


class Driver(ABC):
    name: str
    setups: tuple[Setup, ...]  # the first is the host's default
    harness: str  # what an agent types

    def __init__(self, scratch: Scratch) -> None:
        self.scratch, self.facts = scratch, hosts.facts(self.name)

    def run(
        self,
        prompts: str | list[str],
        script: Sequence[Move],
        *,
        cwd: Path | None = None,
        setup: Setup | None = None,
        unrestricted: bool = False,
        resume: str = "",
        person_refuses: bool = False,
        for_subagent: Sequence[Move] = (),
    ) -> Run:
        """One headless session."""
        launch = Launch(cwd or self.scratch.project, setup or self.setups[0], unrestricted, resume, person_refuses)
        with server.playing(self, script, for_subagent) as (address, run):
            self.converse([prompts] if isinstance(prompts, str) else prompts, address, launch, run)
        return run

    @abstractmethod
    def trust(self) -> None:
        """Answer, in the scratch HOME, what the host asks a user at its first start."""

    @abstractmethod
    def variables(self, address: str) -> dict[str, str]:
        """The host's whole environment, which points it at the scripted model."""

    @abstractmethod
    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None: ...

    @abstractmethod
    def purpose(self, path: str, request: Json) -> str: ...

    @abstractmethod
    def events(self, move: Move, request: Json) -> list[Json]: ...

    @property
    @abstractmethod
    def hooks_file(self) -> str: ...
