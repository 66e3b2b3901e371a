"""What the hosts share outside hooks: the layout of hooks in their settings, and running their programs."""

import contextlib
import json
import os
import re
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness import hosts
from harness.base import HarnessError, Json, files, jsonl
from harness.base.redact import redacted_line
from harness.hosts.events import SignOfLife
from harness.project import USER_FOLDER, Project, health

HOOK_LAUNCHER = f"{USER_FOLDER}/bin/harness-hook"
HOOKS_KEY = "hooks"
_START_TICKS = 19  # of the fields after the name in /proc/PID/stat

TemplateValues = Mapping[str, Any]  # the variables of the templates in `cli_configs/`
OffLimits = Callable[[str], bool] | None  # for `init --local`, tells the files that must stay


@dataclass
class Target:
    """A JSON or TOML file that we share with the user and other tools."""

    path: str
    wanted: Json
    personal: bool = False  # stays out of git
    notes: list[str] = field(default_factory=list)  # for the user, on what is left out of it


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


class Config(ABC):
    """The files that wire a host."""

    TRUST_STEP: str
    SERVER_STEP = ""  # what MCP servers add to it
    COMMAND = f"~/{USER_FOLDER}/bin/harness"  # how a skill spells harness
    REVIEWER_TEMPLATE = "reviewer.md"
    REVIEWER_ENDING = ".md"

    def __init__(self, host: str) -> None:
        self.host = host
        self.facts = hosts.facts(host)

    def render(self, template: str, values: TemplateValues) -> str:
        from harness.project.rendering import render  # most users of this module do without jinja2

        return render(f"cli_configs/{self.host}/{template}", **values)

    @abstractmethod
    def targets(self, project: Project, values: TemplateValues, off_limits: OffLimits) -> list[Target]:
        """Return our part of each shared file."""

    def files(self, values: TemplateValues) -> dict[str, str]:
        """Return the files that are wholly ours, by path."""
        reviewers = values["reviewers"]
        return {self.reviewer_file(each["name"]): self.render(self.REVIEWER_TEMPLATE, each) for each in reviewers}

    def reviewer_file(self, name: str) -> str:
        return f"{self.facts.FOLDER}/agents/{name}{self.REVIEWER_ENDING}"

    # For `init --global`. These paths are absolute.

    USER_HOOKS = "hooks.json"  # in the host's home
    USER_TRUST_STEP = ""  # empty if the host runs a person's own hooks unasked
    RUNS_BOTH_LEVELS = False  # the person's hook and the project's. Then `--global` must tell them apart
    SKILL_NAME_PREFIX = ""  # where a person's skill must not have the name of a project's

    def user_targets(self, values: TemplateValues) -> list[Target]:
        """Return our part of each file that we share with the person. By `--global` a hook knows that it is theirs."""
        hooks = self.render("hooks.json", values).replace(" 2>/dev/null || true", " --global 2>/dev/null || true")
        return [Target(f"{self.facts.home()}/{self.USER_HOOKS}", json.loads(hooks))]

    def user_files(self, values: TemplateValues) -> dict[str, str]:
        """Return the files that are wholly ours, by path, without the skills."""
        return {}

    def user_skill_file(self, name: str) -> str:
        return f"{self.facts.home()}/skills/{name}/SKILL.md"


class Program(ABC):
    """Running the host itself: as the judge of our files, and as a second model. And whether it still runs."""

    @abstractmethod
    def acceptance(self, executable: str, project: Project) -> Acceptance:
        """Run the host, and return what it says of our files."""

    @abstractmethod
    def switches_off(self, project: Project) -> dict[str, str]:
        """Return each file that keeps the host from running any hook in this project, with the setting that does."""

    @abstractmethod
    def sign_of_life(self, session: str, transcript: str, asked_at: str) -> SignOfLife:
        """Return whether the session is open, and what it does. `asked_at` is when a hook last saw a dialog open."""

    @abstractmethod
    def ask(self, executable: str, question: Question) -> str:
        """Make one read-only headless request with hooks off, and return the unchecked reply."""


def handlers(group: object) -> list[Json]:
    """Return a group's handlers. Settings keep `{event: [group]}` under `hooks`, and these under `hooks` again."""
    found = group.get(HOOKS_KEY) if isinstance(group, dict) else None
    return found if isinstance(found, list) else []


def command_of(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""


def switched_off(settings: dict[str, str]) -> list[tuple[str, str]]:
    """Return what `Program.switches_off` has found as problems, each with its way out."""
    effect = "so no hook runs here: no rule holds, not even a global one"
    return [(f"{path} sets {setting}, {effect}.", "Remove that setting.") for path, setting in settings.items()]


def as_sentence(step: str) -> str:
    return step[0].upper() + step[1:]


def version_in(text: str) -> str:
    """Return the number in what a host prints for `--version`, or an empty string."""
    found = re.search(r"\d+\.\d+\.\d+", text)
    return found[0] if found else ""


def is_alive(process: str, since: str = "") -> bool:
    """Linux also tells a killed process that nobody has reaped, and, by `since`, another one with the same id."""
    if not process.isdecimal() or not health.is_running(int(process)):
        return False
    status = files.read_text(f"/proc/{process}/stat").rpartition(") ")[2].split()
    if not status:
        return True
    return status[0] != "Z" and (not since.isdecimal() or since == status[_START_TICKS])


def started(command: list[str], folder: str, environment: dict[str, str] | None) -> subprocess.Popen[str]:
    """Start a program as the leader of a group of its own, with a pipe for each stream."""
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )


def end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of nothing but zombies
        os.killpg(leader, signal.SIGKILL)


def run_host(
    command: list[str], folder: str, timeout: float, stdin: str = "", variables: Mapping[str, str | None] = {}
) -> str:
    """Run a host's program and return its output. It does not learn of the session that we may be running in.

    `variables` go over the environment, and one that is None is taken out.
    """
    environment = {**os.environ, **dict.fromkeys(hosts.session_variables()), **variables}
    name = os.path.basename(command[0])
    with started(command, folder, {key: value for key, value in environment.items() if value is not None}) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise HarnessError(f"{name} gave no answer within {timeout:g} seconds.") from None
        finally:
            if process.poll() is None:
                end_group(process.pid)
    if process.returncode:
        complaint = jsonl.text_at(jsonl.parse(stdout), "result") or stderr.strip() or stdout.strip()
        cause = redacted_line(complaint.rpartition("\n")[2], 300)
        raise HarnessError(f"{name} exited with {process.returncode}: {cause}")
    return stdout
