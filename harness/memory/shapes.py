"""The entries of memory.

People and other tools write entries too. `entries.complete` gives a stored row the required keys of its kind, and
leaves its other keys and its values as they are. So read text through `entries.headline` and `entries.listed`.
"""

from typing import Literal, NotRequired, TypedDict

from harness.project import Reach

NoteKind = Literal["decision", "failure", "observation"]
Identity = tuple[str, str, str]


class _Stored(Reach):
    id: str
    ts: str  # empty if the row has no time
    retired: NotRequired[str | bool]  # when; this and the next are added on reading, from a retirement
    superseded_by: NotRequired[str | None]
    revised: NotRequired[str]  # when it was last edited, shared or unshared; of two versions the later counts
    # A personal copy of a shared line says where that was written.
    made_on: NotRequired[str]  # the branch
    worktree: NotRequired[str]  # git's name for it; empty for the main checkout
    # The rest are added on reading.
    lapsed: NotRequired[bool]  # a copy whose line is gone; it is `retired` too
    on_branch: NotRequired[str]  # the unmerged branch that has it, while this checkout does not
    retired_on_branch: NotRequired[str]  # the unmerged branch that retires it
    stale: NotRequired[bool]  # all the files that it names are gone


class NoteFields(TypedDict, total=False):
    """What a new note can be given beside its kind and summary."""

    details: str
    feature: str | None
    files: list[str]
    tags: list[str]
    source: str
    session: str
    personal: bool
    always: bool


class NoteChanges(NoteFields, total=False):
    summary: str


class Note(_Stored):
    """A row of an unknown kind is read as a note too."""

    kind: NoteKind
    summary: str
    details: str
    feature: str | None
    files: list[str]  # paths, folders or globs
    tags: list[str]
    source: str
    session: NotRequired[str]
    supersedes: NotRequired[str]
    personal: NotRequired[bool]  # decisions have it, and other notes once they were shared
    always: NotRequired[bool]  # a standing instruction


class ListedNote(Note):
    """A note as `harness notes` lists it. It always has `stale`."""

    author: str  # who first committed it, or else this user, by git's name for them
    mine: bool
    shared: bool


class Settled(TypedDict):
    """A decision, as a snapshot lists it."""

    id: str
    rule: str


class Problem(TypedDict):
    id: str
    what: str
    blocked_by: str | None


class TouchedFile(TypedDict):
    path: str
    why: str


class _Standing(TypedDict):
    feature: str | None
    focus: str
    decisions: list[Settled]
    open_problems: list[Problem]
    next_intent: str
    files_touched: list[TouchedFile]
    prev_session_id: str | None  # the id of the branch's previous snapshot
    branch: NotRequired[str]  # CCC-MAGI's snapshots have only a feature
    checkpoint_stage: NotRequired[object]
    checkpoint: NotRequired[str]
    # The rest come from a session.
    objective: NotRequired[list[str]]
    last_step: NotRequired[str]
    context: NotRequired[list[str]]
    session: NotRequired[str]
    host: NotRequired[str]
    marker: NotRequired[str | None]


class SnapshotFields(_Standing):
    """A snapshot before `entries.snapshot` gives it an id."""

    source: NotRequired[str]


class Snapshot(_Stored, _Standing):
    kind: Literal["session-snapshot"]
    source: str


class Retirement(_Stored):
    kind: Literal["retirement"]
    retires: str  # ID or ID@TIME
    by: str | None  # the entry that supersedes it
    unshared: NotRequired[bool]  # it takes the note from the team, and leaves a personal one alone


Entry = Note | Snapshot
"""What memory lists. Comparing `kind` tells the checker which it is."""

Row = Entry | Retirement
"""A line of a memory file."""
