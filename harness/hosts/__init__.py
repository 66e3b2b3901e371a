"""One package per host. Each part is imported on demand, so a hook loads only what it uses of its own host."""

from __future__ import annotations

import importlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # it brings `dataclasses` and `subprocess`
    from harness.hosts import protocol

NAMES = ("claude", "codex", "copilot")
USUAL = ("claude", "codex")  # wired unless a person chooses
EVERY = "all"  # what a person answers to mean the usual ones
_ALSO_RUNS_HOOKS_OF = {"copilot": "claude"}
STATUS_LINE_HOST = "claude"  # the one that runs a command for its status line


def reached_by(wired: Sequence[str]) -> list[str]:
    """Return the hosts that run our hooks if these are wired."""
    return [host for host in NAMES if host in wired or _ALSO_RUNS_HOOKS_OF.get(host) in wired]


def _load(name: str) -> Any:
    return importlib.import_module(f"harness.hosts.{name}")


def facts(host: str) -> protocol.Facts:
    module: protocol.Facts = _load(host)
    return module


def session_variables() -> list[str]:
    """Return every variable by which a command can know that an agent runs it."""
    pairs = [(each.SESSION_VARIABLE, each.OLDER_SESSION_VARIABLE) for each in map(facts, NAMES)]
    return [variable for pair in pairs for variable in pair if variable]


def calling_sessions() -> list[str]:
    """Return the ids of the sessions in whose shell this process runs. One host can be started from another's."""
    found = [os.getenv(each.SESSION_VARIABLE) or os.getenv(each.OLDER_SESSION_VARIABLE) for each in map(facts, NAMES)]
    return [session for session in found if session]


def payloads(host: str) -> protocol.Payloads:
    module: protocol.Payloads = _load(f"{host}.payloads")
    return module


def transcript(host: str) -> protocol.Parser:
    module: protocol.Parser = _load(f"{host}.transcript")
    return module


def context(host: str) -> protocol.Context:
    module: protocol.Context = _load(f"{host}.context")
    return module


def config(host: str) -> protocol.Config:
    module: protocol.Config = _load(f"{host}.config")
    return module


def program(host: str) -> protocol.Program:
    module: protocol.Program = _load(f"{host}.program")
    return module
