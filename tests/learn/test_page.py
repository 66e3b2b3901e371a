"""What the page says of a pattern."""

import re

from harness.project import Project
from tests.learn.conftest import session
from tests.support import Agent, configure
from tests.web.support import signed_in


def page(place, path="/patterns"):
    return signed_in(Project(str(place.project))).get(path).text


def state(place):
    return re.findall(r'<span class="badge state">(.*?)</span>', page(place))[-1]


def test_it_says_what_approving_would_change(taught):
    assert "Remind the agent whenever it is about to run <code>npm install</code>." in page(taught)
    assert "adds it to <code>.harness/rules.jsonl</code>" in page(taught)
    assert "<code>harness learn approve P-001</code>" in page(taught)


def test_it_counts_the_corrections_before_and_since_the_approval(applied):
    session(applied, "npm install")
    assert "3 before it was approved, 1 since" in page(applied)


def test_it_counts_the_calls_that_went_through_since_learn_ran(taught):
    session(taught, ran=["npm i left-pad"])
    taught.harness("learn")
    session(taught, ran=["npm install", "npm test"])
    assert "2 such calls went through" in page(taught)


def test_a_rejected_pattern_says_so(taught):
    taught.harness("learn", "reject", "P-001")
    assert state(taught) == "rejected"


def test_a_rule_is_in_force_until_it_is_removed(applied):
    assert state(applied) == "applied, in force"
    applied.harness("rule", "remove", applied.json("rule", "list")[0]["id"])
    assert state(applied) == "removed"


def test_a_rule_is_not_in_force_while_harness_is_paused_or_rules_are_off(applied):
    applied.harness("pause")
    assert "not in force while harness is paused" in state(applied)
    applied.harness("resume")
    configure(applied, 'disable=["rules"]')
    assert "not in force while the slot" in state(applied)


def test_an_edited_instruction_is_shown_as_it_reads_now(shop):
    for task in ("Add coupons", "Fix the tax", "Show the stock"):
        agent = Agent(shop)
        agent.prompt(f"{task} and make atomic commits")
        agent.stop()
    shop.harness("learn")
    assert "approve P-001 --as" in page(shop)
    shop.harness("learn", "approve", "P-001")
    assert state(shop) == "applied, in force"
    shop.harness("notes", "edit", shop.json("notes", "--always")[0]["id"], "One commit for each step")
    assert state(shop) == "applied, and now in force in other words"
    assert "One commit for each step" in page(shop)


def test_a_pattern_has_its_effect_its_calls_the_way_to_reject_it_and_then_its_commit(taught):
    shown = page(taught, "/patterns/P-001")
    assert "a reminder" in shown
    assert "<code>npm install left-pad</code>" in shown
    assert shown.count("you refused it") == 3
    assert "harness learn reject P-001" in shown
    taught.harness("learn", "approve", "P-001")
    assert taught.git("rev-parse", "HEAD")[:7] in page(taught)


def test_a_rule_of_another_branch_is_not_in_force(applied):
    applied.git("switch", "--quiet", "-c", "before", "HEAD~1")
    assert state(applied) == "on another branch, not in force here"


def test_the_persons_words_stay_text(shop):
    session(shop, *["git stash"] * 2)
    agent = Agent(shop)
    agent.prompt("Work on the cart")
    agent.log.refusal("git stash", "don't stash, read the files <b>first")
    agent.stop()
    shop.harness("learn")
    assert "read the files &lt;b&gt;first" in page(shop)


def test_a_rule_that_was_removed_after_a_squash_is_removed(applied):
    applied.git("commit", "--amend", "--message", "Squashed")
    applied.harness("rule", "remove", applied.json("rule", "list")[0]["id"])
    assert state(applied) == "removed"
