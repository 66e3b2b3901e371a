"""`harness forget --session`."""

import pytest

from tests.session.past import files_with, imported, listed, past
from tests.support import Agent, keep_only_story, refusal_of, rejected

STORES = ("/.git/", "/metrics/", "/record.sqlite", "/record-backup.sqlite", "/index.sqlite", "snapshots.jsonl")
TASK = "Move the zebra invoices to the new ledger, and keep tlater numbers and dates as the accountant has them today"


def work_on_zebras(agent):
    agent.start()
    agent.prompt(TASK)
    agent.before_shell("deploy zebra")
    agent.log.shell("zebra deploy", outcome="refused")
    agent.log.edit("src/zebra.py")
    agent.harness("scratchpad", "--next", "Check the zebra totals")
    agent.harness("log", "tdd", "--phase", "red", "--status", "pass", "--message", "zebra is red")
    agent.stop("The zebra invoices are moved.")
    agent.fire("pre-compact")
    agent.fire("session-end")


def carry_on(later):
    """Return what the session was told at its start."""
    told = later.start()
    later.prompt("continue")
    later.log.edit("src/ledger.py")
    later.stop("Carried on.")
    later.prompt("and test it too")
    later.stop("Tested.")
    later.fire("pre-compact")
    return told


def test_no_file_holds_a_word_of_it_afterwards(agent):
    shop = agent.place
    work_on_zebras(agent)
    shop.harness("grade", agent.id)
    shop.harness("recall", "--deep", "invoices")
    later = Agent(shop)
    assert TASK in carry_on(later)
    holders = " ".join(files_with(shop, "zebra"))
    assert [store for store in STORES if store not in holders] == []
    shop.harness("forget", "--session", agent.id[:8])
    assert files_with(shop, "zebra") == []
    assert listed(shop) == [later.id]


def test_it_reaches_later_sessions_at_second_hand(shop):
    agent = Agent(shop)
    work_on_zebras(agent)
    second, third = Agent(shop), Agent(shop)
    carry_on(second)
    carry_on(third)
    keep_only_story(shop, second.id)
    shop.git("clean", "-fdx")
    shop.harness("forget", "--session", agent.id)
    assert files_with(shop, "zebra") == []


@pytest.mark.parametrize("prompt", ["go on", "continue"])
def test_it_reaches_the_title_of_a_session_that_only_went_on(shop, prompt):
    agent, later = Agent(shop), Agent(shop)
    for each, text in ((agent, "Buy the zebra company quietly"), (later, prompt)):
        each.start()
        each.prompt(text)
        each.log.edit("src/ledger.py")
        each.stop()
        each.fire("session-end")
    shop.harness("forget", "--session", agent.id)
    assert files_with(shop, "zebra") == []


def test_an_archived_snapshot_goes_and_other_sessions_stay_as_they_were(shop):
    gone = past(shop, "claude", "gone", days_old=80).prompt(TASK).edit("src/a.py").reply("Moved.")
    stays = past(shop, "claude", "stays", days_old=80).prompt("Move the other invoices").edit("b.py").reply("Moved.")
    imported(shop, gone, stays)
    shop.harness("archive")
    before = shop.json("show", "stays")
    assert shop.json("forget", "--session", "gone")["snapshots"] == 1
    assert files_with(shop, "zebra") == []
    assert shop.json("show", "stays") == before
    assert "SS-" in shop.harness("recall", "--deep", "other invoices")


def test_an_import_does_not_bring_it_back_even_after_git_clean(shop):
    log = past(shop, "codex", "gone").prompt(TASK).edit("src/a.py").reply("Moved.")
    imported(shop, log)
    shop.harness("forget", "--session", "gone")
    shop.git("clean", "-fdx")
    assert imported(shop, log)["sessions"] == 0
    assert files_with(shop, "zebra") == []


def test_a_session_that_goes_on_is_not_read_again(shop):
    agent = Agent(shop)
    agent.prompt(TASK)
    agent.stop()
    shop.harness("forget", "--session", agent.id)
    agent.start("resume")
    agent.prompt("Now the cart")
    agent.stop()
    assert files_with(shop, "zebra") == []
    assert listed(shop) == []


def test_a_note_that_it_saved_stays_and_is_named(shop):
    agent = Agent(shop)
    agent.prompt(TASK)
    note = agent.json("remember", "Prices are cents", "--kind", "decision")
    assert note["id"] in shop.harness("forget", "--session", agent.id)
    assert "Prices are cents" in shop.harness("recall")


def test_an_agent_must_ask_first(shop):
    reply = Agent(shop, "claude").before_shell("harness forget --session=abc")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_where_a_hook_cannot_ask_it_is_refused_unless_the_host_will(shop):
    assert refusal_of(Agent(shop, "codex").before_shell("true && harness forget --session abc"))


@pytest.mark.parametrize("arguments", [[], ["DEC-1", "--session", "abc"]])
def test_it_takes_either_an_entry_or_a_session(shop, arguments):
    assert "--session" in rejected(shop, "forget", *arguments, code=2)


def test_a_note_is_retired_by_the_end_of_its_id(shop):
    note = shop.json("remember", "Staging resets on Mondays")
    assert shop.json("forget", f"[{note['id'][-6:].upper()}]")["id"] == note["id"]
