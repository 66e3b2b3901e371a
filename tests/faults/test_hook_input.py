import json
import sys

import pytest

from harness.project import PACKAGE
from tests.faults.turns import WIRED, doctor
from tests.support import Agent, context_of, expect_hook_error


def test_a_hook_file_runs_by_itself(shop):
    done = shop.run(sys.executable, f"{PACKAGE}/hooks/session_start.py", "claude", stdin=Agent(shop).payload())
    assert "[harness] Memory of" in context_of(json.loads(done.stdout))


@pytest.mark.parametrize(
    ("event", "stdin", "cause"),
    [
        ("stop", "", "input was empty"),
        ("stop", "[1", "not a JSON object"),
        ("stop", "{}", "no session id"),
        ("nonsense", "{}", "Unknown host or event"),
        pytest.param("pre-tool-use", " " * 5_000_000, "over 4 MB", id="huge"),
    ],
)
def test_bad_input_blocks_nothing_and_reaches_doctor(shop, event, stdin, cause):
    expect_hook_error(shop, cause)
    done = shop.run(shop.launchers / "harness-hook", "claude", event, stdin=stdin)
    assert done.returncode == 0
    assert done.stdout + done.stderr == ""
    assert cause in doctor(shop)


def test_a_null_transcript_is_no_fault(agent):
    for event in WIRED:
        agent.fire(event, transcript_path=None, prompt="Fix VAT")
    assert "Fix VAT" in agent.pad
