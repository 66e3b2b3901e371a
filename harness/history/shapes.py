"""The shapes of history."""

from typing import Literal, TypedDict

PartKind = Literal["prompt", "reply", "plan", "task", "title", "recap", "commit", "pr", "edit", "names", "failure"]
MarkKind = Literal["nudge", "rewind"]


class _Told(TypedDict, total=False):
    origin: str  # a prompt's, as its step has it
    final: bool  # a reply that may be its turn's answer
    call: str  # the id of the call that it comes from
    errors: list[str]  # a failure's error lines
    ref: str  # a commit's hash, or a pull request's URL
    agent: str  # the subagent that did it
    prompts: int  # how many a rewind takes back


class StoredPart(_Told):
    """A part as it is written. A mark says nothing itself, but changes how the parts around it are read."""

    kind: PartKind | MarkKind
    ts: str
    text: str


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


class Recorded(TypedDict):
    """All that history holds of a session."""

    host: str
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
