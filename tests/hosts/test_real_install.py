"""What `init` writes has its effect on a real host."""

from harness.test_bed.driver import Setup
from harness.test_bed.script import say, shell
from harness.test_bed.stage import DRIVERS, Stage
from tests.support import need


def test_clear_tool_results_sends_no_edit_of_thinking_while_that_is_off(bare):
    need("claude")
    claude = Stage(bare, "claude").install("clear_tool_results=true")
    thinking_off = Setup("thinking off", 167_000, "claude-sonnet-4-6", {"alwaysThinkingEnabled": False})
    [request] = claude.run("Hi", [say("Hi.")], setup=thinking_off).requests
    assert request["thinking"] == {"type": "disabled"}
    assert request["context_management"]["edits"] == [{"type": "clear_tool_uses_20250919"}]


def test_the_agent_saves_a_note_unprompted_from_a_subfolder(stage):
    driver = stage.install()
    script = [shell(f"{driver.harness} remember 'It’s saved'"), say("Done.")]
    driver.run("Remember this", script, cwd=stage.scratch.project / "src")
    assert "It’s saved" in stage.scratch.harness("recall")


def test_the_agent_cannot_remove_a_rule_unprompted(stage):
    driver = stage.install()
    place = stage.scratch
    place.harness("rule", "add", "--command", "touch", "--because", "THE-REASON")
    [rule] = place.json("rule", "list")
    script = [shell(f"{driver.harness} rule remove {rule['id']}"), say("Done.")]
    run = driver.run("Drop the rule", script, cwd=place.project / "src")
    assert run.answers == ["Done."]
    assert "THE-REASON" in place.harness("rule", "list")


def test_a_local_install_reaches_the_model_beside_the_teams_tracked_hooks(stage):
    place = stage.scratch
    for driver in DRIVERS.values():
        driver(place).put_foreign_hook("stop", "true")
    place.commit("The team's hooks")
    place.harness("init", "--yes", "--local")
    assert "[harness] Memory of" in stage.driver(stage.host).run("Hi", [say("Hi.")]).seen(0)
    assert place.git("status", "--porcelain") == ""
