from harness.test_bed.transcripts import Transcript
from tests.support import Agent, configure


def test_a_call_is_logged_before_it_runs_and_gets_its_outcome_later(agent, shop):
    agent.prompt("Work")
    for _ in range(2):
        agent.before_shell("pytest -q", "c1")
    assert (agent.folder / "audit.jsonl").read_text().count("pytest") == 1
    (call,) = shop.json("audit")
    assert call | {"ts": ""} == {
        **{"ts": "", "session": agent.id, "host": agent.host, "agent": None, "id": "c1", "tool": "Bash"},
        **{"summary": "pytest -q", "decision": "pass", "outcome": None, "rules": []},
    }
    agent.log.shell("pytest -q", "TOOL-OUTPUT", "failed", "c1").shell(
        "cat x", "cat: x: No such file or directory", "failed"
    )
    agent.log.shell("rm -r src", "", "refused").shell("ls")
    agent.stop()
    assert [each["outcome"] for each in shop.json("audit", "--failed", "--tool", "bash")] == [
        "failed",
        "not_found",
        "refused",
    ]
    assert (
        len(shop.json("audit", "--since", "1h", "--session", agent.id)) == 4
        and shop.json("audit", "--tool", "Read") == []
    )


def test_contents_and_output_stay_out(agent):
    heredoc = "cat > a.py <<'EOF'\nFILE-CONTENTS\nEOF"
    agent.before_edit("src/cart.py")
    agent.before_shell(heredoc)
    agent.log.edit("src/cart.py").shell(heredoc, "TOOL-OUTPUT")
    agent.stop()
    stored = "".join(path.read_text() for path in agent.folder.rglob("*") if path.is_file())
    assert "src/cart.py" in stored and "FILE-CONTENTS" not in stored and "TOOL-OUTPUT" not in stored


def test_a_subagents_outcomes_come_from_its_own_transcript(agent, shop):
    agent.prompt("Work")
    path = agent.log.path.with_suffix("") / "subagents/agent-kid.jsonl"
    child = Transcript(agent.host, path, agent.id, agent.cwd).shell("make", "", "failed", "c1").reply("x", 200_000)
    agent.before_shell(
        "make", "c1", agent_id="kid", **{"transcript_path": str(child.path)} if agent.host == "codex" else {}
    )
    agent.stop()
    assert [(call["agent"], call["outcome"]) for call in shop.json("audit")] == [("kid", "failed")]
    assert "make" not in agent.pad and agent.json("budget")["used"] == 1000


def test_the_listing_of_sessions(shop, host):
    configure(shop, "marker_prefix=team")
    agent = Agent(shop, host)
    agent.prompt("Fix VAT")
    agent.log.shell("cat .claude/skills/tdd/SKILL.md").reply("a", 5000).compact(5000, 900)
    agent.stop(tokens=2000)
    (row,) = shop.json("sessions")
    keys = ("host", "branch", "objective", "calls", "tokens", "confidence", "compactions", "marker")
    assert [row[key] for key in keys] == [host, "main", "Fix VAT", 1, 7000, "REAL", 1, "[team: tdd]"]
    assert "7,000 REAL" in shop.harness("sessions")


def test_a_disabled_log_is_not_kept(shop):
    configure(shop, 'disable=["audit"]')
    agent = Agent(shop)
    agent.prompt("Fix VAT")
    agent.before_shell("ls")
    agent.log.edit("a.py")
    agent.stop()
    assert "a.py" in agent.pad and not (agent.folder / "audit.jsonl").exists()


def test_reading_a_dead_session_does_not_make_it_the_latest(shop):
    dead, live = Agent(shop), Agent(shop)
    dead.prompt("Fix VAT")
    dead.log.edit("a.py")
    live.prompt("Fix tax")
    assert shop.json("sessions") and shop.json("status")["session"] == live.id
