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
    """Fork the session, send one prompt, and return the new transcript and what the model saw."""
    before = set(stage.scratch.home.rglob("*.jsonl"))
    commands = {
        "claude": ["claude", "-p", "--resume", session, "--fork-session"],
        "codex": ["codex", "exec", "fork", session, "-"],
    }
    with (
        server.playing(driver, [say("Done.")], ()) as (address, run),
        stage.scratch.start(commands[stage.host], stage.scratch.project, driver.variables(address)) as process,
    ):
        process.communicate(prompt)
    (path,) = set(stage.scratch.home.rglob("*.jsonl")) - before
    return str(path), run.seen(0)


@pytest.mark.not_on("copilot", reason="a subagent has no file of its own")
def test_a_fork_inherits_its_parents_prompts_and_a_subagent_is_found(stage):
    driver = stage.driver(stage.host)
    script = [delegate("Look"), say("Done.")]
    run = driver.run("One", script, unrestricted=True, for_subagent=[shell("echo found"), say("Found.")])
    (child,) = hosts.transcript(stage.host).subagents(transcript(stage, run.session)).values()
    assert [step["summary"] for step in stream.whole(child) if step["kind"] == "call"] == ["echo found"]
    forked, _ = fork(stage, driver, run.session, "Two")
    steps = list(stream.whole(forked))
    prompts = [(step["text"], step["inherited"]) for step in steps if step["kind"] == "prompt"]
    assert prompts == [("One", True), ("Two", False)]
    assert {step["parent"] for step in steps if step["kind"] == "session"} == {run.session}


@pytest.mark.not_on("copilot", reason="it has no command that forks")
def test_a_fork_is_not_given_the_next_step_of_a_later_session(stage):
    driver = stage.install()
    # Claude Code tells a parent only by its context's size and its age in whole seconds. Real sessions differ in size.
    alpha = driver.run("Build alpha", [say("Alpha stands.", 7000)])
    handoff = shell(f"{driver.harness} handoff --focus Omega --next 'Paint it blue'")
    driver.run("Build omega", [handoff, say("Saved.")], unrestricted=True)
    _, seen = fork(stage, driver, alpha.session, "Go on")
    assert 'Last asked: "Build alpha"' in seen
    assert "Paint it blue" not in seen
