import json
import sys

import pytest

from harness.test_bed.bench import timing
from tests.faults.turns import doctor, whole_turn
from tests.support import Agent, context_of, expect_hook_error, record_file, stored_rows, tree

MOST_MB = 60
# In one process, through the hooks' own entry. The benchmark times the hooks at 2,000 sessions.
MANY_SESSIONS = """
import io, json, sys
from harness.hooks import run
def fire(event, session, **fields):
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps({"session_id": session, **fields}).encode()))
    run._run("claude", event, None, 0)
for number in range(30):
    fire("session-start", f"s{number}")
    fire("user-prompt-submit", f"s{number}", prompt="Fix the cart")
    for call in range(20):
        fire("pre-tool-use", f"s{number}", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id=str(call))
    fire("stop", f"s{number}")
"""


def peak_mb_of_stop(agent):
    return timing.peak_mb(agent.place, ["sh", "-c", agent.command("stop")], agent.payload())


def test_a_huge_line_costs_only_itself(agent, shop):
    expect_hook_error(shop, "over 4 MB")
    agent.prompt("Fix VAT")
    agent.log.bookkeeping(50_000_000).edit("after.py").reply("Done.", 7000)
    assert peak_mb_of_stop(agent) < MOST_MB
    agent.fire("stop")
    assert "after.py" in agent.pad
    assert "over 4 MB" in doctor(shop)


def test_a_half_written_line_costs_only_itself(agent):
    agent.prompt("Fix VAT")
    agent.log.reply("Done.", 7000)
    with agent.log.path.open("a") as file:
        file.write('{"type":"user","mess')
    agent.fire("stop")
    assert agent.json("budget")["used"] == 7000


def test_a_unicode_line_separator_splits_no_row(agent):
    agent.prompt("Fix\u2028VAT")
    agent.stop()
    assert "Fix VAT" in agent.pad


def test_a_long_transcript_is_caught_up_over_several_hooks(shop):
    agent = Agent(shop)
    agent.log.grow_to(600 * 1024 * 1024).prompt("New task: the last one").reply("Done.", 300_000)
    assert "82% used" in context_of(agent.before_shell("ls"))
    offset = 0
    while offset < agent.log.path.stat().st_size:
        assert peak_mb_of_stop(agent) < MOST_MB
        reached = stored_rows(shop, "sessions")[0]["read_to"]
        assert reached > offset
        offset = reached
    assert "the last one" in agent.pad
    assert len(json.dumps(stored_rows(shop, "summaries"))) < 20_000


@pytest.mark.parametrize("padding", [0, 90_000])
def test_a_replaced_transcript_is_read_afresh(agent, padding):
    whole_turn(agent)
    other = Agent(agent.place, agent.host).log.prompt("Another task").bookkeeping(padding)
    other.path.replace(agent.log.path)
    agent.stop()
    assert "Another task" in agent.pad
    assert "cart.py" not in agent.pad


def test_many_sessions_and_calls_leave_bounded_state(shop):
    assert shop.run(sys.executable, "-c", MANY_SESSIONS).returncode == 0
    assert len(tree(shop.project / ".harness/state")) < 25
    assert len(shop.json("audit")) == 30 * 20
    assert record_file(shop).stat().st_size < 30 * 15_000
