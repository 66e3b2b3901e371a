import time

from harness import api
from harness.mcp_server import callers
from tests.mcp_server.conftest import Connection
from tests.support import Agent, plant


def four_notes(place):
    return [plant(place, "observation", f"Note {number}", details=f"BODY-{number}") for number in range(4)]


def past_session(place):
    agent = Agent(place)
    agent.prompt("Find why the webhook fires twice")
    agent.stop("The webhook fires twice because the retry has no key.")


def test_resume_gives_what_session_start_gives_with_rules_for_tools(client, shop):
    api.remember(api.open_project(shop.project), None, "Never push", always=True)
    plant(shop, "failure", "The cache hid a bug")
    past_session(shop)
    rules, _, rest = client.call("resume").partition("\n\n")
    assert rest == Agent(shop).start().partition("\n\n")[2]
    assert "Never push" in rest
    assert "webhook" in rest
    assert "Type its command" not in rules


def test_resume_gives_nothing_during_a_pause(client, shop):
    plant(shop, "failure", "The cache hid a bug")
    shop.harness("pause")
    assert client.call("resume").startswith("harness is paused")


def test_a_client_without_hooks_has_three_fetches_which_resume_does_not_renew(client, shop):
    notes = four_notes(shop)
    told = client.refusal("recall", query=" ".join(notes))
    assert "BODY-2" in told
    assert "BODY-3" not in told
    client.call("resume")
    assert "restart this server" in client.refusal("recall", query=notes[3])
    assert "BODY" not in client.call("recall", query="Note")
    assert shop.json("sessions") == []


def test_its_caps_renew_after_a_silence_that_refusals_do_not_break(client, shop, monkeypatch):
    notes = four_notes(shop)
    client.call("recall", query=" ".join(notes[:3]))
    start = time.time()
    monkeypatch.setattr(time, "time", lambda: start + (callers.IDLE_MINUTES - 1) * 60)
    client.refusal("recall", query=notes[3])
    monkeypatch.setattr(time, "time", lambda: start + (callers.IDLE_MINUTES + 1) * 60)
    assert "BODY-3" in client.call("recall", query=notes[3])


def test_search_quotes_history_and_is_capped(client, shop):
    past_session(shop)
    assert client.call("search", query="zebra") == "Nothing matches."
    found = client.call("search", query="why does the webhook fire twice?")
    assert "has no key" in found
    assert "not orders" in found
    assert "1 deep search" in client.refusal("search", query="retry key")


def test_outside_a_project_a_call_says_what_to_do(bare):
    assert "harness init" in Connection(bare.project).refusal("resume")


def test_resume_without_hooks_gives_the_newest_work_on_the_branch_whoever_did_it(client, shop):
    client.call("handoff", focus="Move prices to cents", next_step="Convert the tax table")
    assert "## Current objective\nMove prices to cents" in client.call("resume")
    past_session(shop)
    assert 'Last asked: "Find why the webhook' in client.call("resume")
