"""What the hosts share outside hooks: the layout of hooks in their settings, and running their programs."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from harness import hosts
from harness.base import HarnessError, Json, files, jsonl
from harness.base.redact import redacted_line
from harness.project import USER_FOLDER, health

HOOK_LAUNCHER = f"{USER_FOLDER}/bin/harness-hook"
HOOKS_KEY = "hooks"
_FURTHEST_BACK = 2_000_000  # bytes
_START_TICKS = 19  # of the fields after the name in /proc/PID/stat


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


def handlers(group: object) -> list[Json]:
    """Return a group's handlers. Settings keep `{event: [group]}` under `hooks`, and these under `hooks` again."""
    found = group.get(HOOKS_KEY) if isinstance(group, dict) else None
    return found if isinstance(found, list) else []


def command_of(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""


def marked_as_global(settings: str) -> str:
    """Return the text with one more argument in each hook command, by which the hook knows that it is the person's."""
    return settings.replace(" 2>/dev/null || true", " --global 2>/dev/null || true")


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


def is_alive(process: str, started: str = "") -> bool:
    """Linux also tells a killed process that nobody has reaped, and, by `started`, another one with the same id."""
    if not process.isdecimal() or not health.is_running(int(process)):
        return False
    status = files.read_text(f"/proc/{process}/stat").rpartition(") ")[2].split()
    if not status:
        return True
    return status[0] != "Z" and (not started.isdecimal() or started == status[_START_TICKS])


def last_rows(transcript: str) -> Iterator[Json]:
    """Yield the rows at a transcript's end, the last first."""
    if os.path.isfile(transcript) and os.access(transcript, os.R_OK):
        with open(transcript, "rb", buffering=0) as file:
            lines = jsonl.lines_backwards(file, max(files.size(transcript) - _FURTHEST_BACK, 0))
            yield from filter(None, (jsonl.parse(line) for line, _ in lines))


def run_host(
    command: list[str], folder: str, timeout: float, stdin: str = "", variables: Mapping[str, str | None] = {}
) -> str:
    """Run a host's program and return its output. It does not learn of the session that we may be running in.

    `variables` go over the environment, and one that is None is taken out.
    """
    environment = {**os.environ, **dict.fromkeys(hosts.session_variables()), **variables}
    name = os.path.basename(command[0])
    with subprocess.Popen(
        command,
        cwd=folder,
        env={key: value for key, value in environment.items() if value is not None},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise HarnessError(f"{name} gave no answer within {timeout:g} seconds.") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise HarnessError(f"{name} exited with {process.returncode}: {_cause_of_failure(stdout, stderr)}")
    return stdout


def _cause_of_failure(stdout: str, stderr: str) -> str:
    complaint = jsonl.text_at(jsonl.parse(stdout), "result") or stderr.strip() or stdout.strip()
    return redacted_line(complaint.rpartition("\n")[2], 300)
