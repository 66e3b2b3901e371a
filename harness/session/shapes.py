"""What is made of a session."""

from typing import Literal, TypedDict

from harness.store import sessions

Section = sessions.Section
Sections = sessions.Sections
Level = Literal["notice", "firm", "last"]


class BudgetReport(TypedDict):
    used: int | None
    limit: int | None
    percent: int | None
    source: str | None
    confidence: str | None


class Handoff(TypedDict):
    focus: str
    next: str
    decisions: list[str]
    problems: list[str]
    files: list[str]
