from datetime import datetime, timedelta

import pytest

from harness.base import UsageError, clock, when

NOW = datetime(2026, 12, 10, 15, 30)  # a Thursday


def start_of(text):
    return datetime.fromtimestamp(when.start_of(text, NOW.timestamp()))


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("1h30m", 1.5),
        ("1h 30m", 1.5),
        ("7D", 168),
        (" 7d ", 168),
        ("1.5d", 36),
        ("30 days", 720),
        ("2 weeks ago", 336),
        ("2.weeks.ago", 336),
        ("last week", 168),
        ("the last 3 days", 72),
        ("an hour ago", 1),
        ("1mo", 720),
        ("11M", 11 * 720),
        ("30m", 0.5),
        ("1H30M", 1.5),
    ],
)
def test_a_span_counts_back_from_now(text, hours):
    assert start_of(text) == NOW - timedelta(hours=hours)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("today", "2026-12-10"),
        ("Yesterday", "2026-12-09"),
        ("monday", "2026-12-07"),
        ("last Thursday", "2026-12-03"),
        ("this month", "2026-12-01"),
        ("2026-12-01", "2026-12-01"),
        ("2026/12/1", "2026-12-01"),
        ("2026-11", "2026-11-01"),
        ("2026-12-01 09:15", "2026-12-01 09:15"),
        ("Dec 1, 2026", "2026-12-01"),
        ("1 December", "2026-12-01"),
        ("Feb 15th", "2026-02-15"),
        ("the 1st of August", "2026-08-01"),
        ("Sept. 22nd, 2025", "2025-09-22"),
        ("Dec 24", "2025-12-24"),
    ],
)
def test_a_date_begins_at_its_local_midnight(text, moment):
    assert start_of(text) == datetime.fromisoformat(moment)


@pytest.mark.parametrize("text", ["2026-12-01T12:00:00+02:00", "2026-12-01t10:00z"])
def test_a_time_with_an_offset_becomes_a_stamp_in_utc(text):
    assert clock.since(text) == "2026-12-01T10:00:00.000Z"


@pytest.mark.parametrize("text", ["999999999 years", "0001-01-01"])
def test_what_lies_before_all_records_is_the_earliest_stamp(text):
    assert clock.since(text) == "1970-01-01T00:00:00.000Z"


@pytest.mark.parametrize("text", ["", "7", "0d", "-1d", "soon", "3 apples", "2026-13-45", "01/02/2026"])
def test_what_is_neither_is_refused_with_examples(text):
    with pytest.raises(UsageError, match="like 30m, 7d, yesterday"):
        clock.since(text)
