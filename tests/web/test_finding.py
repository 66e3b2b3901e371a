"""Finding a session, in a browser."""

import pytest

from tests.web.made_up import CHAT, FADED, GUARDED, PAYMENT, SCRIPT, TAXES

EVERY_PAGE = [
    "/",
    "/?q=script",
    f"/sessions/{GUARDED}",
    f"/sessions/{GUARDED}/turns/1?q=script",
    "/memory?q=script",
    "/rules/no-wipe",
    "/memory?tier=scratchpad",
    f"/?since={SCRIPT}",
    f"/sessions/{SCRIPT.replace('/', '')}",
]


def listed(visitor, selector="td a"):
    return [address.removeprefix("/sessions/") for address in visitor.attributes(selector, "href")]


def test_sessions_are_listed_newest_first_even_if_only_their_story_is_left(visitor):
    assert listed(visitor.open("/")) == [GUARDED, PAYMENT, CHAT, TAXES, FADED]
    assert visitor.text("h1") == "Sessions 5"


def test_tokens_are_split(visitor):
    assert visitor.open("/").texts("th")[-3:] == ["Input", "Cache", "Output"]
    assert len(visitor.texts("tr:nth-child(3) td[title$='tokens (REAL)']")) == 3


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"since": "7d"}, [GUARDED, PAYMENT, CHAT]),
        ({"file": " src/*.py "}, [PAYMENT]),
        ({"branch": "fix/pennies"}, [PAYMENT]),
        ({"file": "car"}, [PAYMENT]),
        ({"file": "rc/CAR"}, [PAYMENT]),
        ({"branch": "penn"}, [PAYMENT]),
        ({"host": "codex"}, [TAXES]),
    ],
)
def test_a_filter_narrows_the_sessions(visitor, fields, wanted):
    assert listed(visitor.open("/").submit(**fields)) == wanted


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("since=7d", PAYMENT),
        ("file=cart.py", PAYMENT),
        ("branch=main", TAXES),
        ("branch=penn", PAYMENT),
        ("host=Codex", TAXES),
    ],
)
def test_a_filter_narrows_a_search(visitor, query, wanted):
    assert listed(visitor.open(f"/?q=pennies&{query}"), "h3 a") == [wanted]


def test_the_part_of_a_name_that_was_asked_for_is_marked(visitor):
    assert visitor.open("/?file=CAR&branch=penn").texts("td code mark") == ["car", "penn"]


def test_an_error_code_leads_from_any_page_to_its_answer_and_its_session(visitor):
    visitor.open("/skills").search("ERR_PAY_4711")
    assert visitor.texts("mark") == ["ERR_PAY_4711"]
    assert "The gateway wants whole pennies." in visitor.follow("Read the whole turn").text()
    assert visitor.texts("mark") == ["ERR_PAY_4711"]
    assert "Round the total before it is sent" in visitor.follow("Later turn").text()
    assert PAYMENT in visitor.follow("The whole session").text()


def test_one_search_finds_notes_and_history(visitor):
    visitor.open("/").search("whole pennies")
    assert visitor.text("summary").startswith("Prices are whole pennies")
    assert set(listed(visitor, "h3 a")) == {PAYMENT, TAXES}


def test_there_are_more_results_on_request(visitor):
    at_first = visitor.open("/?q=region").texts("blockquote")
    assert len(visitor.follow("More results").texts("blockquote")) > len(at_first)


def test_it_says_when_only_some_words_match(visitor):
    assert "Nothing has all of these words" in visitor.open("/?q=gateway+zeppelin+marmalade").text()


def test_a_phrase_that_nobody_said_finds_nothing(visitor):
    assert "A quoted phrase must match exactly" in visitor.open('/?q="pennies whole"').text()


@pytest.mark.parametrize("path", ["/sessions/cafe", "/sessions/AAAA1", "/?q=[0000CAFE]", "/id/aaaa1111"])
def test_a_short_id_opens_its_session(visitor, path):
    assert PAYMENT in visitor.open(path).text("h1 + p")


def test_an_id_that_may_be_a_word_is_offered_beside_the_results(visitor):
    assert listed(visitor.open("/?q=cafe"), ".named a") == [PAYMENT]


def test_an_id_that_fits_several_offers_them(visitor):
    assert listed(visitor.open("/sessions/aaaa"), ".named a") == [PAYMENT, TAXES]


def test_the_end_of_a_passages_id_opens_its_turn(visitor):
    passage_id = visitor.open("/?q=ERR_PAY_4711").text("blockquote .facts").split()[-1]
    assert "The gateway wants whole pennies." in visitor.open("/").search(passage_id[-8:]).text(".turn")


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/?branch=main&since=", "since"),
        ("/?q=pennies&since=", "since"),
        ("/?host=", "host"),
        ("/memory?kind=", "kind"),
        ("/skills?window=", "window"),
        (f"/sessions/{PAYMENT}?outcome=", "outcome"),
    ],
)
def test_a_bad_value_keeps_the_form_and_says_why(visitor, path, field):
    assert "soonish" in visitor.open(f"{path}soonish").text("[role=alert]")
    assert visitor.value(field) == "soonish"


def test_a_bad_value_keeps_the_other_fields(visitor):
    visitor.open("/").submit(q="pennies", since="soonish", host="codex")
    assert [visitor.value("q"), visitor.value("host")] == ["pennies", "codex"]


@pytest.mark.parametrize("path", ["/?", "/?since=7d&", "/memory?", "/memory?tier=scratchpad&", f"/sessions/{TAXES}?"])
def test_a_page_past_the_end_says_so(visitor, path):
    far = 10**30
    assert visitor.open(f"{path}page={far}").text(".empty").startswith(f"There is no page {far}. The last is page")
    assert len(visitor.texts(".empty")) == 1


@pytest.mark.parametrize("path", EVERY_PAGE)
def test_text_stays_text_and_fits_a_narrow_window(visitor, path):
    assert "<script>" in visitor.open(path).text()
    assert visitor.texts("script") == []
    assert visitor.overflow() == 0


@pytest.mark.parametrize(("path", "words"), [("/skills", "recall"), ("/patterns", "harness learn approve P-001")])
def test_skills_and_patterns_fit_a_narrow_window(visitor, path, words):
    assert words in visitor.open(path).text()
    assert visitor.overflow() == 0
