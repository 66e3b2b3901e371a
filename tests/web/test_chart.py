from harness.base import clock, steps
from harness.web import chart


def count_at(seconds, used):
    return steps.tokens(used) | {"ts": clock.stamp(1_700_000_000 + seconds)}


def test_steps_without_a_count_have_no_chart():
    assert chart.layout([steps.prompt("Fix the cart"), count_at(0, None)], 1000, [50]) is None


def test_a_chart_without_a_limit_has_no_thresholds():
    assert chart.layout([count_at(0, 10)], None, [50]).levels == []


def test_a_long_sessions_chart_is_thinned_and_keeps_its_peak():
    counts = [count_at(second, 10) for second in range(1200)]
    counts[777] = count_at(777, 999)
    shown = [count.used for _, _, count in chart.layout(counts, 1000, []).points]
    assert len(shown) == 600
    assert max(shown) == 999


def test_a_compaction_stands_between_two_requests_and_is_none_itself():
    drawn = chart.layout([count_at(0, 900), {"kind": "compaction", "used": 50}, count_at(1, 60)], 1000, [])
    assert drawn.compactions == [(drawn.left + drawn.right) / 2]
    assert drawn.requests == 2


def test_the_axis_counts_requests_in_round_numbers():
    drawn = chart.layout([count_at(second, 10) for second in range(130)], 1000, [])
    assert [number for number, _ in drawn.ticks] == [1, 20, 40, 60, 80, 100, 120]
