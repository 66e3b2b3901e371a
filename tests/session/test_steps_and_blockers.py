"""The last step, the next step and what is failing, on small made-up sessions."""

import pytest

from tests.session.pads import begin, pad_of

WAITING = "Waiting for the user's answer: "
IN_PROGRESS = "The turn was still in progress."
FILLER = "The ledger now records each amount with its currency. " * 30


@pytest.fixture
def log(tmp_path, host):
    return begin(host, tmp_path).prompt("Add partial refunds to the cart")


def last_step(log):
    return pad_of(log)["last"]


def test_the_last_step_is_how_the_answer_opens_and_ends(log):
    (line,) = last_step(log.reply(f"Refunds work. {FILLER}\n\nNothing is committed yet."))
    assert line.startswith('Answered: "Refunds work. ')
    assert line.endswith(' Nothing is committed yet."')


def test_an_answer_that_is_a_command_keeps_it(log):
    assert last_step(log.reply("Run:\n```\nmake seed N=2\n```")) == ['Answered: "Run: `make seed N=2`"']


def test_so_does_a_long_answer(log):
    assert last_step(log.reply(f"{FILLER}\n```sh\nmake seed\n```\n{FILLER}"))[1] == "Command given: `make seed`"


def test_an_intention_is_no_step_taken(log):
    pad = pad_of(log.reply("Refunds work.").prompt("now commit it").reply("Let me look first.").shell("git status"))
    assert pad["last"] == ["Last command: `git status`", 'Earlier answer: "Refunds work."']
    assert pad["next"] == [IN_PROGRESS, 'The agent last said: "Let me look first."']


def test_a_few_files_are_named(log):
    assert last_step(log.shell("cat src/ledger.py /usr/lib/decimal.py", "text"))[1] == "Files read: src/ledger.py"
    for name in "abcde":
        log.edit(f"src/{name}.py")
    assert last_step(log)[1:] == ["Files edited: src/e.py, src/d.py, src/c.py and 2 more"]


def next_step(log):
    return pad_of(log)["next"]


@pytest.mark.parametrize("question", ["Want me to lock the row?", "¿Bloqueo la fila?", "需要我给订单加上行锁吗？"])
def test_the_question_that_the_agent_ended_on(log, question):
    pad = pad_of(log.reply(f"Refunds work.\n\n{question}"))
    assert pad["next"] == [f'{WAITING}"{question}"']
    assert pad["last"] == ['Answered: "Refunds work."']


def test_a_question_comes_with_its_options(log):
    log.reply("Two ways:\n1. Lock the row\n2. Retry it\n\nWhich one?")
    options = 'The answer\'s closing list: "Two ways: 1. Lock the row 2. Retry it"'
    assert next_step(log) == [f'{WAITING}"Which one?"', options]


def test_a_list_of_questions_comes_whole(log):
    log.reply("Should I:\n1. Lock the row?\n2. Retry on conflict?")
    assert next_step(log) == [f'{WAITING}"Should I: 1. Lock the row? 2. Retry on conflict?"']


def test_an_old_question_is_dated_and_no_longer_waited_on(tmp_path, host):
    log = begin(host, tmp_path, time="2026-03-04T10:00:00.000Z").prompt("Add refunds").reply("Shall I push?")
    assert next_step(log) == ['Left unanswered on 2026-03-04: "Shall I push?"']


@pytest.mark.parametrize(
    "listed",
    [
        "Still to do:\n- lock the row in `refund()`\n- tell the mobile team",
        "Next steps: 1. Lock the row. 2. Tell the mobile team.",
        "Falta:\n1. Travar a linha\n2. Avisar a equipe",
        "还剩：\n1、加行锁\n2、通知移动端",
        "State:\n- [x] the table\n- [x] the route\n- [ ] the lock",
    ],
)
def test_a_closing_list_is_kept_whole(log, listed):
    pad = pad_of(log.edit("cart.py").reply(f"Refunds work. {listed}"))
    assert pad["next"] == [f'The answer\'s closing list: "{" ".join(listed.split())}"']
    assert pad["last"][0] == 'Answered: "Refunds work."'


@pytest.mark.parametrize(
    "answer",
    [
        "Refunds work.",
        f"Why did it double?\n{FILLER}",
        "Changes:\n- In cart.py, a new total\n- In cart.py, a new route",
        "Design:\n- No regression: the old path is as it was\n- One buffer — it is used again",
        "摘要：\n- 新增：行锁\n- 更新：文档",
        "Checks:\n- ✅ tests\n- ✅ lint",
        "Checks:\n- `make test` passes\n- 0 warnings",
    ],
)
def test_no_next_step_is_made_of_a_report(log, answer):
    assert next_step(log.edit("cart.py").reply(answer)) == []


def test_an_answer_closes_the_question(log):
    assert next_step(log.reply("Want me to lock the order row now?").prompt("no").reply("Left as it is.")) == []


def test_a_question_that_the_agent_went_on_from_is_none(log):
    assert next_step(log.reply("Is the row locked during a refund?").edit("a.py").reply("It is now.")) == []


def test_the_agents_open_tasks(tmp_path):
    log = begin("claude", tmp_path).prompt("Ship refunds")
    for number, subject in enumerate(("Add the table", "Add the route", "Add the lock"), 1):
        log.tool("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": str(number)}})
    log.tool("TaskUpdate", {"taskId": "1", "status": "completed"}).reply("The table is there.")
    assert next_step(log) == ['Open tasks: "Add the route", "Add the lock"']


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


def test_a_failure_names_its_test(log):
    log.shell("go test ./...", "cart_test.go:9: error: got 2\n--- FAIL: TestRefund (0.01s)\nFAIL", "failed")
    assert failing(log) == ['Still failing: `go test ./...`, with "--- FAIL: TestRefund (0.01s)"']


def test_after_an_edit_it_has_not_been_run(log):
    log.shell("make test", "", "failed").edit("cart.py")
    assert failing(log) == ["Failed before the last edit, not run since: `make test`"]


def test_a_run_that_hid_its_result_neither_clears_nor_confirms_it(log):
    log.shell("make test", "", "failed").shell("make test | tail -1", "bye")
    assert failing(log) == ["Failed, and a later run did not show its result: `make test`"]


@pytest.mark.parametrize(("prompts", "lines"), [(3, ["Failed 3 prompts ago, not run since: `make test`"]), (6, [])])
def test_a_failure_that_nobody_returns_to_is_dated_and_then_dropped(log, prompts, lines):
    log.shell("make test", "", "failed")
    for _ in range(prompts):
        log.prompt("continue").reply("Done.")
    assert failing(log) == lines


def test_a_failure_is_shown_by_its_error_and_not_by_a_warning_or_banner(log):
    output = "a.swift:1:2: warning: unused value\na.swift:9:3: error: no member 'total'\n** BUILD FAILED **"
    (line,) = pad_of(log.shell("xcodebuild build", output, "failed"))["blockers"]
    assert line.endswith("error: no member 'total'\"")
