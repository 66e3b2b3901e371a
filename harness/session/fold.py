"""Folding steps into a summary: what a session has done so far, in a bounded size."""

from collections.abc import Iterable

from harness.base.shapes import Step
from harness.session import blanks
from harness.session.folds import exchanges, facts, failing, skills, tokens, work
from harness.session.shapes import Fold, Summary

# Raise one when the same transcript would now fold to something else, and `steps` when a parser reads it otherwise.
VERSIONS = {"steps": 2, "facts": 2, "exchanges": 2, "work": 2, "failing": 2, "tokens": 2, "skills": 2}
_BEFORE_VERSIONS = 1  # release 0.1 wrote none


def fresh() -> Fold:
    fold = blanks.fold()
    fold["versions"] = VERSIONS.copy()
    return fold


def is_outdated(fold: Fold) -> bool:
    return any(fold["versions"].get(name, _BEFORE_VERSIONS) < version for name, version in VERSIONS.items())


def of_steps(steps: Iterable[Step]) -> Summary:
    summary = blanks.summary()
    for step in steps:
        advance(summary, step)
    return summary


def advance(summary: Summary, step: Step) -> None:
    facts.advance(summary, step)
    exchanges.advance(summary, step)
    work.advance(summary, step)
    failing.advance(summary, step)
    tokens.advance(summary, step)
    skills.advance(summary, step)
