"""What is particular to Copilot CLI's hooks, and to other programs that run Claude Code's."""

import json
import time
from pathlib import Path

import pytest

from harness import hosts
from harness.guard import consent
from harness.hosts import events
from harness.project import Project
from harness.session import lookup
from harness.test_bed import transcripts
from tests.faults.turns import doctor
from tests.support import Agent, context_of, init_in_process, need, refusal_of, tree

PAD = "# Scratchpad of this session"
payloads = hosts.payloads("copilot")
STAMP = {"timestamp": "2026-01-05T10:00:00.000Z"}
CURSOR = {"cursor_version": "2.4.0", "conversation_id": "c1", "hook_event_name": "preToolUse"}


@pytest.fixture
def copilot(shop):
    """A session that comes in by the hooks of Claude Code."""
    agent = Agent(shop, "copilot")
    agent.start("new")
    return agent


@pytest.mark.parametrize(
    ("payload", "variables", "caller"),
    [
        ({}, {}, "claude"),
        ({}, {"COPILOT_CLI": "1"}, "claude"),
        (STAMP, {"COPILOT_CLI": "1"}, "copilot"),
        (STAMP, {}, events.OTHER_CALLER),
        (STAMP, {"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": "s"}, events.OTHER_CALLER),
        ({"hookEventName": "Stop", "sessionId": "s"}, {}, events.OTHER_CALLER),
        (CURSOR | STAMP, {"COPILOT_CLI": "1"}, events.CURSOR),
    ],
)
def test_the_caller_is_told_by_its_payload_before_its_variables(payload, variables, caller, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert events.caller_of({"session_id": "s"} | payload, "claude") == caller


@pytest.mark.parametrize(("fields", "name"), [(CURSOR, "Cursor"), (STAMP, "VS Code")])
def test_another_caller_gets_nothing_leaves_nothing_and_is_named_by_doctor(shop, fields, name):
    before = tree(shop.project)
    assert Agent(shop).fire_unchecked("session-start", source="startup", **fields) == {}
    assert tree(shop.project) == before
    assert "harness mcp" in doctor(shop).partition(f"Note: {name}")[2]
    shop.attempt("doctor", "--clear", PATH="/usr/bin:/bin")
    assert name not in doctor(shop)


def test_a_huge_call_of_claude_code_with_a_timestamp_among_its_arguments_is_still_its_own():
    start = json.dumps({"session_id": "s", "tool_input": STAMP}).encode()
    assert events.caller_of(events.salvaged_head(start), "claude") == "claude"


def test_doctor_reports_on_it_once_it_has_come_in(shop):
    need("copilot")
    for other in ("claude", "codex"):
        (shop.folder / "bin" / other).unlink(missing_ok=True)
    assert "Copilot CLI" not in shop.attempt("doctor").stdout
    Agent(shop, "copilot").start("new")
    assert "Copilot CLI" in shop.attempt("doctor").stdout


def test_a_local_install_of_its_own_hooks_reaches_it_and_leaves_git_clean(bare):
    init_in_process(bare, "--local", "--host", "copilot")
    assert "[harness] Memory of" in Agent(bare, "copilot").start("new")
    assert bare.git("status", "--porcelain") == ""


def test_doctor_says_that_an_agent_hook_costs_it_claude_codes_file(shop):
    shop.put(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "agent"}]}]}}))
    problems = hosts.program("copilot").acceptance("copilot", Project(str(shop.project))).problems
    assert "drops every hook in .claude/settings.json" in problems[0][0]


def test_the_second_of_two_equal_calls_is_stopped_too_and_the_rule_counts_once(copilot, shop):
    shop.harness("rule", "add", "--command", "touch", "--because", "generated")
    call = {"tool_name": "Bash", "tool_input": {"command": "touch a"}} | STAMP
    copilot.fire("pre-tool-use", **call)
    assert "generated" in refusal_of(copilot.fire_unchecked("pre-tool-use", **call))
    assert len(shop.json("audit")) == 1


def test_parallel_calls_each_get_their_own_outcome(copilot, shop):
    for command in ("make a", "make b"):
        copilot.fire("pre-tool-use", tool_name="Bash", tool_input={"command": command})
    copilot.log.shell("make b", outcome="failed").shell("make a")
    copilot.stop()
    logged = [(call["summary"], call["decision"], call["outcome"]) for call in shop.json("audit")]
    assert logged == [("make a", "pass", "ok"), ("make b", "pass", "failed")]


def test_the_scratchpad_comes_while_it_compacts_and_the_levels_come_again_only_after(copilot):
    copilot.prompt("Move refunds to the ledger")
    copilot.log.reply("Full.", 750_000)
    assert "Context budget 100%" in context_of(copilot.before_shell("ls"))
    copilot.fire("pre-compact")
    copilot.log.reply("Still full.", 751_000)
    during = context_of(copilot.before_shell("ls"))
    assert PAD in during
    assert "Context budget" not in during
    copilot.log.compact(750_000, 9000)
    assert context_of(copilot.before_shell("ls")) == ""
    copilot.log.reply("Half.", 400_000)
    assert "Context budget 53%" in context_of(copilot.before_shell("ls"))


def test_what_a_subagent_saves_is_its_parents(copilot, shop):
    copilot.before_shell("ls", session_id="helper", agent_id="helper", parent_agent_id=copilot.id)
    copilot.log.subagent("helper").reply("On it.")
    shop.harness("scratchpad", "--next", "Add the lock", COPILOT_AGENT_SESSION_ID="helper")
    assert "Add the lock" in copilot.harness("scratchpad")


@pytest.mark.parametrize("written", [0, 20], ids=["between rows", "within a row"])
@pytest.mark.parametrize("fields", [{"trigger": "auto"}, {"stop_reason": "end_turn"}], ids=["PreCompact", "Stop"])
def test_a_hook_waits_for_the_rows_that_the_host_holds_back(tmp_path, monkeypatch, fields, written):
    log = transcripts.begin("copilot", tmp_path / "events.jsonl", "one", tmp_path, time="2026-01-05T09:59:00.000Z")
    on_disk = log.path.stat().st_size + written
    log.edit("src/refunds.py").time = STAMP["timestamp"]
    whole = log.event("hook.start", {}).path.read_bytes()
    log.path.write_bytes(whole[:on_disk])
    monkeypatch.setattr(time, "sleep", lambda _: log.path.write_bytes(whole))
    event = payloads.read(log.payload(**fields) | STAMP)
    assert "src/refunds.py" in Path(event.transcript).read_text()


def test_a_subagent_finds_its_parent_though_the_transcript_lags(copilot, shop, monkeypatch):
    copilot.before_shell("ls", session_id="helper", agent_id="helper", parent_agent_id=copilot.id)
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "helper")
    monkeypatch.setattr(time, "sleep", lambda _: copilot.log.subagent("helper").reply("On it."))
    assert lookup.calling(Project(str(shop.project))).id == copilot.id


@pytest.mark.parametrize(
    "line",
    [
        "harness recall",
        "harness remember 'a; b $(c) `d` > e\nf' --kind=decision",
        'harness recall --deep "why does it\'s ; fail?"',
        "~/.local/share/harness/bin/harness log recall --status pass\n",
    ],
)
def test_one_plain_call_of_ours_is_allowed(line):
    assert consent.is_our_command(line)


@pytest.mark.parametrize(
    "line",
    [
        *(f"harness recall x{rest}" for rest in ("; touch q", " && touch q", " | sh", " & touch q", "\ntouch q")),
        *(f"harness recall {rest}" for rest in ("> q", "$(touch q)", '"`touch q`"', "<(touch q)", '"$KEY"', "*")),
        "harness recall \\'; touch q; echo \\'",
        "harness recall #'\ntouch q\n#'",
        "harness recall 'open",
        "PATH=. harness recall",
        "./harness recall",
        "/tmp/bin/harness recall",
        "harness uninstall",
        "harness recallx",
    ],
)
def test_nothing_more_is_allowed(line):
    assert not consent.is_our_command(line)


@pytest.mark.parametrize(("equal_calls", "asks_again"), [(0, True), (1, False), (2, True)])
def test_a_repeat_asks_again_unless_it_is_surely_for_the_same_call(copilot, equal_calls, asks_again):
    arguments = {"command": "harness remember --always 'Use tabs'"}
    call = {"tool_name": "Bash", "tool_input": arguments} | STAMP
    copilot.log.time = STAMP["timestamp"]
    copilot.log.event("hook.start", {"input": {"toolCalls": [{"args": arguments}] * equal_calls}})
    assert copilot.fire("pre-tool-use", **call)["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert bool(copilot.fire_unchecked("pre-tool-use", **call)) == asks_again


def test_a_call_that_asks_for_more_than_its_line_is_not_allowed():
    arguments = {"command": "harness recall", "requestSandboxBypass": True}
    assert not payloads.read({"tool_name": "Bash", "tool_input": arguments}).awaits_allow


def test_an_mcp_tool_has_the_name_that_rules_know(tmp_path, monkeypatch):
    (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"my": {}, "my-files": {}}}))
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(tmp_path))
    assert payloads.read({"tool_name": "my-files-write-file"}).tool == "mcp__my-files__write-file"


def test_a_patch_is_an_edit_of_its_files():
    patch = "*** Begin Patch\n*** Update File: src/a.py\n+x\n*** End Patch\n"
    assert payloads.read({"cwd": "/shop", "tool_name": "Edit", "tool_input": patch}).edits == ["/shop/src/a.py"]


def test_a_typed_skill_is_read_as_it_was_typed():
    expanded = 'The user explicitly invoked the "/recall" skill.\n<skill-context>\nARGUMENTS: cart\n</skill-context>'
    event = payloads.read({"prompt": expanded})
    assert (event.prompt, event.typed_skills) == ("/recall cart", ["recall"])


def test_our_own_request_at_stop_is_no_prompt():
    assert payloads.read({"prompt": "[harness] Before you stop, bring the scratchpad up to date"}).prompt == ""


@pytest.mark.parametrize(("share", "point"), [("", 800), ("0.5", 500), ("lots", 800), ("50", 800)])
def test_the_compaction_point_follows_a_valid_threshold(share, point, monkeypatch):
    monkeypatch.setenv("COPILOT_BACKGROUND_COMPACTION_THRESHOLD", share)
    assert hosts.context("copilot").compaction_points(None, "any", 1000)[0][0] == point
