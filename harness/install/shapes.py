"""The data of an install: its record, the values for its templates, and doctor's report."""

from collections.abc import Callable
from typing import Literal, NamedTuple, NotRequired, TypedDict

from harness.hosts.events import EventName
from harness.project import Server, Slots

Action = Literal["created", "updated", "removed"]
KeyPath = list[str]
"""The keys that lead to a value in a JSON or TOML file."""
OffLimits = Callable[[str], bool] | None
"""With --local, it tells whether a path must stay as it is. None in a shared install."""


class Found(TypedDict):
    """How a shared file stood before we came, in the respects that editing cannot keep."""

    existed: bool
    end: str  # the white space that it ended in
    blank: bool
    bom: NotRequired[bool]


class Added(NamedTuple):
    """A setting that we put in. The record is committed, so it holds a fingerprint and no value."""

    path: KeyPath
    mark: str
    is_item: bool  # of the list at that path


class MergeRecord(TypedDict, total=False):
    """Our part of one shared file. It has all three keys, or none if we have no part."""

    found: Found
    added: list[Added]
    made: list[KeyPath]  # lists and tables that were not there


class Appended(TypedDict):
    """The text that we put at the end of the constitution."""

    existed: bool  # the file
    added: int  # characters
    mark: str


class InstallRecord(TypedDict):
    """An `installed.json`. Empty values are left out of the file."""

    merged: dict[str, MergeRecord]
    files: dict[str, str]  # the mark of each whole file as we wrote it
    constitution: Appended | None
    rendered_by: str  # the version that wrote the files
    local: bool
    hook: str  # a git hook that --local made in the working tree
    folders: list[str]  # those of the hosts that --global made


class ReviewerValues(TypedDict):
    name: str
    description: str
    instructions: str


class TemplateValues(Slots):
    """What the files in `cli_configs/` are filled from."""

    ask_first: list[str]
    no_prompt: list[str]
    servers: list[Server]
    reviewers: list[ReviewerValues]


class Finding(TypedDict):
    what: str
    fix: str


class HookError(TypedDict):
    ts: str
    where: str
    cause: str
    harmless: bool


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
    errors: list[HookError]
    problems: list[Finding]
    notes: list[Finding]
