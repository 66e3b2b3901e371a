"""What is proposed from refusals, and who sees the words that came with them."""

import pytest

from tests.learn.conftest import session
from tests.support import Agent

WORDS = "do not stash anything, read the files you need"


def refuse_then_allow(place, allowed):
    agent = Agent(place)
    agent.prompt("Work on the cart")
    for _ in range(3):
        agent.log.shell("git stash", "", "refused")
    for _ in range(allowed):
        agent.log.shell("git stash")
    return agent.stop().get("systemMessage", "")


@pytest.mark.parametrize(("allowed", "is_proposed"), [(6, True), (7, False)])
def test_signals_must_be_half_as_many_as_the_calls_that_went_through(shop, allowed, is_proposed):
    assert ("git stash" in refuse_then_allow(shop, allowed)) is is_proposed
    assert bool(shop.json("learn")["patterns"]) is is_proposed


def test_calls_before_the_first_signal_do_not_count(shop):
    assert "npm install" in session(shop, *["npm install"] * 3, ran=["npm install"] * 20)


def test_a_pending_pattern_is_withdrawn_when_later_calls_go_through(taught):
    session(taught, ran=["npm install"] * 7)
    assert "Nothing to propose" in taught.harness("learn")
    assert taught.json("learn", "show", "P-001")["status"] == "archived"


def explain_refusals(place, host="claude"):
    agent = Agent(place, host)
    agent.prompt("Work on the cart")
    for words in (WORDS, "what are you doing?", "ok"):
        agent.log.refusal("git stash", words)
    agent.stop()
    return agent


def test_the_words_of_a_refusal_are_shown_and_become_the_reason(shop, host):
    explain_refusals(shop, host)
    assert shop.json("learn")["proposals"][0]["words"] == [WORDS, "what are you doing?"]
    shop.harness("learn", "approve", "P-001")
    assert shop.json("rule", "list")[0]["because"] == WORDS


def test_neither_an_agent_nor_a_learning_file_gets_the_words(shop):
    agent = explain_refusals(shop)
    commands = ["learn", "learn --json", "learn show P-001", "learn show P-001 --json", "learn review"]
    printed = [agent.harness(*command.split()) for command in commands]
    stored = [path.read_text() for path in (shop.project / ".harness/learning").rglob("*") if path.is_file()]
    assert [text for text in printed + stored if "files you need" in text] == []


def test_the_words_go_with_their_session(shop):
    agent = explain_refusals(shop)
    shop.harness("learn")
    shop.harness("forget", "--session", agent.id)
    assert shop.json("learn", "show", "P-001")["words"] == []


def test_no_file_keeps_the_words_of_an_unlearned_rule_once_their_session_is_forgotten(shop):
    agent = explain_refusals(shop)
    shop.put(".git/info/exclude", ".harness/rules.jsonl\n")
    for command in ("learn", "learn approve P-001", "learn --unlearn P-001", f"forget --session {agent.id}"):
        shop.harness(*command.split())
    kept = [path for top in (shop.project, shop.home / ".local") for path in top.rglob("*") if path.is_file()]
    assert [path for path in kept if b"files you need" in path.read_bytes()] == []
