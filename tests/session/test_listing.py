"""`harness sessions`, and what keeps a session in it."""

import time

import pytest

from harness import api
from harness.base import clock
from harness.session import upkeep
from harness.session.lookup import has_changed
from tests.session.past import files_with, imported, listed, past
from tests.support import Agent, age_session, configure


@pytest.fixture
def project(shop, monkeypatch):
    """With three sessions, of 1, 10 and 200 days ago."""
    imported(
        shop,
        past(shop, "claude", "new", branch="fix/vat").prompt("Fix the VAT").edit("src/tax/vat.py").reply("Fixed."),
        past(shop, "codex", "mid", days_old=10).prompt("Round the cart").edit("src/cart.py").reply("Rounded."),
        past(shop, "claude", "old", days_old=200).prompt("Add the zebra cart").edit("src/cart.py").reply("Added."),
    )
    monkeypatch.setenv("HOME", str(shop.home))
    return api.open_project(shop.project)


def ids(project, **wanted):
    return [row["id"] for row in api.sessions(project, **wanted)]


def start_at(project, monkeypatch, days_from_now):
    moment = time.time() + days_from_now * clock.DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: moment)
        upkeep.prune_daily(project)


def test_each_filter_narrows_the_list(shop, project):
    assert ids(project) == ["new", "mid", "old"]
    assert ids(project, since="30 days") == ["new", "mid"]
    assert ids(project, file="src/cart.py") == ["mid", "old"]
    assert ids(project, branch="fix/vat") == ["new"]
    assert ids(project, host="codex") == ["mid"]
    assert listed(shop, "--host", "claude", "--file", "src/cart.py", "--limit", "1", "--since", "2001-01-01") == ["old"]


@pytest.mark.parametrize("path", ["src/tax/vat.py", "./src/tax/vat.py", "vat.py", "src/tax/", "src/**/*.py"])
def test_a_file_is_named_by_path_name_folder_or_glob(path):
    assert has_changed({"files": ["src/tax/vat.py"]}, path)


@pytest.mark.parametrize("path", ["at.py", "src/ta", "tax/vat.py", "src/*.js"])
def test_a_part_of_a_name_is_another_file(path):
    assert not has_changed({"files": ["src/tax/vat.py"]}, path)


def test_the_first_of_sixty_edited_files_is_found(shop):
    log = past(shop, "claude", "wide").prompt("Rename the field everywhere")
    for number in range(60):
        log.edit(f"src/m{number}.py")
    imported(shop, log)
    assert listed(shop, "--file", "src/m0.py") == ["wide"]


def test_tokens_are_split(agent):
    agent.prompt("Fix the VAT")
    agent.stop(tokens=5000)
    [row] = agent.place.json("sessions")
    assert row["tokens_input"] + row["tokens_cache"] + row["tokens_output"] == row["tokens"] > 0


def test_a_row_follows_a_transcript_that_grew_without_a_hook(shop):
    agent = Agent(shop)
    agent.prompt("Fix the VAT")
    agent.stop()
    shop.harness("sessions")
    agent.log.edit("src/vat.py")
    assert listed(shop, "--file", "src/vat.py") == [agent.id]


def test_a_session_that_only_hooks_saw_outlives_git_clean(agent):
    agent.prompt("Fix the VAT rate")
    agent.stop("It is 19% now.")
    agent.log.path.unlink()
    agent.place.git("clean", "-fdx")
    told = agent.place.json("show", agent.id[-8:])
    assert told["title"] == "Fix the VAT rate"
    assert told["scratchpad"]["last"] == ['Answered: "It is 19% now."']


def test_a_start_after_an_import_removes_nothing(shop, project):
    Agent(shop).start()
    assert len(shop.json("audit", "--session", "old")) == 1


def test_a_start_with_a_wrong_clock_removes_nothing(shop, project, monkeypatch):
    configure(shop, "history_days=365")
    start_at(project, monkeypatch, 5000)
    start_at(project, monkeypatch, 0)
    assert ids(project) == ["new", "mid", "old"]


def test_the_story_outlives_the_working_folder(project, monkeypatch):
    start_at(project, monkeypatch, 100)
    start_at(project, monkeypatch, 102)
    assert not api.Session(project, "old").exists
    assert api.story(project, None, "old")["prompts"][0]["answer"] == "Added."


def test_history_days_removes_older_sessions_at_the_next_start(shop, project):
    Agent(shop).start()
    configure(shop, "history_days=30")
    Agent(shop).start()
    assert [each for each in ids(project) if len(each) == 3] == ["new", "mid"]
    assert [path for path in files_with(shop, "zebra") if path.startswith(str(shop.home))] == []


def test_with_history_off_show_still_tells_the_prompts_until_the_session_has_long_been_idle(shop):
    configure(shop, 'disable=["history"]')
    agent = Agent(shop)
    agent.prompt("Fix the zebra rate")
    agent.stop()
    assert shop.json("show", agent.id)["prompts"][0]["text"] == "Fix the zebra rate"
    age_session(shop, agent.id, 100 * clock.DAY)
    upkeep.prune_daily(api.open_project(shop.project))
    assert [path for path in files_with(shop, "zebra") if path.startswith(str(shop.home))] == []


def test_uninstall_keeps_history(shop, project):
    shop.harness("uninstall")
    assert api.story(project, None, "old")["prompts"][0]["answer"] == "Added."


def test_purge_leaves_no_history(shop, project):
    shop.harness("uninstall", "--purge")
    assert files_with(shop, "zebra") == []


@pytest.mark.parametrize(
    ("slot", "said"),
    [("history_days=30", "for 30 days"), ("history_days=0", "until you"), ('disable=["history"]', "History is off")],
)
def test_init_says_what_is_kept(shop, slot, said):
    assert said in configure(shop, slot)


def test_a_session_keeps_its_counts_when_it_starts_again_with_a_new_transcript(shop, project):
    before = api.sessions(project, limit=1)[0]
    again = past(shop, "claude", "new", days_old=0)
    assert api.sessions(project, limit=1)[0]["tokens"] == before["tokens"] > 0
    for lives in (2, 3):
        again.prompt("Fix the VAT").edit("src/tax/vat.py").reply("Fixed.")
        now = api.sessions(project, limit=1)[0]
        assert (now["tokens"], now["calls"]) == (lives * before["tokens"], lives * before["calls"])
    assert now["started"] == before["started"]


def test_a_session_is_found_by_a_branch_that_it_has_left(shop, project):
    log = past(shop, "claude", "moved", branch="fix/tax").prompt("Fix the tax").edit("src/tax.py").reply("Fixed.")
    log.branch = "main"
    imported(shop, log.prompt("Is it merged?").reply("Yes."))
    assert ids(project, branch="fix/tax") == ["moved"]
