import pytest

from harness.base import clock


@pytest.mark.parametrize(("seconds", "stamp"), [(61.5, "1970-01-01T00:01:01.500Z"), (-5, "1970-01-01T00:00:00.000Z")])
def test_a_stamp_is_utc_to_the_millisecond(seconds, stamp):
    assert clock.stamp(seconds) == stamp


@pytest.mark.parametrize("moment", ["2026-03-01T12:00:00+02:00", "2026-03-01 10:00", " 2026-03-01t10:00:00z "])
def test_a_time_as_people_write_it_gets_the_form_that_sorts(moment):
    assert clock.normal(moment) == "2026-03-01T10:00:00.000Z"


@pytest.mark.parametrize("moment", [None, "", "yesterday", ["2026"]])
def test_what_is_no_time_is_empty(moment):
    assert clock.normal(moment) == ""


def test_a_time_is_shown_to_the_minute():
    assert clock.to_the_minute("2026-03-01T10:05:59.000Z") == "2026-03-01 10:05"


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(-90, "under a minute ago"), (60, "1 minute ago"), (7300, "2 hours ago"), (clock.DAY, "1 day ago")],
)
def test_an_age_is_told_in_its_largest_unit(seconds, words):
    assert clock.age_in_words(seconds) == words
