"""Scripts and the auditor's replies."""

from typing import Literal, TypedDict, final

ScriptStatus = Literal["absent", "unapproved", "changed", "approved"]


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
    masked: list[str]  # the lines that lost a secret before they were sent


@final
class VerdictReport(Verdict, Occasion):
    pass


@final
class DiagnosisReport(Diagnosis, Occasion):
    pass


Report = VerdictReport | DiagnosisReport
