import os

import pytest

from harness.base import tokens
from harness.session import tasks
from tests.support import Agent, configure


def section(pad, heading):
    return pad.partition(f"## {heading}")[2].partition("\n")[2].partition("\n##")[0].strip()


def test_it_is_useful_when_the_agent_never_cooperates(agent):
    agent.prompt("Fix the VAT rate")
    agent.log.edit("src/cart.py").shell("pytest -x tests/a.py", "1 failed", "failed").shell("mypy", "bad", "failed")
    agent.log.shell("grep zebra src", "", "failed").shell("mypy --strict").edit("src/no.py", "refused")
    assert agent.stop("## Result\n**VAT** is 20% now.\n```\ncode\n```") == {}
    assert section(agent.pad, "Current objective") == "Fix the VAT rate"
    assert section(agent.pad, "Last step") == "VAT is 20% now.\nFiles edited: src/cart.py"
    assert section(agent.pad, "Blockers") == "- Still failing: `pytest -x tests/a.py`"
    agent.prompt("yes, continue")
    agent.log.shell("cd . && uv run pytest -q | tail")
    agent.stop()
    assert "Fix the VAT rate" in agent.pad
    assert "Still failing" not in agent.pad
    agent.prompt("Write the changelog")
    agent.stop()
    assert section(agent.pad, "Current objective") == "Write the changelog"
    assert (agent.place.project / ".harness/state/scratchpad.md").read_text() == agent.pad


@pytest.mark.parametrize(
    ("prompt", "role"),
    [
        *(
            (text, "go-on")
            for text in (
                "Yes please.",
                "go ahead",
                "2",
                "继续",
                "好的，继续吧",
                "/recall vat",
                "do the handoff",
                "option B",
                "keep going until done",
                "可以，开始吧",
            )
        ),
        *(
            (text, "task")
            for text in (
                "fix the login",
                "No tests cover the parser.",
                "Can you add CSV export?",
                "OK now add the export",
                "修复登录",
                "/deploy staging",
            )
        ),
        *((text, "follow-up") for text in ("yes, and cover refunds", "go ahead and implement it", "that didn't work")),
        *(
            (text, "follow-up")
            for text in ("continue with the implementation", "Thanks, that's helpful", "yes do the refactor")
        ),
        *(
            (text, "follow-up")
            for text in ("write docs for it", "Use Decimal instead", "that gives a KeyError", "好的，提交代码")
        ),
        *((text, "task") for text in ("No, forget refunds. Build login", "Sounds good. Next, build login", "Fix #123")),
        ("Add a cache and test it", "task"),
        ("why did you pick a lock", "question"),
        ("why did you pick that TTL?", "question"),
    ],
)
def test_which_prompts_replace_the_objective(prompt, role):
    assert tasks.role_of(prompt) == role


def test_the_open_plan_item_is_the_next_step(shop):
    agent = Agent(shop)
    agent.prompt("Ship refunds")
    for number, title in enumerate(("Add the table", "Add the route"), 1):
        agent.log.tool("TaskCreate", {"subject": title}, toolUseResult={"task": {"id": str(number)}})
    agent.log.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    agent.stop()
    assert section(agent.pad, "Next step") == "Add the route"


def test_the_agents_words_win_until_later_work_outdates_them(agent):
    agent.prompt("Fix it all")
    agent.harness(
        "scratchpad", "--objective", "Stop doubles", "--last", "Saw it", "--next", "Add lock", "--context", "5 min"
    )
    agent.stop()
    assert all(text in agent.pad for text in ("Stop doubles", "Saw it", "Add lock", "- 5 min"))
    agent.prompt("continue")
    agent.log.edit("lock.py")
    agent.stop("Lock added.")
    assert "Stop doubles" in agent.pad
    assert "Saw it" not in agent.pad
    assert "Add lock" not in agent.pad
    agent.prompt("Translate the emails")
    agent.stop()
    assert "Stop doubles" not in agent.pad
    assert "5 min" not in agent.pad


@pytest.mark.parametrize("filler", ["word ", "验证码"])
def test_over_the_cap_context_and_last_step_go_first(agent, filler):
    agent.prompt("Start")
    options = {"--objective": "GOAL", "--next": "NEXT", "--last": "LAST", "--context": "FACT", "--blocker": "WALL"}
    agent.harness("scratchpad", *(word for option, text in options.items() for word in (option, text + filler * 400)))
    agent.stop()
    assert tokens.upper_estimate(agent.pad) <= 500
    assert "GOAL" in agent.pad
    assert "NEXT" in agent.pad
    assert "FACT" not in agent.pad
    assert "LAST" not in agent.pad


def test_a_side_question_outdates_nothing_unless_it_leads_to_a_change(agent):
    agent.prompt("Add the cache")
    agent.harness("scratchpad", "--next", "Test eviction", "--blocker", "Need a URL")
    agent.prompt("why did you pick that TTL?")
    agent.stop()
    assert all(text in agent.pad for text in ("Add the cache Then: why", "Test eviction", "Need a URL"))
    agent.prompt("how about dark mode?")
    agent.log.edit("theme.css")
    agent.stop()
    assert section(agent.pad, "Current objective") == "how about dark mode?"


@pytest.mark.parametrize("pasted", ["at line 7 of cart.py\n" * 200, "请把购物车的金额计算改成整数分，" * 40])
def test_a_long_prompt_keeps_its_request_and_leaves_room(agent, pasted):
    agent.prompt(pasted + "Fix refunds.")
    agent.log.edit("a.py").shell("pytest 2>&1 | tail -5", "2 failed, 3 passed")
    agent.stop("Rounding is fixed. Next I will update the tests.")
    assert "Fix refunds." in agent.pad
    assert "a.py" in agent.pad
    assert "Still failing: `pytest" in agent.pad
    assert section(agent.pad, "Next step") == "Next I will update the tests."


def test_a_turn_that_is_not_in_the_transcript_comes_from_the_payloads(agent):
    for path in (str(agent.log.path), None):
        agent.fire("user-prompt-submit", prompt=f"Task with {path is None}", transcript_path=path)
        agent.fire("stop", last_assistant_message="The answer.", transcript_path=path)
        assert f"Task with {path is None}" in agent.pad
        assert "The answer." in agent.pad


def test_enforce_asks_once_a_turn_and_never_headless(shop, host):
    configure(shop, "scratchpad_mode=enforce")
    person, headless = Agent(shop, host), Agent(shop, host, headless=True)
    person.prompt("Fix VAT")
    assert "scratchpad --objective" in person.stop("The real answer.")["reason"]
    assert person.stop("Saved.", stop_hook_active=True) == {}
    assert "The real answer." in person.pad
    assert person.stop("Saved.") == {}
    person.prompt("Fix tax")
    person.harness("scratchpad", "--next", "Test")
    assert person.stop() == {}
    headless.prompt("Fix VAT")
    assert headless.stop() == {}


def test_which_scratchpad_a_session_gets(shop, host):
    first, second = Agent(shop, host), Agent(shop, host)
    for each, task in ((first, "Build alpha"), (second, "Build omega")):
        each.start()
        each.prompt(task)
        each.stop()
    idle = Agent(shop, host, headless=True)
    idle.prompt("Summarise the README")
    idle.stop()
    told = Agent(shop).start()
    assert "Build omega" in told
    assert "still active" in told
    assert "under a minute ago" in told
    for source in ("compact", "resume"):
        assert "Build alpha" in first.start(source)
        assert "omega" not in first.start(source)
    second.fire("session-end")
    os.utime(second.folder / "turn.json", (0, os.path.getmtime(second.folder / "turn.json") - 7300))
    assert "the last session on this branch" in Agent(shop).start()
    assert "2 hours ago" in Agent(shop).start()
    shop.git("switch", "--quiet", "-c", "other")
    assert "Build" not in Agent(shop).start()


def test_a_session_that_died_is_caught_up_and_continue_inherits_its_objective(shop, host):
    died, later = Agent(shop, host), Agent(shop)
    died.prompt("Migrate the ledger")
    died.log.edit("ledger.py")
    assert "Files edited: ledger.py" in later.start()
    later.prompt("continue")
    later.stop()
    assert "Migrate the ledger" in later.pad


def test_a_subagent_never_touches_its_parents_scratchpad(agent):
    agent.prompt("Fix VAT")
    agent.stop("Parent's answer.")
    agent.fire("user-prompt-submit", prompt="Child's task", agent_id="child")
    agent.fire("stop", last_assistant_message="Child's answer.", agent_id="child")
    assert "Child" not in agent.harness("scratchpad")
