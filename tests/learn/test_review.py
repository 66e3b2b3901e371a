import pytest

from tests.learn.conftest import learning_file, session, stored, submit
from tests.support import Agent, rejected
from tests.test_cli import on_a_terminal


def quiet_sessions(place, count):
    for _ in range(count):
        session(place)


@pytest.fixture
def proven(taught):
    """Of six sessions, five ran `npm install`, and four of those had it refused."""
    for _ in range(3):
        session(taught, "npm install")
    session(taught, ran=["npm install"])
    session(taught)
    taught.harness("learn")
    return taught


def test_show_gives_the_exact_change_and_what_it_would_have_stopped(taught):
    submit(taught, "L2")
    shown = taught.harness("learn", "show", "P-001")
    assert '"command":"npm install"' in shown
    assert "would have stopped: 1" in shown
    assert shown.endswith("npm install left-pad\n")


def test_a_pattern_file_that_was_spoilt_is_named(taught):
    learning_file(taught, "patterns/P-001.json").write_text("{}")
    assert "P-001.json is not a valid pattern" in rejected(taught, "learn", "show", "P-001")


def test_one_new_pattern_needs_no_review(taught):
    assert taught.harness("learn", "review") == "No review is needed. Pending: P-001\n"


def test_fitness_counts_the_sessions_in_which_the_context_came_up(proven):
    fitness = proven.json("learn")["patterns"][0]["fitness"]
    assert fitness == {"layer1": 1.0, "layer2": 0.8, "sessions": 5, "ready": True, "firings": 0, "expired": False}


def test_fitness_counts_an_applied_rules_firings(applied):
    Agent(applied).before_shell("npm install")
    assert applied.json("learn")["patterns"][0]["fitness"]["firings"] == 1


def test_stop_asks_for_a_review_once(proven):
    assert "learn review" in session(proven)
    assert session(proven) == ""


def test_the_board_is_saved_and_holds_no_command(proven):
    board = proven.harness("learn", "review")
    assert "| P-001 | L1 | 6 override |" in board
    assert "npm" not in board
    assert learning_file(proven, "board.md").read_text() == board.removesuffix("\n")


@pytest.mark.parametrize("answer", ["skip", "reject"])
def test_an_answer_hides_a_pattern_until_the_next_session(taught, answer):
    taught.harness("learn", answer, "P-001")
    assert taught.json("learn", "review")["pending"] == []
    assert taught.json("learn")["patterns"] == []
    session(taught)
    assert taught.json("learn", "review")["pending"] == ["P-001"]


def test_a_rejected_pattern_is_proposed_again_only_on_new_evidence(taught):
    taught.harness("learn", "reject", "P-001")
    session(taught)
    assert "approve P-001" not in taught.harness("learn")
    session(taught, "npm install")
    assert "approve P-001" in taught.harness("learn")


def test_an_applied_pattern_cannot_be_skipped(applied):
    assert "does not wait for a review" in rejected(applied, "learn", "skip", "P-001")


def test_an_unreviewed_pattern_is_archived_after_seven_sessions(taught):
    quiet_sessions(taught, 7)
    assert taught.json("learn", "review")["archived"] == []
    session(taught)
    assert "Archived after 7 sessions without a review: P-001" in taught.harness("learn", "review")
    assert learning_file(taught, "archive/P-001.json").exists()


def test_an_archived_pattern_can_still_be_approved(taught):
    quiet_sessions(taught, 8)
    taught.harness("learn", "review")
    assert "Applied P-001" in taught.harness("learn", "approve", "P-001")
    assert not learning_file(taught, "archive/P-001.json").exists()


def test_twenty_quiet_sessions_expire_a_pattern(applied):
    quiet_sessions(applied, 19)
    assert applied.json("learn", "review")["expired"] == []
    session(applied)
    assert applied.json("learn", "review")["expired"] == ["P-001"]


def worse_sessions(place, count):
    for number in range(count):
        session(place, *[f"tool{number}"] * 4)


def test_four_worse_sessions_are_too_few_to_judge_a_pattern(applied):
    worse_sessions(applied, 4)
    assert applied.harness("learn", "--retract-check") == "No applied pattern has made things worse.\n"


def test_five_worse_sessions_recommend_unlearning_once(applied):
    worse_sessions(applied, 5)
    assert "P-001: overrides per session rose from 3.0 to 3.833" in applied.harness("learn", "--retract-check")
    assert [row["id"] for row in applied.json("learn", "--retract-check")] == ["P-001"]
    assert "harness learn --unlearn P-001" in applied.harness("learn", "review")


def test_on_a_terminal_the_review_is_in_plain_words(proven):
    shown = on_a_terminal(proven, "learn", "review")
    assert shown.startswith("P-001  Remind the agent whenever it is about to run `npm install`.")
    assert stored(proven, "ledger.json")["P-001"]["hash"] not in shown


def test_on_a_terminal_the_review_names_what_to_undo(applied):
    worse_sessions(applied, 5)
    applied.harness("learn", "--retract-check")
    assert "Undo:     harness learn --unlearn P-001" in on_a_terminal(applied, "learn", "review")


def test_a_pattern_goes_by_its_number(taught):
    shown = [taught.json("learn", "show", typed)["id"] for typed in ("1", "p1", "P-1", "[p-001]")]
    assert shown == ["P-001"] * 4


def test_a_level_may_be_in_lower_case(taught):
    submit(taught, "l2")
    assert stored(taught, "patterns/P-001.json")["level"] == "L2"
