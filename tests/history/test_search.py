"""Ranking, excerpts and the index."""

import os
import sqlite3
from contextlib import closing

import pytest

from harness.base import clock, files
from harness.history import indexing
from harness.session import Session, forgetting
from harness.store import backup, sessions
from harness.store import record as records
from tests.history.support import filler, found, record, sessions_found, talk


@pytest.fixture
def past(plain):
    talk(plain, "names", "Why is it slow?", "loadUserProfile reads MAX_RETRY_COUNT on every call.")
    talk(plain, "code", "It says ERR_SOCKET_4711", "The proxy closed it. Fixed in 9f3c2ab41d.", host="codex")
    talk(plain, "forms", "Update the cart", "Saving it now works.", days_old=40)
    talk(plain, "synonyms", "Tidy up", "I deleted the temporary directory after each upload.")
    talk(plain, "phrase", "Look at it", "The connection was\nreset by the peer, as it is.")
    talk(plain, "reversed", "Look again", "The peer reset a connection.")
    talk(plain, "chinese", "登录用的验证码五分钟后过期", "Die Größe ändert sich im Café.")
    return plain


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("loadUserProfile", "names"),
        ("load_user_profile", "names"),
        ("user profile", "names"),
        ("where do we set the max retries?", "names"),
        ("ERR_SOCKET_4711", "code"),
        ("4711", "code"),
        ("9f3c2ab", "code"),
        ("updated", "forms"),
        ("save", "forms"),
        ("when did we get rid of the scratch folder?", "synonyms"),
        ("验证码为什么会过期", "chinese"),
        ("größe", "chinese"),
        ("Cafe\u0301", "chinese"),
        ("cafe andert", "chinese"),
        ("9f3c2ab41d" + "0" * 30, "code"),
        ("as it is", "phrase"),
    ],
)
def test_the_right_session_comes_first(past, query, best):
    assert sessions_found(past, query)[0] == best


@pytest.mark.parametrize(
    "query", ["zebra", "ERR_SOCKET_9999", "folder", "agent", "prompt", "(((", '"', "zebra* OR NEAR(", "%", "\ud800"]
)
def test_what_nobody_said_finds_nothing(past, query):
    assert found(past, query) == []


@pytest.mark.parametrize("query", ['"Was Reset by the peer"', "“was reset by the peer”", 'look "reset by"'])
def test_a_quoted_phrase_must_match_exactly(past, query):
    assert sessions_found(past, query) == ["phrase"]


@pytest.mark.parametrize("query", ['"peer by the reset"', '"reset by the pee"', '"connections"'])
def test_a_phrase_in_another_order_or_form_does_not_match(past, query):
    assert found(past, query) == []


def test_the_matching_words_are_marked(past):
    (excerpt,) = found(past, "updates saved")
    assert [excerpt["text"][start:end] for start, end in excerpt["marks"]] == ["Update", "Saving"]


def test_a_name_that_is_found_whole_is_marked_without_its_parts(plain):
    talk(plain, "one", "The user calls loadUser")
    (excerpt,) = found(plain, "load_user")
    assert [excerpt["text"][start:end] for start, end in excerpt["marks"]] == ["loadUser"]


def test_an_excerpt_from_the_middle_says_who_is_speaking(plain):
    talk(plain, "one", "Look", filler(20) + " The ledger is off. " + filler(40, "other"))
    assert found(plain, "ledger")[0]["text"].startswith("Agent: …")


@pytest.mark.parametrize(("query", "partial"), [("the cart update", False), ("cart zebra", True)])
def test_a_result_says_whether_it_lacks_some_words(past, query, partial):
    assert found(past, query)[0]["partial"] is partial


def test_a_host_keeps_only_its_sessions(past):
    assert sessions_found(past, "proxy cart", host="codex") == ["code"]


def test_since_leaves_out_what_is_older(past):
    assert sessions_found(past, "proxy cart", since=clock.ago(7 * clock.DAY)) == ["code"]


def test_the_turn_that_asks_does_not_find_itself(past):
    talk(past, "now", "What was ERR_SOCKET_4711?", days_old=0)
    assert sessions_found(past, "ERR_SOCKET_4711", asking=("now", clock.ago(60))) == ["code"]


def test_the_newer_of_two_equal_sessions_comes_first(plain):
    talk(plain, "a-old", "Mend the ledger", days_old=9)
    talk(plain, "b-new", "Mend the ledger", days_old=2)
    assert sessions_found(plain, "ledger") == ["b-new", "a-old"]


def test_the_best_session_gets_three_of_the_first_five(plain):
    talk(plain, "best", *[f"The ledger rounding, part {number}" for number in range(12)])
    for name in ("second", "third", "fourth"):
        talk(plain, name, "The ledger")
    sessions = [excerpt["session"] for excerpt in found(plain, "ledger rounding", limit=5)]
    assert sessions[:3] == ["best"] * 3
    assert len(set(sessions)) == 3


def test_a_hit_runs_on_into_the_answer_that_follows(plain):
    talk(plain, "one", filler(24) + " Why is the ledger off?", "Because of half cents. " + filler(26, "other"))
    (excerpt,) = found(plain, "ledger")
    assert "Because of half cents" in excerpt["text"]
    assert len(excerpt["text"]) <= 1200


def test_a_hit_does_not_run_on_into_the_next_turn(plain):
    talk(plain, "one", "Why is the ledger off?", "Half cents.", "Something else")
    assert found(plain, "ledger")[0]["text"] == "User: Why is the ledger off?\nAgent: Half cents."


def test_what_was_added_since_the_last_search_is_found(past):
    found(past, "cart")
    talk(past, "forms", "Add a zebra")
    assert sessions_found(past, "zebra") == ["forms"]


def test_a_session_that_was_removed_is_no_longer_found(past):
    found(past, "cart")
    sessions.remove(records.of(past), "forms")
    assert found(past, "cart") == []


def test_forgetting_leaves_none_of_its_words_in_any_file(past, tmp_path):
    found(past, "proxy")
    forgetting.forget(Session(past, "code"))
    assert sessions_found(past, "cart") == ["forms"]
    assert not any(b"socket" in path.read_bytes().lower() for path in tmp_path.rglob("*.sqlite*"))


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:5000], lambda data: b""])
def test_a_damaged_index_is_built_again(past, damage):
    indexing.prepare(past)
    path = past.outside(backup.INDEX)
    files.replace(path, damage(files.read_bytes(path)))
    assert sessions_found(past, "cart") == ["forms"]


def test_an_index_of_another_version_is_built_again(past):
    indexing.prepare(past)
    with closing(sqlite3.connect(past.outside(backup.INDEX))) as database:
        database.executescript("DROP TABLE passages; PRAGMA user_version = 99")
    assert sessions_found(past, "cart") == ["forms"]


def test_a_search_works_where_no_index_can_be_written(past):
    os.mkdir(past.outside(backup.INDEX))
    assert sessions_found(past, "cart") == ["forms"]


def test_the_index_is_private(past):
    indexing.prepare(past)
    assert os.stat(past.outside(backup.INDEX)).st_mode & 0o777 == 0o600


def test_half_a_character_does_not_stop_the_index(plain):
    talk(plain, "one", "The ledger \ud83d broke")
    assert sessions_found(plain, "ledger") == ["one"]


def test_an_error_is_shown_with_its_command(plain):
    failure = {"kind": "failure", "ts": "", "text": "make lint", "errors": ["The ledger is off"]}
    replies = [{"kind": "reply", "ts": "", "text": text} for text in ("Let me look.", filler(80, "other"))]
    record(plain, "one", [replies[0], failure, replies[1]])
    assert found(plain, "ledger")[0]["text"].startswith("Failed: make lint\n…The ledger is off")
