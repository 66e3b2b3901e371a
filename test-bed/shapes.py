"""The test-bed's data."""

from typing import Literal, TypedDict

MoveKind = Literal["say", "shell", "read", "write", "skill", "delegate", "structured", "mcp", "tool"]

Purpose = Literal["main", "subagent", "summary", "aside"]
"""Why a host asks the model. `aside` is whatever else it asks, such as a title."""

Status = Literal["passed", "failed", "skipped"]


class CaseResult(TypedDict):
    case: str
    title: str
    host: str
    status: Status
    detail: str  # why it did not pass
    skipped_steps: list[str]  # what this version of the host cannot do, each with the reason
    seconds: float
