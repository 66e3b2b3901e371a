"""Signals, ledger entries, patterns and what the commands report."""

from typing import Literal, NotRequired, TypedDict

from harness.guard.rules import Rule, RuleKind
from harness.memory.shapes import Note

SignalType = Literal["override", "regret", "memory-ref", "said"]
Status = Literal["deferred", "pending", "applied", "unlearned", "archived"]
Source = Literal["heuristic", "llm"]
Answer = Literal["rejected", "skipped"]

ContextKind = RuleKind | Literal["instruction", "check"]
"""The last two are of `said` signals: how to work, and a check that failed after a push."""

Level = Literal["L1", "L2", "L3"]
"""A reminder, a refusal, or a paragraph in a skill or reviewer."""


class Shape(TypedDict):
    """What one action was about. The kinds `other` and `entry` count as signals, but suit no rule."""

    kind: ContextKind | Literal["other", "entry"]
    subject: str
    flags: NotRequired[list[str]]  # of a command
    command: NotRequired[str]  # that runs a check, whose subject is its kind
    quote: NotRequired[str]  # the fingerprint of what was said, by which it is found in its prompt


class Context(TypedDict):
    """What a pattern's signals have in common, as a rule would name it."""

    kind: ContextKind
    subject: str  # empty for an instruction, whose words are not stored


class Signal(TypedDict):
    id: str
    context: str  # a keyed hash
    ts: str
    session: str
    feature: str | None
    type: SignalType
    shape: Shape | None  # an earlier release may have lost it


class Fitness(TypedDict):
    layer1: float  # overrides per session in the pattern's feature
    layer2: float | None  # the share of `sessions` that had a signal
    sessions: int  # in which the context came up
    ready: bool
    firings: int
    expired: bool


class Change(TypedDict):
    """What a pattern adds to its files: a rule, a standing instruction or a paragraph."""

    id: str
    files: list[str]
    rule: NotRequired[Rule]
    instruction: NotRequired[Note]
    paragraph: NotRequired[str]
    quotes: NotRequired[bool]  # it holds words from the person's prompts
    removal: NotRequired[str]  # the line that takes it back, the same for the file, the index and the commit


class AppliedChange(Change):
    ts: str
    commit: str | None
    marks: dict[str, str]  # each file's fingerprint just after the change
    layer1: float  # just before it


class LedgerEntry(TypedDict):
    candidate: str
    status: Status
    type: SignalType
    hash: str
    context: Context
    feature: str | None
    count: int
    # From its briefing on:
    briefed_in: NotRequired[str]
    seen_at: NotRequired[str]
    created_at: NotRequired[str]
    level: NotRequired[Level]
    target: NotRequired[str | None]
    source: NotRequired[Source]
    confidence: NotRequired[float | None]
    fitness: NotRequired[Fitness]
    passed: NotRequired[tuple[int, str]]  # the unchallenged calls, and the time up to which they are counted
    # Once the user has acted on it, or it has been archived:
    hidden_in: NotRequired[str]
    answer: NotRequired[Answer]
    applied: NotRequired[AppliedChange]
    closed_at: NotRequired[str]


class PatternEvidence(TypedDict):
    candidateId: str
    signalType: SignalType
    count: int
    topContextHashes: list[str]


class Pattern(TypedDict):
    id: str
    createdAt: str
    level: Level
    featureRef: str | None
    source: Source
    degraded: bool
    confidence: float
    suggestion: str
    evidence: PatternEvidence


class Briefing(TypedDict):
    """Ids, counts and hashes alone: the model reads this."""

    id: str
    status: Status
    candidateId: str
    signalType: SignalType
    count: int
    sessions: int
    features: int
    contextHash: str
    degraded: bool
    deferred: Literal["budget"] | None
    fitness: Fitness | None


class Proposal(TypedDict):
    """A pattern for a person to read."""

    id: str
    proposal: str
    evidence: str
    words: list[str]  # their own
    reason: str  # what approving records unless another is given
    accept: str  # the command
    can_reword: bool
    rejected: bool  # by them, and nothing new has happened since


class Made(TypedDict):
    """A rule or a standing instruction."""

    id: str
    text: str


class Overview(Proposal):
    level: Level
    commit: str | None  # that applied it
    made: Made | None
    state: str
    files: str
    is_open: bool
    signals: tuple[int, int | None]  # before and after its approval


class Promotion(TypedDict):
    candidates: int
    promoted: int
    degraded: int
    deferred: int
    patterns: list[Briefing]
    proposals: NotRequired[list[Proposal]]  # for a person alone


class Board(TypedDict):
    pending: list[str]
    archived: list[str]
    retract: list[str]
    expired: list[str]
    due: bool
    board: str | None


class PastCall(TypedDict):
    ts: str
    session: str
    summary: str


class Addition(TypedDict):
    files: list[str]
    adds: str


class Explanation(Pattern):
    status: Status
    fitness: Fitness | None
    change: Addition
    wouldHaveStopped: list[PastCall]
    state: str
    words: list[str]  # the person's own; empty for an agent


class Recommendation(TypedDict):
    """To unlearn a pattern, because overrides per session have risen under it."""

    id: str
    ts: str
    before: float
    now: float


class Reversal(TypedDict):
    id: str
    reason: str
    ts: str
    commit: str | None
