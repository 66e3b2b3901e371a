"""What a person sees and does on a real host's own screen."""

import contextlib
import shlex
import shutil
import time
from pathlib import Path

import pytest

from harness import hosts
from harness.project import Project, health
from harness.test_bed import server
from harness.test_bed.script import say, shell
from tests.support import need

END_OF_MENU = "this level stays quiet"


def comes_true(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


class Terminal:
    """A tmux server that is ours alone."""

    def __init__(self, place):
        self.place = place

    def tmux(self, *arguments, **variables):
        return self.place.run(shutil.which("tmux"), "-S", self.place.folder / "tmux", *arguments, **variables).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        assert comes_true(lambda: text in self.screen()), f"{text!r} never showed:\n{self.screen()}"

    def press(self, key):
        time.sleep(0.5)  # an Enter that comes with the text counts as part of a paste
        self.tmux("send-keys", key)

    def send(self, prompt):
        self.wait_for(self.place.project.name)
        self.press(prompt)
        self.wait_for(prompt)
        self.press("Enter")


def has_stopped(driver, run):
    """Whether the Stop hook has finished since the model was last asked."""
    heartbeat = Path(health.heartbeat(Project(str(driver.scratch.project)), driver.name, "stop"))
    return heartbeat.exists() and heartbeat.stat().st_mtime > run.last_request_at


@contextlib.contextmanager
def on_screen(driver, script, command=()):
    need("tmux")
    terminal = Terminal(driver.scratch)
    command = shlex.join(command or driver.screen_command())
    with server.playing(driver, script) as (address, run):
        terminal.tmux("-u", "new", "-d", "-x", "80", "-y", "50", command, **driver.variables(address))
        try:
            yield terminal, run
            if run.requests:  # the answer shows before Stop runs, and a host killed then leaves the hook without input
                assert comes_true(lambda: has_stopped(driver, run)), f"Stop never ran:\n{terminal.screen()}"
        finally:
            terminal.tmux("kill-server")


@contextlib.contextmanager
def at_the_menu(driver):
    """Two turns, of which the second fills 77% of the context."""
    point = driver.setups[0].point
    script = [say("First answer.", point * 60 // 100), say("Second answer.", point * 77 // 100), say("Third answer.")]
    with on_screen(driver, script) as (terminal, run):
        terminal.send("Fix the VAT rate")
        terminal.wait_for("First answer.")
        terminal.send("continue please")
        terminal.wait_for(END_OF_MENU)
        yield terminal, run


def test_the_menu_shows_in_the_hosts_own_words_and_costs_no_request(stage):
    driver = stage.install()
    with at_the_menu(driver) as (terminal, run):
        screen = terminal.screen()
    assert f"of {driver.setups[0].point:,} (inferred)\n" in screen
    assert f"3  {driver.facts.SKILL_PREFIX}handoff" in screen
    assert len(run.requests) == 2


def test_the_model_learns_of_the_menu_with_the_next_prompt(stage):
    with at_the_menu(stage.install()) as (terminal, run):
        terminal.send("do the handoff")
        terminal.wait_for("Third answer.")
    assert "the user was shown this context budget menu" in run.seen()
    assert len(stage.scratch.json("sessions")) == 1


@pytest.mark.parametrize("host", [hosts.STATUS_LINE_HOST])
def test_the_status_line_shows_the_budget_and_the_objective(stage):
    with at_the_menu(stage.install("statusline=true")) as (terminal, _):
        terminal.wait_for("context 77% (283K REAL of ~367K) · Fix the VAT rate")
    assert len(stage.scratch.json("sessions")) == 1


@pytest.mark.not_on("copilot", reason="it has another form, which tests/hosts/test_copilot_*.py tests")
def test_escape_on_a_running_command_is_an_override(stage):
    place = stage.scratch
    script = [shell("touch started && tail -f /dev/null"), say("Stopped.")]
    with on_screen(stage.install(), script) as (terminal, _):
        terminal.send("Watch the log")
        assert comes_true((place.project / "started").exists), terminal.screen()
        terminal.press("Escape")
        terminal.wait_for("nterrupted")
        terminal.send("Never mind that")
        terminal.wait_for("Stopped.")
    [call] = place.json("audit")
    assert call["decision"] == "pass"
    assert call["outcome"] == "refused"
    assert place.json("learn")["candidates"] == 1
