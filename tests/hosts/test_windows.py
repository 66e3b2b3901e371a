"""Where each host compacts, by its settings."""

import json

import pytest

from harness import hosts
from harness.project import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/.harness").mkdir(parents=True)
    return Project(str(tmp_path / "shop"))


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def test_an_unknown_model_has_no_point(host):
    assert hosts.context(host).compaction_points(None, "new", None) == []


def test_claude_codes_local_settings_go_over_the_others(tmp_path, project):
    write(tmp_path / ".claude/settings.json", json.dumps({"autoCompactWindow": 500_000}))
    write(tmp_path / "shop/.claude/settings.json", json.dumps({"autoCompactWindow": 300_000}))
    write(tmp_path / "shop/.claude/settings.local.json", json.dumps({"autoCompactWindow": 200_000}))
    points = hosts.context("claude").compaction_points(project, "claude-opus-5", None)
    assert points == [(167_000, "host-settings"), (967_000, "host-rule"), (1_000_000, "host-rule")]


@pytest.mark.parametrize(
    ("variable", "value", "window", "first"),
    [
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", " 150K", None, (117_000, "host-settings")),
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "0.5m", 1_000_000, (467_000, "host-settings")),
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "10", 200_000, (67_000, "host-settings")),
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "lots", 200_000, (167_000, "host-rule")),
        ("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "128000", None, (95_000, "host-rule")),
        ("DISABLE_AUTO_COMPACT", "true", 200_000, (177_000, "host-settings")),
    ],
)
def test_claude_codes_variables(monkeypatch, variable, value, window, first):
    monkeypatch.setenv(variable, value)
    assert hosts.context("claude").compaction_points(None, "new", window)[0] == first


def test_codexs_project_settings_go_over_the_persons(tmp_path, project):
    write(tmp_path / ".codex/config.toml", "model_context_window = 100000\nmodel_auto_compact_token_limit = 70000")
    write(tmp_path / "shop/.codex/config.toml", "model_auto_compact_token_limit = 50000")
    points = hosts.context("codex").compaction_points(project, "", None)
    assert points == [(50_000, "host-settings"), (90_000, "host-rule"), (100_000, "host-rule")]


def test_codexs_rule_stands_if_its_config_is_broken(tmp_path):
    write(tmp_path / ".codex/config.toml", "model_context_window = = 1")
    points = hosts.context("codex").compaction_points(None, "", 258_400)
    assert points == [(244_800, "host-rule"), (272_000, "host-rule")]
