"""Doctor's report, and the words that several checks share."""

from collections.abc import Iterator
from typing import TypedDict

from harness.hosts.events import EventName
from harness.project.health import LoggedError

RUN_INIT = "Run `harness init`."
_MOST_NAMED = 5

Findings = Iterator[tuple[str, str]]
"""What a check yields: each thing that is wrong, with its fix."""


class Finding(TypedDict):
    what: str
    fix: str


class HookReport(TypedDict):
    trusted: bool | None  # None: the host did not say
    last_fired: str | None
    ms: int | None


class HostReport(TypedDict):
    installed: bool
    version: str | None
    accepts: bool | None
    hooks: dict[EventName, HookReport]
    delivered: str | None  # by the last session start


class DoctorReport(TypedDict):
    ok: bool
    project: str
    hosts: dict[str, HostReport]
    errors: list[LoggedError]
    problems: list[Finding]
    notes: list[Finding]


def first_few(names: list[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    return f"{listed} and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else listed
