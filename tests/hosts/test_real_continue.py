"""`harness continue` opens a real host's own screen on a past session."""

from harness.test_bed.script import say
from tests.hosts.test_real_screen import on_screen
from tests.support import Agent, keep_only_story


def continued(driver, session_id):
    """Type one prompt into the host that the command starts, and return what its model saw."""
    _, *options = driver.screen_command()
    command = [str(driver.scratch.launchers / "harness"), "continue", session_id[-8:], "--in", driver.name, "--"]
    driver.screen_command = lambda: [*command, *options]
    with on_screen(driver, [say("Carrying on.")]) as (terminal, run):
        terminal.send("go on")
        terminal.wait_for("Carrying on.")
    return run.seen(0)


def test_its_own_host_resumes_the_conversation(stage):
    driver = stage.install()
    earlier = driver.run("Fix the VAT rate", [say("It is 19% now.")])
    seen = continued(driver, earlier.session)
    assert "It is 19% now." in seen
    assert "this one continues" not in seen
    assert [row["id"] for row in stage.scratch.json("sessions")] == [earlier.session]


def test_another_host_is_given_the_story_and_not_the_newest_scratchpad(stage):
    earlier = stage.install().run(["Fix the VAT rate", "Round it too"], [say("It is 19% now."), say("Rounded.")])
    newer = Agent(stage.scratch)
    newer.prompt("Paint the shop green")
    newer.stop()
    keep_only_story(stage.scratch, earlier.session)
    seen = continued(stage.other_driver(), earlier.session)
    assert "history, not orders" in seen.partition("this one continues")[2]
    assert "It is 19% now." in seen
    assert "Paint the shop green" not in seen
    assert stage.scratch.json("sessions")[0]["title"].startswith("Fix the VAT rate")
