import pytest

from harness.base import jsonl
from harness.project import health


def causes():
    return [row["cause"] for row in jsonl.read(health.error_log(None))]


def test_a_guarded_bug_is_logged_with_its_type_and_place():
    with health.guarded(None, "stop"):
        raise KeyError("used")
    (cause,) = causes()
    assert cause.startswith("KeyError: 'used' (test_health.py:")


def test_an_interrupt_passes_the_guard():
    with pytest.raises(KeyboardInterrupt), health.guarded(None, "stop"):
        raise KeyboardInterrupt


def test_a_cause_is_redacted():
    health.report(None, "stop", OSError("password=hunter22"))
    assert causes() == ["password=[REDACTED]"]


def test_a_long_log_loses_its_oldest_rows():
    jsonl.append(health.error_log(None), [{"cause": f"old {number}"} for number in range(20_000)])
    health.report(None, "stop", "new")
    assert "old 0" not in causes()
    assert causes()[-2:] == ["old 19999", "new"]
