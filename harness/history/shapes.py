"""The shapes of history."""

from typing import TypedDict

from harness.store.steps import PartKind


class Part(TypedDict):
    """One thing that was said or done. An edit's text is one path, and a failure's is its command."""

    kind: PartKind
    ts: str
    turn: int  # from 1; 0 before the first prompt
    text: str
    origin: str
    final: bool
    call: str
    errors: list[str]
    ref: str
    agent: str
    rewound: bool  # the person took it back, so it is no longer in the conversation


class Passage(TypedDict):
    """About 900 characters of one turn. A long part is spread over several passages."""

    id: str
    session: str
    turn: int
    ts: str
    parts: list[Part]


class Stretch(TypedDict):
    """A passage as the index holds it."""

    id: str
    session: str
    host: str
    turn: int
    ts: str
    text: str


class Excerpt(Stretch):
    """A passage that a search found. Its text begins near the match, and may run on into the turn's next passage."""

    marks: list[tuple[int, int]]  # where in the text each matching word starts and ends
    partial: bool  # it lacks some of the words that were asked for
