import subprocess
import sys

import pytest

from harness import hosts
from harness.hosts import events, parsing, setup
from harness.hosts.events import EVENTS, Reply


def read(host, **payload):
    return hosts.payloads(host).read({"session_id": "s", "cwd": "/p"} | payload)


def reply_with(**parts):
    reply = Reply()
    vars(reply).update(parts)
    return reply


@pytest.mark.parametrize("name", hosts.NAMES)
def test_every_host_is_held_to_the_base_classes(name):
    assert isinstance(hosts.facts(name), hosts.Facts)
    assert isinstance(hosts.payloads(name), events.Payloads)
    assert isinstance(hosts.transcript(name), parsing.Transcript)
    assert isinstance(hosts.context(name), hosts.Context)
    assert isinstance(hosts.config(name), setup.Config)
    assert isinstance(hosts.program(name), setup.Program)


def test_a_host_has_a_title_for_every_event(host):
    assert {*hosts.facts(host).EVENT_TITLES, "permission-request"} == set(EVENTS)


def test_reading_a_payload_loads_no_other_host(host):
    code = f"import sys; from harness import hosts; hosts.payloads('{host}').read({{}}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in hosts.NAMES if f"harness.hosts.{name}" in loaded] == [host]


@pytest.mark.parametrize(("tool", "kind"), [("Bash", "shell"), ("mcp__mail__send", "mcp"), ("WebSearch", "other")])
def test_a_tools_kind(host, tool, kind):
    assert read(host, tool_name=tool).tool_kind == kind


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "Write", {"file_path": "src/../a.py"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"}),
    ],
)
def test_an_edit_has_absolute_paths(host, tool, arguments):
    event = read(host, tool_name=tool, tool_input=arguments)
    assert event.tool_kind == "edit"
    assert event.edits == ["/p/a.py"]


def test_an_mcp_tools_arguments_stay_out_of_what_is_logged(host):
    event = read(host, tool_name="mcp__mail__send", tool_input={"path": "private", "command": "private"})
    assert "private" not in str([event.command, event.subject, event.edits])


@pytest.mark.parametrize(("given", "source"), [("resume", "resume"), ("teleport", ""), ({}, "")])
def test_a_source_is_a_known_one_or_empty(host, given, source):
    assert read(host, source=given).source == source


def test_values_of_the_wrong_type_are_empty(host):
    odd = read(host, tool_name="Bash", tool_input=[1], prompt=7, transcript_path=None)
    assert vars(odd) == vars(read(host, tool_name="Bash"))


def test_a_typed_skill(host):
    assert read(host, prompt=f"{hosts.facts(host).SKILL_PREFIX}recall the VAT").typed_skills == ["recall"]


@pytest.mark.parametrize(("host", "own"), [("claude", "/t/subagents/agent-a.jsonl"), ("codex", "/t.jsonl")])
def test_a_subagents_own_transcript(host, own):
    assert read(host, agent_id="a", transcript_path="/t.jsonl").agent_transcript == own


def test_a_task_notification_is_no_prompt():
    assert read("claude", prompt="<task-notification>done").prompt == ""


def test_the_status_lines_payload_tells_the_model_and_window():
    event = read("claude", model={"id": "m"}, context_window={"context_window_size": 200_000})
    assert event.model == "m"
    assert event.window == 200_000


def test_an_empty_reply_prints_nothing(host):
    assert hosts.payloads(host).write("stop", Reply()) == {}


@pytest.mark.not_on("copilot", reason="it has another form, which tests/hosts/test_copilot_*.py tests")
def test_a_denial_goes_before_a_question(host):
    output = hosts.payloads(host).write("pre-tool-use", reply_with(deny="No", ask="May I?"))
    assert output["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "No",
    }


@pytest.mark.not_on("copilot", reason="it has another form, which tests/hosts/test_copilot_*.py tests")
def test_one_more_step_with_a_notice(host):
    output = hosts.payloads(host).write("stop", reply_with(keep_going="Write it down", notices=["One", "Two"]))
    assert output == {"decision": "block", "reason": "Write it down", "systemMessage": "One\nTwo"}


@pytest.mark.parametrize("folder", ["bin", 'it\'s a "$folder"'])
def test_the_agents_shell_finds_the_launcher(tmp_path, monkeypatch, host, folder):
    launcher = tmp_path / folder / "harness"
    launcher.parent.mkdir()
    launcher.write_text("#!/bin/sh\necho found\n")
    launcher.chmod(0o755)
    (tmp_path / "env.sh").touch()
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(tmp_path / "env.sh"))
    command = hosts.payloads(host).expose_command(str(launcher))
    assert subprocess.check_output(["sh", "-c", f". ./env.sh; {command}"], cwd=tmp_path) == b"found\n"
