"""Calls whose result comes later, or only in a script's output."""

import json

import pytest

from tests.hosts.logs import begin, column, steps_of

FAILURE = "--- FAIL: TestTotal (0.00s)\nFAIL\n"


def told(log):
    return [(call["summary"], call["outcome"], call["again"]) for call in steps_of(log, "call") if call["shell"]]


def script(log, call_id, source, printed, header="Script completed"):
    call = {"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": source}
    blocks = [{"text": f"{header}\nOutput:\n"}, {"text": printed if isinstance(printed, str) else json.dumps(printed)}]
    log.row({"type": "response_item", "payload": call})
    output = {"type": "custom_tool_call_output", "call_id": call_id, "output": blocks}
    return log.row({"type": "response_item", "payload": output})


def run(command):
    return f"text(await tools.exec_command({json.dumps({'cmd': command})}));"


@pytest.fixture
def rollout(tmp_path):
    return begin("codex", tmp_path)


def test_a_launch_has_no_outcome_until_it_ends(tmp_path, host):
    log = begin(host, tmp_path).launch("make test").end_launch(exit_code=2)
    assert told(log) == [("make test", None, False), ("make test", "failed", True)]
    assert len(set(column(log, "call", "id"))) == 1


def test_output_that_is_read_later_shows_a_failure_behind_a_pipe(tmp_path, host):
    log = begin(host, tmp_path).launch("go test ./... | tail").end_launch(FAILURE)
    assert told(log)[-1] == ("go test ./... | tail", "failed", True)


def test_a_fetched_result_ends_a_launch(tmp_path):
    log = begin("claude", tmp_path).shell("make", "Command running in background with ID: b1. Output is kept.")
    log.tool("TaskOutput", {"task_id": "b1"}, "<task_id>b1</task_id><status>running</status>")
    log.tool("TaskOutput", {"task_id": "b1"}, "<task_id>b1</task_id><status>completed</status><exit_code>2</exit_code>")
    assert told(log) == [("make", None, False), ("make", "failed", True)]


def test_a_call_that_the_host_cancelled_did_not_fail(tmp_path):
    log = begin("claude", tmp_path).shell("pytest", "<tool_use_error>Sibling tool call errored", "failed")
    assert column(log, "call", "outcome") == ["cancelled"]


def test_what_an_earlier_poll_printed_counts(rollout):
    rollout.launch("go test ./... | cat")
    rollout.tool("write_stdin", {"session_id": 7}, f"Process running with session ID 7\nOutput:\n{FAILURE}")
    assert column(rollout.end_launch(), "call", "outcome") == [None, "failed"]


def test_each_command_of_a_script_gets_its_own_result(rollout):
    script(rollout, "c", run("make") + run("ls"), [{"exit_code": 2, "output": ""}, {"exit_code": 0, "output": ""}])
    assert told(rollout) == [("make", "failed", False), ("ls", "ok", False)]
    assert column(rollout, "call", "id") == ["c", "c#2"]


def test_a_script_that_prints_no_exit_code_is_judged_by_its_output(rollout):
    assert column(script(rollout, "c", run("go test ./..."), FAILURE), "call", "outcome") == ["failed"]


def test_a_later_script_polls_a_process(rollout):
    script(rollout, "c", run("make"), {"session_id": 7, "output": ""})
    script(rollout, "poll", "text(await tools.write_stdin({session_id: 7}))", {"exit_code": 2, "output": ""})
    assert [(call["id"], call["outcome"]) for call in steps_of(rollout, "call")] == [("c", None), ("c", "failed")]


def test_a_wait_ends_a_script_that_outlived_its_call(rollout):
    script(rollout, "c", run("make"), "", "Script running with cell ID 9")
    rollout.tool("wait", {"cell_id": "9"}, "Script running with cell ID 9\nOutput:\n")
    rollout.tool("wait", {"cell_id": "9"}, 'Script completed\nOutput:\n{"exit_code":2,"output":""}')
    assert [(call["id"], call["outcome"]) for call in steps_of(rollout, "call")] == [("c", None), ("c", "failed")]


def test_another_tool_in_a_script_is_a_call(rollout):
    assert column(script(rollout, "c", "await tools.web__run({})", ""), "call", "tool") == ["web__run"]


def test_a_call_that_asks_to_leave_the_sandbox_says_so(rollout):
    script(rollout, "c", "tools.exec_command({cmd: 'make', sandbox_permissions: 'require_escalated'})", "")
    assert column(rollout, "call", "escalated") == [True]


def test_a_command_whose_item_is_missing_is_told_by_its_exit_code(rollout):
    script(rollout.shell("ls"), "c", run("make"), {"exit_code": 2, "output": ""})
    assert told(rollout) == [("ls", "ok", False), ("make", "failed", False)]


def test_a_script_that_the_host_turns_down_leaves_a_denied_call(rollout):
    script(rollout.shell("ls"), "c", run("make"), "Script error:\nreject command", "Script failed")
    assert column(rollout, "call", "outcome") == ["ok", "denied"]
