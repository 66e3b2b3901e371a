"""The skills that a session loaded, and the docs of theirs that it opened."""

from harness.base.shapes import Step
from harness.session.summary import Skills

_MOST_NAMES = 200


def advance(loaded: Skills, step: Step) -> None:
    if step["kind"] == "skill":
        loaded["skills"] = list(dict.fromkeys([*loaded["skills"], step["skill"]]))[:_MOST_NAMES]
    elif step["kind"] == "doc":
        loaded["docs"] = sorted({*loaded["docs"], step["doc"]})[:_MOST_NAMES]
