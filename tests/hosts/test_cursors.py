"""A cursor that release 0.1 saved in the middle of a call. It left out every key that was empty."""

import json

import pytest

from harness.base import steps
from harness.hosts import stream
from tests.hosts.logs import begin

MAKE = {"kind": "call", "id": "c", "tool": "Bash", "summary": "make", "acts": ["run"], "digest": "12345"}


def continued(tmp_path, host, parser, row):
    path = tmp_path / "t.jsonl"
    path.write_text(json.dumps(row) + "\n")
    cursor = {"offset": 0, "skill_folders": {}, "parser": json.loads(json.dumps(parser))}
    return list(stream.read(host, str(path), cursor))


def claude_result(**details):
    result = {"type": "tool_result", "tool_use_id": "c", "content": "done"}
    return {"type": "user", "message": {"content": [result]}, "toolUseResult": details}


def codex_output(output):
    return {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c", "output": output}}


@pytest.mark.parametrize(
    ("host", "pending", "row"),
    [("claude", [MAKE], claude_result()), ("codex", MAKE, codex_output("Exit code: 0\nOutput:done"))],
)
def test_a_pending_command_ends_as_a_complete_step(tmp_path, host, pending, row):
    found = continued(tmp_path, host, {"pending": {"c": pending}}, row)
    assert found == [steps.call() | MAKE | {"shell": True, "outcome": "ok", "chars": 8}]


def test_a_pending_task_gets_its_id(tmp_path):
    begun = [MAKE | {"tool": "TaskCreate"}, {"kind": "plan", "items": {"": ["Ship", "pending"]}}]
    found = continued(tmp_path, "claude", {"pending": {"c": begun}}, claude_result(task={"id": "4"}))
    assert found[1] == steps.plan({"4": ["Ship", "pending"]})


def test_a_typed_command_still_becomes_a_skill(tmp_path):
    typed = {"kind": "prompt", "text": "/ship now", "chars": 9}
    body = {"type": "user", "isMeta": True, "message": {"content": "Base directory for this skill: /s/ship"}}
    found = continued(tmp_path, "claude", {"typed": typed}, body)
    assert found == [steps.prompt("/ship now", 9), steps.skill("ship", "/s/ship")]


def test_a_script_can_still_be_stopped(tmp_path):
    script = {"id": "c", "calls": [MAKE]}
    (call,) = continued(tmp_path, "codex", {"script": script}, codex_output("aborted by user"))
    assert call == steps.call() | MAKE | {"shell": True, "outcome": "refused", "chars": 4, "unmatched": True}


def test_earlier_facts_stay_known(tmp_path):
    row = {"type": "turn_context", "payload": {"model": "m"}}
    found = continued(tmp_path, "codex", {"facts": {"session": "s"}}, row)
    assert found == [steps.session() | {"session": "s", "model": "m"}]


@pytest.mark.parametrize("parser", [3, {"pending": [], "facts": None, "recent": "x"}])
def test_a_damaged_parser_state_starts_afresh(tmp_path, host, parser):
    log = begin(host, tmp_path).shell("make")
    found = list(stream.read(host, str(log.path), {"parser": parser}))
    assert found[-1]["summary"] == "make"
