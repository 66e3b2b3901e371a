import json
from pathlib import Path

import pytest

from harness.memory import hints, writer
from tests.memory.support import read
from tests.support import Agent, context_of, manifest_lines, plant

LABELLED = Path(__file__).parents[1] / "data/hints"


def for_prompt(project, prompt):
    return [entry_id for entry_id, _ in hints.for_prompt(project, 30, prompt)]


def for_file(project, path):
    return [entry_id for entry_id, _ in hints.for_files(project, 30, [path])]


@pytest.mark.parametrize(("name", "least_found", "most_false"), [("tuning", 46, 2), ("held_out", 44, 3)])
def test_most_related_prompts_get_their_note_and_few_others_get_any(bare, project, name, least_found, most_false):
    labelled = json.loads((LABELLED / f"{name}.json").read_text())
    labels = {}
    for note in labelled["notes"]:
        entry_id = plant(bare, note["kind"], note["summary"], details=note["details"], feature=note["feature"])
        labels[entry_id] = note["id"]
    found = 0
    false_alarms = 0
    for case in labelled["prompts"]:
        hinted = for_prompt(project, case["prompt"])[: hints.MOST_HINTS]
        if any(labels[entry_id] in case["related"] for entry_id in hinted):
            found += 1
        if hinted and not case["related"]:
            false_alarms += 1
    print(f"{name}: {found} of 50 related, {false_alarms} of 50 unrelated")
    assert len(labels) == 60
    assert len(labelled["prompts"]) == 100
    assert found >= least_found
    assert false_alarms <= most_false


def test_an_observation_is_never_a_hint(bare, project):
    plant(bare, "observation", "Magic links in mail previews are pretty")
    assert for_prompt(project, "Send magic links by mail") == []


def test_a_note_stops_being_a_hint_once_it_is_forgotten(bare, project):
    note = plant(bare, "failure", "Webhooks arrived twice")
    assert for_prompt(project, "Handle the webhook") == [note]
    writer.forget(read(project), note)
    assert for_prompt(project, "Handle the webhook") == []


def test_a_word_that_many_notes_share_gives_no_hint(bare, project):
    for number in range(16):
        plant(bare, "failure", f"Webhook {number}")
    assert for_prompt(project, "The webhook, like last time") == []


@pytest.mark.parametrize(
    ("plain", "past"), [("Change the index", "Change the index like last time"), ("过期的文件", "上次过期的文件")]
)
def test_words_about_the_past_lower_the_bar(bare, project, plain, past):
    plant(bare, "failure", "Changing the index was too slow")
    plant(bare, "decision", "文件五分钟后过期")
    assert for_prompt(project, plain) == []
    assert len(for_prompt(project, past)) == 1


def test_a_matching_note_is_shown_once(agent, shop):
    agent.start()
    note = plant(shop, "failure", "Magic links broke in mail previews", 9)
    assert agent.prompt("Rename the cart module") == ""
    assert note in agent.prompt("Send magic links by mail")
    assert agent.prompt("Send magic links by mail") == ""


def test_a_hinted_note_is_free_to_fetch(agent, shop):
    agent.start()
    note = plant(shop, "failure", "Magic links broke in mail previews", 9)
    agent.prompt("Send magic links by mail")
    agent.harness("recall", note)
    assert agent.json("status")["recall_left"]["body"] == 3


def test_what_the_manifest_showed_is_not_repeated(agent, shop):
    plant(shop, "decision", "Magic links expire in mail previews")
    agent.start()
    assert agent.prompt("Do magic links expire in mail previews?") == ""


def test_a_prompt_gets_three_hints_at_most(agent, shop):
    for number in range(5):
        plant(shop, "failure", f"Trigram index {number} slowed the catalogue import")
    assert len(manifest_lines(agent.prompt("Put a trigram index on the catalogue import"))) == 3


@pytest.mark.parametrize("named", ["src/billing/tax.py", "src/billing/", "src/**/*.py", "*.py"])
def test_a_note_is_found_by_its_file_folder_or_glob(bare, project, named):
    note = plant(bare, "decision", "Prices are cents", files=[named])
    assert for_file(project, "src/billing/tax.py") == [note]
    assert for_file(project, "src/billing2/tax.md") == []


def test_the_notes_of_a_file_come_newest_first(bare, project):
    older = plant(bare, "decision", "Older", 2, files=["src/cart.py"])
    newer = plant(bare, "failure", "Newer", 1, files=["src/"])
    assert for_file(project, "src/cart.py") == [newer, older]


def test_a_note_comes_before_the_first_edit_of_its_file_only(agent, shop):
    note = plant(shop, "decision", "Prices are cents", files=["src/billing/"])
    assert note in context_of(agent.before_edit("src/billing/tax.py"))
    assert agent.before_edit("src/billing/tax.py") == {}


def test_a_patch_in_a_heredoc_is_an_edit(agent, shop):
    note = plant(shop, "failure", "Broke twice", files=["src/cart.py"])
    assert note in context_of(agent.before_shell("apply_patch <<'EOF'\n*** Update File: src/cart.py\nEOF"))


@pytest.mark.parametrize("line", ["cat src/tax.py", "cd src && nl -ba tax.py | sed -n 1,9p", "head -n 5 ./src/tax.py"])
def test_a_note_comes_when_its_file_is_read_and_not_again_at_the_edit(shop, line):
    (shop.project / "src").mkdir(exist_ok=True)
    (shop.project / "src/tax.py").write_text("RATE = 19")
    note = plant(shop, "decision", "Prices are cents", files=["src/"])
    agent = Agent(shop, "codex")
    assert agent.before_shell("echo src/tax.py; cat src/missing.py") == {}
    assert note in context_of(agent.before_shell(line))
    assert agent.before_edit("src/tax.py") == {}
