"""The objective and the title, on small made-up sessions."""

import json
import re

import pytest

from harness.base import tokens_at_most
from harness.session import scratchpad
from harness.test_bed.script import say, shell
from tests.session.pads import begin, pad_of, title_of
from tests.support import Agent

TASK = "Add partial refunds to the cart"
COMMIT = ("git commit -m 'Split payments by line'", "")
PULL_REQUEST = ("gh pr create --title 'Refund single items' --body Done", "https://example.invalid/shop/pull/7")
PLAN = "# Plan: Refund by line item\n\n## Steps\n" + "".join(f"{at}. Move table {at} over.\n" for at in range(1, 90))


@pytest.fixture
def log(tmp_path, host):
    return begin(host, tmp_path)


@pytest.fixture
def working(log):
    return log.prompt(TASK).edit("src/refunds.py").reply("Refunds work.")


def objective(log):
    return pad_of(log)["objective"]


@pytest.mark.parametrize("prompt", ["Make the gallery load faster", "Agora corrija o login", "修复登录页面的验证码"])
def test_the_newest_prompt_leads_in_any_language(working, prompt):
    assert objective(working.prompt(prompt).reply("Done.")) == [f'Last asked: "{prompt}"', f'Before that: "{TASK}"']


def test_the_opening_prompt_comes_last_after_the_names(working):
    for number in range(30):
        working.prompt(f"Now do part {number}").reply("Done.")
    assert objective(working.shell(*COMMIT)) == [
        'Last asked: "Now do part 29"',
        *(f'Before that: "Now do part {number}"' for number in (28, 27, 26)),
        'Commit: "Split payments by line"',
        f'Earlier: "{TASK}"',
    ]


def test_no_run_of_short_prompts_buries_a_request(working):
    working.prompt("Make the gallery load faster")
    for _ in range(40):
        working.prompt("continue").edit("web/gallery.ts")
    assert objective(working)[:2] == ['Last asked: "continue"', 'Before that: "Make the gallery load faster"']


def test_the_newest_is_whole_while_anything_else_can_give_way(working):
    prompt = " ".join(f"Rule {number} says that a refund keeps its currency." for number in range(25))
    text = scratchpad.render(pad_of(working.prompt(prompt).reply("It is done, at some length. " * 40)))
    assert prompt in text
    assert tokens_at_most(text) <= 500


def test_of_a_pasted_log_only_the_ends_are_kept(log):
    pasted = "".join(f"src/tax.ts:{line}:1: error TS2304: Cannot find name.\n" for line in range(60))
    (line,) = objective(log.prompt(f"The build broke:\n{pasted}Keep the API as it is.\n{pasted}Thanks"))
    assert "Keep the API as it is." in line
    assert line.count("TS2304") == 2


@pytest.mark.parametrize(
    ("answer", "prompt", "relation"),
    [
        ("It works. Shall I lock the row?", "yes", 'in answer to "Shall I lock the row?"'),
        ("好了。要加行锁吗？", "好的", 'in answer to "要加行锁吗？"'),
        ("Two ways:\n1. Lock the row\n2. Retry it\n\nWhich one?", "2", 'in answer to "2. Retry it"'),
        ("Duas formas:\nA) Travar\nB) Repetir\n\nQual?", "opção b", 'in answer to "B) Repetir"'),
        ("It works. I can lock the row too.", "go on", 'after "I can lock the row too."'),
    ],
)
def test_a_short_answer_comes_with_what_it_answers(working, answer, prompt, relation):
    assert objective(working.reply(answer).prompt(prompt))[0] == f'Last asked: "{prompt}" {relation}'


@pytest.mark.not_on("codex", reason="its question tool is not read")
def test_so_does_a_choice_in_the_hosts_dialog(working):
    working.prompt("Close the race too").question("Which way?", ["Lock", "Retry"], "Retry")
    assert objective(working)[0] == 'Last asked: "Retry" in answer to "Which way? (Lock / Retry)"'


def test_a_hosts_record_of_a_task_is_no_prompt(tmp_path):
    record = json.dumps({"task_id": "b1", "description": "Build", "task_type": "local_bash"}, separators=(",", ":"))
    log = begin("claude", tmp_path).prompt(TASK).queued(record)
    assert objective(log) == [f'Last asked: "{TASK}"']
    assert record in objective(log.prompt(f"{record} is what I see"))[0]


def test_the_works_names(tmp_path, host):
    log = begin(host, tmp_path, branch="feat/refunds").prompt(TASK).plan(PLAN).shell(*COMMIT).shell(*PULL_REQUEST)
    assert objective(log)[1:] == [
        'Plan: "Refund by line item", in full with `harness recall PLAN-s`',
        'Pull request: "Refund single items" #7',
        'Commit: "Split payments by line"',
        "Branch: feat/refunds",
    ]


def test_the_names_that_the_person_and_the_host_gave(tmp_path):
    log = begin("claude", tmp_path).prompt(TASK).reply("Done.").name("issue-7").recap("Refunds work for one item.")
    log.row({"type": "pr-link", "sessionId": "s", "prNumber": 9, "prUrl": "https://example.invalid/shop/pull/9"})
    names = ["Pull request: #9", 'Title: "issue-7"', 'The host\'s recap: "Refunds work for one item."']
    assert objective(log)[1:] == names
    assert "recap" not in str(objective(log.prompt("Cover vouchers too").prompt("And the fees too")))


def test_an_old_name_is_dated(working):
    working.shell(*COMMIT)
    for number in range(6):
        working.prompt(f"Now do part {number}")
    assert 'Commit (6 prompts ago): "Split payments by line"' in objective(working)


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("git commit --amend -m 'Split by item'", "Split by item"),
        ("git reset --soft HEAD~1 && git commit -m 'Split by item'", "Split by item"),
        ("git commit --amend --no-edit", "Split payments by line"),
    ],
)
def test_a_commit_that_was_replaced_is_gone(working, command, title):
    assert objective(working.shell(*COMMIT).shell(command, f"[main 2b3c4d5] {title}"))[1:] == [f'Commit: "{title}"']


@pytest.mark.parametrize("command", ["git checkout main", "git switch -q main"])
def test_a_branch_that_was_left_is_gone_with_its_commits(working, command):
    working.shell("git checkout -b feat/refunds").shell(*COMMIT).shell("git checkout src/cart.py")
    assert objective(working)[1:] == ['Commit: "Split payments by line"', "Branch: feat/refunds"]
    assert objective(working.shell(command))[1:] == []


def test_a_commit_in_a_throwaway_repository_names_nothing(working):
    working.shell("cd /tmp/try && git init && git commit -m 'Initial commit'", "[main 1a2b3c4] Initial commit")
    assert objective(working)[1:] == []


def test_the_next_session_can_fetch_the_whole_plan(shop, host):
    planner = Agent(shop, host)
    planner.prompt(TASK)
    planner.log.plan(PLAN)
    planner.stop()
    later = Agent(shop, "codex")
    (plan_id,) = re.findall(r"harness recall (PLAN-\w+)", later.start())
    fetched = later.harness("recall", plan_id)
    assert all(step in fetched for step in PLAN.splitlines())


def test_a_plan_survives_the_hosts_compaction(stage):
    host = stage.install()
    script = [shell("true"), shell("true", tokens=host.setups[0].point + 3000), *[shell("true")] * 3, say("Done.")]
    run = host.run(f"Implement the following plan:\n\n{PLAN}", script, unrestricted=True)
    assert run.compacted_before
    plan_id = re.findall(r"harness recall (PLAN-\w+)", run.seen())[-1]
    fetching = host.run("Go on", [shell(f"{host.harness} recall {plan_id}"), say("Read.")])
    assert "89. Move table 89 over." in fetching.seen()


def test_each_better_name_takes_over_the_title(tmp_path):
    log = begin("claude", tmp_path).prompt(TASK)
    titles = [
        title_of(log),
        title_of(log.shell(*COMMIT)),
        title_of(log.title("Cart refunds")),
        title_of(log.plan(PLAN)),
        title_of(log.shell(*PULL_REQUEST)),
        title_of(log.name("issue-7")),
    ]
    assert titles == [
        TASK,
        "Split payments by line",
        "Cart refunds",
        "Refund by line item",
        "Refund single items",
        "issue-7",
    ]


@pytest.mark.parametrize(
    "prompts",
    [
        ["hi", TASK, "commit it and push"],
        [f"src/tax.ts:4:1: error TS2304: Cannot find name.\n    at tax (src/tax.ts:4:1)\n{TASK}"],
        ["```\nthe build has gone wrong\n```", TASK],
    ],
)
def test_no_greeting_log_or_later_chore_is_the_title(log, prompts):
    for prompt in prompts:
        log.prompt(prompt).reply("Done.")
    assert title_of(log) == TASK


def test_a_title_in_chinese_fills_a_line(log):
    prompt = "订单结算的时候优惠券会被重复扣减，帮我查一下原因"
    assert title_of(log.prompt(prompt)) == prompt


def test_a_session_that_only_goes_on_keeps_the_work_that_it_was_handed(shop):
    for prompt in (TASK, "continue", "继续"):
        agent = Agent(shop)
        agent.start()
        agent.prompt(prompt)
        agent.log.edit("src/refunds.py")
        agent.stop()
    lines = ['Last asked: "继续"', "From the session before:", f'Last asked: "{TASK}"']
    assert agent.json("scratchpad")["objective"] == lines
    assert [session["title"] for session in shop.json("sessions")] == [f"{TASK} · 继续", f"{TASK} · continue", TASK]


def test_a_typed_command_answers_nothing(log):
    log.prompt(TASK).reply("Shall I push?").prompt("/review")
    assert pad_of(log)["objective"][0] == 'Last asked: "/review"'


def test_over_the_cap_two_commits_are_not_joined_into_one():
    commits = 'Commits: "Split the payments of an order by line item", "Move the totals of the cart to the ledger"'
    text = scratchpad.compact({"objective": ["word " * 270, commits, commits.replace("Commits", "Files edited")]})
    assert 'Commits: "Split the payments' in text
    assert "[…]" not in text


def test_a_prompt_of_two_words_is_titled_with_the_work_that_it_was_handed(shop):
    for prompts in ((TASK, "Round the totals too", "2"), ("go on",)):
        agent = Agent(shop)
        agent.start()
        for prompt in prompts:
            agent.prompt(prompt)
            agent.log.edit("src/refunds.py")
            agent.stop()
    assert [session["title"] for session in shop.json("sessions")] == [f"{TASK} · go on", TASK]
