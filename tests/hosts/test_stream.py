import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base.errors import HarnessError
from harness.hosts import stream
from harness.session import summary
from harness.test_bed.transcripts import Transcript

MOVES = [
    lambda log: log.prompt("Fix the\u2028VAT 验证"),
    lambda log: log.prompt("yes"),
    lambda log: log.shell("pytest", "no", "failed"),
    lambda log: log.shell("cat .claude/skills/a/SKILL.md .claude/skills/a/b.md"),
    lambda log: log.shell("npm install", "", "refused"),
    lambda log: log.edit("src/a.py"),
    lambda log: log.reply("Done.", 5000),
    lambda log: log.compact(9000, 100),
    lambda log: log.row({"type": "assistant", "payload": 3, "message": {"content": 7}}),
]


@given(st.lists(st.sampled_from(MOVES), min_size=1, max_size=15), st.lists(st.floats(0, 1), max_size=6))
def test_any_split_of_a_transcript_folds_to_the_same(tmp_path_factory, host, moves, cuts):
    folder = tmp_path_factory.mktemp("fold")
    log = Transcript(host, folder / "t.jsonl", "s", folder)
    for move in moves:
        move(log)
    content, path = log.path.read_bytes(), str(log.path)
    whole, cursor, folded = summary.fold(stream.read(host, path, {})), {}, summary.blank()
    for cut in [*sorted(cuts), 1]:
        log.path.write_bytes(content[: int(cut * len(content))])
        assert not cursor or stream.continues(path, cursor)
        for step in stream.read(host, path, cursor):
            summary.advance(folded, step)
        cursor, folded = json.loads(json.dumps([cursor, folded]))
    assert folded == whole and whole["calls"] == sum(move in MOVES[2:6] for move in moves)


def older_rollout(tmp_path, *payloads):
    log = Transcript("codex", tmp_path / "t.jsonl", "s", tmp_path)
    for kind, payload in payloads:
        log.row({"type": kind, "payload": payload})
    return list(stream.whole(str(log.path)))


def test_older_rollouts(tmp_path):
    def pair(call_id, command, output):
        call = {
            "type": "function_call",
            "name": "exec_command",
            "call_id": call_id,
            "arguments": json.dumps({"cmd": command}),
        }
        return [
            ("response_item", call),
            ("response_item", {"type": "function_call_output", "call_id": call_id, "output": output}),
        ]

    ended = {"type": "exec_command_end", "call_id": "b", "command": ["bash", "-lc", "make"], "exit_code": 0}
    steps = older_rollout(
        tmp_path,
        ("event_msg", {"type": "user_message", "message": "Fix VAT"}),
        ("event_msg", {"type": "token_count", "info": None}),
        *pair("a", "pytest", "Process exited with code 1\nOutput:\nProcess exited with code 0"),
        *pair("b", "make", "Process exited with code 0"),
        ("event_msg", ended),
        ("event_msg", {"type": "patch_apply_end", "call_id": "c", "success": True, "changes": {"/p/a.py": {}}}),
        ("session_meta", {"id": "parent"}),
        ("event_msg", {"type": "agent_message", "message": "Done"}),
    )
    assert [(step["summary"], step["outcome"]) for step in steps if step["kind"] == "call"] == [
        ("pytest", "failed"),
        ("make", "ok"),
        ("/p/a.py", "ok"),
    ]
    assert [summary.fold(steps)[key] for key in ("objective", "reply", "session")] == ["Fix VAT", "Done.", "s"]


def test_a_plan_in_code_mode(tmp_path):
    script = (
        'await tools.update_plan({plan: [{step: "One", status: "completed"}, {"step": "Two", "status": "pending"}]})'
    )
    steps = older_rollout(
        tmp_path, ("response_item", {"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": script})
    )
    assert list(summary.fold(steps)["plan"].values()) == [["Two", "pending"]]


def test_a_reply_of_several_rows_counts_once(tmp_path):
    log = Transcript("claude", tmp_path / "t.jsonl", "s", tmp_path)
    for output in (1, 50, 50):
        log.row(
            {
                "type": "assistant",
                "message": {"id": "m", "content": [], "usage": {"input_tokens": 900, "output_tokens": output}},
            }
        )
    assert summary.fold(stream.whole(str(log.path)))["spent"] == 950


def test_a_headless_refusal_is_not_a_persons(tmp_path, host):
    log = Transcript(host, tmp_path / "t.jsonl", "s", tmp_path, headless=True)
    log.edit("a.py", "denied" if host == "claude" else "refused")
    assert [step["outcome"] for step in stream.whole(str(log.path)) if "outcome" in step] == ["denied"]


def test_another_file_is_named_as_no_transcript(tmp_path):
    (tmp_path / "a").write_text('{"a": 1}\n')
    with pytest.raises(HarnessError, match="not a Claude Code or Codex transcript"):
        stream.whole(str(tmp_path / "a"))


ABORTED = ("response_item", {"type": "custom_tool_call_output", "call_id": "c", "output": "aborted by user after 2s"})


def script(source):
    return "response_item", {"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": source}


def ended(status, exit_code):
    item = {"type": "CommandExecution", "id": "inner", "command": ["sh", "-c", "make"], "status": status}
    return "event_msg", {"type": "item_completed", "item": item | {"exit_code": exit_code}}


def function(call_id, name, output, **arguments):
    call = {"type": "function_call", "name": name, "call_id": call_id, "arguments": json.dumps(arguments)}
    return ("response_item", call), (
        "response_item",
        {"type": "function_call_output", "call_id": call_id, "output": output},
    )


@pytest.mark.parametrize(
    ("rows", "summary_ends"),
    [
        ([script("tools.exec_command({cmd: 'make'})"), ABORTED, ended("failed", -1)], "make"),
        ([script('tools.exec_command({"cmd": "make"})'), ended("declined", None), ABORTED], "make"),
        ([script(r'tools.apply_patch("*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch")'), ABORTED], "/a.py"),
        (
            [
                *function("inner", "exec_command", "Process running with session ID 7\nOutput:", cmd="make"),
                *function("poll", "write_stdin", "aborted by user after 5s", session_id=7),
                ended("failed", -1),
            ],
            "make",
        ),
    ],
)
def test_what_a_person_stops_in_codex_is_refused_once(tmp_path, rows, summary_ends):
    (call,) = (step for step in older_rollout(tmp_path, *rows) if step["kind"] == "call")
    assert call["outcome"] == "refused" and call["summary"].endswith(summary_ends)
