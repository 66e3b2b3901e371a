import pytest

from harness.base import clock, jsonl
from harness.memory import places, writer
from harness.memory.search import search
from harness.project import Project
from harness.test_bed import scratch
from tests.memory.support import ARCHIVE, LONG_AGO, headlines, put_rows, read
from tests.support import plant

NOTES = {
    "links": ("Magic links broke in mail previews", {}),
    "retry": ("Webhook retries need a key", {"details": "first line\nidempotency matters"}),
    "a": ("The parser is fragile", {"files": ["src/a.py"]}),
    "b": ("The printer is fragile", {"files": ["src/b.py", "lib/a.py"]}),
    "code": ("登录用的验证码五分钟后过期", {}),
    "forms": ("Update after Saving the capability", {}),
    "street": ("Über die Straße", {}),
}


@pytest.fixture(scope="module")
def find():
    with scratch.fresh() as place:
        for number in range(30):
            plant(place, "observation", f"The mail job number {number} is slow", source="manual")
        names = {}
        for name, (text, fields) in NOTES.items():
            names[plant(place, "failure", text, 50, **fields)] = name
        project = Project(str(place.project))
        writer.archive_due(read(project))

        def names_found(query, deep=True):
            return [names.get(entry["id"]) for entry in search(read(project), query, deep=deep, limit=5)]

        yield names_found


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Why did the magic link break in the mail?", "links"),
        ("mail preview", "links"),
        ("retrying", "retry"),
        ("updated", "forms"),
        ("save", "forms"),
        ("capable", "forms"),
        ("idempotent zebra idempotency", "retry"),
        ("src/a.py", "a"),
        ("What do we know about `src/b.py`?", "b"),
        ("验证", "code"),
        ("为什么会过期呢", "code"),
        ("über", "street"),
    ],
)
def test_the_best_match_comes_first(find, query, best):
    assert find(query)[0] == best


@pytest.mark.parametrize("query", ["summary", "ragile", "manual", "observation", "fail", "obs", "(((", "\\"])
def test_keys_and_the_middles_of_words_do_not_match(find, query):
    assert find(query) == []


def test_only_a_deep_search_reads_the_archive(find):
    assert find("magic", deep=False) == []


def test_a_search_stops_at_its_limit(find):
    assert len(find("mail", deep=False)) == 5


def test_an_empty_memory_finds_nothing(project):
    assert search(read(project), "mail", deep=True, limit=5) == []


def test_the_newer_of_two_equal_matches_comes_first(bare, project):
    plant(bare, "observation", "Mail one", 2)
    plant(bare, "observation", "Mail two", 1)
    assert headlines(search(read(project), "mail", deep=False, limit=5)) == ["Mail two", "Mail one"]


def test_chinese_that_another_tool_escaped_is_found(bare, project):
    put_rows(bare, ARCHIVE, {"ts": LONG_AGO, "summary": "验证码"})
    assert headlines(search(read(project), "验证", deep=True, limit=5)) == ["验证码"]


def test_a_torn_line_of_the_archive_is_no_result(bare, project):
    bare.put(ARCHIVE, '{"summary": "Mail is torn\n{"summary": "Mail is whole"}')
    assert headlines(search(read(project), "mail", deep=True, limit=5)) == ["Mail is whole"]


def test_a_retired_entry_is_found_and_marked(bare, project):
    entry_id = plant(bare, "observation", "Use an abacus")
    writer.forget(read(project), entry_id)
    (found,) = search(read(project), "abacus", deep=False, limit=5)
    assert found["retired"]


def test_a_plentiful_word_still_counts_for_an_old_note_that_a_rare_one_found(bare, project):
    plenty = [{"ts": clock.now(), "summary": f"Mail {number}"} for number in range(2100)]
    jsonl.append(places.recall_files(project)[0], plenty)
    put_rows(bare, ARCHIVE, {"ts": LONG_AGO, "summary": "Zebra fish"}, {"ts": LONG_AGO, "summary": "Zebra mail"})
    assert headlines(search(read(project), "zebra mail", deep=True, limit=2)) == ["Zebra mail", "Zebra fish"]
