"""Work that is longer than a session: what a branch's next session is told, and `harness show --branch`."""

import pytest

from harness.base import tokens_at_most
from harness.test_bed.script import say, shell, write
from tests.session.past import imported, listed, past
from tests.support import Agent, keep_only_story, rejected


def worked(place, task, answer="Done.", **options):
    agent = Agent(place, **options)
    agent.prompt(task)
    agent.log.edit("src/cart.py")
    agent.stop(answer)
    return agent


def switch(agent, *words):
    agent.place.git("switch", "--quiet", *words)
    agent.log.shell(f"git switch {' '.join(words)}")


def asked_on(place, branch):
    told = place.json("show", "--branch", branch)
    return [prompt["text"] for session in told["sessions"] for prompt in session["prompts"]]


def test_a_quick_fix_does_not_hide_the_feature_before_it(shop, host):
    feature = worked(shop, "Add partial refunds", "The ledger is there. Shall I add the row lock?", host=host)
    feature.fire("session-end")
    worked(shop, "Fix the typo in the README")
    later = Agent(shop)
    told = later.start()
    (line,) = [line for line in told.split("\n") if "Add partial refunds" in line]
    assert line.startswith(f"- {feature.id[-8:]}, under a minute ago:")
    assert line.endswith('"Shall I add the row lock?"')
    assert "harness show --branch main" in told
    assert "Add partial refunds" in later.harness("show", feature.id[-8:])


def test_the_story_is_named_only_when_it_has_more_than_the_scratchpad(shop):
    agent = worked(shop, "Add partial refunds")
    assert "--branch" not in Agent(shop).start()
    for number in range(6):
        agent.prompt(f"Now cover case {number}")
        agent.stop()
    assert "harness show --branch main" in agent.start("compact")


def test_another_branchs_automatic_snapshot_stays_out(shop):
    worked(shop, "Build omega").fire("session-end")
    shop.git("switch", "--quiet", "-c", "other")
    assert "omega" not in Agent(shop).start()


@pytest.mark.parametrize("shows", [True, False], ids=["in the transcript", "seen by hooks alone"])
def test_a_branch_made_in_mid_turn_takes_the_work_along(shop, host, shows):
    worked(shop, "Tidy the cart")
    agent = Agent(shop, host)
    agent.prompt("Add refunds on a new branch")
    shop.git("switch", "--quiet", "-c", "refunds")
    agent.log.shell("git switch -c refunds" if shows else "./start-feature").edit("refunds.py")
    agent.stop()
    assert "Add refunds" in Agent(shop).start()
    shop.git("switch", "--quiet", "main")
    agent.fire("session-end")
    assert "Add refunds" not in Agent(shop).start()
    assert agent.id in listed(shop, "--branch", "refunds")
    assert asked_on(shop, "refunds") == ["Add refunds on a new branch"]
    assert asked_on(shop, "main") == ["Tidy the cart"]


def test_to_return_to_main_is_not_to_work_there(shop):
    shop.git("switch", "--quiet", "-c", "refunds")
    agent = worked(shop, "Add partial refunds")
    agent.prompt("Go back to main")
    switch(agent, "main")
    agent.stop()
    assert "partial refunds" not in Agent(shop).start()
    agent.prompt("Plan the invoices with me")
    agent.stop()
    assert "Plan the invoices" in Agent(shop).start()
    shop.git("switch", "--quiet", "refunds")
    assert "partial refunds" in Agent(shop).start()


@pytest.fixture
def side(shop):
    shop.git("add", "--all")
    shop.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Add harness")
    return shop.worktree("side")


@pytest.mark.parametrize("hooks_follow", [True, False])
def test_a_handoff_in_a_worktree_leaves_mains_scratchpad(shop, side, hooks_follow):
    worked(shop, "Tidy the cart")
    agent = Agent(shop)
    agent.prompt("Try refunds in a worktree")
    shop.harness("handoff", "--focus", "Refunds", "--next", "Add the row lock", cwd=side, **agent.variables)
    agent.cwd = side if hooks_follow else shop.project
    agent.stop()
    on_main = Agent(shop).start()
    assert 'Last asked: "Tidy the cart"' in on_main
    assert "row lock" not in on_main
    assert "## Next step\nAdd the row lock" in Agent(shop, cwd=side).start()


def test_status_and_the_copy_for_people_are_of_this_worktree(shop, side):
    here = worked(shop, "Tidy the cart")
    there = worked(shop, "Try refunds", cwd=side)
    assert shop.json("status")["session"] == here.id
    assert there.id in shop.harness("status", cwd=side)
    assert "Tidy the cart" in (shop.project / ".harness/state/scratchpad.md").read_text()


def test_status_says_when_all_sessions_are_of_other_worktrees(shop, side):
    agent = Agent(shop)
    agent.fire("user-prompt-submit", cwd=str(side), prompt="Try refunds in a worktree")
    assert "only sessions of other worktrees" in shop.attempt("scratchpad").stderr


def test_two_detached_worktrees_share_nothing(shop, side):
    shop.git("switch", "--quiet", "--detach")
    shop.git("-C", str(side), "switch", "--quiet", "--detach")
    worked(shop, "Try refunds", cwd=side)
    assert "refunds" not in Agent(shop).start()


@pytest.mark.parametrize("source", ["fork", "resume", "compact"])
def test_a_session_that_carries_on_is_not_given_anothers_next_step(shop, host, source):
    agent = worked(shop, "Build alpha", host=host)
    worked(shop, "Build omega", host=host).harness("handoff", "--focus", "Omega", "--next", "Paint it blue")
    if source == "fork":
        parent, agent = agent, Agent(shop, host)
        agent.log = parent.log.fork(agent.id)
    told = agent.start(source)
    assert "Build alpha" in told
    assert "Paint it blue" not in told


def test_the_story_has_every_hosts_turns_on_the_branch_and_what_led_up_to_it(shop):
    first = past(shop, "claude", "aaaa1111", days_old=3)
    first.prompt("Fix the footer").shell("git commit -m 'Fix the footer'", "[main 1111111] Fix the footer")
    first.time = past(shop, "claude", "clock-1", days_old=2.5).time
    first.prompt("Add refunds, and <b>never</b> use floats").edit("refunds.py").reply("They are in cents.")
    first.time = past(shop, "claude", "clock-2", days_old=2).time
    first.prompt("Put it on a branch").shell("git switch -c refunds")
    first.shell("git commit -m 'Add refunds'", "[refunds 2222222] Add refunds").reply("Committed.")
    imported(shop, first)
    keep_only_story(shop, "aaaa1111")
    shop.git("switch", "--quiet", "-c", "refunds")
    second = worked(shop, "Cover partial refunds", host="codex")
    second.harness("remember", "Refunds are whole cents", "--kind", "decision")
    second.harness("handoff", "--focus", "Refunds", "--next", "Add the row lock", "--decision", "No new table")
    lines = [line for line in shop.harness("show", "--branch", "refunds").split("\n") if line]
    assert [line.partition(", ")[2] if line.startswith("## 2") else line for line in lines] == [
        "# Branch refunds",
        "Claude Code, session aaaa1111",
        '1. "Add refunds, and \\<b>never\\</b> use floats"',
        '    - Answered: "They are in cents."',
        '2. "Put it on a branch"',
        '    - Answered: "Committed."',
        "    - Commit: 2222222 Add refunds",
        f"Codex, session {second.id[-8:]}",
        '1. "Cover partial refunds"',
        '    - Answered: "Done."',
        "## Decisions",
        "- Refunds are whole cents",
        "- No new table",
        "## Open",
        "- Add the row lock",
    ]


def test_a_commit_tells_of_an_unseen_switch_unless_it_is_in_another_repository(shop, host):
    log = past(shop, host, "aaaa1111")
    log.prompt("Commit the refunds").shell(f"cd '{shop.project}' && git commit -m Add", "[refunds 2222222] Add")
    log.shell("cd ../library && git switch -c patch && git commit -m Patch", "[patch 3333333] Patch")
    imported(shop, log)
    assert [listed(shop, "--branch", name) for name in ("refunds", "patch")] == [["aaaa1111"], []]
    assert [commit["ref"] for commit in shop.json("show", "--branch", "refunds")["sessions"][0]["commits"]] == [
        "2222222"
    ]


def test_a_constraint_in_the_middle_of_a_long_prompt_is_there(shop):
    filler = "The cart has many parts that all matter here. " * 40
    worked(shop, f"{filler} Never use floats. {filler}")
    assert "Never use floats." in shop.harness("show", "--branch", "main")


def test_an_agent_gets_a_long_story_abridged_with_its_first_day(shop):
    logs = [past(shop, "claude", f"day-{day}", days_old=30 - day) for day in range(20)]
    for day, log in enumerate(logs):
        for number in range(10):
            log.prompt(f"Request {day}.{number} " + "about the cart and its many parts " * 8).reply("Done.")
    imported(shop, *logs)
    agent = Agent(shop)
    agent.start()
    told = agent.harness("show", "--branch", "main")
    assert tokens_at_most(told) < 5500
    assert all(text in told for text in ("not orders", "Request 0.0", "sessions left out", "Request 19.9"))
    for day in range(2):
        agent.harness("show", f"day-{day + 10}")
    assert "has used its" in rejected(shop, "show", "day-12", **agent.variables)


def test_a_wrong_call_names_the_cause(shop):
    assert "No session worked" in rejected(shop, "show", "--branch", "nowhere")
    assert "either" in rejected(shop, "show", code=2)
    assert "either" in rejected(shop, "show", "1a2b", "--branch", "main", code=2)


@pytest.mark.every_host
def test_a_real_host_is_told_of_earlier_sessions_and_can_fetch_the_branch_that_it_made(stage):
    driver = stage.install()
    making = [
        shell("git switch -c refunds"),
        write(stage.scratch.project / "refunds.py", "A = 1"),
        say("Shall I add the row lock?"),
    ]
    feature = driver.run("Add refunds. Never use floats for them.", making, unrestricted=True)
    worked(stage.scratch, "Fix the typo in the README")
    run = driver.run("Carry on", [shell(f"{driver.harness} show --branch refunds"), say("Done.")])
    (line,) = [line for line in run.seen(0).split("\n") if line.startswith(f"- {feature.session[-8:]}, ")]
    assert "Shall I add the row lock?" in line
    assert "harness show --branch refunds" in run.seen(0)
    assert '1. "Add refunds. Never use floats for them."' in run.seen()
