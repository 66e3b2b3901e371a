"""Writers of the record that meet each other, or are killed."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.session.past import files_with, imported, listed, past
from tests.store import harm
from tests.support import Agent, record_file, stored_rows

TASK = "Move the zebra invoices to the new ledger"
LONG_ANSWER = "The invoices are moved, one by one. " * 1000


@pytest.fixture
def worked(shop):
    agent = Agent(shop)
    agent.start()
    agent.prompt(TASK)
    for command in ("ls", "make"):
        agent.before_shell(command, command)
        agent.log.shell(command, "", "ok", command)
    agent.stop("Moved.")
    return agent


@pytest.fixture
def killed(worked, shop):
    """Its second Stop was killed when a part of the turn had reached the file."""
    worked.prompt("Now the okapi receipts")
    worked.log.shell("make receipts").reply(LONG_ANSWER)
    before = record_file(shop).read_bytes()
    shop.run("sh", "-c", f"{harm.DYING_HOOK} claude stop", stdin=worked.payload(), **worked.hook_variables)
    assert record_file(shop).with_suffix(".sqlite-journal").exists()
    assert record_file(shop).read_bytes() != before
    return worked


def summaries_of_calls(place):
    return [call["summary"] for call in place.json("audit")]


def test_parallel_hooks_of_several_sessions_lose_no_call(shop):
    calls = [(agent, f"echo {agent.id} {number}") for agent in (Agent(shop), Agent(shop)) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda call: call[0].before_shell(call[1]), calls))
    assert sorted(summaries_of_calls(shop)) == sorted(command for _, command in calls)


def test_parallel_readers_of_one_transcript_store_it_once(worked, shop):
    worked.log.prompt("Again").shell("make again").reply("Done again.")
    with ThreadPoolExecutor() as pool:
        list(pool.map(worked.fire, ["stop", "pre-compact", "stop", "pre-compact"]))
    assert summaries_of_calls(shop) == ["ls", "make", "make again"]
    assert shop.json("sessions")[0]["calls"] == 3


def test_parallel_scratchpad_calls_keep_every_section(worked):
    sections = ("objective", "last", "next")
    for attempt in range(3):
        text = f"Attempt {attempt}"
        with ThreadPoolExecutor() as pool:
            list(pool.map(worked.harness, ["scratchpad"] * 3, [f"--{name}={text}" for name in sections]))
        pad = worked.json("scratchpad")
        assert [pad[name] for name in sections] == [[text]] * 3


def test_the_next_hook_makes_up_for_one_that_was_killed(killed, shop):
    killed.fire("stop")
    assert summaries_of_calls(shop) == ["ls", "make", "make receipts"]
    assert harm.run_sql(shop, "PRAGMA integrity_check") == [("ok",)]


def test_a_reader_that_cannot_roll_a_killed_write_back_sees_what_was_committed(killed, shop):
    def answer(*arguments):
        return json.loads(harm.run_under(shop, harm.READ_ONLY, harm.command(shop, *arguments, "--json")).stdout)

    assert [call["summary"] for call in answer("audit")] == ["ls", "make"]
    assert TASK in json.dumps(answer("search", "zebra"))
    assert answer("search", "one by one") == []
    assert record_file(shop).with_suffix(".sqlite-journal").exists()


def test_an_import_holds_no_lock_while_it_reads(worked, shop):
    """It is held in the midst of a transcript, where a long one spends its time."""
    log = past(shop, "claude", "long").prompt("Old work").reply("Done.")
    held_import = """
import sys
from harness.cli import main
from harness.session import catch_up
def read(*arguments, read=catch_up._read):
    print("reading", flush=True)
    sys.stdin.read()
    return read(*arguments)
catch_up._read = read
main.main()
"""
    variables = shop.variables | {"PYTHONPATH": ":".join(sys.path)}
    with shop.start([sys.executable, "-c", held_import, "import", str(log.path)], shop.project, variables) as process:
        assert process.stdout.readline() == "reading\n"
        worked.before_shell("meanwhile")
        assert "Imported 1 session" in process.communicate()[0]
    assert "meanwhile" in summaries_of_calls(shop)


def test_an_outdated_summary_is_read_again_and_doubles_nothing(worked, shop):
    def told():
        return shop.json("sessions"), shop.json("audit"), shop.json("show", worked.id), len(stored_rows(shop, "steps"))

    before = told()
    harm.run_sql(shop, "UPDATE summaries SET summary = json_set(summary, '$.calls', 77)")
    harm.run_sql(shop, "UPDATE sessions SET summary_version = 1")
    assert told() == before


def test_an_outdated_summary_stays_when_its_transcript_is_gone(worked, shop):
    harm.run_sql(shop, "UPDATE summaries SET summary = json_set(summary, '$.calls', 77)")
    harm.run_sql(shop, "UPDATE sessions SET summary_version = 1, written_at = written_at + 1")
    worked.log.path.unlink()
    assert shop.json("sessions")[0]["calls"] == 77


def test_git_clean_loses_nothing(worked, shop):
    imported(shop, past(shop, "codex", "earlier").prompt("Old work").shell("make old").reply("Done."))
    worked.harness("scratchpad", "--next", "Check the totals")
    worked.log.path.unlink()
    questions = (["sessions"], ["audit"], ["show", worked.id], ["scratchpad"], ["search", "zebra"], ["recall"])
    before = [shop.json(*question) for question in questions]
    shop.git("clean", "-fdx")
    assert [shop.json(*question) for question in questions] == before
    assert shop.json("grade")["sessionId"] == worked.id
    assert "Check the totals" in shop.harness("status")


def test_two_files_hold_a_prompt_beside_the_index_the_backup_and_snapshots(worked, shop):
    worked.log.edit("src/cart.py")
    for event in ("stop", "pre-compact", "session-end"):
        worked.fire(event)
    Agent(shop).start()
    assert worked.id in listed(shop)
    names = [path.rpartition("/")[2] for path in files_with(shop, TASK)]
    aside = ("index.sqlite", "record-backup.sqlite", "snapshots.jsonl")
    assert sorted(name for name in names if name not in aside) == ["record.sqlite", "scratchpad.md"]
