import json

import pytest

from harness.base import HarnessError
from harness.project.rendering import render
from tests.install.places import settings
from tests.support import Agent, configure, rejected


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("archive_after_day = 9", ["archive_after_day = 9", "Did you mean archive_after_days?"]),
        ('scratchpad_mode = "enforc"', ['scratchpad_mode = "enforc"', "Did you mean enforce?"]),
        ('disable = ["manifset"]', ["disable", "manifset", "Did you mean manifest?"]),
        ('mcp_servers = ["context8"]', ["context8", "Did you mean context7?"]),
        ('archive_after_days = "soon"', ['archive_after_days = "soon"', "integer"]),
        ("budget_thresholds = [75, 50, 95]", ["budget_thresholds", "must rise"]),
        ('anti_flag_rules = [{pattern = "(", why = "x"}]', ["not a regular expression"]),
        ("project_name = shop", ["does not parse", "line 4"]),
    ],
)
def test_a_wrong_slot_is_named(bare, block, words):
    bare.put("constitution.md", f"# Ours\n\n```toml\n{block}\n```\n")
    message = rejected(bare, "init", "--yes")
    assert all(word in message for word in words), message


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_a_constitution_keeps_its_prose_and_values(bare, saved):
    example = "```toml\n[tool.ruff]\nline-length = 80\n```\n"
    text = saved(f"# Ours\n{example}\n```toml\n# why\narchive_after_days = 7  # a week\n```\nThe end.\n")
    bare.put("constitution.md", text)
    configure(bare, "project_name=2048")
    assert bare.json("slots")["archive_after_days"] == 7
    assert bare.json("slots")["project_name"] == "2048"
    kept = (bare.project / "constitution.md").read_bytes().decode().splitlines(keepends=True)
    assert "".join(line for line in kept if "project_name" not in line) == text


def test_any_slot_text_comes_out_valid(bare):
    text = 'q"uo\\te\'s\n```\n{{ x }} """ 项目 $(id)'
    server = f"{{name='own', command={json.dumps(text)}, env={{'A B'={json.dumps(text)}}}}}"
    reviewer = f"junior_reviewers=[{{name='odd', focus={json.dumps(text)}}}]"
    configure(bare, f"project_name={text}", f"mcp_servers=[{server}]", reviewer)
    assert bare.json("slots")["project_name"] == text
    for table in (settings(bare, ".mcp.json")["mcpServers"], settings(bare, ".codex/config.toml")["mcp_servers"]):
        [written] = table.values()
        assert (written["command"], written["env"]) == (text, {"A B": text})
    assert " ".join(text.split()) in settings(bare, ".codex/agents/odd-reviewer.toml")["developer_instructions"]


def test_an_unfilled_slot_is_an_error():
    with pytest.raises(HarnessError, match=r"unfilled slot.*format_on_edit"):
        render("cli_configs/codex/hooks.json")


@pytest.mark.parametrize("text", ["# Ours\n```\nhosts = []\n```\n", "# Ours\r```toml\rhosts = []\r```\r"])
def test_slots_outside_a_toml_block_are_not_ignored(bare, text):
    bare.put("constitution.md", text)
    assert "constitution.md:3: hosts is outside" in rejected(bare, "init")


def test_hooks_follow_the_constitution_without_another_init(shop):
    assert "recall --deep" in Agent(shop).start()
    path = shop.project / "constitution.md"
    path.write_text(path.read_text().replace("disable = []", 'disable = ["manifest"]'))
    assert "recall --deep" not in Agent(shop).start()


def test_an_assignment_needs_an_equals_sign(bare):
    assert "write it as SLOT=VALUE" in rejected(bare, "init", "--set", "statusline", code=2)
