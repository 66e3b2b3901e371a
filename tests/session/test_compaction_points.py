"""The compaction point by the host's version, and by what sessions were seen to do."""

import json

import pytest

from harness import hosts
from harness.base import steps
from harness.hosts import stream
from harness.project import Project, slots
from harness.session import budget
from harness.session.summary import of_steps
from harness.test_bed import transcripts
from tests.support import Agent, context_of


def on_version(log, version, model="claude-opus-5-6"):
    append = type(log).row
    log.row = lambda row: append(log, row | {"version": version})
    log.model = model
    return log


def climb(log, *sizes):
    for size in sizes:
        log.reply("More.", size)
    return log


def started(shop, version="2.1.358", model="claude-opus-5-6"):
    agent = Agent(shop)
    on_version(agent.log, version, model)
    agent.prompt("Work")
    return agent


def compacted(shop, before):
    agent = started(shop)
    climb(agent.log, before - 9000, before - 2000).compact(before, 3000)
    agent.stop()
    return agent


def point_of_file(log, project=None):
    found = budget.of_transcript(project, slots.current(project) if project else None, str(log.path))
    return found.limit, found.source


def point_of_next_session(shop, version="2.1.358", model="claude-opus-5-6"):
    log = transcripts.begin("claude", shop.folder / "next.jsonl", "next", shop.project)
    return point_of_file(climb(on_version(log, version, model), 1000), Project(str(shop.project)))


@pytest.fixture
def log(tmp_path):
    return on_version(transcripts.begin("claude", tmp_path / "t.jsonl", "s", tmp_path), "2.1.358")


@pytest.mark.parametrize(
    ("version", "model", "point"),
    [
        ("2.0.76", "claude-opus-4-5", 155_000),
        ("2.1.9", "claude-sonnet-4-5", 155_000),
        ("2.1.20", "claude-opus-4-5", 155_000),
        ("2.1.25", "claude-opus-4-5", 167_000),
        ("2.1.152", "claude-sonnet-4-5", 167_000),
        ("2.1.153", "claude-sonnet-4-5", 200_000),
        ("2.1.146", "claude-opus-4-7", 967_000),
        ("2.1.283", "claude-opus-5-5", 1_000_000),
        ("2.1.283", "claude-sonnet-4-6", 167_000),
        ("2.1.333", "claude-opus-5-5", 967_000),
        ("2.1.334", "claude-opus-5-5", 367_000),
        ("3.0.0-beta.1", "claude-opus-5-6", 367_000),
        ("nightly", "claude-opus-5-6", 367_000),
    ],
)
def test_each_version_has_its_rule(log, version, model, point):
    assert point_of_file(climb(on_version(log, version, model), 1000)) == (point, "host-rule")


def test_a_tool_call_knows_the_version_before_anything_is_folded(shop):
    agent = started(shop, "2.1.283")
    climb(agent.log, 360_000)
    assert agent.before_shell("ls") == {}


def test_a_session_that_outlives_the_small_window_has_the_large_one(log):
    climb(on_version(log, "2.1.101", "claude-opus-4-6"), 168_000, 169_000, 170_000)
    assert point_of_file(log) == (967_000, "corrected")


def test_a_file_too_large_to_read_is_corrected_from_its_end(log, monkeypatch):
    read = stream.read
    monkeypatch.setattr(stream, "read", lambda host, path, cursor, seconds: read(host, path, cursor, seconds=-1))
    climb(log, 1000, 368_000, 369_000, 370_000)
    assert point_of_file(log) == (967_000, "corrected")


def test_the_levels_come_again_below_a_corrected_point(shop):
    agent = started(shop)
    agent.stop(tokens=360_000)
    assert "Finish the step" in agent.prompt("Go on")
    climb(agent.log, 400_000, 500_000, 930_000)
    assert "Finish the step" in context_of(agent.before_shell("ls"))


@pytest.mark.parametrize(
    ("before", "expected"),
    [(250_000, (250_000, "seen-before")), (600_000, (600_000, "seen-before")), (371_000, (367_000, "host-rule"))],
)
def test_a_compaction_outranks_the_rule_unless_it_bears_it_out(shop, before, expected):
    compacted(shop, before)
    assert point_of_next_session(shop) == expected


def test_a_compaction_says_nothing_of_another_version_or_model(shop):
    compacted(shop, 250_000)
    assert point_of_next_session(shop, version="2.1.359") == (367_000, "host-rule")
    assert point_of_next_session(shop, model="claude-sonnet-5") == (367_000, "host-rule")


def test_settings_outrank_a_compaction(shop):
    compacted(shop, 250_000)
    shop.put(".claude/settings.local.json", json.dumps({"autoCompactWindow": 500_000}))
    assert point_of_next_session(shop) == (467_000, "host-settings")


def test_a_compaction_under_settings_goes_with_them(shop):
    shop.put(".claude/settings.local.json", json.dumps({"autoCompactWindow": 150_000}))
    agent = compacted(shop, 118_000)
    shop.put(".claude/settings.local.json", "{}")
    assert point_of_next_session(shop) == (367_000, "host-rule")
    assert agent.json("budget")["limit"] == 367_000


def test_a_session_that_ran_past_the_point_teaches_the_next(shop):
    agent = started(shop)
    climb(agent.log, 370_000, 380_000)
    agent.stop(tokens=390_000)
    assert agent.json("budget")["source"] == "corrected"
    assert point_of_next_session(shop) == (967_000, "seen-before")


def test_a_compaction_is_forgotten_once_a_session_runs_past_it(shop):
    compacted(shop, 120_000)
    agent = started(shop)
    climb(agent.log, 125_000, 126_000)
    agent.stop(tokens=127_000)
    assert point_of_next_session(shop) == (367_000, "host-rule")


def test_the_compaction_of_a_context_resumed_on_a_new_version_shows_no_point(log):
    climb(on_version(log, "2.1.283"), 590_000, 600_000)
    on_version(log, "2.1.358").prompt("Go on").compact(601_000, 3000)
    assert point_of_file(log) == (367_000, "host-rule")


def test_a_point_stored_without_a_version_serves_only_a_model_without_a_rule(shop):
    stored = {"claude a-new-name": 120_000, "claude claude-opus-5-6": 120_000}
    shop.put(".harness/state/compactions.json", json.dumps(stored))  # where an earlier release kept them
    assert point_of_next_session(shop, model="a-new-name") == (120_000, "seen-before")
    assert point_of_next_session(shop) == (367_000, "host-rule")


def count_of(host, row):
    return hosts.context(host).count(json.dumps(row).encode())


def test_the_context_is_a_replys_last_pass_and_its_cost_is_their_sum():
    passes = [
        {"type": "message", "input_tokens": 2, "cache_read_input_tokens": 177_002},
        {"type": "message", "input_tokens": 2, "cache_read_input_tokens": 178_998},
        {"type": "advisor_message", "input_tokens": 50_000},
    ]
    usage = {"input_tokens": 4, "cache_read_input_tokens": 356_000, "output_tokens": 30, "iterations": passes}
    step = count_of("claude", {"type": "assistant", "message": {"usage": usage}})
    assert [step[key] for key in ("used", "spent", "input", "cache", "output")] == [179_000, 356_034, 4, 356_000, 30]


def test_codexs_cached_tokens_are_not_input_as_well():
    usage = {"input_tokens": 1000, "cached_input_tokens": 900, "output_tokens": 50, "total_tokens": 1050}
    step = count_of("codex", {"type": "token_usage_record", "payload": {"usage": usage}})
    assert [step[key] for key in ("spent", "input", "cache", "output")] == [1050, 100, 900, 50]


def test_inherited_steps_fill_the_context_but_are_not_counted():
    copied = [steps.compaction(), steps.tokens(5000, spent=5100) | {"cache": 5100}]
    summary = of_steps(step | {"inherited": True} for step in copied)
    assert [summary[key] for key in ("used", "spent", "spent_cache", "compactions")] == [5000, 0, 0, 0]


def test_a_subagents_count_adds_tokens_and_nothing_else():
    own = steps.tokens(5000, spent=5000) | {"model": "large", "input": 5000}
    helped = steps.tokens(900, spent=900) | {"model": "small", "input": 900, "agent": "child"}
    summary = of_steps([own, helped])
    assert [summary[key] for key in ("used", "model", "spent", "spent_input")] == [5000, "large", 5900, 5900]
