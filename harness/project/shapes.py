"""The shapes of a project's data. A test keeps `Slots` in step with `templates/schemas/slots.json`."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

Part = Literal["scratchpad", "manifest", "snapshots", "budget", "hints", "audit", "gate", "rules", "learn", "history"]
"""What the slot `disable` can switch off."""


class Server(TypedDict):
    name: str
    command: NotRequired[str]
    args: NotRequired[list[str]]
    env: NotRequired[dict[str, str]]
    url: NotRequired[str]
    headers: NotRequired[dict[str, str]]
    bearer_token_env_var: NotRequired[str]
    no_prompt: NotRequired[bool]  # presets alone have it


class Ban(TypedDict):
    pattern: str
    why: str
    paths: NotRequired[list[str] | str]


class Reviewer(TypedDict):
    name: str
    focus: str


class RecallCaps(TypedDict, total=False):
    body: int
    search: int


class Slots(TypedDict):
    project_name: str
    hosts: list[str]
    archive_after_days: int
    history_days: int
    recall_caps: RecallCaps
    scratchpad_mode: Literal["auto", "enforce"]
    disable: list[Part]
    mcp_servers: list[str | Server]
    clear_tool_results: bool
    context_budget: int
    budget_thresholds: list[int]
    statusline: bool
    marker_prefix: str
    anti_flag_rules: list[Ban]
    dependency_flow: list[str]
    format_on_edit: bool
    post_migration_command: str
    auditor_model: str
    auditor_model_id: str
    junior_reviewers: list[str | Reviewer]
    learn_budget: int
    exclude: list[str]


class LoggedError(TypedDict):
    """A row of the error log that hooks keep for `harness doctor`."""

    ts: str
    where: str
    cause: str
    harmless: bool


class EntriesParcel(TypedDict):
    rows: Sequence[Mapping[str, object]]


class LogParcel(TypedDict):
    session: str
    row: Mapping[str, object]
    key: str


class ClaimParcel(TypedDict):
    session: str
    flag: str
    key: str


class SnapshotParcel(TypedDict):
    session: str
    ts: str


class NotesParcel(TypedDict):
    session: str
    notes: object  # by section


TeamFile = Literal["decisions", "rules"]


class TeamParcel(TypedDict):
    file: TeamFile
    lines: str


ParcelKind = Literal["entries", "log", "claim", "snapshot", "notes", "team", "signals"]
Parcel = EntriesParcel | LogParcel | ClaimParcel | SnapshotParcel | NotesParcel | TeamParcel
"""A write that waits in the inbox. Its kind is the ending of its file's name."""
