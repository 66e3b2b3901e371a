"""What the real hosts write for a fork and for a subagent."""

import pytest

from harness import hosts
from harness.hosts import stream
from harness.test_bed import server
from harness.test_bed.script import delegate, say, shell


def transcript(stage, session):
    (path,) = stage.scratch.home.rglob(f"*{session}.jsonl")
    return str(path)


def fork(stage, driver, session, prompt):
    """Fork the session, send one prompt, and return the new transcript."""
    before = set(stage.scratch.home.rglob("*.jsonl"))
    commands = {
        "claude": ["claude", "-p", "--resume", session, "--fork-session"],
        "codex": ["codex", "exec", "fork", session, "-"],
    }
    with (
        server.playing(driver, [say("Done.")], ()) as (address, _),
        stage.scratch.start(commands[stage.host], stage.scratch.project, driver.variables(address)) as process,
    ):
        process.communicate(prompt)
    (path,) = set(stage.scratch.home.rglob("*.jsonl")) - before
    return str(path)


@pytest.mark.not_on("copilot", reason="a subagent has no file of its own")
def test_a_fork_inherits_its_parents_prompts_and_a_subagent_is_found(stage):
    driver = stage.driver(stage.host)
    script = [delegate("Look"), say("Done.")]
    run = driver.run("One", script, unrestricted=True, for_subagent=[shell("echo found"), say("Found.")])
    (child,) = hosts.transcript(stage.host).subagents(transcript(stage, run.session)).values()
    assert [step["summary"] for step in stream.whole(child) if step["kind"] == "call"] == ["echo found"]
    steps = list(stream.whole(fork(stage, driver, run.session, "Two")))
    prompts = [(step["text"], step["inherited"]) for step in steps if step["kind"] == "prompt"]
    assert prompts == [("One", True), ("Two", False)]
    assert {step["parent"] for step in steps if step["kind"] == "session"} == {run.session}
