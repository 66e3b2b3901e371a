"""What a host's package and the rest of harness exchange outside hooks: config targets, checks and questions."""

import os
import signal
import subprocess
from dataclasses import dataclass, field

from harness import hosts
from harness.base import jsonl
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.project.paths import USER_FOLDER

HOOK_LAUNCHER = f"{USER_FOLDER}/bin/harness-hook"
HOOKS_KEY = "hooks"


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
    prompt: str
    schema: Json
    folder: str
    model: str
    timeout: float


def handlers(group: object) -> list[Json]:
    """Both hosts keep `{event: [group]}` under `hooks`, and each group's handlers under `hooks` again."""
    found = group.get(HOOKS_KEY) if isinstance(group, dict) else None
    return found if isinstance(found, list) else []


def command_of(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""


def run_host(command: list[str], folder: str, timeout: float, stdin: str = "") -> str:
    """The output of a host's CLI. It does not learn of the session that we may be running in."""
    sessions = {hosts.facts(host).SESSION_VARIABLE for host in hosts.NAMES}
    name, pipe = os.path.basename(command[0]), subprocess.PIPE
    with subprocess.Popen(
        command,
        cwd=folder,
        env={key: value for key, value in os.environ.items() if key not in sessions},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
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
        last_line = str((jsonl.parse(stdout) or {}).get("result") or stderr.strip() or stdout.strip()).rpartition("\n")[
            2
        ]
        raise HarnessError(f"{name} exited with {process.returncode}: {redacted_line(last_line, 300)}")
    return stdout
