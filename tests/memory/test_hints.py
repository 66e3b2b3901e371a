import json
from pathlib import Path

import pytest

from harness.memory import hints
from harness.project.paths import Project
from tests.support import context_of, manifest_lines, plant


def crowd(place):
    """Newer notes, which push the others out of the manifest."""
    for number in range(15):
        plant(place, "decision", f"Filler {number}")


@pytest.mark.parametrize(("name", "least_found", "most_false"), [("tuning", 45, 2), ("held_out", 42, 3)])
def test_most_related_prompts_get_their_note_and_few_others_get_any(bare, name, least_found, most_false):
    labelled = json.loads((Path(__file__).parents[1] / f"data/hints/{name}.json").read_text())
    ids = {}
    for note in labelled["notes"]:
        ids[plant(bare, note["kind"], note["summary"], details=note["details"], feature=note["feature"])] = note["id"]
    found = false_alarms = 0
    for case in labelled["prompts"]:
        hinted = hints.for_prompt(Project(str(bare.project)), 30, case["prompt"])[: hints.MOST_HINTS]
        found += any(ids[entry_id] in case["related"] for entry_id, _ in hinted)
        false_alarms += bool(hinted and not case["related"])
    print(f"{name}: {found} of 50 related, {false_alarms} of 50 unrelated")
    assert (len(ids), len(labelled["prompts"])) == (60, 100)
    assert found >= least_found and false_alarms <= most_false


def test_a_matching_note_is_shown_once_and_is_free_to_fetch(agent, shop):
    note = plant(shop, "failure", "Magic links broke in mail previews", 9)
    plant(shop, "observation", "Magic links in mail previews are pretty", 9)
    crowd(shop)
    agent.start()
    assert agent.prompt("Rename the cart module") == ""
    assert [line.split()[0] for line in manifest_lines(agent.prompt("Send magic links by mail"))] == [f"[{note}]"]
    assert agent.prompt("Send magic links by mail") == ""
    agent.harness("recall", note)
    assert agent.json("status")["recall_left"]["body"] == 3


def test_what_the_manifest_showed_is_not_repeated_and_three_is_the_most(agent, shop):
    plant(shop, "decision", "Magic links expire in mail previews")
    agent.start()
    assert agent.prompt("Do magic links expire in mail previews?") == ""
    for number in range(5):
        plant(shop, "failure", f"Trigram index {number} slowed the catalogue import")
    assert len(manifest_lines(agent.prompt("Put a trigram index on the catalogue import"))) == 3


@pytest.mark.parametrize(
    ("plain", "past"), [("Change the index", "Change the index like last time"), ("过期的文件", "上次过期的文件")]
)
def test_words_about_the_past_lower_the_bar(shop, plain, past):
    plant(shop, "failure", "Changing the index was too slow")
    plant(shop, "decision", "文件五分钟后过期")
    project = Project(str(shop.project))
    assert not hints.for_prompt(project, 30, plain) and hints.for_prompt(project, 30, past)


@pytest.mark.parametrize("named", ["src/billing/tax.py", "src/billing/", "src/**/*.py", "*.py"])
def test_a_note_comes_before_the_first_edit_of_its_file(agent, shop, named):
    note = plant(shop, "decision", "Prices are cents", files=[named])
    assert context_of(agent.before_edit("src/billing2/tax.md")) == ""
    assert note in context_of(agent.before_edit("src/billing/tax.py"))
    assert agent.before_edit("src/billing/tax.py") == {}


def test_a_patch_in_a_heredoc_is_an_edit(agent, shop):
    note = plant(shop, "failure", "Broke twice", files=["src/cart.py"])
    assert note in context_of(agent.before_shell("apply_patch <<'EOF'\n*** Update File: src/cart.py\nEOF"))
