"""Rules, scripts and the auditor's replies."""

from typing import Literal, NotRequired, TypedDict, final

RuleKind = Literal["command", "path", "tool"]
"""What a rule can ban."""

SubjectKind = RuleKind | Literal["before"]

Decision = Literal["deny", "ask", "warn", "pass"]
"""Never `allow`: a call that we let pass still meets the host's own permissions."""

ScriptStatus = Literal["absent", "unapproved", "changed", "approved"]


# Added on reading. The key is a keyword, which a class cannot have.
_Reach = TypedDict("_Reach", {"global": bool}, total=False)


class Rule(_Reach):
    """It has exactly one of `command`, `path`, `tool` and `before`. `rules.subject_of` tells which."""

    id: str
    command: NotRequired[str]
    path: NotRequired[str]
    tool: NotRequired[str]
    before: NotRequired[str]  # a command, or `rules.STOP`
    require: NotRequired[str]  # with `before`: the command that must have passed
    worktree: NotRequired[str]  # added on reading: the root of the other worktree whose file has it
    because: str
    warn: bool
    ts: str


class Removal(TypedDict):
    """The line that takes a rule out of force. A deleted line would come back in a union merge."""

    id: str
    removed: str  # when
    added: str  # the rule's `ts`


class ListedRule(Rule):
    fired: int


class RuleWords(TypedDict):
    id: str
    whose: str
    subject: str
    because: str


class Gap(TypedDict):
    """A part of a call that could not be read."""

    cause: Literal["too-large", "too-deep", "too-many", "too-slow"]
    paths: str  # the glob or brace list, if that is all that is missing


class PastCalls(TypedDict):
    """The calls on record that a rule would have met."""

    calls: int
    sessions_read: int
    examples: list[str]


class Finding(TypedDict):
    finding: str
    rule_source: str


class Verdict(TypedDict):
    verdict: Literal["PASS", "CONCERNS", "FAIL", "WAIVED"]
    risk_score: int
    blocking_items: list[Finding]
    advisory_items: list[Finding]
    waiver_reason: str


class Hypothesis(TypedDict):
    summary: str
    evidence: str
    next_step: str


class Diagnosis(TypedDict):
    hypotheses: list[Hypothesis]


class Occasion(TypedDict):
    """When, by whom and of what a review was made."""

    ts: str
    auditor: str
    model: str | None
    target: str
    focus: str | None


@final
class VerdictReport(Verdict, Occasion):
    pass


@final
class DiagnosisReport(Diagnosis, Occasion):
    pass


Report = VerdictReport | DiagnosisReport
