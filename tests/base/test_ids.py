import pytest

from harness.base import HarnessError, ids

KNOWN = ["DEC-20261201-1a2b3c4d", "OBS-20261201-9f8e7d6c", "R-1", "R-12"]


@pytest.mark.parametrize("typed", ["DEC-2026", "dec", "3C4D", "[dec-20261201-1a2b3c4d]", " `1a2b3c4d`,", "…3c4d"])
def test_a_unique_start_or_end_names_the_id(typed):
    assert ids.resolved(typed, KNOWN, "entries") == "DEC-20261201-1a2b3c4d"


def test_a_whole_id_wins_over_the_longer_one_that_it_begins():
    assert ids.resolved("[r-1]", KNOWN, "rules") == "R-1"


@pytest.mark.parametrize("typed", ["", "[]", "20261201", "R-2"])
def test_what_is_no_start_or_end_names_nothing(typed):
    assert ids.resolved(typed, KNOWN, "entries") is None


def test_several_that_fit_are_named():
    with pytest.raises(HarnessError, match="2 rules fit r-: R-1, R-12"):
        ids.resolved("r-", KNOWN, "rules")
