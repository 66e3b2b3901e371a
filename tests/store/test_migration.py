"""Taking the files of release 0.2.0 into the record. `tests/promises` compares the answers with that release's."""

import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from filelock import FileLock

from harness.cli import main
from tests.promises import used
from tests.promises.test_used_project import GIVEN_WITHOUT_TRANSCRIPTS, check_answers, without_new_keys
from tests.promises.used import IMPORTED, IN_THE_SHOP, LIVE, PASSWORD, VISITS
from tests.session.past import files_with, listed
from tests.store import harm
from tests.support import Agent, context_of, expect_hook_error, record_file, refusal_of, tree

_FILE_CHANGES = ("os.rename", "os.remove", "os.rmdir")
_WRONG_VALUES = (None, 7, 10**30, True, "x", [[]], [7], {"a": []})


@pytest.fixture
def old():
    with used.unpacked(with_transcripts=False) as place:
        expect_hook_error(place, "being moved")
        yield place


def old_folders(place):
    return [place.project / ".harness/state/sessions", record_file(place).with_name("history")]


def check_migrated(place):
    for question in ("sessions", "audit", "rules"):
        check_answers(place, question, GIVEN_WITHOUT_TRANSCRIPTS)
    assert [folder for folder in old_folders(place) if folder.exists()] == []
    assert files_with(place, PASSWORD) == []


def wait_for_the_background(place):
    deadline = time.monotonic() + 60
    while any(folder.exists() for folder in old_folders(place)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(folder.exists() for folder in old_folders(place))


def is_killed_at(place, kind, number):
    """Run a command that is killed before that statement or that change of a file, if it gets so far."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    count = itertools.count()

    def step(of_kind):
        if of_kind == kind and next(count) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")  # so that the write reaches the file, as a large one does
        connection.set_trace_callback(lambda _: step("statement"))
        return connection

    try:
        sys.addaudithook(lambda event, _: step("file" if event in _FILE_CHANGES else ""))
        with mock.patch.dict(os.environ, place.variables, clear=True), mock.patch("sqlite3.connect", connect):
            os.chdir(place.project)
            main.run(["sessions"])
    finally:
        os._exit(0)


def test_a_command_migrates_and_masks_the_password_in_every_file(old):
    old.put(".harness/state/cache/file-hints-1", f"ENV DB_PASSWORD {PASSWORD}")
    assert len(files_with(old, PASSWORD)) > 5
    check_migrated(old)


def test_it_runs_once(old):
    listed(old)
    before = tree(old.home)
    listed(old)
    assert tree(old.home) == before


def test_a_hook_migrates_in_the_background(old):
    assert "history is shared" in refusal_of(Agent(old).before_shell("git push --force"))
    wait_for_the_background(old)
    assert files_with(old, PASSWORD) == []
    assert set(listed(old)) >= set(IN_THE_SHOP)


def test_hooks_refuse_and_give_the_notes_while_another_process_is_at_it(old):
    agent = Agent(old)
    with FileLock(record_file(old).with_name("migration.lock")):
        assert "history is shared" in refusal_of(agent.fire_unchecked("pre-tool-use", **_push()))
        reply = agent.fire_unchecked("session-start", source="startup")
    assert "Prices are integer cents" in context_of(reply)
    assert "being moved" in reply["systemMessage"]
    wait_for_the_background(old)
    check_migrated(old)


def test_hooks_and_commands_that_come_at_once_migrate_it_once(old):
    agent = used.Session(old, "claude", LIVE["claude"])
    with ThreadPoolExecutor(6) as pool:
        hooks = [pool.submit(agent.fire_unchecked, "pre-tool-use", **_push()) for _ in range(4)]
        commands = [pool.submit(listed, old) for _ in range(2)]
    assert all(refusal_of(hook.result()) for hook in hooks)
    assert [set(command.result()) for command in commands] == [set(IN_THE_SHOP)] * 2
    calls = [call["id"] for call in old.json("audit") if call["id"] != "push"]
    assert calls == [call["id"] for call in GIVEN_WITHOUT_TRANSCRIPTS["audit"]]


def _push():
    return {"tool_name": "Bash", "tool_input": {"command": "git push --force"}, "tool_use_id": "push"}


@pytest.mark.parametrize(("kind", "stride"), [("statement", 140), ("file", 40)])
def test_it_is_whole_or_not_at_all_wherever_it_is_killed(kind, stride):
    for number in itertools.count(5, stride):
        with used.unpacked(with_transcripts=False) as place:
            if not is_killed_at(place, kind, number):
                break
            with contextlib.suppress(sqlite3.OperationalError):  # it has no tables yet
                assert len(harm.run_sql(place, "SELECT id FROM sessions")) in (0, len(IN_THE_SHOP))
            check_migrated(place)
    assert number > 3 * stride


def test_a_sandbox_reads_the_old_files_and_changes_none(old):
    before = tree(old.project / ".harness/state/sessions")
    done = harm.run_under(old, harm.READ_ONLY, harm.command(old, "audit", "--json"))
    given = GIVEN_WITHOUT_TRANSCRIPTS["audit"]
    assert [call["id"] for call in json.loads(done.stdout)] == [call["id"] for call in given]
    assert PASSWORD not in done.stdout
    assert tree(old.project / ".harness/state/sessions") == before


def test_on_a_full_disk_the_old_files_stay(old):
    done = harm.run_under(old, harm.FULL, harm.command(old, "sessions"))
    assert "No space left" in done.stderr
    check_migrated(old)


def test_what_an_earlier_release_writes_afterwards_is_taken_in_too(old):
    late = old_folders(old)[0] / IMPORTED["claude"]
    aside = shutil.move(late, old.folder / "aside")
    listed(old)
    shutil.copytree(aside, late)
    check_migrated(old)


def test_a_clone_that_has_moved_loses_nothing_to_a_listing_from_elsewhere(old):
    moved = old.project.rename(old.folder / "moved")
    assert {row["id"] for row in old.json("sessions", "--all", cwd=old.folder)} >= set(IN_THE_SHOP)
    assert len(old.json("audit", cwd=moved)) == len(GIVEN_WITHOUT_TRANSCRIPTS["audit"])


def test_init_as_the_first_command_in_a_visited_repository_loses_nothing(old):
    old.harness("init", "--yes", cwd=used.visited(old))
    calls = old.json("audit", cwd=used.visited(old))
    assert len(calls) == len(GIVEN_WITHOUT_TRANSCRIPTS["in the library: audit"])
    assert {call["session"] for call in calls} == set(VISITS.values())


def test_uninstall_as_the_first_command_keeps_the_history(old):
    old.harness("uninstall", "--yes")
    old.harness("init", "--yes")
    check_answers(old, "audit", GIVEN_WITHOUT_TRANSCRIPTS)


def spoilt(value, dice):
    if dice.random() < 0.06:
        return dice.choice(_WRONG_VALUES)
    if isinstance(value, dict):
        return {key: spoilt(item, dice) for key, item in value.items()}
    return [spoilt(item, dice) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", [0, 1, 2, 6])  # the last leaves a command without words
def test_damaged_files_and_wrong_types_cost_no_other_session(old, seed):
    whole = IMPORTED["codex"]
    dice = random.Random(seed)
    paths = [path for folder in old_folders(old) for path in sorted(folder.rglob("*.json*")) if whole not in str(path)]
    for path in [*paths, *sorted(old.project.glob(".harness/learning/signals/*"))]:
        lines = [json.dumps(spoilt(json.loads(line), dice)) for line in path.read_text().splitlines()]
        content = "\n".join(lines).encode() + b"\n"
        path.write_bytes(content if dice.random() < 0.9 else content[: len(content) // 2] + b"\xff\x00")
    assert set(listed(old)) == set(IN_THE_SHOP)
    for session_id in IN_THE_SHOP:
        old.harness("show", session_id)
        assert "IndexError" not in old.attempt("grade", session_id, HARNESS_DEBUG="1").stderr
    old.harness("audit")
    old.harness("search", "refunds")
    line = f"show --all {whole[:8]}"
    assert without_new_keys(used.ask(old, line), GIVEN_WITHOUT_TRANSCRIPTS[line]) == GIVEN_WITHOUT_TRANSCRIPTS[line]
