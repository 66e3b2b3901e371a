"""From what a person keeps saying to a standing instruction, or a check before each push."""

import pytest

from harness.test_bed import transcripts
from harness.test_bed.builder import new_id
from tests.support import Agent, refusal_of, rejected

PROMPTS = ["Add coupons, make atomic commits", "ok, can you do atomic commits?", "Fix the tax and make atomic commits"]


def begin(place, **options):
    name = new_id()
    return transcripts.begin("claude", place.folder / f"{name}.jsonl", name, place.project, **options)


def bring_in(place, logs):
    place.harness("import", *(str(log.reply("Done.").path) for log in logs))


def proposals(place):
    return [row["proposal"] for row in place.json("learn")["proposals"]]


@pytest.fixture
def repeated(shop):
    bring_in(shop, [begin(shop).prompt(text) for text in PROMPTS])
    shop.harness("learn")
    return shop


def test_an_instruction_of_three_sessions_is_proposed_in_plain_words(repeated):
    shown = repeated.harness("learn")
    assert shown.startswith('P-001  Give every session a standing instruction: "Make atomic commits".')
    assert "You asked for this in 3 sessions" in shown


def test_repeats_within_two_sessions_and_a_scripts_prompts_are_too_few(shop):
    logs = [begin(shop).prompt(PROMPTS[0]).prompt(PROMPTS[1]) for _ in range(2)]
    bring_in(shop, [*logs, begin(shop, headless=True).prompt(PROMPTS[0])])
    assert proposals(shop) == []


def test_a_ban_on_what_is_more_often_asked_for_is_not_proposed(shop):
    bring_in(shop, [begin(shop).prompt(text) for text in ["Fix it, don't commit"] * 3 + ["commit"] * 4])
    assert proposals(shop) == []


def test_the_reason_of_a_proposed_rule_is_not_proposed_again(shop):
    bring_in(shop, [begin(shop).prompt("Work").refusal("npm install", "don't use npm") for _ in range(3)])
    assert proposals(shop) == ["Remind the agent whenever it is about to run `npm install`."]


def test_before_approval_no_agent_and_no_file_of_learning_has_the_words(repeated):
    agent = Agent(repeated)
    printed = [agent.harness(*command.split()) for command in ("learn", "learn --json", "learn show P-001")]
    files = [path.read_text() for path in (repeated.project / ".harness/learning").rglob("*") if path.is_file()]
    assert [text for text in printed + files if "atomic" in text] == []


def test_an_approved_instruction_is_committed_and_given_until_it_is_unlearned(repeated):
    repeated.harness("learn", "approve", "P-001")
    assert "Make atomic commits" in repeated.git("show", "HEAD")
    assert "Make atomic commits" in Agent(repeated).start()
    repeated.harness("learn", "--unlearn", "P-001")
    assert "Make atomic commits" not in Agent(repeated).start()
    assert repeated.git("status", "--porcelain") == ""


def test_an_instruction_can_be_reworded_on_approval(repeated):
    repeated.harness("learn", "approve", "P-001", "--as", "One commit for each step")
    assert "One commit for each step" in Agent(repeated).start()


def test_a_rule_cannot_be_reworded(taught):
    assert "--because" in rejected(taught, "learn", "approve", "P-001", "--as", "x", code=2)


def test_what_already_stands_is_not_proposed(repeated):
    repeated.harness("remember", "--always", "Always make atomic commits")
    assert proposals(repeated) == []


@pytest.mark.parametrize("report", ["lint is failing again", "CI is red"])
def test_a_check_that_keeps_failing_after_a_push_becomes_required(shop, report):
    logs = [begin(shop).prompt("Ship the cart").shell("git push").prompt(report) for _ in range(3)]
    bring_in(shop, [log.shell("make lint", "a.py:1:1: E501 line too long", "failed") for log in logs])
    assert proposals(shop) == ["Require `make lint` to have passed before `git push`."]
    shop.harness("learn", "approve", "P-001")
    agent = Agent(shop)
    agent.prompt("Change the cart")
    agent.log.edit("src/cart.py")
    assert "make lint" in refusal_of(agent.before_shell("git push"))


def test_a_failure_that_follows_no_push_requires_nothing(shop):
    bring_in(shop, [begin(shop).prompt("lint is failing").shell("make lint") for _ in range(3)])
    assert proposals(shop) == []


def test_an_unlearned_instruction_stays_out_after_a_merge_with_a_branch_that_adds_one(repeated):
    repeated.harness("learn", "approve", "P-001")
    repeated.git("switch", "--quiet", "-c", "other")
    repeated.harness("remember", "--always", "Answer briefly")
    repeated.commit("Add an instruction")
    repeated.git("switch", "--quiet", "-")
    repeated.harness("learn", "--unlearn", "P-001")
    repeated.git("merge", "--no-edit", "other")
    assert [note["summary"] for note in repeated.json("notes", "--always")] == ["Answer briefly"]
