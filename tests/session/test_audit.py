import pytest

from harness.test_bed import transcripts
from tests.support import Agent, configure, record_file, stored_rows


def test_a_call_is_logged_before_it_runs(agent, shop):
    agent.before_shell("pytest -q", "c1")
    (call,) = shop.json("audit")
    del call["ts"]
    assert call == {
        "session": agent.id,
        "host": agent.host,
        "agent": None,
        "id": "c1",
        "tool": "Bash",
        "summary": "pytest -q",
        "decision": "pass",
        "outcome": None,
        "rules": [],
    }


def test_a_call_that_is_delivered_twice_is_logged_once(agent):
    agent.before_shell("pytest -q", "c1")
    agent.before_shell("pytest -q", "c1")
    assert [call["summary"] for call in agent.json("audit")] == ["pytest -q"]


def test_calls_get_their_outcomes_from_the_transcript(agent, shop):
    agent.prompt("Work")
    agent.before_shell("pytest -q", "c1")
    agent.log.shell("pytest -q", "TOOL-OUTPUT", "failed", "c1")
    agent.log.shell("cat x", "cat: x: No such file or directory", "failed")
    agent.log.shell("rm -r src", "", "refused")
    agent.log.shell("ls")
    agent.stop()
    assert [call["outcome"] for call in shop.json("audit")] == ["failed", "not_found", "refused", "ok"]


@pytest.mark.parametrize(
    ("options", "count"), [(["--failed"], 1), (["--tool", "bash"], 2), (["--tool", "Read"], 0), (["--since", "1h"], 2)]
)
def test_the_listing_is_filtered(shop, options, count):
    agent = Agent(shop)
    agent.log.shell("ls").shell("false", "", "failed")
    agent.stop()
    assert len(shop.json("audit", *options)) == count


def test_contents_and_output_stay_out(agent):
    heredoc = "cat > a.py <<'EOF'\nFILE-CONTENTS\nEOF"
    agent.before_edit("src/cart.py")
    agent.before_shell(heredoc)
    agent.log.edit("src/cart.py").shell(heredoc, "TOOL-OUTPUT")
    agent.stop()
    stored = record_file(agent.place).read_text(errors="replace")
    assert "src/cart.py" in stored
    assert "FILE-CONTENTS" not in stored
    assert "TOOL-OUTPUT" not in stored


@pytest.mark.not_on("copilot", reason="a subagent has no file of its own")
def test_a_subagents_outcomes_come_from_its_own_transcript(agent, shop):
    agent.prompt("Work")
    path = agent.log.path.with_suffix("") / "subagents/agent-kid.jsonl"
    child = (
        transcripts.begin(agent.host, path, agent.id, agent.cwd).shell("make", "", "failed", "c1").reply("x", 200_000)
    )
    agent.before_shell(
        "make", "c1", agent_id="kid", **{"transcript_path": str(child.path)} if agent.host == "codex" else {}
    )
    agent.stop()
    assert [(call["agent"], call["outcome"]) for call in shop.json("audit")] == [("kid", "failed")]
    assert agent.json("budget")["used"] == 1000


def test_the_listing_of_sessions(shop, host):
    configure(shop, "marker_prefix=team")
    agent = Agent(shop, host)
    agent.prompt("Fix VAT")
    agent.log.shell("cat .claude/skills/tdd/SKILL.md").reply("a", 5000).compact(5000, 900)
    agent.stop(tokens=2000)
    (row,) = shop.json("sessions")
    keys = ("host", "branch", "objective", "calls", "tokens", "confidence", "compactions", "marker")
    assert [row[key] for key in keys] == [host, "main", 'Last asked: "Fix VAT"', 1, 7000, "REAL", 1, "[team: tdd]"]
    assert "Fix VAT [team: tdd]" in shop.harness("sessions")


def test_a_disabled_log_is_not_kept(shop):
    configure(shop, 'disable=["audit"]')
    agent = Agent(shop)
    agent.prompt("Fix VAT")
    agent.before_shell("ls")
    agent.log.edit("a.py")
    agent.stop()
    assert "a.py" in agent.pad
    assert stored_rows(shop, "steps") == []


def test_reading_a_dead_session_does_not_make_it_the_latest(shop):
    dead, live = Agent(shop), Agent(shop)
    dead.prompt("Fix VAT")
    dead.log.edit("a.py")
    live.prompt("Fix tax")
    assert shop.json("sessions")
    assert shop.json("status")["session"] == live.id


def test_the_table_has_the_latest_fifty_and_json_has_all(shop):
    agent = Agent(shop)
    for number in range(60):
        agent.log.shell(f"ls {number}")
    agent.stop()
    assert shop.harness("audit").count(" ls ") == 50
    assert "ls 0\n" in shop.harness("audit", "--all")
    assert len(shop.json("audit")) == 60
