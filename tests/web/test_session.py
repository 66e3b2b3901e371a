"""Understanding a session, in a browser."""

from itertools import pairwise

import pytest

from harness.base import clock
from tests.web.made_up import CHAT, FADED, GUARDED, PAYMENT, SCRIPT, TAXES


@pytest.fixture
def payment(visitor):
    return visitor.open(f"/sessions/{PAYMENT}")


def test_the_story_comes_first_then_failures_then_calls(payment):
    assert payment.attributes("section", "id") == ["story", "failures", "calls", "context", "grade"]


def test_the_story_has_the_prompts_with_their_answers(payment):
    assert payment.texts(".asked") == ["Why does checkout give ERR_PAY_4711?", "Round the total before it is sent"]
    assert payment.text(".answer") == "The gateway wants whole pennies."


def test_the_story_has_what_was_delivered_and_where_it_stopped(payment):
    assert payment.texts("#files li") == ["src/cart.py"]
    assert payment.texts("#commits li") == ["Round totals to pennies 1a2b3c4"]
    assert payment.texts("#pull_requests li") == ["Send whole pennies https://example.com/shop/shop/pull/7"]
    assert "Shall I add a test for refunds?" in payment.text("#story > dl").partition("Next step")[2]


def test_a_file_leads_to_the_sessions_that_edited_it(payment):
    assert payment.follow("src/cart.py").follow("All sessions that edited").text("h1") == "Sessions 1 matching"


def test_a_long_story_is_abridged_until_all_is_asked_for(visitor):
    assert visitor.open(f"/sessions/{TAXES}").text("#prompts h2") == "Prompts 24 of 30 Show all"
    assert len(visitor.follow("Show all").texts(".asked")) == 30


def test_a_failure_has_its_error_line(payment):
    assert payment.texts(".failure code") == ["pytest -q"]
    assert "AssertionError: 1999.5" in payment.text(".failure pre")


def test_calls_have_dates_and_page_back_to_the_first(visitor):
    assert visitor.open(f"/sessions/{TAXES}").text("#calls td code") == "grep rate taxes/30-3.csv"
    assert visitor.follow("Oldest").texts("#calls td code")[-1] == "grep rate taxes/1-0.csv"
    assert clock.to_seconds(visitor.text("#calls td")) < clock.to_seconds(clock.ago(39 * clock.DAY))


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"outcome": "not_ok"}, "pytest -q"),
        ({"text": "CART cat"}, "cat src/cart.py"),
        ({"tool": "Write"}, "src/cart.py"),
    ],
)
def test_calls_are_filtered(payment, fields, wanted):
    assert payment.submit(**fields).texts("#calls td code") == [wanted]


def test_paging_keeps_the_filter(visitor):
    visitor.open(f"/sessions/{TAXES}?text=taxes/1+csv&tool=&outcome=ok&page=2").follow("page 1")
    assert visitor.text("#calls h2") == "Calls 44 of 120, newest first"


def test_a_denial_names_its_rule_and_reason(visitor):
    visitor.open(f"/sessions/{GUARDED}?outcome=denied")
    assert visitor.texts(".rule") == [f"Rule no-wipe, on command git clean: It loses work {SCRIPT}"]


def test_a_pause_does_not_squash_the_chart(payment):
    places = [float(x) for x in payment.attributes("circle", "cx")]
    gaps = [right - left for left, right in pairwise(places)]
    assert len(gaps) > 1
    assert max(gaps) - min(gaps) < 1


def test_the_chart_has_thresholds_and_compactions(visitor):
    assert "75% · 275,250" in visitor.open(f"/sessions/{GUARDED}").text("#context")
    assert len(visitor.attributes(".compaction", "d")) == 1


def test_lost_points_stand_by_their_dimension_and_evidence(payment):
    discipline, *others = payment.texts("#grade tr")
    assert discipline.startswith("Discipline 10 of 20 \N{MINUS SIGN}10 The last edit was not checked (cart.py).")
    assert [row for row in others if "20 of 20" not in row] == []


def test_a_session_with_no_work_has_no_grade(visitor):
    assert visitor.open(f"/sessions/{CHAT}").text("#grade") == "Grade This session ran no tool, so it has no grade."


def test_a_session_that_has_only_its_story_opens(visitor):
    assert visitor.open(f"/sessions/{FADED}").texts(".asked") == ["Rename the coupons"]
    assert visitor.text(".empty").startswith("Only the story of this session is left.")
