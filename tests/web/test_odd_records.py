"""Records that are large, changed since, or written by other tools."""

import json

from harness import api
from tests.support import Agent, plant
from tests.web.made_up import SCRIPT, ban

NOTES = ".harness/memory/sessions/recall/observations.jsonl"


def test_the_51st_session_is_on_the_second_page(shop, client):
    for number in range(51):
        api.Session(api.open_project(shop.project), f"s{number}").mark_active()
    assert 'href="?page=2"' in client.get("/").text
    assert client.get("/?page=2").text.count('href="/sessions/') == 1


def test_an_entry_is_found_by_its_id(shop, client):
    entry_id = plant(shop, "observation", "Carts expire")
    assert "Carts expire" in client.get(f"/memory?q={entry_id}").text


def test_an_entry_of_any_shape_loses_nothing(shop, client):
    odd = {
        "id": 7,
        "kind": "hunch",
        "summary": "Half \ud83d an emoji",
        "details": {"seen_in": ["staging", 2]},
        "files": "src/cart.py",
        "session": 12,
        "supersedes": ["a", "b"],
        "owner": SCRIPT,
    }
    shop.put(NOTES, json.dumps(odd) + "\n")
    page = client.get("/memory?kind=hunch").text
    assert [text for text in ("an emoji", "seen in: staging, 2", "src/cart.py", "Owner") if text not in page] == []
    assert "<script" not in page


def test_a_superseded_note_says_so_and_links_to_its_successor(shop, client):
    old = plant(shop, "decision", "Prices are floats")
    new = shop.json("remember", "Prices are cents", "--kind", "decision", "--supersedes", old)["id"]
    page = client.get(f"/memory?q={old}").text
    assert f"(superseded by {new})" in page
    assert f'href="/id/{new}"' in page


def test_a_note_of_another_branch_is_marked(shop, client):
    shop.git("switch", "--quiet", "-c", "cents")
    shop.harness("remember", "Prices are cents", "--kind", "decision")
    shop.commit("Decide on cents")
    shop.git("switch", "--quiet", "main")
    assert "(on branch cents, not merged here)" in client.get("/memory").text


def test_a_denial_keeps_the_reason_that_its_rule_had_then(shop, client):
    ban(shop, "git clean", "It loses work")
    agent = Agent(shop)
    agent.before_shell("git clean -fdx")
    shop.harness("rule", "remove", "no-wipe")
    ban(shop, "rm", "Another reason")
    page = client.get(f"/sessions/{agent.id}").text
    assert "(since removed), on command <code>git clean</code>: It loses work" in page


def test_a_denial_by_a_global_rule_has_its_reason(shop, client):
    shop.harness("rule", "add", "--global", "--command", "git clean", "--because", "It loses work")
    agent = Agent(shop)
    agent.before_shell("git clean -fdx")
    assert "</a>, on command <code>git clean</code>: It loses work" in client.get(f"/sessions/{agent.id}").text


def test_a_forgotten_session_is_not_shown(shop, client):
    agent = Agent(shop)
    agent.prompt("Rename the coupons")
    agent.stop()
    api.forget_session(api.open_project(shop.project), agent.id)
    assert client.get(f"/sessions/{agent.id}").status_code == 404
    assert client.get(f"/sessions/{agent.id}/turns/1").status_code == 404


def test_a_check_behind_a_filter_is_shown_as_unknown_and_not_as_a_failure(shop, client):
    agent = Agent(shop)
    agent.prompt("Tidy the cart")
    agent.log.shell("make lint | tail -1", "")
    agent.stop()
    assert '<span class="quiet">unknown</span>' in client.get(f"/sessions/{agent.id}?outcome=unknown").text
