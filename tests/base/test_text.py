import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import (
    both_ends,
    counted,
    fingerprint,
    is_plain_name,
    one_line,
    printable,
    safe_name,
    tokens_at_most,
    tokens_of_calls,
    tokens_of_characters,
)


def test_control_codes_drop_out_and_layout_stays():
    assert printable("a\x1b[0m\tb\r\nc\u200dd") == "a[0m\tb \nc\u200dd"


def test_a_long_text_becomes_one_line_with_an_ellipsis():
    assert one_line("one\n  two three", 9) == "one two…"


@given(st.text(), st.integers(1, 40))
def test_a_line_never_passes_its_limit(words, limit):
    assert len(one_line(words, limit)) <= limit


def test_a_line_cut_in_the_middle_keeps_both_ends():
    assert both_ends("abcdefghijklmnop", 10) == "abcdef…nop"


def test_a_fingerprint_tells_leading_zeros_apart():
    assert fingerprint(b"\0a") != fingerprint(b"a")


@given(st.text())
def test_any_id_becomes_a_plain_name(name):
    assert is_plain_name(safe_name(name))


@pytest.mark.parametrize("name", ["", "..", "-rf", "a/b", "a" * 101])
def test_a_name_that_could_mislead_is_not_plain(name):
    assert not is_plain_name(name)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [((1, "file"), "1 file"), ((1200, "file"), "1,200 files"), ((0, "entry", "entries"), "0 entries")],
)
def test_a_count_gets_the_right_form_of_its_noun(arguments, words):
    assert counted(*arguments) == words


@pytest.mark.parametrize(("characters", "estimate"), [(0, 0), (4, 1), (5, 2)])
def test_a_token_estimate_rounds_up(characters, estimate):
    assert tokens_of_characters(characters) == estimate


def test_unseen_calls_cost_their_average():
    assert tokens_of_calls(["list", "run"]) == 3600


def test_chinese_counts_more_than_a_token_a_character():
    assert tokens_at_most("验证") == 3
