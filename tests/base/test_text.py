import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import text, tokens


def test_control_codes_drop_out_and_layout_stays():
    assert text.printable("a\x1b[0m\tb\r\nc\u200dd") == "a[0m\tb \nc\u200dd"


def test_a_long_text_becomes_one_line_with_an_ellipsis():
    assert text.one_line("one\n  two three", 9) == "one two…"


@given(st.text(), st.integers(1, 40))
def test_a_line_never_passes_its_limit(words, limit):
    assert len(text.one_line(words, limit)) <= limit


def test_a_line_cut_in_the_middle_keeps_both_ends():
    assert text.both_ends("abcdefghijklmnop", 10) == "abcdef…nop"


def test_a_fingerprint_tells_leading_zeros_apart():
    assert text.fingerprint(b"\0a") != text.fingerprint(b"a")


@given(st.text())
def test_any_id_becomes_a_plain_name(name):
    assert text.is_plain_name(text.safe_name(name))


@pytest.mark.parametrize("name", ["", "..", "-rf", "a/b", "a" * 101])
def test_a_name_that_could_mislead_is_not_plain(name):
    assert not text.is_plain_name(name)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [((1, "file"), "1 file"), ((1200, "file"), "1,200 files"), ((0, "entry", "entries"), "0 entries")],
)
def test_a_count_gets_the_right_form_of_its_noun(arguments, words):
    assert text.counted(*arguments) == words


@pytest.mark.parametrize(("characters", "estimate"), [(0, 0), (4, 1), (5, 2)])
def test_a_token_estimate_rounds_up(characters, estimate):
    assert tokens.from_characters(characters) == estimate


def test_unseen_calls_cost_their_average():
    assert tokens.from_calls(["list", "run"]) == 3600


def test_chinese_counts_more_than_a_token_a_character():
    assert tokens.upper_estimate("验证") == 3
