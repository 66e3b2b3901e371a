"""What the functions return. Each can be written as JSON."""

from typing import Literal, NotRequired, TypedDict

from harness.history.shapes import Excerpt, Stretch
from harness.memory.shapes import Entry, Note
from harness.session.shapes import BudgetReport, Sections
from harness.store.sessions import Overview


class PassageEntry(Stretch):
    """A passage of history among entries. It has a note's keys too, so that what reads notes can read it."""

    kind: Literal["passage"]
    summary: str  # its session's title
    details: str
    feature: None
    files: list[str]
    tags: list[str]
    source: Literal["history"]


Recalled = Entry | PassageEntry


class Hit(Excerpt):
    kind: Literal["passage"]
    title: str  # its session's


class Findings(TypedDict):
    notes: list[Entry]
    hits: list[Hit]
    partial: bool  # nothing has all the words
    text: str  # as an agent is shown it
    warnings: list[str]


class Outline(TypedDict):
    """No more of an entry than its line in a listing holds."""

    id: str
    ts: str
    kind: str
    feature: str | None
    retired: str | bool | None
    superseded_by: str | None
    focus: str
    session: NotRequired[str]  # this and the next are a passage's
    text: NotRequired[str]


class Listing(TypedDict):
    kind: Literal["manifest", "search"]
    entries: list[Recalled] | list[Outline]  # outlines for a session, or a listing would be a way round the caps
    text: str  # one manifest line an entry, and passages quoted
    warnings: list[str]


class Fetched(TypedDict):
    kind: Literal["fetch"]
    entries: list[Recalled]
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
