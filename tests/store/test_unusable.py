"""A record that is locked, damaged, too new, on a full disk or read-only."""

import contextlib
import json

import pytest

from tests.faults.turns import SYSTEM_PATH, doctor
from tests.session.past import listed
from tests.store import harm
from tests.support import Agent, context_of, expect_hook_error, plant, record_file, refusal_of, rejected, reply_in

TASK = "Move the zebra invoices to the new ledger"
MOUNTS = {"read-only": harm.READ_ONLY, "full": harm.FULL}
RULES = [
    {"id": "R-1", "command": "rm", "because": "never"},
    {"id": "R-2", "before": "git tag", "require": "make lint", "because": "tags are built"},
    {"id": "R-3", "before": "stop", "require": "make test", "because": "work is tested"},
]


@pytest.fixture
def worked(shop):
    """A session that has ended, and so is in the backup, and goes on."""
    expect_hook_error(shop, "ecord")
    plant(shop, "decision", "Standing")
    shop.put(".harness/rules.jsonl", "".join(json.dumps(rule) + "\n" for rule in RULES))
    agent = Agent(shop, "codex")
    agent.prompt(TASK)
    agent.log.reply("Moved.")
    agent.fire("session-end")
    return agent


@contextlib.contextmanager
def befalling(agent, fault):
    """Yield a function that fires a hook under the fault."""
    place = agent.place

    def fire(event, **fields):
        if fault not in MOUNTS:
            return agent.fire_unchecked(event, **fields)
        return reply_in(harm.run_under(place, MOUNTS[fault], agent.command(event), agent.payload(**fields)).stdout)

    if fault == "newer":
        harm.run_sql(place, "PRAGMA user_version = 999")
    if fault in harm.DAMAGE:
        harm.damage(place, fault)
    with harm.locked(place) if fault == "locked" else contextlib.nullcontext():
        yield fire


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}


@pytest.mark.parametrize("fault", ["locked", "newer", *MOUNTS, *harm.DAMAGE])
def test_rules_still_refuse_and_a_session_still_gets_its_notes(worked, fault):
    with befalling(worked, fault) as fire:
        assert "never" in refusal_of(fire("pre-tool-use", **shell("rm x")))
        assert refusal_of(fire("pre-tool-use", **shell("true && harness forget --session abc")))
        assert "tags are built" in refusal_of(fire("pre-tool-use", **shell("git tag v1")))
        assert "Standing" in context_of(fire("session-start", source="startup"))


@pytest.mark.parametrize("fault", ["locked", "newer", *MOUNTS, *harm.DAMAGE])
def test_a_rule_for_the_end_of_a_turn_is_not_passed_over_in_silence(worked, fault):
    worked.prompt("Change the total")
    worked.before_edit("src/cart.py")
    worked.place.put("src/cart.py", "TOTAL = 1\n")
    worked.log.edit("src/cart.py").reply("Changed.")
    with befalling(worked, fault) as fire:
        assert "work is tested" in json.dumps(fire("stop", last_assistant_message="Changed."))


def test_the_user_is_told_when_the_files_at_the_start_of_a_turn_cannot_be_noted(worked):
    worked.prompt("Change the total")
    with befalling(worked, "read-only") as fire:
        assert "work is tested" in fire("pre-tool-use", **shell("make"))["systemMessage"]


@pytest.mark.parametrize("how", harm.DAMAGE)
def test_doctor_restores_the_backup_which_no_hook_has_spoilt(worked, shop, how):
    before = shop.json("show", worked.id)
    worked.log.path.unlink()
    harm.damage(shop, how)
    Agent(shop).fire_unchecked("session-end")
    assert "The record was damaged, and is now its backup" in doctor(shop)
    assert shop.json("show", worked.id) == before
    assert "damaged" not in doctor(shop)


def test_a_command_names_the_damage_and_the_way_out_also_in_a_sandbox(worked, shop):
    harm.damage(shop, "deleted")
    assert "`harness doctor` restores its backup" in rejected(shop, "sessions")
    assert "is damaged" in harm.run_under(shop, harm.READ_ONLY, harm.command(shop, "sessions")).stderr


def test_without_a_whole_backup_doctor_starts_anew_and_import_brings_the_sessions_back(worked, shop):
    harm.damage(shop, "garbage")
    record_file(shop).with_name("record-backup.sqlite").write_text("garbage")
    assert "is now empty" in doctor(shop)
    shop.harness("import", str(worked.log.path))
    assert listed(shop) == [worked.id]


def test_a_newer_record_is_left_as_it_is(worked, shop):
    with befalling(worked, "newer") as fire:
        before = record_file(shop).read_bytes()
        assert "newer harness" in fire("session-start", source="startup")["systemMessage"]
    assert "newer harness" in rejected(shop, "sessions")
    assert "newer harness" in doctor(shop)
    assert record_file(shop).read_bytes() == before


@pytest.mark.parametrize(("fault", "cause"), [("full", "No space left"), ("read-only", "cannot be written")])
def test_history_is_read_and_a_note_waits_in_the_project_while_the_home_takes_no_write(worked, shop, fault, cause):
    def run(*arguments):
        return harm.run_under(shop, MOUNTS[fault], harm.command(shop, *arguments), PATH=SYSTEM_PATH).stdout

    assert "zebra" in run("search", "invoices")
    assert TASK in run("show", worked.id)
    assert cause in run("doctor")
    run("scratchpad", "--session", worked.id, "--next", "Check the totals")
    worked.start("resume")
    assert worked.json("scratchpad")["next"] == ["Check the totals"]
