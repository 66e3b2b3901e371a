"""What an agent may recall between two compactions."""

import pytest

from tests.support import Agent, plant, rejected


@pytest.fixture
def notes(shop):
    return [plant(shop, "observation", f"Note {number}", details="BODY") for number in range(5)]


@pytest.fixture
def reader(shop, notes):
    agent = Agent(shop)
    agent.start()
    return agent


def test_a_fourth_body_is_refused(shop, notes, reader):
    assert reader.harness("recall", *notes[:3]).count("BODY") == 3
    assert "3 fetches" in rejected(shop, "recall", notes[3], **reader.variables)


def test_a_body_that_was_fetched_is_free_to_fetch_again(notes, reader):
    reader.harness("recall", *notes[:3])
    assert "BODY" in reader.harness("recall", notes[0])


def test_a_second_deep_search_is_refused(shop, reader):
    reader.harness("recall", "--deep", "note")
    assert "1 deep search" in rejected(shop, "recall", "--deep", "body", **reader.variables)


def test_the_same_deep_search_is_free_to_repeat(reader):
    reader.harness("recall", "--deep", "note")
    assert "Note 1" in reader.harness("recall", "--deep", "note")


def test_what_finds_nothing_costs_nothing(shop, reader):
    rejected(shop, "recall", "OBS-1", **reader.variables)
    reader.harness("recall", "--deep", "zebra")
    assert reader.json("status")["recall_left"] == {"body": 3, "search": 1}


@pytest.mark.parametrize("options", [(), ("--deep",)])
def test_json_is_no_way_round_the_cap(reader, options):
    assert "BODY" not in reader.harness("recall", "note", "--json", *options)


def test_a_person_at_a_terminal_has_no_cap(shop, notes, reader):
    reader.harness("recall", *notes[:3])
    assert shop.harness("recall", *notes).count("BODY") == 5


def test_typing_the_recall_skill_lifts_the_cap_for_one_turn(shop, notes, agent):
    agent.start()
    agent.harness("recall", *notes[:3])
    agent.prompt("please $recall it" if agent.host == "codex" else "/recall it")
    assert "BODY" in agent.harness("recall", notes[3])
    agent.prompt("And now?")
    assert "3 fetches" in rejected(shop, "recall", notes[4], **agent.variables)


def test_the_caps_count_afresh_after_a_compaction(notes, reader):
    reader.harness("recall", *notes[:3])
    reader.harness("recall", "--deep", "note")
    reader.start("compact")
    assert reader.json("status")["recall_left"] == {"body": 3, "search": 1}
