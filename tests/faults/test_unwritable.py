import json
import shlex

import pytest

from tests.faults.turns import SYSTEM_PATH
from tests.support import Agent, expect_hook_error, plant, refusal_of, unavailable

MOUNTS = {
    "Read-only file system": "mount --bind .harness .harness && mount -o remount,bind,ro .harness",
    "No space left": (
        "cp -r .harness ../copy && mount -t tmpfs -o size=256k small .harness && cp -r ../copy/. .harness;"
        " cat /dev/zero >.harness/fill"
    ),
}


@pytest.fixture(params=MOUNTS)
def cause(request):
    return request.param


@pytest.fixture
def run(shop, cause):
    """Runs a command for which `.harness/` cannot be written."""
    if shop.run("sh", "-c", "unshare -rm true").returncode:
        unavailable("unshare (with the right to make a mount namespace)")
    expect_hook_error(shop, cause)

    def run_unwritable(command, stdin=""):
        script = f"({MOUNTS[cause]}) 2>/dev/null; {command}"
        return shop.run("unshare", "-rm", "sh", "-c", script, stdin=stdin, PATH=SYSTEM_PATH)

    return run_unwritable


@pytest.fixture
def harness(shop):
    return shlex.quote(str(shop.launchers / "harness"))


def test_a_session_still_gets_its_memory(shop, run):
    plant(shop, "decision", "Standing")
    agent = Agent(shop)
    assert "Standing" in run(agent.command("session-start"), agent.payload()).stdout


def test_a_rule_still_refuses(shop, run):
    shop.harness("rule", "add", "--command", "rm", "--because", "never")
    agent = Agent(shop)
    call = agent.payload(tool_name="Bash", tool_input={"command": "rm x"})
    reply = json.loads(run(agent.command("pre-tool-use"), call).stdout)
    assert "never" in refusal_of(reply)


def test_recall_still_answers(shop, run, harness):
    plant(shop, "decision", "Standing")
    assert "Standing" in run(f"{harness} recall").stdout


def test_saving_fails_and_says_why(run, harness, cause):
    done = run(f"{harness} remember {'x' * 9000}")
    assert done.returncode == 1
    assert "Not saved" in done.stderr
    assert cause in done.stderr


def test_doctor_names_the_cause(run, harness, cause):
    assert cause in run(f"{harness} doctor").stdout
