import pytest

from harness.base import tokens_at_most
from tests.support import Agent, age_session, configure


def section(pad, heading):
    return pad.partition(f"## {heading}")[2].partition("\n")[2].partition("\n##")[0].strip()


def test_stop_writes_it_when_the_agent_never_cooperates(agent):
    agent.prompt("Fix the VAT rate")
    agent.log.edit("src/cart.py").shell("pytest -x tests/a.py", "", "failed").edit("src/no.py", "refused")
    assert agent.stop("## Result\n**VAT** is 20% [now](src/cart.py:3).\n```\ncode\n```") == {}
    assert section(agent.pad, "Current objective") == 'Last asked: "Fix the VAT rate"'
    assert section(agent.pad, "Last step") == 'Answered: "Result: VAT is 20% now. `code`"\nFiles edited: src/cart.py'
    assert section(agent.pad, "Blockers") == "- Still failing: `pytest -x tests/a.py`"
    assert (agent.place.project / ".harness/state/scratchpad.md").read_text() == agent.pad


@pytest.fixture
def written(shop):
    """A session whose agent has written four sections."""
    agent = Agent(shop)
    agent.prompt("Fix the checkout")
    agent.harness("scratchpad", "--objective=Stop doubles", "--last=Saw it", "--next=Add lock", "--context=5 min")
    agent.stop("Want me to go on with the checkout?")
    return agent


def test_the_agents_words_win(written):
    pad = written.json("scratchpad")
    assert [pad[name] for name in ("objective", "last", "next")] == [["Stop doubles"], ["Saw it"], ["Add lock"]]
    assert written.place.json("sessions")[0]["title"] == "Stop doubles"


def test_a_later_turns_work_outdates_the_last_and_the_next_step(written):
    written.prompt("continue")
    written.log.edit("lock.py")
    written.stop("Lock added.")
    pad = written.json("scratchpad")
    assert pad["objective"][0] == "Stop doubles"
    assert pad["last"] == ['Answered: "Lock added."', "Files edited: lock.py"]
    assert pad["next"] == []


def test_a_turn_without_an_edit_leaves_the_next_step(written):
    written.prompt("why did you pick that TTL?")
    written.stop()
    assert written.json("scratchpad")["next"] == ["Add lock"]


def test_a_new_request_goes_before_the_written_objective(written):
    written.prompt("Translate all the emails of the shop")
    written.stop()
    pad = written.json("scratchpad")
    assert pad["objective"] == [
        'Last asked: "Translate all the emails of the shop"',
        'The agent\'s earlier note: "Stop doubles"',
    ]
    assert pad["context"] == ["5 min"]


@pytest.mark.parametrize("filler", ["word ", "验证码"])
def test_over_the_cap_context_and_last_step_go_first(agent, filler):
    agent.prompt("Start")
    options = {"--objective": "GOAL", "--next": "NEXT", "--last": "LAST", "--context": "FACT", "--blocker": "WALL"}
    agent.harness("scratchpad", *(word for option, text in options.items() for word in (option, text + filler * 400)))
    agent.stop()
    assert tokens_at_most(agent.pad) <= 500
    assert "GOAL" in agent.pad
    assert "NEXT" in agent.pad
    assert "FACT" not in agent.pad
    assert "LAST" not in agent.pad


@pytest.mark.parametrize("pasted", ["at line 7 of cart.py\n" * 200, "请把购物车的金额计算改成整数分，" * 40])
def test_a_long_prompt_keeps_its_request_and_leaves_room(agent, pasted):
    agent.prompt(pasted + "Fix refunds.")
    agent.log.edit("a.py").shell("pytest 2>&1 | tail -5", "2 failed, 3 passed")
    agent.stop("Rounding is fixed. Next I will update the tests.")
    assert "Fix refunds." in agent.pad
    assert "a.py" in agent.pad
    assert "Still failing: `pytest" in agent.pad
    assert "Next I will update the tests." in agent.pad


def test_a_turn_that_is_not_in_the_transcript_comes_from_the_payloads(agent):
    for path in (str(agent.log.path), None):
        agent.fire("user-prompt-submit", prompt=f"Task with {path is None}", transcript_path=path)
        agent.fire("stop", last_assistant_message="The answer.", transcript_path=path)
        assert f"Task with {path is None}" in agent.pad
        assert "The answer." in agent.pad


def test_enforce_asks_once_a_turn(shop, host):
    configure(shop, "scratchpad_mode=enforce")
    person = Agent(shop, host)
    person.prompt("Fix VAT")
    assert "scratchpad --objective" in person.stop("The real answer.")["reason"]
    assert person.stop("Saved.", stop_hook_active=True) == {}
    assert "The real answer." in person.pad
    assert person.stop("Saved.") == {}


def test_enforce_does_not_ask_an_agent_that_has_written(shop):
    configure(shop, "scratchpad_mode=enforce")
    person = Agent(shop)
    person.prompt("Fix tax")
    person.harness("scratchpad", "--next", "Test")
    assert person.stop() == {}


def test_enforce_never_asks_in_a_headless_run(shop, host):
    configure(shop, "scratchpad_mode=enforce")
    headless = Agent(shop, host, headless=True)
    headless.prompt("Fix VAT")
    assert headless.stop() == {}


def worked_on(shop, task, **options):
    agent = Agent(shop, **options)
    agent.prompt(task)
    agent.stop()
    return agent


def test_a_new_session_gets_the_newest_scratchpad_that_is_work(shop, host):
    worked_on(shop, "Build alpha", host=host)
    worked_on(shop, "Build omega", host=host)
    worked_on(shop, "Summarise the README", host=host, headless=True)
    told = Agent(shop).start()
    assert section(told, "Current objective") == 'Last asked: "Build omega"'
    assert "still active" in told


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_a_session_that_goes_on_gets_its_own(shop, source):
    first = worked_on(shop, "Build alpha")
    worked_on(shop, "Build omega")
    assert section(first.start(source), "Current objective") == 'Last asked: "Build alpha"'


def test_a_scratchpad_comes_with_its_age(shop):
    ended = worked_on(shop, "Build omega")
    ended.fire("session-end")
    age_session(shop, ended.id, 7300)
    assert "the last session on this branch (Claude Code, 2 hours ago)" in Agent(shop).start()


def test_another_branchs_scratchpad_is_not_given(shop):
    worked_on(shop, "Build omega")
    shop.git("switch", "--quiet", "-c", "other")
    assert "omega" not in Agent(shop).start()


@pytest.mark.parametrize("handed_off", [False, True])
def test_nothing_is_said_twice_at_the_start(shop, handed_off):
    agent = Agent(shop)
    agent.prompt("Add partial refunds")
    agent.log.edit("a.py").shell("make test", "", "failed")
    agent.stop("Done. Shall I add a row lock?")
    if handed_off:
        agent.harness("handoff", "--focus", "Add partial refunds", "--next", "Shall I add a row lock?")
    agent.fire("session-end")
    told = Agent(shop).start()
    assert [told.count(text) for text in ("Add partial refunds", "add a row lock", "make test")] == [1, 1, 1]
    assert "(none)" not in told
    assert "focus=" not in told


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
