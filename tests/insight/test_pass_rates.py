import json
from datetime import UTC, datetime, timedelta, timezone

import pytest

from harness.insight import pass_rates
from harness.project import Project
from tests.support import Agent

LOG = ".harness/metrics/sessions/a.jsonl"


def line(status, hours_ago=0, offset=0, skill="tdd"):
    moment = datetime.now(UTC) - timedelta(hours=hours_ago)
    local = moment.astimezone(timezone(timedelta(hours=offset)))
    return json.dumps({"timestamp": local.isoformat(), "skill": skill, "final_status": status}) + "\n"


def rate_of(place, log, window="7d"):
    place.put(LOG, log)
    return pass_rates.of_skill(Project(str(place.project)), "tdd", window)


def test_an_agent_logs_a_line_under_its_own_id(shop):
    agent = Agent(shop)
    agent.harness("log", "tdd", "--phase", "red", "--status", "fail", "--message", "m", "--duration-ms", "5")
    row = json.loads((shop.project / f".harness/metrics/sessions/{agent.id}.jsonl").read_text())
    assert list(row) == ["timestamp", "skill", "phase", "final_status", "message", "duration_ms", "project_root"]
    assert list(row.values())[1:] == ["tdd", "red", "fail", "m", 5, str(shop.project)]


def test_a_skills_name_may_be_in_any_letter_case(shop):
    shop.harness("log", "TDD", "--phase", "red", "--status", "ok")
    shop.harness("log", "Tdd", "--phase", "red", "--status", "fail")
    assert shop.json("pass-rate", "tdd")["total"] == 2
    assert [rate["skill"] for rate in shop.json("pass-rate")] == ["TDD"]


def test_a_logged_outcome_counts(shop):
    shop.harness("log", "recall", "--phase", "fetch", "--status", "ok")
    assert shop.json("pass-rate", "recall")["pass"] == 1


def test_the_rate_leaves_out_what_was_skipped(shop):
    shop.put(LOG, line("pass") * 47 + line("fail") * 3 + line("skip") * 2)
    counts = {"pass": 47, "fail": 3, "skip": 2, "total": 52}
    assert shop.json("pass-rate", "tdd") == {"skill": "tdd", "window": "7d", **counts, "pass_rate": 0.94}
    assert shop.harness("pass-rate", "tdd") == "tdd: 47 / 50 = 94% (window: 7d), 2 skipped\n"


@pytest.mark.parametrize(("written", "status"), [(" OK", "pass"), ("error", "fail"), ("odd", "skip"), (None, "skip")])
def test_another_tools_status_is_understood(bare, written, status):
    assert rate_of(bare, line(written))[status] == 1


def test_the_window_holds_in_any_time_zone(bare):
    log = line("pass", hours_ago=1, offset=-11) + line("fail", hours_ago=3, offset=12)
    assert rate_of(bare, log, "2h")["pass_rate"] == 1


def test_lines_that_are_no_outcome_are_skipped(bare):
    assert rate_of(bare, '{bad\n[]\n{"skill": "tdd"}\n' + line("pass"))["total"] == 1


def test_half_a_percent_is_rounded_up(bare):
    assert pass_rates.ratio(rate_of(bare, line("pass") + line("fail") * 7)) == "1 / 8 = 13%"


def test_a_skill_without_outcomes_has_no_data(bare):
    assert pass_rates.in_words(rate_of(bare, "")) == "tdd: no data (window: 7d)"


def test_the_listing_has_every_skill_by_name(shop):
    shop.put(LOG, line("pass") + line("skip", skill="idle"))
    assert [(rate["skill"], rate["pass_rate"]) for rate in shop.json("pass-rate")] == [("idle", None), ("tdd", 1)]


def test_the_window_may_be_a_date(shop):
    shop.put(LOG, line("pass"))
    assert shop.json("pass-rate", "tdd", "--window", "yesterday")["pass_rate"] == 1
