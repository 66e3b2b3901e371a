import pytest

from harness.memory.search import search
from harness.memory.store import Memory
from harness.project.paths import Project
from harness.test_bed import scratch
from tests.support import plant

NOTES = {
    "links": ("Magic links broke in mail previews", {}),
    "retry": ("Webhook retries need a key", {"details": "first line\nidempotency matters"}),
    "a": ("The parser is fragile", {"files": ["src/a.py"]}),
    "b": ("The printer is fragile", {"files": ["src/b.py", "lib/a.py"]}),
    "code": ("登录用的验证码五分钟后过期", {}),
    "street": ("Über die Straße", {}),
}


@pytest.fixture(scope="module")
def find():
    with scratch.fresh() as place:
        for number in range(30):
            plant(place, "observation", f"The mail job number {number} is slow", source="manual")
        names = {plant(place, "failure", text, 50, **more): name for name, (text, more) in NOTES.items()}
        place.put(".harness/VERSION", "1")
        place.harness("archive")
        memory = Memory(Project(str(place.project)), 30)
        yield lambda query, deep=True: [names.get(each["id"]) for each in search(memory, query, deep=deep, limit=5)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Why did the magic link break in the mail?", "links"),
        ("mail preview", "links"),
        ("retrying", "retry"),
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


@pytest.mark.parametrize("query", ["summary", "ragile", "manual", "(((", "\\"])
def test_keys_and_the_middles_of_words_do_not_match(find, query):
    assert find(query) == []


def test_only_a_deep_search_reads_the_archive(find):
    assert find("magic", deep=False) == [] and len(find("mail", deep=False)) == 5
