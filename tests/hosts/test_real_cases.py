"""The test-bed's cases, on the real hosts."""

import pytest

from harness import hosts
from harness.test_bed import runner
from tests.support import need

HOOK_THAT_A_CASE_NEEDS = {
    "T1": "session-end",
    "T2": "session-start",
    "T3": "user-prompt-submit",
    "T4": "session-start",
    "T5": "pre-compact",
    "T6": "pre-tool-use",
    "T7": "session-start",
    "T8": "pre-tool-use",
    "T9": "session-start",
}


@pytest.fixture(autouse=True)
def every_host():
    need(*(hosts.facts(host).EXECUTABLE for host in hosts.NAMES))


@pytest.mark.parametrize("case", runner.CASES)
def test_a_case_passes(case, host):
    result = runner.run_case(case, host)
    assert result["status"] == "passed", result["detail"]


@pytest.mark.parametrize("case", runner.CASES)
@pytest.mark.slow
def test_a_case_fails_by_its_own_check_when_its_hook_does_nothing(case, host):
    result = runner.run_case(case, host, HOOK_THAT_A_CASE_NEEDS[case])
    assert result["status"] == "failed"
    assert "as scripted" not in result["detail"]
