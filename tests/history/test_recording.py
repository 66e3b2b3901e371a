"""What the fold writes to history, and that every way of folding writes the same."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.history import reading
from harness.session import Session, audit
from harness.session.catch_up import catch_up, catch_up_if_writable
from harness.store import FILE, sessions
from harness.store import record as records
from harness.test_bed import transcripts
from tests.history.support import all_text, filler, passages, talk

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def log(tmp_path, plain, host):
    log = transcripts.begin(host, tmp_path / "one.jsonl", "one", tmp_path / "shop")
    log.prompt(f"Stop the double charge. The key is {SECRET}")
    log.reply("The webhook has no idempotency key. " + filler(80))
    log.plan("First add a unique index")
    log.shell("cat src/pay.py", "OUTPUT-OF-A-READ")
    log.edit("src/pay.py", text="def charge_once():\n    return 'FILE-CONTENTS'\n")
    log.edit("src/refused.py", "refused")
    log.shell("pytest -q", "collected 3 items\nE   AssertionError: charged twice\n1 failed", "failed")
    log.shell("git commit -m 'Charge once' -m 'Retries reuse the key.'", "[main 1a2b3c4] Charge once")
    log.shell("cd /tmp/trial && git commit -m TRIAL", "[main 5d6e7f8] TRIAL")
    log.prompt("Now the refunds")
    return log.reply("Refunds are fine.")


def session_of(project, log):
    session = Session(project, log.session)
    session.point_to(log.host, str(log.path))
    return session


def folded(project, log):
    catch_up(session_of(project, log), float("inf"))
    return passages(project, log.session)


@pytest.mark.parametrize(
    "kept",
    [
        "User: Stop the double charge",
        "Sentence 79",
        "Plan: First add a unique index",
        "Edited: src/pay.py",
        "Defined: charge_once",
        "Failed: pytest -q",
        "AssertionError: charged twice",
        "Commit: 1a2b3c4 Charge once\n\nRetries reuse the key.",
    ],
)
def test_what_was_said_and_done_is_kept(plain, log, kept):
    folded(plain, log)
    assert kept in all_text(plain, "one")


@pytest.mark.parametrize("left_out", [SECRET, "FILE-CONTENTS", "OUTPUT-OF-A-READ", "cat src", "refused.py", "TRIAL"])
def test_secrets_contents_and_other_output_are_not(plain, log, left_out):
    folded(plain, log)
    assert left_out not in str(reading.read(plain, "one"))


def test_no_passage_crosses_a_turn(plain, log):
    assert reading.text_of(folded(plain, log)[-1]) == "User: Now the refunds\nAgent: Refunds are fine."


def test_the_file_is_private(plain, log):
    folded(plain, log)
    assert os.stat(plain.outside(FILE)).st_mode & 0o777 == 0o600


def test_folding_line_by_line_gives_the_same_passages_and_never_changes_an_id(plain, log):
    whole = folded(plain, log)
    sessions.remove(records.of(plain), "one")
    lines = log.path.read_bytes().splitlines(keepends=True)
    seen = set()
    for length in range(1, len(lines) + 1):
        log.path.write_bytes(b"".join(lines[:length]))
        seen |= {passage["id"] for passage in folded(plain, log)}
    assert passages(plain, "one") == whole
    assert seen == {passage["id"] for passage in whole}


def test_a_fold_that_was_lost_repeats_nothing(plain, log):
    before = folded(plain, log)
    sessions.keep_only_story(records.of(plain), "one")
    assert folded(plain, log) == before


def test_parallel_folds_repeat_nothing(plain, log):
    readers = [session_of(plain, log) for _ in range(4)]
    for session in readers:
        assert session.row.read_to == 0  # each has read the state before any writes it
    with ThreadPoolExecutor() as pool:
        list(pool.map(catch_up, readers))
    assert all_text(plain, "one").count("Stop the double charge") == 1
    assert Session(plain, "one").summary["prompts"] == 2


def test_a_command_that_cannot_write_leaves_the_steps_for_the_next_hook(plain, log):
    session = session_of(plain, log)
    session.record.rows("PRAGMA query_only = ON")
    assert catch_up_if_writable(session)["prompts"] == 2
    records.close()
    folded(plain, log)
    assert "Stop the double charge" in all_text(plain, "one")


def test_a_replaced_transcript_adds_to_what_was_kept(plain, log, tmp_path):
    folded(plain, log)
    again = transcripts.begin(log.host, log.path, "one", tmp_path / "shop").prompt("Start afresh")
    assert [passage["turn"] for passage in folded(plain, again)][-2:] == [2, 3]


def test_a_forgotten_session_is_not_recorded_again(plain):
    talk(plain, "one", "First")
    sessions.forget(records.of(plain), "one")
    talk(plain, "one", "Second")
    assert reading.read(plain, "one") == []


def test_what_a_fork_inherited_is_not_kept_again():
    step = {"kind": "reply", "ts": "", "text": "Said before", "final": True, "inherited": True}
    assert audit.parts_of(step, str) == []


@pytest.mark.parametrize("text", [filler(400), "x" * 9000, "验证码过期。" * 900, "one line\n" * 900])
def test_a_long_text_is_kept_whole_in_passages_of_about_900_characters(plain, text):
    talk(plain, "one", text)
    cut = passages(plain, "one")
    pieces = [part["text"] for passage in cut for part in passage["parts"]]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(800 < len(reading.text_of(passage)) <= 1200 for passage in cut[:-1])


def test_a_subagents_edit_joins_its_turn_whenever_it_is_written():
    first = {"kind": "prompt", "ts": "2026-01-01T10:00", "text": "One"}
    second = {"kind": "prompt", "ts": "2026-01-01T12:00", "text": "Two"}
    edit = {"kind": "edit", "ts": "2026-01-01T11:00", "text": "a.py", "agent": "worker"}
    assert reading.completed([first, second, edit]) == reading.completed([edit, first, second])
    assert [part["turn"] for part in reading.completed([first, second, edit])] == [1, 1, 2]


def test_what_was_rewound_is_kept_and_marked(plain):
    talk(plain, "one", "Keep", "Kept", "Undo", "Undone")
    audit.add_history(plain, "one", [{"kind": "rewind", "ts": "", "text": "", "prompts": 1}])
    assert [part["rewound"] for part in reading.read(plain, "one")] == [False, False, True, True]
