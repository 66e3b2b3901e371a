"""What grading, pass rates and the checks of skills return."""

from typing import Literal, NotRequired, TypedDict

Rubric = Literal["coding", "cleo"]
Letter = Literal["A", "B", "C", "D", "F"]
DimensionName = Literal["sessionDiscipline", "discoveryEfficiency", "taskHygiene", "errorProtocol", "disclosureUse"]
Status = Literal["pass", "fail", "skip"]
Tier = Literal["core", "hard"]


class DimensionScore(TypedDict):
    score: int
    max: int
    evidence: list[str]


class Grade(TypedDict):
    """The keys in camel case are CLEO's."""

    sessionId: str
    totalScore: int
    maxScore: int
    letter: Letter | None  # None for a session that did no work, and so has no grade
    dimensions: dict[DimensionName, DimensionScore]
    flags: list[str]
    timestamp: str
    entryCount: int
    evaluator: Literal["auto"]
    rubric: Rubric
    tokens: int
    confidence: str  # a label of `harness.base.tokens`
    score_per_1k_tokens: float | None
    flags_by_dimension: dict[DimensionName, list[str]]


class Side(TypedDict):
    """The means of one session or a group of them. `sessions` counts those that have a grade."""

    name: str
    sessions: int
    totalScore: float
    dimensions: dict[DimensionName, float]
    tokens: int
    confidence: str
    score_per_1k_tokens: float | None


class SkillOutcome(TypedDict):
    """A line that `harness log` writes."""

    timestamp: str
    skill: str
    phase: str
    final_status: Status
    message: str
    duration_ms: int | None
    project_root: str


# `pass` is a keyword, so this cannot be a class.
PassRate = TypedDict(
    "PassRate",
    {"skill": str, "window": str, "pass": int, "fail": int, "skip": int, "total": int, "pass_rate": float | None},
)


class Misroute(TypedDict):
    """A prompt after which one skill was loaded, and then others."""

    session: str
    prompt: str
    first: str
    then: list[str]


class UnopenedDocs(TypedDict):
    session: str
    skill: str


class SkillReport(TypedDict):
    sessions: int
    loads: dict[str, int]
    never_loaded: list[str]
    misroutes: list[Misroute]
    docs_unopened: list[UnopenedDocs]


class Case(TypedDict):
    """A prompt, and the skill that it should lead to."""

    prompt: str
    expect: str
    why: str
    tier: Tier


class CaseResult(Case):
    winner: str
    passed: bool


class Judgement(TypedDict):
    """How a host's model routed the cases."""

    ok: bool
    host: str
    percent: float
    minimum: float
    cases: list[CaseResult]
    masked: list[str]


class Evaluation(TypedDict):
    """How the descriptions' words routed the cases."""

    ok: bool
    problems: list[str]
    cases: list[CaseResult]
    llm: NotRequired[Judgement]
