import pytest

from harness.memory import words


@pytest.mark.parametrize("forms", ["retry retries retrying", "stop stopped stops", "migrate migration migrating"])
def test_a_words_forms_share_a_stem(forms):
    assert len(words.terms(forms)) == 1


@pytest.mark.parametrize("word", ["bus", "pass", "call", "status", "thing", "utf8s"])
def test_a_word_that_only_looks_inflected_stays_whole(word):
    assert words.stem(word) == word


@pytest.mark.parametrize(
    ("text", "parts"),
    [("src/Cart_total.py", ["src", "cart", "total", "py"]), ("jwt验证码", ["jwt", "验证", "证码"]), ("锁", ["锁"])],
)
def test_text_splits_into_words_and_chinese_into_pairs(text, parts):
    assert words.split(text) == parts


def test_a_telling_word_outweighs_a_common_one_and_that_an_empty_one():
    assert [words.telling_weight(term) for term in words.terms("webhooks accounts files")] == [1, 0.55, 0.2]
