"""The stored facts that commands give back. Wording, scores and anything else derived from the facts are left out."""

import json

from tests.promises.stored import GONE, KEPT

_ALL_TIME = ("--window", "36500d")
_SESSIONS = [*GONE.values(), *KEPT.values()]
_ENTRY = "id ts kind summary details feature files tags source focus next_intent decisions open_problems files_touched"


def _picked(rows, keys):
    return [{key: row[key] for key in keys.split() if key in row} for row in rows]


def _by_id(rows, keys):
    return sorted(_picked(rows, keys), key=lambda row: row["id"])


def _entries(harness, *arguments):
    return _by_id(harness("recall", *arguments), _ENTRY)


def _calls(harness):
    keys = "id ts session host tool summary decision rules outcome"
    return _by_id(harness("audit"), keys)


def _own_words(harness):
    """Return the sections of each scratchpad that its agent wrote itself."""
    return [_picked([harness("scratchpad", "--session", each)], "objective next context") for each in _SESSIONS]


def _budgets(harness):
    return _picked([harness("budget", "--session", each) for each in KEPT.values()], "used")


# Each takes a function that runs a command with --json.
QUESTIONS = {
    "manifest": _entries,
    "archived note": lambda harness: _entries(harness, "--deep", "magic links"),
    "retired notes": lambda harness: _entries(harness, "--deep", "floats"),
    "slots": lambda harness: _picked([harness("slots")], "project_name archive_after_days anti_flag_rules"),
    "rules": lambda harness: _by_id(harness("rule", "list"), "id command path because warn ts fired"),
    "sessions": lambda harness: _by_id(harness("sessions"), "id host model branch started calls compactions tokens"),
    "calls": _calls,
    "scratchpads": _own_words,
    "budgets": _budgets,
    "grades": lambda harness: _picked(harness("grade", "--list"), "sessionId timestamp totalScore letter rubric"),
    "skill outcomes": lambda harness: _picked([harness("pass-rate", "tdd", *_ALL_TIME)], "pass fail skip total"),
    "skill loads": lambda harness: harness("skills", "report")["misroutes"],
    "pattern": lambda harness: _picked([harness("learn", "show", "P-001")], "id status level"),
}


def ask(place, question):
    """Return the answer, with a placeholder for the scratch folder."""
    answer = QUESTIONS[question](place.json)
    return json.loads(json.dumps(answer).replace(str(place.folder), "@FOLDER@"))
