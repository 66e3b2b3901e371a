"""Made-up memory, rules and past sessions, at the sizes that the benchmark states."""

import os
import random
from dataclasses import dataclass
from unittest import mock

from harness import hosts
from harness.base import Json, clock, jsonl
from harness.memory import entries, places
from harness.project import Project
from harness.store import Record, sessions
from harness.store import record as records
from harness.test_bed import transcripts
from harness.test_bed.bench import past_sessions
from harness.test_bed.scratch import Scratch

MB = 1024 * 1024
PAST_SESSION = "past"
SKILL = "tdd"
OFTEN_ACCEPTED = "git push --tags"  # it is refused in some sessions, and runs in all
_CORRECTED_SESSION = "corrected"
_ARCHIVED_MONTHS = 20
_TURNS_OF_A_SESSION = 13  # about 50 calls
_LINES_OF_A_SKILL_LOG = 100
_TOPICS = (
    "cart total refund ledger invoice coupon tax search index cache session token retry webhook queue export import"
)


@dataclass
class Size:
    recall: int
    archived: int
    transcript: int  # bytes
    rules: int
    sessions: int
    history: int = 0  # sessions
    skill_logs: int = 0


SIZES = {
    "usual": Size(recall=100, archived=1000, transcript=2 * MB, rules=5, sessions=20, history=270),
    "stated": Size(recall=2000, archived=100_000, transcript=200 * MB, rules=50, sessions=2700, history=3000),
}


def fill(place: Scratch, size: Size) -> None:
    """Install harness, and give the project that much of everything but the live transcript."""
    place.put("pyproject.toml", "[tool.black]\n")
    place.harness("init", "--yes", "--set", "format_on_edit=true")
    project = Project(str(place.project))
    _add_notes(project, size)
    jsonl.append(project.committed("rules.jsonl"), [_rule(number) for number in range(size.rules)])
    _import_models(place)
    add_sessions(place, range(2, size.sessions))
    _add_history(place, size.history)
    _add_skill_logs(project, size.skill_logs)


def _add_notes(project: Project, size: Size) -> None:
    chance = random.Random(1)
    observations, _ = places.recall_files(project)
    jsonl.append(observations, [_note(number, chance.uniform(0, 28), chance) for number in range(size.recall)])
    for months_back in range(_ARCHIVED_MONTHS):
        days_old = 40 + 30 * months_back
        notes = [_note(number, days_old, chance) for number in range(size.archived // _ARCHIVED_MONTHS)]
        month = notes[0]["ts"][:7]
        jsonl.append(f"{places.archive_folder(project)}/{month}.jsonl", notes)


def _note(number: int, days_old: float, chance: random.Random) -> Json:
    """Return a row with a few common words and many rare ones, as real text has."""
    words = chance.choices(_TOPICS.split(), k=3)
    words += [f"word{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(16)]
    is_glob = number % 50 == 0
    fields = {
        "summary": " ".join(words[:9]),
        "details": " ".join(words[9:]),
        "feature": words[0],
        "tags": [],
        "files": [f"lib/{words[1]}/**/*.py" if is_glob else f"src/{words[1]}/m{number % 500}.py"],
        "source": "manual",
    }
    return entries.make(chance.choice(entries.NOTE_KINDS), fields, ts=clock.ago(days_old * clock.DAY))


def _rule(number: int) -> dict[str, str]:
    if number % 2:
        return {"id": f"R-{number}", "because": "no", "path": f"gen{number}/**"}
    return {"id": f"R-{number}", "because": "no", "command": f"tool{number} run"}


def _import_models(place: Scratch) -> None:
    """Import the two sessions of which all others are copies. Importing each would take minutes."""
    for name in (_CORRECTED_SESSION, PAST_SESSION):
        log = transcripts.begin(hosts.NAMES[0], place.folder / f"{name}.jsonl", name, place.project)
        if name == _CORRECTED_SESSION:
            log.prompt("Ship the coupon form, and make atomic commits").edit("src/cart.py")
            log.refusal("npm install", "we use pnpm").refusal(OFTEN_ACCEPTED, "wait for the review")
            log.shell("git push").prompt("lint is failing in CI").shell("make lint", "E501", "failed")
            log.edit("src/cart.py").prompt("does this need a test?").edit("tests/test_cart.py")
        for number in range(_TURNS_OF_A_SESSION):
            log.turn(number)
        place.harness("import", str(log.shell(OFTEN_ACCEPTED).reply("Pushed.").path))


def add_sessions(place: Scratch, numbers: range, *, with_history: bool = False) -> None:
    """Copy a session for each number. Every tenth has refusals and repeated prompts."""
    corrected = [f"copy-{number}" for number in numbers if number % 10 == 0]
    plain = [f"copy-{number}" for number in numbers if number % 10]
    with mock.patch.dict(os.environ, HOME=str(place.home)):
        project = Project(str(place.project))
        record = records.of(project)
        with record.writing():
            for table in ("sessions", "summaries", "steps"):
                _copy_rows(record, table, PAST_SESSION, plain)
                _copy_rows(record, table, _CORRECTED_SESSION, corrected)
            if with_history:
                _copy_rows(record, "parts", _CORRECTED_SESSION, corrected)
                past_sessions.add(project, plain)


def _copy_rows(record: Record, table: str, original: str, copies: list[str]) -> None:
    """The copies are two days old. A call gets a new id too, or it would count as a fork's."""
    owner = "id" if table == "sessions" else "session"
    names = record.column("SELECT name FROM pragma_table_info(?) WHERE name != 'number'", table)
    changed = {"id": "?1 || id", owner: "?1", "active_at": f"active_at - {2 * clock.DAY}"}
    values = ", ".join(changed.get(name, f'"{name}"') for name in names)
    columns = ", ".join(f'"{name}"' for name in names)
    statement = f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} WHERE {owner} = ?2 ORDER BY rowid"
    record.change_each(statement, [(copy, original) for copy in copies])


def _add_history(place: Scratch, count: int) -> None:
    with mock.patch.dict(os.environ, HOME=str(place.home)):
        project = Project(str(place.project))
        ids = [f"history-{number}" for number in range(count)]
        with records.of(project).writing():
            for session_id in ids:
                sessions.update(records.of(project), session_id, host=hosts.NAMES[0], only_story=True)
            past_sessions.add(project, ids)


def _add_skill_logs(project: Project, count: int) -> None:
    row = {
        "timestamp": clock.now(),
        "skill": SKILL,
        "phase": "red",
        "final_status": "pass",
        "message": "",
        "duration_ms": 9,
    }
    for number in range(count):
        path = project.personal(f"metrics/sessions/{PAST_SESSION}-{number}.jsonl")
        jsonl.append(path, [row] * _LINES_OF_A_SKILL_LOG)
