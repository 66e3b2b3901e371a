import json

import pytest

from tests.hosts.logs import begin, column, steps_of


@pytest.fixture
def rollout(tmp_path):
    def write(*rows):
        log = begin("codex", tmp_path)
        for row in rows:
            log.row(row)
        return log

    return write


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def response(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return event("item_completed", item={"type": kind, "id": "inner", **fields})


def function(call_id, name, output, **arguments):
    return [
        response("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments)),
        response("function_call_output", call_id=call_id, output=output),
    ]


def script(source):
    return response("custom_tool_call", name="exec", call_id="c", input=source)


def make_ended(status, exit_code):
    return item("CommandExecution", command=["sh", "-c", "make"], status=status, exit_code=exit_code)


ABORTED = response("custom_tool_call_output", call_id="c", output="aborted by user after 2s")


def test_older_messages(rollout):
    log = rollout(event("user_message", message="Fix VAT"), event("agent_message", message="Done"))
    assert column(log, "prompt", "text") == ["Fix VAT"]
    assert column(log, "reply", "text") == ["Done"]


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("Process exited with code 0", "ok"),
        ("Process exited with code 1\nOutput:\nProcess exited with code 0", "failed"),
        ("Command blocked by PreToolUse hook: no", "denied"),
        ("exec command rejected by user", "refused"),
    ],
)
def test_a_command_without_an_item_is_settled_by_its_output(rollout, output, outcome):
    log = rollout(*function("a", "exec_command", output, cmd="pytest"))
    assert column(log, "call", "outcome") == [outcome]


def test_a_command_with_both_an_output_and_an_end_counts_once(rollout):
    ended = event("exec_command_end", call_id="b", command=["bash", "-lc", "make"], exit_code=0)
    log = rollout(*function("b", "exec_command", "Process exited with code 0", cmd="make"), ended)
    assert column(log, "call", "summary") == ["make"]


def test_an_older_patch_that_moves_a_file(rollout):
    log = rollout(event("patch_apply_end", call_id="c", success=True, changes={"/p/a.py": {"move_path": "/p/b.py"}}))
    assert column(log, "call", "edits") == [["/p/a.py", "/p/b.py"]]
    assert column(log, "call", "created") == [["/p/b.py"]]


def test_a_folder_with_a_space_and_chinese(rollout):
    log = rollout(item("CommandExecution", command=["cat", "a.py"], cwd="file:///my%20%E5%BA%97", exit_code=0))
    assert column(log, "call", "reads") == [["/my 店/a.py"]]


def test_the_persons_own_command_is_no_call(rollout):
    log = rollout(item("CommandExecution", command="ls", exit_code=0, source="user_shell"))
    assert steps_of(log, "call") == []


def test_an_mcp_call_is_named_for_its_server(rollout):
    log = rollout(item("McpToolCall", server="mail", tool="send", status="completed"))
    assert column(log, "call", "tool") == ["mcp__mail__send"]


def test_a_fork_keeps_its_own_id(rollout):
    log = rollout({"type": "session_meta", "payload": {"id": "parent"}})
    assert set(column(log, "session", "session")) == {"s"}


def test_a_count_without_usage_is_no_step(rollout):
    assert steps_of(rollout(event("token_count", info=None)), "tokens") == []


def test_a_count_in_both_forms_counts_once(rollout):
    usage = {"input_tokens": 5, "total_tokens": 9}
    record = {"type": "token_usage_record", "payload": {"usage": usage, "thread_token_usage": usage}}
    log = rollout(record, event("token_count", info={"last_token_usage": usage, "total_token_usage": usage}))
    assert column(log, "tokens", "spent") == [9]


def test_a_compaction_in_a_turn_of_its_own_is_manual(rollout):
    compacted = {"type": "compacted", "payload": {}}
    log = rollout(event("user_message", message="Go"), compacted, event("task_started"), compacted)
    assert column(log, "compaction", "auto") == [True, False]


@pytest.mark.parametrize(("origins", "skills"), [([], ["ship"]), (["user.text"], [])])
def test_a_skills_body_counts_unless_the_person_pasted_it(rollout, origins, skills):
    message = response(
        "message",
        role="user",
        content="<skill>\n<name>ship</name>\n<path>/s/ship/SKILL.md</path>",
        internal_chat_message_metadata_passthrough={"content_item_kinds": origins},
    )
    assert column(rollout(message), "skill", "skill") == skills


def test_a_plan_in_code_mode(rollout):
    source = 'tools.update_plan({plan: [{step: "One", status: "completed"}, {"step": "Two", "status": "pending"}]})'
    assert column(rollout(script(source)), "plan", "items") == [{"0": ["One", "completed"], "1": ["Two", "pending"]}]


@pytest.mark.parametrize(
    ("rows", "summary_ends"),
    [
        ([script("tools.exec_command({cmd: 'make'})"), ABORTED, make_ended("failed", -1)], "make"),
        ([script('tools.exec_command({"cmd": "make"})'), make_ended("declined", None), ABORTED], "make"),
        ([script(r'tools.apply_patch("*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch")'), ABORTED], "/a.py"),
        (
            [
                *function("inner", "exec_command", "Process running with session ID 7\nOutput:", cmd="make"),
                *function("poll", "write_stdin", "aborted by user after 5s", session_id=7),
                make_ended("failed", -1),
            ],
            "make",
        ),
    ],
)
def test_what_a_person_stops_is_refused_once(rollout, rows, summary_ends):
    (call,) = [call for call in steps_of(rollout(*rows), "call") if call["outcome"]]
    assert call["outcome"] == "refused"
    assert call["summary"].endswith(summary_ends)
