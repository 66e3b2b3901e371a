"""The empty form of each of a session's files."""

from harness.session import summary
from harness.session.shapes import Context, Fold, Note, Turn, Whereabouts

VERSIONS = dict.fromkeys(("steps", "facts", "exchanges", "work", "failing", "tokens", "skills"), summary.VERSION)


def fresh_fold() -> Fold:
    return {**fold(), "versions": VERSIONS.copy()}


def fold() -> Fold:
    return {"versions": {}, "cursor": {}, "agents": {}, "summary": summary.blank()}


def whereabouts() -> Whereabouts:
    return {"host": "", "transcript": "", "model": "", "window": None, "root": "", "branch": "", "headless": None}


def context() -> Context:
    return {"command": "", "shown": [], "inherited": {}, "epoch": 0, "compacted_at_offset": -1}


def turn() -> Turn:
    return {
        "ts": "",
        "prompt": "",
        "asked": summary.blank_asked(),
        "prompts_before": None,
        "recall_typed": False,
        "answer": summary.blank_answer(),
        "nudged": False,
        "offered": "",
        "offered_in": 0,
        "changed": {},
        "stopped": False,
        "ended": False,
    }


def note() -> Note:
    return {"ts": "", "lines": []}
