"""What `harness sessions` says of a session on a real host's own screen."""

import json
import os
import signal

import pytest

from harness.test_bed.script import call_tool, say, shell
from tests.hosts.test_real_screen import comes_true, on_screen
from tests.session.test_now import commit_the_cart_long_ago
from tests.support import Agent

QUESTION = "Which VAT rate applies?"
WAITING = "until test -e go; do sleep 0.1; done"
COMMAND = f"touch started && {WAITING}"
_OPTIONS = [{"label": "Full", "description": "20%"}, {"label": "Reduced", "description": "5%"}]
_ASKED = {"question": QUESTION, "header": "VAT", "options": _OPTIONS}
_FORM = {"properties": {"rate": {"type": "string", "enum": ["Full", "Reduced"]}}}
ASKING = {
    "claude": call_tool("AskUserQuestion", questions=[{**_ASKED, "multiSelect": False}]),
    "codex": call_tool("request_user_input", questions=[{**_ASKED, "id": "vat"}]),
    "copilot": call_tool("ask_user", message=QUESTION, requestedSchema=_FORM),
}
NEEDING_PERMISSION = {
    "claude": shell(COMMAND),
    "codex": call_tool(
        "exec_command", cmd="touch started", sandbox_permissions="require_escalated", justification="May I?"
    ),
    "copilot": shell(COMMAND),
}
# Codex shows no sign of an approval until the command has a result, so there the next call is the one that lasts.
GOING_ON = {"claude": [], "codex": [shell(WAITING)], "copilot": []}
DIALOG = {"claude": "Do you want to proceed?", "codex": "May I?", "copilot": "Do you want to"}
STARTED_AS = {
    "claude": ["claude", "--permission-mode", "default"],
    "codex": ["codex", "--no-daemon", "--enable", "default_mode_request_user_input"],
    "copilot": ["copilot"],
}


def comes_to(place, state, waiting_for=None, waiting_on=""):
    def listed():
        return [(each["state"], each["waiting_for"], each["waiting_on"] or "") for each in place.json("sessions")]

    def is_so():
        return any(each[:2] == (state, waiting_for) and waiting_on in each[2] for each in listed())

    assert comes_true(is_so), listed()


@pytest.mark.every_host
def test_the_state_follows_a_permission_a_question_an_escape_and_a_kill(stage, host):
    place = stage.scratch
    script = [
        NEEDING_PERMISSION[host],
        *GOING_ON[host],
        ASKING[host],
        say("Done. Shall I commit?"),
        NEEDING_PERMISSION[host],
        say("No."),
    ]
    with on_screen(stage.install(), script, STARTED_AS[host]) as (terminal, run):
        terminal.send("Fix the VAT rate")
        terminal.wait_for(DIALOG[host])
        comes_to(place, "waiting", "permission", "touch started")
        terminal.press("Enter")
        assert comes_true((place.project / "started").exists), terminal.screen()
        comes_to(place, "working")
        place.put("go", "")
        terminal.wait_for(QUESTION)
        comes_to(place, "waiting", "question", QUESTION)
        terminal.press("Enter")
        terminal.wait_for("Shall I commit?")
        comes_to(place, "waiting", "prompt", "Shall I commit?")
        terminal.send("Once more")
        comes_to(place, "waiting", "permission", "touch started")
        terminal.press("Escape")
        comes_to(place, "waiting", "prompt")
        os.killpg(int(terminal.tmux("display", "-p", "#{pane_pid}")), signal.SIGKILL)
        comes_to(place, "ended")
        run.requests.clear()  # no Stop is to come


@pytest.mark.every_host
def test_the_model_is_told_once_of_a_file_that_another_live_session_has_changed(stage, host):
    driver = stage.install()
    place = stage.scratch
    commit_the_cart_long_ago(place)
    other = Agent(place, "codex" if host == "claude" else "claude")
    other.prompt("Round the totals")
    other.before_edit("src/cart.py")
    place.put("src/cart.py", "TOTAL = 1\n")
    listing = shell(f"{driver.harness} sessions --json > listed.json")
    script = [shell("cat src/cart.py"), shell("head src/cart.py"), listing, say("Seen.")]
    run = driver.run("Look at the cart", script, unrestricted=True)
    assert run.seen().count('titled "Round the totals", has changed "src/cart.py"') == 1
    states = {row["id"]: row["state"] for row in json.loads((place.project / "listed.json").read_text())}
    assert states[run.session] == "working"
