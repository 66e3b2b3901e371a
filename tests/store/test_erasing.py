"""What `forget --session` and `uninstall` reach: every copy of the record, old files, and clones that are gone."""

import shutil

import pytest

from tests.faults.turns import doctor
from tests.promises import used
from tests.session.past import files_with, imported, listed
from tests.store import harm
from tests.support import Agent, record_file

TASK = "Move the zebra invoices to the new ledger"


@pytest.fixture
def worked(shop):
    agent = Agent(shop)
    agent.prompt(TASK)
    agent.log.edit("src/cart.py")
    agent.stop("The zebra invoices are moved.")
    agent.fire("session-end")
    return agent


@pytest.fixture(params=["gone", "cloned anew"])
def elsewhere(request, worked, shop):
    """Where the person stands after deleting the clone."""
    shop.git("clone", "--quiet", "--bare", ".", "../origin")
    shutil.rmtree(shop.project)
    if request.param == "gone":
        return shop.folder
    shop.git("clone", "--quiet", "origin", shop.project.name, cwd=shop.folder)
    shop.harness("init", "--yes")
    Agent(shop, session="newer").prompt("Count the giraffe invoices")
    return shop.project


def everyones(place, cwd):
    return [row["id"] for row in place.json("sessions", "--all", cwd=cwd)]


def test_no_byte_stays_in_a_damaged_copy_a_journal_or_an_unfinished_backup(worked, shop):
    harm.damage(shop, "a bad page of flags")
    doctor(shop)
    shop.harness("search", "zebra")
    shutil.copy(record_file(shop), record_file(shop).with_name("record-backup.sqlite.new"))
    shop.put(".harness/state/.0123456789ab.tmp", TASK)
    worked.log.reply("More about each zebra. " * 1000)
    shop.run("sh", "-c", f"{harm.DYING_HOOK} claude stop", stdin=worked.payload())
    holders = " ".join(files_with(shop, "zebra"))
    assert [name for name in ("-damaged", "-journal", "-backup", "index", ".new") if name not in holders] == []
    shop.harness("forget", "--session", worked.id)
    assert files_with(shop, "zebra") == []


def test_a_restored_backup_brings_no_forgotten_session_back(worked, shop):
    shop.harness("forget", "--session", worked.id)
    harm.damage(shop, "garbage")
    doctor(shop)
    assert imported(shop, worked.log)["sessions"] == 0


def test_no_byte_stays_of_a_migrated_session_that_later_ones_inherited_from():
    with used.unpacked(with_transcripts=False) as place:
        heir = place.project / ".harness/state/sessions" / used.LIVE["codex"] / "context.json"
        assert "Two tabs both succeed" in heir.read_text()
        for session_id in (used.LIVE["claude"], used.FORKS["claude"], used.LIVE["copilot"]):  # each said it itself
            place.harness("forget", "--session", session_id)
        assert files_with(place, "Two tabs both succeed") == []
        assert used.LIVE["codex"] in listed(place)


def test_the_sessions_of_a_deleted_clone_are_listed_and_found(worked, shop, elsewhere):
    assert everyones(shop, elsewhere) == ["newer", worked.id][elsewhere == shop.folder :]
    assert TASK in shop.harness("search", "--all", "zebra", cwd=elsewhere)


def test_a_session_of_a_deleted_clone_is_forgotten(worked, shop, elsewhere):
    shop.harness("forget", "--session", worked.id[:8], cwd=elsewhere)
    assert files_with(shop, "zebra") == []


@pytest.mark.parametrize("elsewhere", ["cloned anew"], indirect=True)
@pytest.mark.parametrize("imported_first", [True, False])
def test_it_is_forgotten_in_the_old_clone_and_the_new(worked, shop, elsewhere, imported_first):
    if imported_first:
        imported(shop, worked.log)
        assert everyones(shop, elsewhere).count(worked.id) == 1
    shop.harness("forget", "--session", worked.id)
    imported(shop, worked.log)
    assert files_with(shop, "zebra") == []


def test_a_person_is_told_the_story_of_a_deleted_clone_and_an_agent_is_not(worked, shop, elsewhere):
    assert "zebra" in shop.harness("show", worked.id[-8:], cwd=elsewhere)
    assert shop.attempt("show", worked.id, cwd=elsewhere, **worked.variables).returncode == 1


def test_an_agent_forgets_nothing_of_another_clone(worked, shop, elsewhere):
    assert shop.attempt("forget", "--session", worked.id, cwd=elsewhere, **worked.variables).returncode == 1
    assert worked.id in everyones(shop, elsewhere)


def test_purge_removes_what_is_kept_of_a_deleted_clone(shop, elsewhere):
    folder = [] if elsewhere == shop.project else [str(shop.project)]
    shop.harness("uninstall", "--purge", "--yes", *folder, cwd=elsewhere)
    assert files_with(shop, "invoices") == []


def test_a_plain_uninstall_keeps_the_history(worked, shop):
    before = shop.json("show", worked.id), shop.json("audit")
    worked.log.path.unlink()
    shop.harness("uninstall", "--yes")
    shop.harness("init", "--yes")
    assert (shop.json("show", worked.id), shop.json("audit")) == before
