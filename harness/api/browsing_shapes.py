"""What the functions for looking through the record return. Each can be written as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypedDict

from harness.store.steps import Call

if TYPE_CHECKING:
    from harness.base.shapes import Step
    from harness.insight.shapes import PassRate
    from harness.memory.shapes import Entry
    from harness.session.shapes import Sections
    from harness.store.sessions import Overview
    from harness.store.steps import PartKind

Tier = Literal["recall", "archive"]


class Named(TypedDict):
    """Something that an id may mean."""

    kind: Literal["session", "entry", "passage"]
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
