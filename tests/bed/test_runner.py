import json

import pytest

from harness import hosts
from harness.base import UsageError
from harness.test_bed import runner


def test_a_missing_host_is_skipped_and_never_passed(bare):
    done = bare.attempt("test-bed", "T1", "--json", PATH="/nowhere")
    assert done.returncode == 1
    assert [result["status"] for result in json.loads(done.stdout)] == ["skipped"] * len(hosts.NAMES)


def test_an_unknown_case_is_refused_before_any_runs():
    with pytest.raises(UsageError, match="There is no case T0"):
        runner.run(["t1", "t0"], list(hosts.NAMES))
