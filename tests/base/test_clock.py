import json
from datetime import UTC, datetime, timedelta

import pytest

from harness.base import clock
from tests.support import Agent


@pytest.mark.parametrize(("seconds", "stamp"), [(61.5, "1970-01-01T00:01:01.500Z"), (-5, "1970-01-01T00:00:00.000Z")])
def test_a_stamp_is_utc_to_the_millisecond(seconds, stamp):
    assert clock.stamp(seconds) == stamp


@pytest.mark.parametrize("moment", ["2026-03-01T12:00:00+02:00", "2026-03-01 10:00", " 2026-03-01t10:00:00z "])
def test_a_time_as_people_write_it_gets_the_form_that_sorts(moment):
    assert clock.normal(moment) == "2026-03-01T10:00:00.000Z"


@pytest.mark.parametrize("moment", [None, "", "yesterday", ["2026"]])
def test_what_is_no_time_is_empty(moment):
    assert clock.normal(moment) == ""


def test_people_see_an_evening_under_its_own_day_and_json_stays_in_utc(shop):
    agent = Agent(shop)
    agent.prompt("Fix the VAT rate")
    agent.log.shell("pytest")
    agent.stop()
    shop.harness("remember", "VAT is rounded once", "--kind", "decision")
    # A zone in which it is another day than in UTC.
    hours = -13 if datetime.now(UTC).hour < 12 else 13
    zone = {"TZ": f"FAR{-hours:+}"}
    [listed] = json.loads(shop.harness("sessions", "--json", **zone))
    updated = datetime.fromisoformat(listed["updated"])
    there = updated + timedelta(hours=hours)
    assert listed["updated"] == shop.json("sessions")[0]["updated"]
    assert f"{there:%Y-%m-%d %H:%M}" in shop.harness("sessions", **zone)
    for command in (["show", agent.id], ["audit"], ["search", "VAT"], ["recall"]):
        shown = shop.harness(*command, **zone)
        assert f"{there:%Y-%m-%d}" in shown, command
        assert f"{updated:%Y-%m-%d}" not in shown, command


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(-90, "under a minute ago"), (60, "1 minute ago"), (7300, "2 hours ago"), (clock.DAY, "1 day ago")],
)
def test_an_age_is_told_in_its_largest_unit(seconds, words):
    assert clock.age_in_words(seconds) == words
