"""What the functions return, each of which can be written as JSON, and what they raise."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from harness.base import HarnessError, UsageError
from harness.history.reading import Excerpt, Stretch
from harness.memory.shapes import Entry, Note
from harness.session.budget import BudgetReport
from harness.store.sessions import Overview, Sections
from harness.store.steps import Call

if TYPE_CHECKING:
    from harness.base.steps import Step
    from harness.guard.rules import Rule
    from harness.insight.shapes import PassRate
    from harness.memory.shapes import Entry
    from harness.store.sessions import Overview, Sections
    from harness.store.steps import Hit as RuleHit
    from harness.store.steps import PartKind

Tier = Literal["recall", "archive"]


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


class CommitFacts(TypedDict):
    hash: str
    title: str
    ts: str


class Origin(TypedDict):
    """A session that wrote some of the lines. The turn, the file and the commit are those of its largest edit."""

    session: str
    host: str
    title: str
    ts: str
    turn: int
    id: str  # of the passage round the edit
    file: str  # empty if it only made the commit
    lines: int
    of: int  # how many were asked about, without those that say too little
    evidence: str
    prompt: str
    in_reply_to: str  # for a short prompt, the question that the agent had asked
    said: list[str]  # by the agent, before the edit and after it
    commit: CommitFacts | None  # None if the lines are not committed
    decisions: list[str]  # the manifest's line for each that is about the file


class Explanation(TypedDict):
    origins: list[Origin]  # the best first
    text: str  # as an agent is shown it. With no origin, it says why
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


class Named(TypedDict):
    """Something that an id may mean."""

    kind: Literal["session", "entry", "passage", "rule"]
    id: str
    ts: str
    title: str
    session: str  # empty for an entry that no session wrote
    turn: int  # a passage's


class Filed(TypedDict):
    """An entry, and where it is kept."""

    entry: Entry
    tier: Tier
    shared: bool
    standing: bool  # it is a standing instruction, and in force
    marks: list[str]  # what to know before relying on it


class Inventory(TypedDict):
    entries: list[Filed]
    total: int  # how many match, before `skip` and `limit`
    tiers: dict[Tier, int]  # how many would match in each tier
    kinds: dict[str, int]  # and of each kind


class SessionPad(TypedDict):
    overview: Overview
    sections: Sections


class Said(TypedDict):
    """One thing that was said or done in a turn."""

    kind: PartKind
    ts: str
    text: str
    marks: list[tuple[int, int]]
    anchor: int | None  # the place in the text of the passage that was asked for
    subagent: bool
    rewound: bool


class Turn(TypedDict):
    overview: Overview  # its session's
    number: int
    earlier: int | None  # the number of the turn before it
    later: int | None
    parts: list[Said]


class FiredRule(TypedDict):
    id: str
    subject: str  # this and the next are empty if the rule's line is gone
    because: str
    in_force: bool


class RuleWithHits(FiredRule):
    rule: Rule | None  # None if it was removed
    holds: bool  # it is in force, and not switched off
    hits: list[RuleHit]  # oldest first


class CallsThatMet(TypedDict):
    """One session's calls that met a rule."""

    session: str
    title: str
    calls: list[Call]


class ExplainedCall(Call):
    fired: list[FiredRule]


class Calls(TypedDict):
    calls: list[ExplainedCall]
    recorded: int  # how many there are without the filters
    tools: list[str]  # all that the session used


class ContextUse(TypedDict):
    steps: list[Step]  # each request's count and each compaction, in order
    limit: int | None
    thresholds: list[int]  # in percent of the limit
    in_words: str


class SkillUse(TypedDict):
    name: str
    description: str
    loads: int  # in how many sessions
    rate: PassRate | None
    rate_in_words: str


# The ways in which a recall ends early.


class RecallError(HarnessError):
    """`partial` holds the warnings, and the entries fetched until then, which have counted against the cap."""

    def __init__(self, message: str, partial: Fetched) -> None:
        super().__init__(message)
        self.partial = partial


class CapReachedError(RecallError):
    """The session has used its fetches or its deep search."""


class UnknownEntryError(RecallError):
    """No entry has the id."""


class EmptySearchError(RecallError, UsageError):
    """A search was given no words."""
