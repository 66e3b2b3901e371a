"""What release 0.2.0 stored opens whole: on every host, under `--global`, and without the transcripts."""

import json

import pytest

from tests.promises import packing, used
from tests.promises.used import FORGOTTEN, FORKS, IMPORTED, LIVE, ROW_ONLY, UNSAVED, VISITS, Session
from tests.support import Agent, context_of, refusal_of

GIVEN = packing.read("answers")
GIVEN_WITHOUT_TRANSCRIPTS = GIVEN | packing.read("answers-without-transcripts")
_UNFINISHED = ("Now test the partial refunds", "One test still fails", "src/cart.py", "pytest -q")
IN_THE_SCRATCHPAD = {
    LIVE["claude"]: ("Partial refunds", "Add the row lock", "VAT", "Two tabs both succeed", "src/cart.py", "pytest -q"),
    LIVE["codex"]: (*_UNFINISHED, "Add the row lock on codex", "CREATE USER shop"),
    LIVE["copilot"]: (*_UNFINISHED, "Add the row lock on copilot", "Two tabs both succeed"),
    IMPORTED["claude"]: ("Add coupons to the shop", "The coupons now round half up"),
    IMPORTED["codex"]: ("Add invoices to the shop", "The invoices now round half up"),
    IMPORTED["copilot"]: ("Add shipping to the shop", "The shipping now round half up"),
    FORKS["claude"]: ("Try store credit in place of refunds", "Store credit works", "src/credit.py"),
    FORKS["codex"]: ("Try banker's rounding instead", "src/bankers.py"),
    ROW_ONLY: ("Find out why magic links break", "The preview used the link up", "src/links.py"),
    UNSAVED: ("Explain the loyalty points", "A point for each euro"),
}
with_and_without_transcripts = pytest.mark.parametrize("kept", [True, False], ids=["transcripts", "no transcripts"])


def without_new_keys(answer, given):
    """A later build may add keys."""
    if isinstance(answer, dict) and isinstance(given, dict) and answer.keys() & given.keys():
        return {key: without_new_keys(value, given[key]) for key, value in answer.items() if key in given}
    if isinstance(answer, list) and isinstance(given, list):
        return [*map(without_new_keys, answer, given), *answer[len(given) :]]
    return answer


def check_answers(place, question, given=GIVEN):
    for line in used.QUESTIONS[question]:
        answer = without_new_keys(used.ask(place, line), given[line])
        if "patterns" in given[line]:  # a later build may find more of them
            assert [row for row in given[line]["patterns"] if row not in answer["patterns"]] == [], line
        else:
            assert answer == given[line], line


def missing_from(answer, facts):
    return [fact for fact in facts if fact not in json.dumps(answer)]


@with_and_without_transcripts
@pytest.mark.parametrize("question", used.QUESTIONS)
def test_it_gives_what_the_release_gave(question, kept):
    with used.unpacked(with_transcripts=kept) as place:
        check_answers(place, question, GIVEN if kept else GIVEN_WITHOUT_TRANSCRIPTS)


@with_and_without_transcripts
def test_the_scratchpads_hold_their_facts(kept):
    with used.unpacked(with_transcripts=kept) as place:
        for session_id, facts in IN_THE_SCRATCHPAD.items():
            assert missing_from(place.json("show", session_id)["scratchpad"], facts) == []
        for session_id in LIVE.values():
            facts = IN_THE_SCRATCHPAD[session_id]
            assert missing_from(place.json("scratchpad", "--session", session_id), facts) == []
            assert missing_from(place.json("status", "--session", session_id)["scratchpad"], facts) == []
        for host, session_id in VISITS.items():
            pad = place.json("scratchpad", "--session", session_id, cwd=used.visited(place))
            assert missing_from(pad, (f"Find the leak in the tokenizer on {host}", f"Free the buffer on {host}")) == []


def test_init_and_import_lose_nothing_and_bring_no_forgotten_session_back(used_project):
    used_project.harness("init", "--yes", "--global")
    used_project.harness("init", "--yes")
    used_project.harness("import", "--since", "36500d")
    for question in ("sessions", "show", "audit", "search", "rules", "pass-rate", "library"):
        check_answers(used_project, question)
    assert FORGOTTEN not in used_project.harness("sessions", "--json")


def test_init_in_the_visited_repository_keeps_its_sessions(used_project):
    folder = used.visited(used_project)
    before = used_project.json("audit", cwd=folder)
    used_project.harness("init", "--yes", cwd=folder)
    assert used_project.json("audit", cwd=folder) == before
    assert {session["id"] for session in used_project.json("sessions", cwd=folder)} == set(VISITS.values())


def test_a_session_goes_on_and_logs_no_call_twice(used_project, host):
    earlier = [call["id"] for call in GIVEN["audit"] if call["session"] == LIVE[host]]
    agent = Session(used_project, host, LIVE[host])
    agent.start("resume")
    agent.prompt("Now the receipts")
    agent.log.shell("make receipts")
    agent.stop()
    assert [call["id"] for call in used_project.json("audit", "--session", agent.id)] == [*earlier, agent.log.last_call]


def test_a_new_session_gets_the_notes_the_rules_and_the_applied_pattern(used_project, host):
    agent = Agent(used_project, host)
    assert missing_from(agent.start(), ("Prices are integer cents", "Answer briefly", "Write British English")) == []
    assert "history is shared" in refusal_of(agent.before_shell("git push --force"))
    assert "we use pnpm" in context_of(agent.before_shell("npm install"))


def test_a_new_session_in_the_visited_repository_gets_its_note_and_its_rule(used_project, host):
    agent = Session(used_project, host, "another", cwd=used.visited(used_project))
    assert "The tokenizer is not thread-safe" in agent.start()
    assert "CI publishes" in refusal_of(agent.before_shell("make publish"))


def test_the_pending_patterns_can_be_approved_and_the_applied_one_unlearned(used_project):
    used_project.harness("learn", "approve", "P-001", "P-003")
    used_project.harness("learn", "--unlearn", "P-002")
    commands = {rule.get("command") for rule in used_project.json("rule", "list")}
    assert commands & {"npm install", "docker compose down"} == {"docker compose down"}
    assert "Make atomic commits" in used_project.harness("notes", "--always")
