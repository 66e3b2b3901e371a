import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from harness.base.errors import HarnessError
from harness.install import stack
from harness.project.rendering import render
from tests.support import Agent, configure, rejected, tree

FOREIGN = {"hooks": [{"type": "command", "command": "./other-tool"}]}


def settings(place, path=".claude/settings.json"):
    text = (place.project / path).read_text()
    return tomllib.loads(text) if path.endswith(".toml") else json.loads(text)


def test_init_wires_both_hosts_with_a_command_that_names_no_machine(bare):
    output = bare.harness("init", "--yes")
    for host, path in (("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")):
        hooks = settings(bare, path)["hooks"]
        assert list(hooks) == ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd"]
        command = f'"$HOME/.local/share/harness/bin/harness-hook" {host} stop 2>/dev/null || true'
        assert hooks["Stop"][0]["hooks"][0]["command"] == command
    assert "trust dialog" in output and "Hooks need review" in output
    bare.commit("Add harness")
    assert "settings.local.json" not in bare.git("ls-files")
    assert bare.run("git", "grep", "-F", str(bare.folder)).returncode == 1
    assert not (bare.project / ".mcp.json").exists()


def test_permissions_widen_nothing(shop):
    permissions = settings(shop)["permissions"]
    allowed = ("recall", "remember", "handoff", "scratchpad", "log", "status")
    assert permissions["allow"] == [f"Bash(harness {name} *)" for name in allowed]
    rules = (shop.project / ".codex/rules/harness.rules").read_text()
    for command in ("rule remove", "pause", "learn approve", "learn --unlearn"):
        assert f"Bash(harness {command} *)" in permissions["ask"]
        assert f'{json.dumps(["harness", *command.split()])}, decision="prompt"' in rules
    assert 'decision="allow"' not in rules


def test_a_second_run_changes_no_byte(shop):
    before = tree(shop.folder)
    assert "No file needed a change." in shop.harness("init", "--yes", cwd=shop.project / "src")
    assert tree(shop.folder) == before


def test_a_teammates_init_changes_no_tracked_file(shop):
    clone = shop.folder / "clone"
    shop.git("clone", "--quiet", str(shop.project), str(clone))
    shop.harness("init", "--yes", cwd=clone)
    assert shop.git("status", "--porcelain", cwd=clone) == ""
    assert (clone / ".claude/settings.local.json").exists()


def test_dry_run_prints_the_diff_and_writes_nothing(bare):
    before = tree(bare.folder)
    diff = bare.harness("init", "--dry-run")
    assert "+++ .codex/hooks.json" in diff and '+project_name = "seed shop"' in diff
    assert tree(bare.folder) == before


def test_the_questions_preselect_context7(bare):
    ours, theirs = pty.openpty()
    os.write(ours, b"Corner Shop\nclaude\n\n")
    command = [sys.executable, "-m", "harness", "init"]
    subprocess.run(command, cwd=bare.project, env=bare.variables, stdin=theirs, stdout=theirs, timeout=60, check=True)
    slots = bare.json("slots")
    assert (slots["project_name"], slots["hosts"], slots["mcp_servers"]) == ("Corner Shop", ["claude"], ["context7"])
    assert not (bare.project / ".codex").exists()


@pytest.mark.parametrize(
    ("manifest", "text", "name", "found"),
    [
        (
            "pyproject.toml",
            '[build-system]\nrequires = []\n[project]\r\nversion = "1"\r\nname = "py"\r\n',
            "py",
            "Python",
        ),
        ("package.json", '\ufeff{"name": "js"}', "js", "Node"),
        ("tsconfig.json", "{}", "shop", "TypeScript"),
        ("go.mod", "module example.com/x/gopher/v2\n", "gopher", "Go"),
        ("Cargo.toml", '[package]\nname = "crab"\n', "crab", "Rust"),
    ],
)
def test_name_and_stack_are_detected(tmp_path, manifest, text, name, found):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / manifest).write_text(text)
    assert stack.project_name(str(tmp_path / "shop")) == name
    assert [package.stack for package in stack.packages(str(tmp_path / "shop"))] == [found]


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
    assert bare.json("slots")["archive_after_days"] == 7 and bare.json("slots")["project_name"] == "2048"
    kept = (bare.project / "constitution.md").read_bytes().decode().splitlines(keepends=True)
    assert "".join(line for line in kept if "project_name" not in line) == text


def test_any_slot_text_comes_out_valid(bare):
    text = 'q"uo\\te\'s\n```\n{{ x }} """ 项目 $(id)'
    server = f"{{name='own', command={json.dumps(text)}, env={{'A B'={json.dumps(text)}}}}}"
    reviewer = f"junior_reviewers=[{{name='odd', focus={json.dumps(text)}}}]"
    configure(bare, f"project_name={text}", f"mcp_servers=[{server}]", reviewer)
    assert bare.json("slots")["project_name"] == text
    for table in (settings(bare, ".mcp.json")["mcpServers"], settings(bare, ".codex/config.toml")["mcp_servers"]):
        assert (table["own"]["command"], table["own"]["env"]) == (text, {"A B": text})
    assert " ".join(text.split()) in settings(bare, ".codex/agents/odd-reviewer.toml")["developer_instructions"]


def test_an_unfilled_slot_is_an_error():
    with pytest.raises(HarnessError, match=r"unfilled slot.*format_on_edit"):
        render("cli_configs/codex/hooks.json")


def test_what_a_slot_no_longer_asks_for_is_removed(shop):
    before = tree(shop.project)
    extras = ('mcp_servers=["context7","github"]', "clear_tool_results=true", "format_on_edit=true", "statusline=true")
    configure(shop, *extras, 'junior_reviewers=["security"]')
    assert [rule for rule in settings(shop)["permissions"]["allow"] if "mcp" in rule] == ["mcp__context7"]
    servers = settings(shop, ".codex/config.toml")["mcp_servers"]
    assert [each["default_tools_approval_mode"] for each in servers.values()] == ["approve", "prompt"]
    assert "PostToolUse" in settings(shop)["hooks"] and "statusLine" in settings(shop, ".claude/settings.local.json")
    shop.git("checkout", "constitution.md")
    shop.harness("init", "--yes")
    assert tree(shop.project) == before
    shop.harness("init", "--host", "codex")
    assert not (shop.project / ".claude").exists()


def test_the_status_line_never_goes_over_the_users_own(bare):
    (bare.home / ".claude").mkdir()
    (bare.home / ".claude/settings.json").write_text('{"statusLine": {"type": "command", "command": "mine"}}')
    configure(bare, "statusline=true")
    assert "statusLine" not in settings(bare, ".claude/settings.local.json") | settings(bare)


def test_foreign_content_survives_and_uninstall_gives_it_back(bare):
    dotfile = bare.home / "dotfiles.json"
    dotfile.write_text('{\n\t"z": [1,  2],\n\t"hooks": {\n\t\t"Stop": [' + json.dumps(FOREIGN) + "]\n\t}\n}")
    dotfile.chmod(0o640)
    (bare.project / ".claude").mkdir()
    (bare.project / ".claude/settings.json").symlink_to(dotfile)
    bare.put(".codex/config.toml", '# mine\nmodel = "x"  # main\n\n[features]')
    bare.put(".codex/hooks.json", "\ufeff" + json.dumps({"hooks": {"Stop": [FOREIGN]}}, indent=4).replace("\n", "\r\n"))
    bare.put(".claude/skills/review/SKILL.md", "My own.\n")
    before = tree(bare.project), dotfile.read_bytes()
    assert "Kept your own .claude/skills/review/SKILL.md" in bare.harness("init", "--yes")
    assert (bare.project / ".claude/settings.json").is_symlink() and dotfile.stat().st_mode & 0o777 == 0o640
    assert (
        dotfile.read_text().startswith('{\n\t"z": [1,  2],\n\t"hooks"') and '\n\t\t"PreCompact"' in dotfile.read_text()
    )
    for path in (".claude/settings.json", ".codex/hooks.json"):
        first, ours = settings(bare, path)["hooks"]["Stop"]
        assert first == FOREIGN and "harness-hook" in str(ours)
    assert (
        (bare.project / ".codex/config.toml").read_text().startswith('# mine\nmodel = "x"  # main\n\n[features]\nomit')
    )
    bare.harness("uninstall")
    assert (tree(bare.project), dotfile.read_bytes()) == before


def test_a_foreign_hook_in_our_group_stays(shop):
    wired = settings(shop, ".codex/hooks.json")
    wired["hooks"]["Stop"][0]["hooks"] += FOREIGN["hooks"]
    shop.put(".codex/hooks.json", json.dumps(wired))
    shop.harness("init", "--yes")
    assert settings(shop, ".codex/hooks.json") == wired
    shop.harness("uninstall")
    assert settings(shop, ".codex/hooks.json") == {"hooks": {"Stop": [FOREIGN]}}


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        (".codex/hooks.json", b'{\n"hooks": {},\n}', ".codex/hooks.json:"),
        (".codex/config.toml", b"a = 1\nb = \n", ".codex/config.toml:2"),
        (".claude/settings.json", b'{"permissions": {"allow": "Bash"}}', "permissions.allow must be a list"),
        (".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_one_bad_target_stops_every_write(bare, path, content, said):
    bare.put(path, "").write_bytes(content)
    before = tree(bare.folder)
    assert said in rejected(bare, "init", "--yes")
    assert tree(bare.folder) == before


def test_local_changes_no_tracked_file_and_hides_its_own(bare, host):
    for path in (".claude/settings.json", ".codex/hooks.json"):
        bare.put(path, json.dumps({"hooks": {"Stop": [FOREIGN]}}))
    bare.commit("The team's settings")
    before = tree(bare.project)
    bare.harness("init", "--yes", "--local")
    configure(bare, "archive_after_days=9")
    bare.harness("remember", "Use cents", "--kind", "decision")
    assert bare.git("status", "--porcelain") == ""
    wired = settings(bare, {"claude": ".claude/settings.local.json", "codex": ".codex/config.toml"}[host])
    assert f"{host} stop" in str(wired["hooks"]["Stop"])
    bare.harness("uninstall", "--purge")
    (bare.project / "constitution.md").unlink()
    assert tree(bare.project) == before


def test_uninstall_keeps_memory_unless_purged(shop):
    shop.harness("remember", "Staging resets on Mondays")
    shop.harness("uninstall")
    assert "Staging resets" in shop.harness("recall")
    assert not any((shop.project / name).exists() for name in (".claude", ".codex", ".agents", ".git/hooks/pre-commit"))
    shop.harness("uninstall", "--purge")
    assert not (shop.project / ".harness").exists()


def test_pause_silences_every_hook(agent, shop):
    shop.harness("pause")
    assert agent.start() == "" and not agent.folder.exists()
    assert shop.git("status", "--porcelain") == ""
    shop.harness("resume")
    assert "[harness] Memory of" in agent.start()


def test_hooks_follow_the_constitution_without_another_init(shop):
    assert "recall --deep" in Agent(shop).start()
    path = shop.project / "constitution.md"
    path.write_text(path.read_text().replace("disable = []", 'disable = ["manifest"]'))
    assert "recall --deep" not in Agent(shop).start()


def test_a_newer_format_is_refused(shop):
    shop.put(".harness/VERSION", "2\n")
    assert "Upgrade" in rejected(shop, "remember", "x")


def test_the_users_own_request_body_is_not_overridden(bare):
    bare.put(".claude/settings.json", '{"env": {"CLAUDE_CODE_EXTRA_BODY": "{}"}}')
    assert "Kept your own env.CLAUDE_CODE_EXTRA_BODY" in configure(bare, "clear_tool_results=true")
    assert "env" not in settings(bare, ".claude/settings.local.json")


def test_one_skills_folder_may_be_a_link_to_the_other(bare):
    (bare.project / ".agents/skills").mkdir(parents=True)
    (bare.project / ".claude").mkdir()
    (bare.project / ".claude/skills").symlink_to("../.agents/skills")
    assert "Kept your own" not in bare.harness("init", "--yes")


def test_a_worktree_of_a_local_install_stays_local_and_cannot_uninstall_it(bare):
    bare.harness("init", "--local", "--set", "archive_after_days=9")
    side = bare.worktree("side")
    bare.harness("init", cwd=side)
    assert (side / ".codex/hooks.json").exists() and bare.json("slots", cwd=side)["archive_after_days"] == 9
    assert bare.git("status", "--porcelain") == bare.git("status", "--porcelain", cwd=side) == ""
    assert "main checkout" in rejected(bare, "uninstall", cwd=side)
    bare.harness("remember", "Use cents", "--kind", "decision", cwd=side)
    bare.harness("uninstall", "--purge")
    assert bare.git("status", "--porcelain") == bare.git("status", "--porcelain", cwd=side) == ""
    assert "main checkout first" in rejected(bare, "init", "--local", cwd=side)


@pytest.mark.parametrize("text", ["# Ours\n```\nhosts = []\n```\n", "# Ours\r```toml\rhosts = []\r```\r"])
def test_slots_outside_a_toml_block_are_not_ignored(bare, text):
    bare.put("constitution.md", text)
    assert "constitution.md:3: hosts is outside" in rejected(bare, "init")
