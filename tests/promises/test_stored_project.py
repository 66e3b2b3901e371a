"""What release 0.1.0 stored opens whole, through its launchers, both before `init` and after."""

import json

import pytest

from harness import hosts
from harness.project import Project
from tests.promises import answers, listings, stored
from tests.promises.stored import GONE, KEPT
from tests.support import Agent, context_of, refusal_of, tree
from tests.web.support import signed_in

GIVEN = json.loads((listings.RELEASED / "answers.json").read_text())
RECORDS = (".harness/memory/", ".harness/metrics/", ".harness/learning/", ".harness/rules.jsonl", ".harness/evals/")


def all_answers(place):
    return {question: answers.ask(place, question) for question in answers.QUESTIONS}


def records(place):
    place.harness("sessions")  # the migration takes the signals and rule hits from among them
    return {name: content for name, content in tree(place.project).items() if name.startswith(RECORDS)}


def resumed(place, host, session_id):
    agent = Agent(place, host, session=session_id)
    agent.log.path = stored.transcript(place, session_id)
    return agent


def commit_is_refused(place):
    place.git("add", "--all")
    done = place.run("git", "commit", "--message", "A change")
    assert done.returncode == 1
    return done.stdout + done.stderr


@pytest.mark.parametrize("question", answers.QUESTIONS)
def test_it_gives_what_the_released_build_gave(released, question):
    assert answers.ask(released, question) == GIVEN[question]


def test_its_launcher_starts_todays_commands(released):
    done = released.run(released.launchers / "harness", "audit", "--json")
    assert json.loads(done.stdout) == released.json("audit")


def test_reading_twice_gives_the_same_and_changes_no_record(released):
    before = records(released)
    released.harness("sessions")
    assert released.json("audit") == released.json("audit")
    assert records(released) == before


def test_a_new_session_is_told_the_notes_and_the_last_sessions_work(released, host):
    told = Agent(released, host).start()
    assert "Prices are integer cents" in told
    assert "Retries double the charge" in told
    assert "Add refunds to the" in told
    assert "Prices are floats" not in told


def test_a_note_is_still_a_hint_at_its_files(released, host):
    assert "Prices are integer cents" in context_of(Agent(released, host).before_edit("src/cart.py"))


@pytest.mark.parametrize(("command", "reason"), [("git push --force", "history is shared"), ("npm i", "we use pnpm")])
def test_the_rule_and_the_applied_pattern_still_hold(released, host, command, reason):
    assert reason in refusal_of(Agent(released, host).before_shell(command))


def test_the_applied_pattern_can_be_unlearned(released):
    released.harness("learn", "--unlearn", "P-001")
    assert [rule["command"] for rule in released.json("rule", "list")] == ["git push --force"]


def test_the_pending_pattern_can_be_approved(released):
    released.harness("learn", "approve", "P-002", "--because", "it drops the database")
    assert "it drops the database" in json.dumps(Agent(released).before_shell("docker compose down"))


def test_gits_hook_still_applies_the_bans(released):
    released.put("src/a.py", "print(1)\n")
    assert "use the logger" in commit_is_refused(released)


def test_gits_hook_still_runs_the_approved_script(released):
    released.put("src/a.py", "UNTYPED = 1\n")
    assert "src/a.py:UNTYPED = 1" in commit_is_refused(released)


@pytest.mark.not_on("copilot", reason="release 0.1.0 did not know it")
def test_a_session_with_its_transcript_goes_on_and_logs_no_call_twice(released, host):
    earlier = [call["id"] for call in GIVEN["calls"] if call["session"] == KEPT[host]]
    agent = resumed(released, host, KEPT[host])
    agent.start("resume")
    agent.prompt("Now the receipts")
    agent.log.shell("make receipts")
    agent.stop()
    logged = [call["id"] for call in released.json("audit", "--session", agent.id)]
    assert sorted(logged) == sorted([*earlier, agent.log.last_call])


@pytest.mark.not_on("copilot", reason="release 0.1.0 did not know it")
def test_a_session_without_its_transcript_keeps_its_work_through_every_hook(released, host):
    agent = resumed(released, host, GONE[host])
    agent.start("resume")
    for event in ("stop", "pre-compact", "session-end"):
        agent.fire(event)
    assert f"Seen on {host}" in agent.pad
    assert "One test still fails" in agent.pad
    assert "src/cart.py" in agent.pad
    assert answers.ask(released, "sessions") == GIVEN["sessions"]


@pytest.mark.parametrize("session_id", [*GONE.values(), *KEPT.values()])
def test_the_page_shows_a_stored_sessions_calls(released, session_id):
    client = signed_in(Project(str(released.project)))
    assert "pytest -q" in client.get(f"/sessions/{session_id}").text


def test_init_upgrades_it_and_loses_nothing(released):
    before = records(released)
    released.harness("init", "--yes")
    assert records(released) == before
    assert all_answers(released) == GIVEN


def test_after_init_each_hook_is_registered_once_and_runs(released):
    released.harness("init", "--yes")
    for host in hosts.NAMES:
        assert "Prices are integer cents" in Agent(released, host).start()
    assert (released.project / ".claude/settings.json").read_text().count("claude session-start") == 1
    assert (released.project / ".codex/hooks.json").read_text().count("codex session-start") == 1


def test_uninstall_knows_what_the_released_init_added(released):
    released.harness("uninstall", "--yes")
    left = [name for name in tree(released.project) if name.startswith((".claude/", ".codex/", ".agents/"))]
    assert left == []


def test_init_takes_out_the_list_that_replaced_the_users_writable_folders(released):
    released.harness("init", "--yes")
    assert not (released.project / ".codex/config.toml").exists()
