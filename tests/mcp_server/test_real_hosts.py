"""The preset on the real hosts. Each test is one run, since a host takes seconds to start."""

import pytest

from harness.hosts.codex import SERVER_SUFFIX
from harness.test_bed.driver import Setup
from harness.test_bed.script import call_mcp, say, shell
from tests.support import Agent

PRESET = 'mcp_servers=["harness"]'
# Codex waits only for a server that is required, and a scripted model is quicker than any server's start.
WAITING = {f"mcp_servers.harness{SERVER_SUFFIX}.required": True}
READ_ONLY = Setup("a read-only sandbox", 244_800, settings={"sandbox_mode": "read-only"} | WAITING)


def tool(name, **arguments):
    return call_mcp("harness", name, **arguments)


def sessions_by_note(place):
    return {note["summary"]: note.get("session") for note in place.json("notes")}


@pytest.mark.parametrize("host", ["claude"])
def test_after_clear_a_call_belongs_to_the_new_session_which_has_its_own_caps(stage):
    driver = stage.install(PRESET)
    notes = [stage.plant("observation", "A note", details=f"BODY-{number}") for number in range(4)]
    before = [tool("remember", text="Before"), tool("recall", query=" ".join(notes)), say("Done.")]
    after = [tool("remember", text="After"), tool("recall", query=notes[3]), say("Done.")]
    run = driver.run(["Work", "/clear", "Work again"], before + after, cwd=stage.scratch.project / "src")
    [first] = {each["id"] for each in stage.scratch.json("sessions")} - {run.session}
    assert sessions_by_note(stage.scratch) == {"A note": None, "Before": first, "After": run.session}
    assert "has used its 3 fetches" in run.seen(2)
    assert "BODY-3" in run.seen()


@pytest.mark.parametrize("host", ["codex"])
def test_codex_saves_under_a_read_only_sandbox_in_which_its_shell_cannot(stage):
    driver = stage.install(PRESET)
    place = stage.scratch
    script = [
        shell(f"{driver.harness} remember 'From the shell'"),
        tool("remember", text="From the server", kind="decision"),
        tool("session_log", skill="tdd", phase="red", final_status="pass"),
        tool("handoff", focus="Move prices to cents", next_step="Convert the tax table"),
        tool("resume"),
        say("Done."),
    ]
    run = driver.run("Work", script, setup=READ_ONLY)
    assert sessions_by_note(place) == {"From the server": run.session}
    assert place.json("pass-rate", "tdd")["pass"] == 1
    assert "Scratchpad of this session" in run.seen()
    assert "Convert the tax table" in Agent(place).start()
    assert place.git("status", "--porcelain") == ""
    assert driver.unexpected_warnings(run) == []
