"""What is particular to Copilot CLI's transcript."""

import pytest

from harness.hosts import stream
from harness.test_bed import transcripts


@pytest.fixture
def log(tmp_path):
    return transcripts.begin("copilot", tmp_path / "events.jsonl", "s", tmp_path)


def steps(log, kind):
    return [step for step in stream.whole(str(log.path)) if step["kind"] == kind]


def test_what_a_stop_hook_or_autopilot_says_is_no_prompt(log):
    log.prompt("Fix it").event("hook.end", {"hookType": "agentStop", "output": {"reason": "Run the linter."}})
    log.event("user.message", {"content": "Run the linter.", "delivery": "queued"})
    log.event("user.message", {"content": "Go on.", "source": "autopilot"})
    log.event("user.message", {"content": "Then push", "delivery": "queued"})
    assert [step["text"] for step in steps(log, "prompt")] == ["Fix it", "Then push"]


def test_a_typed_skill_follows_its_prompt(log):
    log.event("skill.invoked_ref", {"name": "recall", "path": "/s/recall/SKILL.md", "trigger": "user-invoked"})
    log.prompt("/recall cents")
    assert [step["kind"] for step in stream.whole(str(log.path))][-2:] == ["prompt", "skill"]


def test_a_subagents_words_and_context_are_not_the_sessions(log):
    log.subagent("helper").prompt("Find callers").shell("rg total").reply("One.", 9000)
    assert steps(log, "prompt") + steps(log, "reply") == []
    assert [(step["agent"], step["used"], step["spent"]) for step in steps(log, "tokens")] == [("helper", None, 9000)]
    assert [step["agent"] for step in steps(log, "call")] == ["helper"]


def test_escape_refuses_the_call_that_never_ends(log):
    log.event("tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "rm a"}})
    log.event("abort", {"reason": "user_initiated"})
    assert [step["outcome"] for step in steps(log, "call")] == ["refused"]


def test_a_command_in_the_background_is_told_again_when_it_ends(log):
    log.launch("pytest").end_launch("1 failed", 10)
    assert [(step["again"], step["outcome"]) for step in steps(log, "call")] == [(False, None), (True, "failed")]


def test_a_refusal_an_answer_and_a_steering_message_are_the_persons_words(log):
    log.refusal("rm a", "Keep it").question("Which?", ["pg", "lite"], "pg").queued("Faster")
    said = [(step["origin"], step["text"]) for step in steps(log, "prompt")]
    assert said == [("refusal", "Keep it"), ("answer", "pg"), ("queued", "Faster")]
    assert steps(log, "reply")[0]["text"] == "Which? (pg / lite)"


def test_the_table_of_todos_is_the_plan(log):
    log.tool("sql", {"query": "INSERT INTO todos (id, title) VALUES ('a', 'Fix it'), ('b', 'Test it')"})
    log.tool("sql", {"query": "UPDATE todos SET status = 'done' WHERE id IN ('a'); SELECT * FROM todos"})
    assert list(steps(log, "plan")[-1]["items"].values()) == [["Fix it", "completed"], ["Test it", "pending"]]


@pytest.mark.parametrize(
    "statement",
    [
        "ATTACH '{file}' AS other; CREATE TABLE other.todos (id)",
        "VACUUM INTO '{file}' -- todos",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) INSERT INTO todos (id) SELECT x FROM n",
    ],
)
def test_a_models_query_writes_no_file_and_ends(log, tmp_path, statement):
    log.tool("sql", {"query": statement.format(file=tmp_path / "made")})
    assert steps(log, "plan") == []
    assert not (tmp_path / "made").exists()


def test_a_request_during_a_compaction_says_nothing_of_the_point(log):
    log.event("session.compaction_start", {"currentTokens": 750_000}).reply("Going on.", 800_000)
    log.event("session.compaction_complete", {"success": True, "trigger": "threshold", "postCompactionTokens": 9000})
    assert [step["used"] for step in steps(log, "tokens")] == [None]
    assert [(step["before"], step["used"]) for step in steps(log, "compaction")] == [(750_000, 9000)]


def test_a_compaction_that_failed_is_none(log):
    log.event("session.compaction_start", {"currentTokens": 750_000})
    log.event("session.compaction_complete", {"success": False}).reply("Going on.", 800_000)
    assert steps(log, "compaction") == []
    assert steps(log, "tokens")[0]["used"] == 800_000


def test_a_fork_inherits_what_it_copied(log):
    log.time = "2026-01-05T10:00:00.000Z"
    log.path.write_text(log.path.read_text().partition("\n")[0] + "\n")
    log.prompt("Before")
    log.time = ""
    fork = log.fork("f").prompt("After")
    assert [(step["text"], step["inherited"]) for step in steps(fork, "prompt")] == [("Before", True), ("After", False)]
    assert steps(fork, "session")[0]["parent"] == "s"


def test_a_patch_names_its_files_and_what_it_defines(log, tmp_path):
    log.tool("apply_patch", "*** Begin Patch\n*** Update File: a.py\n+def total():\n*** End Patch")
    [call] = steps(log, "call")
    assert (call["edits"], call["defines"]) == ([str(tmp_path / "a.py")], ["total"])


@pytest.mark.parametrize("result", ["User responded: Cents", "User selected: Cents"])
def test_a_question_with_choices_is_kept_with_its_answer(log, result):
    log.tool("ask_user", {"question": "Which unit?", "choices": ["Cents", "Euros"]}, result)
    assert [step["text"] for step in steps(log, "reply") + steps(log, "prompt")] == [
        "Which unit? (Cents / Euros)",
        "Cents",
    ]
