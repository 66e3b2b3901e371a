"""What a person reads on the page: Markdown, marks, the passage that was found, and who wrote a line."""

import re

import pytest

from tests.session.past import imported, past
from tests.session.test_totals import answer, begun
from tests.support import Agent, plant
from tests.web.support import Visitor, serving


def answer_as_shown(shop, client, answer, query=""):
    imported(shop, past(shop, "claude", "told").prompt("Tell me").reply(answer))
    return client.get(f"/sessions/told/turns/1?q={query}").text.partition('<dd class="prose">')[2]


def test_a_count_that_cannot_be_whole_is_marked_in_the_list(shop, client):
    imported(shop, answer(begun(shop), "m1", text="word " * 80, stop=None, input_tokens=100_000, output_tokens=2))
    assert '">≥100K<' in client.get("/").text


def test_an_answer_is_markdown_with_its_line_breaks_links_and_marks(shop, client):
    links = "https://example.com/shop/pull/7 or [it](https://example.com/rounded)"
    shown = answer_as_shown(shop, client, f"**Rounded** __init__.py\nSee {links}\n\n- `rounded`", "rounded+shop")
    assert "<strong><mark>Rounded</mark></strong> __init__.py<br" in shown
    assert '<a href="https://example.com/shop/pull/7">' in shown
    assert '<a href="https://example.com/rounded">it</a>' in shown
    assert "<li><code><mark>rounded</mark></code></li>" in shown


def test_markdown_brings_no_html_image_control_code_or_harmful_link(shop, client):
    links = (
        "[a](javascript:go()) [b](data:text/html,x) [c](file:///notes) [d](//example.com) [e](/rules) <ftp://x.example>"
    )
    shown = answer_as_shown(shop, client, f"<img src=x> ![cart](https://example.com/cart.png) &#x202e; {links}")
    assert "<img" not in shown
    assert "\u202e" not in shown
    assert re.findall('href="([^"]*)"', shown.partition("</dd>")[0]) == ["https://example.com/cart.png"]


def test_a_word_is_found_and_marked_without_its_accent(shop, client):
    plant(shop, "decision", "The Café opens at nine")
    imported(shop, past(shop, "claude", "told").prompt("Price the Café menu"))
    assert client.get("/?q=cafe").text.count("<mark>Café</mark>") == 2
    assert "<mark>Café</mark>" in client.get("/memory?q=cafe").text


def test_the_passage_is_in_view_though_the_turn_has_its_words_earlier(shop, browser):
    filler = "".join(f"Shelf {number} is as it was, and needs no work at all.\n\n" for number in range(150))
    log = past(shop, "claude", "long").prompt("Count the zeppelins")
    imported(shop, log.reply(f"{filler}Both zeppelins carry marmalade.\n\n{filler}"))
    with serving(shop) as address:
        Visitor(browser, address).search("zeppelins marmalade").follow("Read the whole turn")
        top = browser.execute_script("return [...document.querySelectorAll('mark')].pop().getBoundingClientRect().top")
    assert 0 < top < 1000


def test_a_prompt_has_the_number_of_its_turn_after_words_typed_within_one(shop, client):
    log = past(shop, "claude", "told").prompt("Tidy up").refusal("git stash", "Leave the stash alone")
    imported(shop, log.reply("Left.").prompt("Price the menu").reply("Priced."))
    assert re.findall(r'<li value="(\d)">', client.get("/sessions/told").text) == ["1", "1", "2"]
    assert "2. Price the menu" in shop.harness("show", "told")


def test_a_file_a_line_and_a_commit_lead_to_why(shop, client):
    code = "def shipping_for(weight):\n    return weight * PRICE_PER_KILO\n"
    log = past(shop, "claude", "told").prompt("Charge by weight").edit("src/ship.py", new=True, text=code)
    (shop.project / "src/ship.py").write_text(code)
    shop.commit("Charge for shipping")
    commit = shop.git("rev-parse", "--short", "HEAD").strip()
    imported(shop, log.shell("git commit -m 'Charge for shipping'", f"[main {commit}] Charge for shipping"))
    links = re.findall(r'href="(/\?q=[^"]+)"', client.get("/sessions/told").text)
    assert set(links) == {"/?q=src/ship.py", f"/?q={commit}"}
    for address in (*links, "/?q=src/ship.py:2"):
        why = client.get(address).text.partition('id="why"')[2].partition("</section>")[0]
        assert "Charge by weight" in why
        assert "/sessions/told/turns/1?at=HIS-" in why


def test_the_first_screen_has_who_works_and_who_waits_then_the_weeks_totals(shop, client):
    imported(shop, past(shop, "claude", "over", days_old=30).prompt("Rename the coupons"))
    Agent(shop).prompt("Mend the cart")
    waiting = Agent(shop)
    waiting.prompt("Price the menu")
    waiting.stop("Priced. Shall I add the drinks?")
    now, _, rest = client.get("/").text.partition('id="now"')[2].partition("</section>")
    assert set(re.findall(r'"badge">(\w+)</span> <a [^>]+>([^<]+)', now)) == {
        ("working", "Mend the cart"),
        ("waiting", "Price the menu"),
    }
    assert "Shall I add the drinks?" in now
    assert "This week:</b> 2 sessions · at least 1.0K tokens" in rest


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/", "harness import"),
        ("/rules", "harness rule add"),
        ("/patterns", "harness learn"),
        ("/memory?tier=recall", "harness remember"),
        ("/memory?tier=archive", "See the recent ones"),
        ("/memory?tier=scratchpad", "harness import"),
        ("/memory?kind=standing", "--always"),
    ],
)
def test_an_empty_tab_says_what_to_do_next(client, path, words):
    assert words in client.get(path).text.partition('class="empty"')[2]
