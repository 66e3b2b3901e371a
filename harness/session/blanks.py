"""The empty form of each of a session's files, and filling one from what is stored.

They stand apart from the folds because every tool call reads the state, and none of them folds.
"""

from collections.abc import Mapping
from typing import TypeVar

from harness.base.shapes import Json
from harness.session.shapes import (
    Context,
    Exchange,
    Exchanges,
    Facts,
    Failing,
    Fold,
    Note,
    Skills,
    Summary,
    Tokens,
    Turn,
    Whereabouts,
    Work,
)

Shape = TypeVar("Shape", bound=Mapping[str, object])

_ANY_KEY = "*"
# What the lists and tables hold, since an empty one does not show it. Lists that are not named here hold text.
_SAMPLES: dict[str, object] = {
    "failing": [{"command": "", "runs": [[""]]}],
    "failed_checks": [{"words": [""], "folder": "", "ts": "", "turn": 0}],
    "turn_starts": [0],
    "plan": {_ANY_KEY: [""]},
    "inherited": {_ANY_KEY: [""]},
    "changed": {_ANY_KEY: ""},
    "versions": {_ANY_KEY: 0},
    "agents": {_ANY_KEY: {}},
}


def facts() -> Facts:
    return {
        "started": "",
        "updated": "",
        "session": "",
        "cwd": "",
        "first_cwd": "",
        "branch": "",
        "headless": None,
        "subagent": False,
        "parent": "",
        "midway": False,
        "told_branch": "",
    }


def exchanges() -> Exchanges:
    return {"exchanges": [], "objective": "", "task_ts": "", "task_turn": 0, "turn": 0, "rewound": [], "follow_up": ""}


def exchange() -> Exchange:
    return {
        "text": "",
        "role": "go-on",
        "brings_plan": False,
        "ts": "",
        "number": 0,
        "subjects": [],
        "said": "",
        "gist": "",
        "leans": False,
        "moves_on": False,
        "interjected": False,
        "familiar": 0.0,
        "cohesion": 0.0,
        "changes_subject": False,
        "answers": "",
        "branch": "",
        "switched": False,
        "plan": "",
        "commits": [],
        "pull_request": "",
        "committed": False,
        "edited": [],
        "calls": 0,
    }


_EXCHANGE = exchange()
_EXCHANGE_TYPES = list(map(type, _EXCHANGE.values()))


def work() -> Work:
    return {
        "prompt": "",
        "prompt_ts": "",
        "prompts": 0,
        "asked": False,
        "in_turn": False,
        "nudged": False,
        "reply": "",
        "reply_turn": 0,
        "last_said": "",
        "said_next": "",
        "question": "",
        "question_turn": 0,
        "recap": "",
        "recap_turn": 0,
        "host_title": "",
        "name": "",
        "plan": {},
        "plan_turn": 0,
        "calls": 0,
        "changes": 0,
        "corrections": 0,
        "edited": [],
        "edit_ts": "",
        "read": [],
    }


def failing() -> Failing:
    return {"failed_checks": [], "passed_turn": 0, "failing": []}


def tokens() -> Tokens:
    return {
        "model": "",
        "named_model": "",
        "window": None,
        "used": None,
        "previous": None,
        "survived": 0,
        "version": "",
        "spent": 0,
        "spent_input": 0,
        "spent_cache": 0,
        "spent_output": 0,
        "chars": 0,
        "turn_starts": [],
        "compactions": 0,
        "compacted_at": None,
    }


def skills() -> Skills:
    return {"skills": [], "docs": []}


def summary() -> Summary:
    return {**facts(), **exchanges(), **work(), **failing(), **tokens(), **skills()}


def fold() -> Fold:
    return {"versions": {}, "cursor": {}, "agents": {}, "summary": summary()}


def whereabouts() -> Whereabouts:
    return {"host": "", "transcript": "", "model": "", "window": None, "root": "", "branch": "", "headless": None}


def context() -> Context:
    return {"command": "", "shown": [], "inherited": {}, "epoch": 0, "compacted_at_offset": -1}


def turn() -> Turn:
    return {
        "ts": "",
        "prompt": "",
        "asked": {"text": "", "role": "go-on", "brings_plan": False},
        "prompts_before": None,
        "recall_typed": False,
        "answer": {"ts": "", "text": "", "next": "", "question": "", "subjects": ""},
        "nudged": False,
        "offered": "",
        "offered_in": 0,
        "changed": {},
        "stopped": False,
        "ended": False,
    }


def note() -> Note:
    return {"ts": "", "lines": []}


def filled(blank: Shape, stored: object) -> Shape:
    """Return `blank` with what is stored. A value of the wrong type counts as missing, and unknown keys are kept."""
    values: Json = blank  # type: ignore[assignment]
    if not isinstance(stored, dict):
        return blank
    for key, value in stored.items():
        if key not in values:
            values[key] = value
        elif isinstance(values[key], dict) and values[key]:
            filled(values[key], value)
        elif key == "exchanges" and isinstance(value, list):
            values[key] = [each if _is_whole_exchange(each) else filled(exchange(), each) for each in value]
        elif _fits(value, _SAMPLES.get(key, values[key])):
            values[key] = value
    return blank


def _is_whole_exchange(stored: object) -> bool:
    """A shortcut for the usual case, since every tool call loads a score of them."""
    return isinstance(stored, dict) and list(map(type, map(stored.get, _EXCHANGE))) == _EXCHANGE_TYPES


def _fits(value: object, sample: object) -> bool:
    if sample is None:  # a number or a flag that may be unknown
        return value is None or isinstance(value, int)
    if isinstance(sample, list):
        item_sample = sample[0] if sample else ""
        return isinstance(value, list) and all(_fits(item, item_sample) for item in value)
    if not isinstance(sample, dict):
        return type(value) is type(sample)
    if not isinstance(value, dict):
        return False
    if _ANY_KEY in sample:
        return all(_fits(item, sample[_ANY_KEY]) for item in value.values())
    return all(_fits(value.get(key), item_sample) for key, item_sample in sample.items())
