import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import hosts
from harness.base.locks import locked
from tests.support import Agent, configure, context_of, expect_hook_error

POINT = {"claude": 367_000, "codex": 244_800, "copilot": 748_800}


def at(agent, percent):
    return POINT[agent.host] * percent // 100


def test_the_figure_is_the_hosts_last_count_against_its_point(agent, shop):
    agent.prompt("Work")
    assert agent.json("budget")["used"] is None
    agent.log.reply("a", 1000).reply("b", at(agent, 40)).bookkeeping(300_000)
    expected = {
        "used": at(agent, 40),
        "limit": POINT[agent.host],
        "percent": 40,
        "source": "host-rule",
        "confidence": "REAL",
    }
    assert agent.json("budget") == shop.json("budget", str(agent.log.path), cwd=shop.home) == expected
    configure(shop, "context_budget=1000")
    assert agent.json("budget") == expected | {"limit": 1000, "percent": 100, "source": "slot"}


@pytest.mark.parametrize(
    ("model", "window", "settings", "variables", "point"),
    [
        ("claude-opus-5-6", 1_000_000, {}, {}, 367_000),
        ("claude-opus-5-6", None, {"autoCompactWindow": 1_000_000}, {}, 967_000),
        ("claude-opus-5-6", None, {"autoCompactWindow": 50_000}, {}, 367_000),
        ("claude-opus-5-6", None, {"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 500_000}}}, {}, 467_000),
        (
            "claude-opus-5-6",
            None,
            {"autoCompactWindow": 300_000},
            {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "150000"},
            117_000,
        ),
        ("claude-opus-5-6", None, {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, {}, 167_000),
        ("claude-sonnet-4-6", None, {}, {}, 167_000),
        ("claude-sonnet-4-6", 200_000, {}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 90_000),
        ("claude-sonnet-4-6", 200_000, {}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "99"}, 167_000),
        ("claude-sonnet-4-6", 200_000, {"autoCompactEnabled": False}, {}, 177_000),
        ("claude-sonnet-4-5", 200_000, {}, {}, 200_000),
        ("claude-opus-4-6[1m]", None, {}, {}, 1_000_000),
        ("a-new-name", 1_000_000, {}, {}, 967_000),
    ],
)
def test_claude_codes_rule(tmp_path, monkeypatch, model, window, settings, variables, point):
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text(json.dumps(settings))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert hosts.context("claude").compaction_points(None, model, window)[0][0] == point


@pytest.mark.parametrize(("limit", "point"), [(100_000, 100_000), (900_000, 244_800)])
def test_codexs_limit_only_lowers_the_point(shop, limit, point):
    agent = Agent(shop, "codex")
    agent.prompt("Work")
    agent.stop()
    config = shop.project / ".codex/config.toml"
    config.write_text(f"model_auto_compact_token_limit = {limit}\n")
    assert agent.json("budget")["limit"] == point


def test_an_unknown_model_has_no_percentage_until_it_was_seen_to_compact(shop):
    first, second = Agent(shop), Agent(shop)
    for agent in (first, second):
        agent.log.model = "a-new-name"
        agent.prompt("Work")
        agent.stop(tokens=60_000)
    assert first.json("budget") == {
        "used": 60_000,
        "limit": None,
        "percent": None,
        "source": None,
        "confidence": "REAL",
    }
    first.log.compact(120_000, 3000)
    first.stop()
    assert [second.json("budget")[key] for key in ("percent", "source")] == [50, "seen-before"]


def test_a_session_that_runs_past_the_point_corrects_it(shop):
    agent = Agent(shop)
    agent.prompt("Work")
    agent.stop(tokens=368_000)
    assert agent.json("budget")["percent"] == 100
    agent.log.reply("a", 370_000).reply("b", 372_000)
    assert [agent.json("budget")[key] for key in ("limit", "source")] == [967_000, "corrected"]


@pytest.mark.parametrize("after", [3000, None])
def test_after_compaction_the_old_count_is_never_shown(agent, after):
    agent.prompt("Work")
    agent.stop(tokens=at(agent, 99))
    agent.start("compact")
    assert agent.json("budget")["used"] is None
    assert agent.before_shell("ls") == {}
    agent.log.compact(at(agent, 101), after)
    assert agent.json("budget")["used"] == after


def test_subagents_synthetic_rows_and_repeats_do_not_count(shop):
    log = Agent(shop).log.prompt("Work").reply("old", 90_000)
    old = json.loads(log.path.read_text().splitlines()[-1])
    log.reply("new", 5000).row(old).row(old | {"isSidechain": True, "uuid": "side"})
    log.model = "<synthetic>"
    log.reply("API error", 7)
    assert shop.json("budget", str(log.path))["used"] == 5000


def test_the_first_level_is_told_to_the_model_alone_and_once(agent):
    agent.prompt("Work")
    assert agent.stop(tokens=at(agent, 60)) == {}
    assert "Read narrowly" in agent.prompt("Go on")
    assert agent.before_shell("ls") == {}


def test_of_parallel_calls_one_carries_the_advisory(agent):
    agent.prompt("Work")
    agent.log.reply("More.", at(agent, 76))
    with ThreadPoolExecutor() as pool:
        told = [context_of(reply) for reply in pool.map(agent.before_shell, ["ls"] * 6)]
    assert sum("76% used" in text for text in told) == 1


@pytest.mark.every_host
def test_the_firm_menu_comes_once(agent):
    skill = hosts.facts(agent.host).SKILL_PREFIX
    agent.prompt("Work")
    menu = agent.stop(tokens=at(agent, 76))["systemMessage"]
    for text in (
        "(REAL)",
        "less than one turn",
        "1  /compact",
        f"2  {skill}offload",
        f"3  {skill}handoff",
        "4  continue",
    ):
        assert text in menu
    assert agent.stop(tokens=at(agent, 80)) == {}


def test_the_pace_comes_from_earlier_turns(agent):
    agent.prompt("Work")
    agent.stop(tokens=at(agent, 60))
    agent.prompt("Go on")
    assert "about 1 turn" in agent.stop(tokens=at(agent, 76))["systemMessage"]


def test_the_prompt_after_a_menu_carries_its_options_once(agent):
    agent.prompt("Work")
    agent.stop(tokens=at(agent, 76))
    assert "handoff" in agent.prompt("3")
    assert agent.prompt("continue") == ""


def test_the_last_level_saves_a_snapshot_and_offers_no_offload(agent, shop):
    agent.prompt("Work")
    menu = agent.stop(tokens=at(agent, 96))["systemMessage"]
    assert f"2  {hosts.facts(agent.host).SKILL_PREFIX}handoff" in menu
    assert "offload" not in menu
    assert "Finish the step" in agent.prompt("continue")
    assert {entry["source"] for entry in shop.json("recall")} == {"auto-budget"}


def test_a_held_lock_does_not_cost_the_menu(agent, shop):
    agent.prompt("Work")
    expect_hook_error(shop, "holds the lock")
    with locked(str(shop.project / ".harness/memory/sessions/.lock")):
        assert "handoff" in agent.stop(tokens=at(agent, 96))["systemMessage"]


def test_a_jump_shows_the_higher_level_and_compaction_rearms(agent):
    agent.prompt("Work")
    for _ in range(2):
        agent.log.reply("More.", at(agent, 96))
        assert agent.before_shell("ls", agent_id="child") == {}
        assert "Finish the step" in context_of(agent.before_shell("ls"))
        agent.log.reply("Less.", at(agent, 80))
        assert agent.before_shell("ls") == {}
        agent.log.compact(at(agent, 100), 3000)
        agent.start("compact")


def test_the_status_line(shop):
    agent = Agent(shop)
    agent.prompt("Fix the\nVAT rate")
    agent.log.reply("a", 150_412)
    payload = agent.payload(model={"id": "claude-opus-5-6"}, context_window={"context_window_size": 1_000_000})
    assert shop.attempt("statusline", stdin=payload).stdout == "context 41% (150K REAL of ~367K) · Fix the / VAT rate\n"
