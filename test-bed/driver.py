"""What the cases need of a host."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import hosts
from harness.base import Json
from harness.hosts.events import EventName
from harness.test_bed import server
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Move, Run
from harness.test_bed.shapes import Purpose

NO_MODEL = "http://127.0.0.1:9"  # for a host command that sends no request
DUMMY_KEY = "dummy-key-for-a-scripted-model"


@dataclass
class Setup:
    """A way to start the host, and the point at which it then compacts."""

    title: str
    point: int
    model: str = ""
    settings: dict[str, object] = field(default_factory=dict)  # the host's own
    compacts: bool = True  # False if it waits there for the API to refuse a request, which no script does


@dataclass
class Launch:
    """How one session is started."""

    cwd: Path
    setup: Setup
    unrestricted: bool  # the host's own permissions and sandbox stop nothing
    resume: str  # a session's id, or empty for a new one
    person_refuses: bool  # whatever the host asks permission for


class Driver(ABC):
    """Runs one real host in a scratch project, and speaks its model's wire format."""

    name: str
    setups: tuple[Setup, ...]  # the cases use the first
    harness: str  # what an agent types
    hook_shell = "/bin/sh"  # in which the host runs a registered command
    finds_hooks_from_subfolder = True
    fires_session_end = True
    silent_after_compaction = False  # True if no SessionStart follows one

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.facts = hosts.facts(self.name)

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
        """Play the script in one headless session, and return what happened."""
        if isinstance(prompts, str):
            prompts = [prompts]
        launch = Launch(cwd or self.scratch.project, setup or self.setups[0], unrestricted, resume, person_refuses)
        with server.playing(self, script, for_subagent) as (address, run):
            self.converse(prompts, address, launch, run)
        return run

    # These two know the form of hooks file that hosts share. A host that differs overrides them.

    def hook_command(self, event: EventName) -> list[str]:
        """Return what the host runs for the hook that was last registered for the event."""
        registered = json.loads((self.scratch.project / self.hooks_file).read_text())["hooks"]
        group = registered[self.facts.EVENT_TITLES[event]][-1]
        return [self.hook_shell, "-c", group["hooks"][0]["command"]]

    def put_foreign_hook(self, event: EventName, command: str) -> None:
        """Write a hooks file as another tool would, with this one hook in it."""
        group = {"hooks": [{"type": "command", "command": command}]}
        self.scratch.put(self.hooks_file, json.dumps({"hooks": {self.facts.EVENT_TITLES[event]: [group]}}))

    def adapt_to(self, version: str) -> None:  # noqa: B027
        """Change the attributes above for what this version of the host does otherwise."""

    def screen_command(self) -> list[str]:
        """Return the command that opens the host's own screen, where the agent's commands run unasked."""
        return [self.facts.EXECUTABLE]

    def unexpected_warnings(self, run: Run) -> list[str]:
        """Return the warnings other than those that the host gives for any scripted session."""
        return run.warnings

    @abstractmethod
    def trust(self) -> None:
        """Answer, in the scratch HOME, what the host asks a user at its first start."""

    @abstractmethod
    def variables(self, address: str) -> dict[str, str]:
        """Point the host at the scripted model, in its config if need be, and return its whole environment."""

    @abstractmethod
    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        """Send the prompts one by one, and record in `run` what the host reports."""

    @abstractmethod
    def purpose(self, path: str, request: Json) -> Purpose:
        """Return why the host made this request."""

    @abstractmethod
    def events(self, move: Move, request: Json) -> list[Json]:
        """Return the stream that answers the request with this move."""

    @property
    @abstractmethod
    def hooks_file(self) -> str:
        """The project's file of hooks, from its root."""
