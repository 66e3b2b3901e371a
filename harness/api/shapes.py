"""What the functions return. Each can be written as JSON."""

from typing import Literal, TypedDict

from harness.memory.shapes import Entry, Note
from harness.session.shapes import BudgetReport, Overview, Sections


class Outline(TypedDict):
    """No more of an entry than its manifest line holds."""

    id: str
    ts: str
    kind: str
    feature: str | None
    retired: str | bool | None
    superseded_by: str | None
    focus: str


class Listing(TypedDict):
    kind: Literal["manifest", "search"]
    entries: list[Entry] | list[Outline]  # outlines for a session, or a listing would be a way round the caps
    text: str  # one manifest line an entry
    warnings: list[str]


class Fetched(TypedDict):
    kind: Literal["fetch"]
    entries: list[Entry]
    text: str  # the entries in full
    warnings: list[str]


class Remembered(TypedDict):
    entry: Note
    shared: bool  # it is in the committed file
    warnings: list[str]


class Scratchpad(TypedDict):
    sections: Sections
    text: str  # as the agent is shown it, cut to the cap on its size
    saved: bool  # this call wrote a section


class RecallLeft(TypedDict):
    """What a session may still take before its next compaction."""

    body: int
    search: int


class Status(TypedDict):
    overview: Overview
    paused: bool
    scratchpad: str
    recall_left: RecallLeft
    budget: BudgetReport
    budget_in_words: str
