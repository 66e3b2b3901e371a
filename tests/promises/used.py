"""The project that release 0.2.0 has used: its sessions, and the questions whose answers are kept with it."""

import contextlib
import json
import re
import shlex

from harness.test_bed import transcripts
from tests.promises import packing
from tests.support import Agent, check_hook_errors

PASSWORD = "Summer2026!x"  # stored in the clear, after IDENTIFIED BY


def _id(digit):
    return "-".join(digit * length for length in (8, 4, 4, 4, 12))


LIVE = {"claude": _id("1"), "codex": _id("2"), "copilot": _id("3")}
IMPORTED = {"claude": _id("4"), "codex": _id("5"), "copilot": _id("6")}
FORKS = {"claude": _id("7"), "codex": _id("8")}  # of the live session, and of the imported one
ROW_ONLY = _id("9")  # its folder was pruned, and its transcript is gone
FORGOTTEN = _id("a")  # its transcript is still there
UNSAVED = _id("b")  # its host kept no transcript
VISITS = {"claude": _id("c"), "codex": _id("d"), "copilot": _id("e")}  # in the repository without `init`
IN_THE_SHOP = [*LIVE.values(), *IMPORTED.values(), *FORKS.values(), ROW_ONLY, UNSAVED]

_TRANSCRIPTS = {
    "claude": ".claude/projects/slug/{}.jsonl",
    "codex": ".codex/sessions/2026/01/01/{}.jsonl",
    "copilot": ".copilot/session-state/{}/events.jsonl",
}
_ALL_TIME = "--window 36500d"
_VISITING = "in the library: "


def _of_each(command, sessions, where=""):
    return [f"{where}{command} {session_id[:8]}" for session_id in sessions]


# The commands of one question run in this order on a fresh copy, each with --json.
QUESTIONS = {
    "sessions": ["sessions", "sessions --all", "sessions --file src/cart.py", "sessions --branch feat/invoices"],
    "show": _of_each("show --all", [*IN_THE_SHOP, FORGOTTEN]),
    "audit": ["audit", *_of_each("audit --failed --session", [LIVE["codex"]])],
    "search": [
        "search 'magic links'",
        "search 'invoices round' --host codex",
        "search 'store credit'",
        "search 'database user'",
        "search 'loyalty points'",
        "search cents",
        "search Zanzibar",
        "search tokenizer --all",
    ],
    "status": _of_each("status --session", [*LIVE.values(), IMPORTED["claude"], UNSAVED]),
    "scratchpad": _of_each("scratchpad --session", IN_THE_SHOP),
    "notes": ["notes", "notes --global", "recall"],
    "grade": ["grade --list", *_of_each("grade", [*LIVE.values(), *IMPORTED.values()])],
    "learn": ["learn --dry-run", "learn", "learn show P-001", "learn show P-002", "learn show P-003"],
    "rules": ["rule list", "rule list --global"],
    "pass-rate": [f"pass-rate {_ALL_TIME}", f"pass-rate tdd {_ALL_TIME}"],
    "library": [
        *(_VISITING + command for command in ("sessions", "audit", "notes", "rule list", "search buffer")),
        *_of_each("show --all", VISITS.values(), _VISITING),
        *_of_each("scratchpad --session", VISITS.values(), _VISITING),
    ],
}


def transcript(place, host, session_id):
    return place.home / _TRANSCRIPTS[host].format(session_id)


def visited(place):
    """The repository that only the global install has served."""
    return place.folder / "library"


class Session(Agent):
    """A session with its transcript where its host keeps it. One that is there already goes on."""

    def __init__(self, place, host, session_id, cwd=None):
        super().__init__(place, host, cwd=cwd, session=session_id)
        path = transcript(place, host, session_id)
        if path.exists():
            self.log.path = path
        else:
            self.log = transcripts.begin(host, path, session_id, self.cwd)

    def command(self, event):
        if self.cwd == self.place.project:
            return super().command(event)
        return f"{shlex.quote(str(self.place.launchers / 'harness-hook'))} {self.host} {event} --global"

    def fire(self, event, **fields):
        if self.cwd == self.place.project:
            return super().fire(event, **fields)
        return self.fire_unchecked(event, **fields)


@contextlib.contextmanager
def unpacked(*, with_transcripts=True):
    with packing.empty_place() as place:
        packing.unpack(place)
        if not with_transcripts:
            for path in packing.transcripts(place):
                path.unlink()
        yield place
        check_hook_errors(place)


def ask(place, line):
    """Return a command's JSON, or its exit code if it prints none."""
    cwd = visited(place) if line.startswith(_VISITING) else place.project
    done = place.attempt(*shlex.split(line.removeprefix(_VISITING)), "--json", cwd=cwd)
    assert "HARNESS_DEBUG" not in done.stderr
    text = done.stdout.replace(str(place.folder), "@FOLDER@")
    # Whether the password is masked is a question of its own.
    text = re.sub(r"IDENTIFIED BY ('[^']*'|\[REDACTED])", "IDENTIFIED BY '@PASSWORD@'", text)
    return json.loads(text) if text else {"exit code": done.returncode}


def facts(answer):
    """Return the answer without what a build words in its own way, and without what it makes up as it answers."""
    if isinstance(answer, list):
        return [facts(each) for each in answer]
    if not isinstance(answer, dict):
        return answer
    left_out = {"title", "scratchpad", "suggestion", "proposal", "reason", "adds"}
    if "kind" not in answer:  # a snapshot's objective is stored text
        left_out |= {"objective", "last", "next", "blockers", "context"}
    if "totalScore" in answer:
        left_out |= {"timestamp", "flags", "flags_by_dimension"}
    if "score" in answer or "proposal" in answer:
        left_out.add("evidence")
    if "@PASSWORD@" in answer.get("text", ""):
        left_out.add("marks")
    return {key: facts(value) for key, value in answer.items() if key not in left_out}


def _answers(**options):
    answers = {}
    for lines in QUESTIONS.values():
        with unpacked(**options) as place:
            answers |= {line: facts(ask(place, line)) for line in lines}
    return answers


def record_answers():
    """Of the answers without transcripts, only those that differ are kept."""
    answers = _answers()
    packing.write("answers", answers)
    without = _answers(with_transcripts=False)
    packing.write("answers-without-transcripts", {line: got for line, got in without.items() if got != answers[line]})
