"""The next step, the files and what is still failing, on small made-up sessions."""

import pytest

from tests.session.pads import begin, pad_of

WAITING = "Waiting for the user's answer: "


@pytest.fixture
def log(tmp_path, host):
    return begin(host, tmp_path).prompt("Add partial refunds to the cart")


def next_step(log):
    return pad_of(log)["next"]


@pytest.mark.parametrize(
    "ending",
    [
        "Want me to lock the order row during a refund?",
        "If you want, I can lock the order row as well.",
        "需要我继续给订单加上行锁并补充并发场景下的集成测试，然后更新相关的接口文档吗？",
    ],
)
def test_the_question_or_offer_that_the_agent_ended_on(log, ending):
    assert next_step(log.reply(f"Refunds work.\n\n{ending}")) == [WAITING + ending]


def test_a_short_question_comes_with_its_options(log):
    log.reply("Two ways:\n1. Lock the row\n2. Retry on conflict\n\nWhich one?")
    assert next_step(log) == [f"{WAITING}1. Lock the row 2. Retry on conflict Which one?"]


def test_a_list_of_questions_comes_whole(log):
    log.reply("Should I:\n1. Lock the row?\n2. Retry on conflict?")
    assert next_step(log) == [f"{WAITING}Should I: 1. Lock the row? 2. Retry on conflict?"]


@pytest.mark.parametrize(
    "answer",
    [
        "Refunds work.",
        "Refunds work. Let me know if you need anything else.",
        "Why did it double?\n"
        + "Two tabs each read the balance before the other one had written it back to the ledger, " * 3,
    ],
)
def test_no_next_step_is_invented(log, answer):
    assert next_step(log.reply(answer)) == []


def test_an_answer_closes_the_question(log):
    assert next_step(log.reply("Want me to lock the order row now?").prompt("no").reply("Left as it is.")) == []


def test_the_question_outlasts_a_side_question(log):
    log.edit("a.py").reply("Want me to lock the order row during a refund?").prompt("what does NOWAIT do?")
    assert next_step(log.reply("It fails at once.")) == [WAITING + "Want me to lock the order row during a refund?"]


def test_a_question_that_the_agent_went_on_from_is_none(log):
    assert next_step(log.reply("Is the row locked during a refund?").edit("a.py").reply("It is now.")) == []


def test_what_the_answer_announces(log):
    assert next_step(log.reply("Refunds work. Next I will add a row lock.")) == ["Next I will add a row lock."]


def test_the_recaps_next_step(tmp_path):
    log = begin("claude", tmp_path).prompt("Add refunds").reply("Done.").recap("Refunds work. Next: add the lock.")
    assert next_step(log) == ["Add the lock."]


def test_the_open_plan_item(tmp_path):
    log = begin("claude", tmp_path).prompt("Ship refunds")
    for number, subject in enumerate(("Add the table", "Add the route"), 1):
        log.tool("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": str(number)}})
    log.tool("TaskUpdate", {"taskId": "1", "status": "completed"}).reply("The table is there.")
    assert next_step(log) == ["Add the route"]


def test_in_mid_turn_it_is_the_turn_in_progress(log):
    log.edit("a.py").reply("Done.").prompt("now commit it").shell("git status")
    assert next_step(log) == ['The turn was still in progress, on "now commit it"']


def test_files_that_were_read_are_named_beside_those_edited(log):
    log.shell("cat src/ledger.py src/cart.py /usr/lib/decimal.py", "text").edit("src/cart.py").reply("Done.")
    assert pad_of(log)["last"] == ["Done.", "Files edited: src/cart.py", "Files read: src/ledger.py"]


def test_the_files_of_finished_work_give_way(log):
    log.edit("src/cart.py").reply("Done.").prompt("Write the changelog").edit("CHANGES.md").reply("Done.")
    assert pad_of(log)["last"][1] == "Files edited: CHANGES.md"


def failing(log):
    return pad_of(log)["blockers"]


@pytest.mark.parametrize("command", ["git push", "curl localhost:8000", "python3 migrate.py", "grep zebra src"])
def test_only_a_check_can_be_still_failing(log, command):
    assert failing(log.shell(command, "bad", "failed")) == []


@pytest.mark.parametrize(
    ("failed", "passed"), [("go test ./a -run X", "go test ./..."), ("pytest -x tests/a.py", "uv run pytest -q")]
)
def test_a_pass_at_least_as_broad_clears_it(log, failed, passed):
    assert failing(log.shell(failed, "", "failed").shell(passed, "ok")) == []


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("go test ./...", "go test ./a"),
        ("python3 test_cart.py", "python3 --version"),
        ("make test", "make"),
        ("pytest", "pytest --collect-only"),
    ],
)
def test_a_narrower_or_unrelated_pass_does_not(log, failed, passed):
    assert failing(log.shell(failed, "", "failed").shell(passed, "ok")) == [f"Still failing: `{failed}`"]


def after_prompts(log, count):
    log.shell("make test", "", "failed")
    for _ in range(count):
        log.prompt("continue").reply("Done.")
    return failing(log)


def test_a_failure_that_nobody_returns_to_is_dated(log):
    log.time = "2026-03-04T10:00:00.000Z"
    assert after_prompts(log, 3) == ["Still failing: `make test` (last run 2026-03-04, 3 prompts ago)"]


def test_it_is_dropped_in_the_end(log):
    assert after_prompts(log, 6) == []


def test_a_failure_that_the_person_pasted_stands_while_the_agent_is_at_it(log):
    log.reply("Done.").prompt("--- FAIL: TestRefund (0.01s)\n    refund_test.go:9: got 2, want 1").shell(
        "cat refund.go"
    )
    assert failing(log) == ["Still failing, as the user pasted: --- FAIL: TestRefund (0.01s)"]
    assert failing(log.shell("go test ./...", "ok")) == []
