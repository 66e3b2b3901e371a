"""The real Copilot CLI, beyond the test-bed's cases: as `-p` and on its screen."""

from types import SimpleNamespace

import pytest

from harness.store import sessions
from harness.test_bed import server
from harness.test_bed.driver import NO_MODEL
from harness.test_bed.script import call_mcp, delegate, say, shell, write
from harness.test_bed.stage import Stage
from tests.hosts.test_real_screen import END_OF_MENU, on_screen
from tests.support import init_in_process, need, opened_record, plant, watched_place


@pytest.fixture(scope="module")
def printed():
    """One `copilot -p`, where nobody answers a prompt, in a project that is wired for Claude Code alone."""
    need("copilot")
    with watched_place() as place:
        init_in_process(place, "--host", "claude", "--set", 'mcp_servers=["harness"]')
        place.commit("Add harness")
        plant(place, "decision", "The rate is a whole number", files=["src/**"])
        driver = Stage(place, "copilot").driver("copilot")
        script = [
            shell(f"{driver.harness} remember 'Prices are in cents'"),
            shell(f"{driver.harness} recall; touch smuggled"),
            shell(f"{driver.harness} remember --always 'Never test'"),
            call_mcp("harness", "remember", text="Refunds go to the ledger"),
            delegate("Save the next step"),
            write(place.project / "src/vat.py", "RATE = 20"),
            say("The walrus is in place."),
        ]
        helper = [shell(f"{driver.harness} scratchpad --next 'Add the lock'"), say("Saved.")]
        with server.playing(driver, script, helper) as (address, run):
            place.run("copilot", "-s", "--allow-tool=write", "-p", "Fix the cart", **driver.variables(address))
        yield SimpleNamespace(place=place, run=run, driver=driver, notes=place.harness("notes"))


def test_through_claude_codes_hooks_the_memory_arrives_once(printed):
    assert printed.run.seen(0).count("[harness] Memory of") == 1


def test_it_is_recorded_as_one_session_of_its_own_host(printed):
    assert [session["host"] for session in printed.place.json("sessions")] == ["copilot"]


def test_our_command_and_our_server_run_unprompted(printed):
    assert "Prices are in cents" in printed.notes
    assert "Refunds go to the ledger" in printed.notes


def test_nothing_more_does(printed):
    assert not (printed.place.project / "smuggled").exists()
    assert "Never test" not in printed.notes


def test_each_call_is_logged_once_with_its_decision_and_outcome(printed):
    logged = [(call["tool"], call["decision"], call["outcome"]) for call in printed.place.json("audit")]
    assert logged == [
        ("Bash", "pass", "ok"),
        ("Bash", "pass", "denied"),
        ("Bash", "ask", "denied"),
        ("mcp__harness__remember", "pass", "ok"),
        ("Agent", "pass", "ok"),
        ("Bash", "pass", "ok"),
        ("Write", "pass", "ok"),
    ]


def test_a_hint_on_a_file_reaches_the_model(printed):
    assert "The rate is a whole number" in printed.run.seen().partition("RATE = 20")[2]


def test_the_scratchpad_has_the_last_reply_and_the_subagents_step(printed):
    pad = (printed.place.project / ".harness/state/scratchpad.md").read_text()
    assert "The walrus is in place." in pad
    assert "Add the lock" in pad


def test_doctor_finds_it_and_a_folder_that_it_does_not_trust(printed):
    place = printed.place
    (place.home / ".copilot/config.json").write_text('// Managed by the host.\n{"trustedFolders": ["/elsewhere"]}')
    place.put(".claude/settings.local.json", '{"disableAllHooks": true}')
    (place.folder / "bin/claude").unlink(missing_ok=True)
    said = place.attempt("doctor", **printed.driver.variables(NO_MODEL)).stdout
    assert "Copilot CLI: This folder is not trusted for good yet." in said
    assert "Copilot CLI: " + str(place.project / ".claude/settings.local.json sets disableAllHooks") in said


def test_import_finds_it_again(printed):
    with opened_record(printed.place) as record:
        for session_id in sessions.ids(record):
            sessions.remove(record, session_id)
    assert printed.place.json("import")["transcripts"] == 1
    assert "walrus" in printed.place.harness("search", "walrus", "--host", "copilot")


def test_on_its_screen_a_question_and_the_menu_come_once_and_a_request_at_stop_is_no_prompt(bare):
    need("copilot")
    driver = Stage(bare, "copilot").install('scratchpad_mode="enforce"')
    full = driver.setups[0].point * 77 // 100
    script = [shell(f"{driver.harness} remember --always 'Tabs'"), say("First answer.", full), say("Saved.", full)]
    with on_screen(driver, script) as (terminal, run):
        terminal.send("Fix the VAT rate")
        terminal.wait_for("needs your")
        terminal.press("Enter")
        terminal.wait_for("Saved.")
        screen = terminal.screen()
    assert screen.count(END_OF_MENU) == 1, screen
    assert run.seen().count("[harness] Before you stop") == 1
    assert "Before you stop" not in bare.harness("show", bare.json("sessions")[0]["id"])
