"""A session's story."""

from typing import TypedDict

from harness.session.shapes import Sections
from harness.store.sessions import Overview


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
    origins: dict[str, str]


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
