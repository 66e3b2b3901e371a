"""The moves of a scripted model, and what a run of a host leaves behind."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from harness.base import Json
from harness.test_bed.shapes import MoveKind


@dataclass
class Move:
    """One reply. `tokens` is the size of the context that it reports, which the hosts believe."""

    kind: MoveKind
    arguments: tuple[str, ...]
    tokens: int = 1000


def say(text: str, tokens: int = 1000) -> Move:
    return Move("say", (text,), tokens)


def shell(*commands: str, tokens: int = 1000) -> Move:
    """Run commands. Several are parallel calls."""
    return Move("shell", commands, tokens)


def read(path: str | Path) -> Move:
    """Read a file as the host's models do."""
    return Move("read", (str(path),))


def write(path: str | Path, line: str, tokens: int = 1000) -> Move:
    """Make a file through the host's own edit tool."""
    return Move("write", (str(path), line), tokens)


def load_skill(name: str) -> Move:
    return Move("skill", (name,))


def delegate(brief: str) -> Move:
    """Start a subagent, whose own moves are the script's `for_subagent`."""
    return Move("delegate", (brief,))


def call_mcp(server: str, tool: str, /, **arguments: object) -> Move:
    return Move("mcp", (server, tool, json.dumps(arguments)))


def call_tool(name: str, /, **arguments: object) -> Move:
    """Call a tool that only this host has."""
    return Move("tool", (name, json.dumps(arguments)))


def structured(reply: object) -> Move:
    """Answer a request that has a schema."""
    return Move("structured", (json.dumps(reply),))


@dataclass
class Run:
    requests: list[Json]  # to the model, without those for a title or a summary
    compacted_before: list[int]  # the numbers of the requests that followed a compaction
    session: str = ""
    answers: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # what hooks told the user, where the host reports it
    last_request_at: float = 0.0

    def seen(self, request: int = -1) -> str:
        """Return all the text that the model got in one request."""
        return "\n".join(_strings(self.requests[request]))


def _strings(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return _strings(list(value.values()))
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return []


class Failure(Exception):
    """Something that the test-bed expected did not happen."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)
