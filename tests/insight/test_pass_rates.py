import json
from datetime import UTC, datetime, timedelta, timezone

import pytest

from harness.base import clock
from harness.base.errors import UsageError
from tests.support import Agent


def test_a_logged_line(shop):
    agent = Agent(shop)
    agent.harness("log", "tdd", "--phase", "red", "--status", "fail", "--message", "m", "--duration-ms", "5")
    row = json.loads((shop.project / f".harness/metrics/sessions/{agent.id}.jsonl").read_text())
    assert list(row) == ["timestamp", "skill", "phase", "final_status", "message", "duration_ms", "project_root"]
    assert list(row.values())[1:] == ["tdd", "red", "fail", "m", 5, str(shop.project)]


def test_the_rate(shop):
    def line(status, hours_ago=0, offset=0, skill="tdd"):
        moment = (datetime.now(UTC) - timedelta(hours=hours_ago)).astimezone(timezone(timedelta(hours=offset)))
        return json.dumps({"timestamp": moment.isoformat(), "skill": skill, "final_status": status}) + "\n"

    rows = line("pass") * 46 + line("ok", 1, -11) + line("fail") * 2 + line("error") + line("skipped") + line("odd")
    shop.put(
        ".harness/metrics/sessions/a.jsonl", rows + "{bad\n[]\n" + line("fail", 170, 12) + line("skip", skill="idle")
    )
    assert shop.json("pass-rate", "tdd") == {
        "skill": "tdd",
        "window": "7d",
        "pass": 47,
        "fail": 3,
        "skip": 2,
        "total": 52,
        "pass_rate": 0.94,
    }
    assert shop.harness("pass-rate", "tdd") == "tdd: 47 / 50 = 94% (window: 7d), 2 skipped\n"
    assert shop.json("pass-rate", "tdd", "--window", "30m")["pass"] == 46
    assert shop.harness("pass-rate", "new") == "new: no data (window: 7d)\n"
    assert [(rate["skill"], rate["pass_rate"]) for rate in shop.json("pass-rate")] == [("idle", None), ("tdd", 0.94)]


@pytest.mark.parametrize(("window", "seconds"), [("30m", 1800), ("24h", 86400), ("1h30m", 5400), ("1.5d", 129600)])
def test_windows(window, seconds):
    assert clock.window_seconds(window) == seconds


@pytest.mark.parametrize("window", ["", "7", "d", "-1d", "0h", "7d ", "1y"])
def test_bad_windows(window):
    with pytest.raises(UsageError):
        clock.window_seconds(window)
