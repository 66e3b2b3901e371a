"""The page says what holds now: rules, standing instructions and decisions."""

import re

from harness.memory import entries
from tests.support import Agent, configure, plant
from tests.web.made_up import ban


def states(client):
    return re.findall(r'<span class="badge state">(.*?)</span>', client.get("/rules").text)


def test_a_rule_is_opened_by_its_id_with_its_reason_origin_and_calls(shop, client):
    ban(shop, "git clean", "It loses work")
    agent = Agent(shop)
    agent.before_shell("git clean -fdx")
    for address in ("/id/no-wipe", "/rules/WIPE"):
        page = client.get(address, follow_redirects=True).text
        assert [words for words in ("It loses work", "This project's rules", "1 hit") if words not in page] == []
        assert f'href="/sessions/{agent.id}?text=no-wipe#calls"><code>git clean -fdx' in page


def test_a_rule_says_when_it_does_not_hold(shop, client):
    shop.harness("rule", "add", "--global", "--command", "git stash", "--because", "It hides work")
    ban(shop, "git clean", "It loses work")
    Agent(shop).before_shell("git clean -fdx")
    assert states(client) == ["in force", "in force"]
    shop.harness("pause")
    assert states(client) == ["switched off", "switched off"]
    shop.harness("resume")
    configure(shop, 'disable=["rules"]')
    assert states(client) == ["in force", "switched off"]
    shop.harness("rule", "remove", "no-wipe")
    assert states(client) == ["in force", "removed"]


def test_the_standing_instructions_that_no_session_is_given_say_so(shop, client):
    for number in range(12):
        plant(shop, "decision", f"Order {number}.", days_old=20 - number, always=True)
    told = str(Agent(shop).start())
    summaries = re.findall(r"(?s)<summary>.*?(Order \d+\.)(.*?)</summary>", client.get("/memory").text)
    assert len(summaries) == 12
    assert {order for order, rest in summaries if "not given" in rest} == {"Order 10.", "Order 11."}
    assert [order for order, rest in summaries if (f"- {order}" in told) == ("not given" in rest)] == []


def test_a_short_id_opens_the_decision_and_not_the_one_that_it_supersedes(shop, client):
    old = plant(shop, "decision", "Prices are floats")
    shop.harness("remember", "Prices are pennies", "--supersedes", old)
    new = shop.json("notes")[0]["id"]
    for address in (f"/memory?q={new[-8:]}", f"/?q={new[-8:]}", f"/id/{new[-8:]}"):
        page = client.get(address, follow_redirects=True).text
        assert "Prices are pennies" in page
        assert "Prices are floats" not in page


def test_a_note_comes_before_many_later_snapshots_with_its_word(shop, client):
    plant(shop, "observation", "The exporter hangs now and then on very big carts", days_old=20)
    for number in range(90):
        plant(shop, entries.SNAPSHOT, f"Exporter {number}", source="auto")
    for address in ("/memory", "/memory?q=exporter", "/?q=exporter"):
        assert "hangs now and then" in client.get(address).text.partition("</summary>")[0]
