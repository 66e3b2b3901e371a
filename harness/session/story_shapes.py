"""A session's lasting row and its story.."""

from typing import TypedDict

from harness.session.shapes import Overview, Sections


class Row(TypedDict):
    """What lasts of a session when its transcript and its working folder are gone."""

    overview: Overview
    branches: list[str]  # each that it was on at a prompt
    former: list[Overview]  # of its transcripts before the present one, joined; empty as a rule
    files: list[str]  # edited, from the project's root
    scratchpad: Sections
    inherited: list[str]  # the lines that it was given of another session's scratchpad
    folder: str  # where it was started
    transcript: str
    resumable: bool  # the transcript is where its host keeps it
    basis: str  # the state of the files that it was made from; empty if a hook made it, which has no time for all


class Prompt(TypedDict):
    """A prompt, with what came of it."""

    number: int  # from 1
    turn: int  # several prompts share one if the person typed while the agent worked
    ts: str
    text: str
    origin: str
    answer: str  # its gist
    finished: bool  # False if the answer is only the last thing that was said before an interruption
    rewound: bool  # the person took it back
    files: int  # how many were edited


class Delivery(TypedDict):
    """A commit or a pull request."""

    ts: str
    prompt: int
    ref: str  # the hash or the URL, if it was printed
    title: str


class FailedCommand(TypedDict):
    """A command that failed, as of the last time that it did."""

    ts: str
    prompt: int
    command: str
    errors: list[str]
    times: int


class Totals(TypedDict):
    """How many there are. An abridged story lists fewer."""

    prompts: int
    files: int
    commits: int
    pull_requests: int
    failures: int


class Story(Overview):
    prompts: list[Prompt]
    files: list[str]
    commits: list[Delivery]
    pull_requests: list[Delivery]
    failures: list[FailedCommand]
    totals: Totals
    scratchpad: Sections  # where it stopped


class Carried(TypedDict):
    """What a new session is given of the one that it continues."""

    text: str
    inherited: Sections


class Continuation(TypedDict):
    """How to start a host on a session."""

    host: str
    command: list[str]
    folder: str
    carried: Carried | None  # None for the host's own resume


class Forgotten(TypedDict):
    id: str
    snapshots: int
    notes_kept: list[str]  # their ids
