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


TASKS = ["Build the coupon form", "Round the tax to cents", "Show the stock of each item"]


def after_work(place, text, then=lambda log: log.edit("tests/test_cart.py")):
    """In each session the agent edits a file for a task, and the person follows up with the text."""
    bring_in(place, [then(begin(place).prompt(task).edit("src/cart.py").reply("Done.").prompt(text)) for task in TASKS])


@pytest.mark.parametrize(
    ("rider", "wanted"),
    [
        ("Bitte erklär mir zuerst deinen Plan.", "Bitte erklär mir zuerst deinen Plan"),
        ("改代码之前先和我商量。", "改代码之前先和我商量"),
        ("Use pnpm.", "Use pnpm"),
        ("Ask a helper (the quick one, in the foreground).", "Ask a helper (the quick one, in the foreground)"),
        ("Plan briefly, then write the code.", "Plan briefly, then write the code"),
        ("Commit, and update the release notes.", "Update the release notes"),
    ],
)
def test_what_rides_on_several_tasks_is_proposed_in_any_language(shop, rider, wanted):
    bring_in(shop, [begin(shop).prompt(f"{task}. {rider}") for task in TASKS])
    assert proposals(shop) == [f'Give every session a standing instruction: "{wanted}".']


def test_a_question_that_keeps_following_the_work_becomes_the_agents_own(shop):
    after_work(shop, "should this be in the docs?")
    assert "Reword:   harness learn approve P-001 --as TEXT" in shop.harness("learn")
    shop.harness("learn", "approve", "P-001")
    assert "Before you finish, ask yourself: should this be in the docs?" in Agent(shop).start()


@pytest.mark.parametrize(
    ("order", "command"),
    [
        ("go on", "ls"),
        ("yes, go ahead please", "ls"),
        ("mach weiter", "ls"),
        ("haz un commit de todo", "git commit -am x"),
        ("create a draft PR", "gh pr create --draft"),
        ("/review the open changes", "ls"),
        ("now do the same for ticket 12", "ls"),
        ("Found by the bot:\nHigh Severity", "ls"),
        ("leave the styles alone for now", "ls"),
    ],
)
def test_a_one_off_order_is_not_proposed(shop, order, command):
    after_work(shop, order, lambda log: log.shell(command))
    assert proposals(shop) == []


def test_what_opens_a_session_or_sets_the_work_going_is_a_task(shop):
    logs = [begin(shop).prompt("Review the open branch").reply("A plan.") for _ in range(3)]
    bring_in(shop, [log.prompt("dann setz das so um").edit("src/cart.py") for log in logs])
    assert proposals(shop) == []


def test_remarks_on_one_topic_are_no_instruction(shop):
    remarks = ["the price cache", "no price cache", "about our price cache"]
    bring_in(shop, [begin(shop).prompt(f"{task}, {remark}") for task, remark in zip(TASKS, remarks, strict=True)])
    assert proposals(shop) == []


def test_a_pattern_keeps_its_id_when_its_first_session_is_forgotten(shop):
    logs = [begin(shop).prompt(text) for text in ["Add refunds, make small atomic commits", *PROMPTS]]
    bring_in(shop, logs)
    shop.harness("learn")
    shop.harness("forget", "--session", logs[0].session)
    assert [row["id"] for row in shop.json("learn")["proposals"]] == ["P-001"]


def test_repeats_within_two_sessions_and_a_scripts_prompts_are_too_few(shop):
    logs = [begin(shop).prompt(PROMPTS[0]).prompt(PROMPTS[1]) for _ in range(2)]
    bring_in(shop, [*logs, begin(shop, headless=True).prompt(PROMPTS[0])])
    assert proposals(shop) == []


def test_a_ban_on_what_is_more_often_asked_for_is_not_proposed(shop):
    bring_in(
        shop, [begin(shop).prompt(text) for text in ["Fix the cart, don't squash commits"] * 3 + ["squash commits"] * 4]
    )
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
