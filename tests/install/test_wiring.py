import json

import pytest

from tests.install.places import FOREIGN, settings
from tests.support import configure, init_in_process, rejected, tree


def test_permissions_widen_nothing(shop):
    permissions = settings(shop)["permissions"]
    allowed = ("recall", "remember", "handoff", "scratchpad", "log", "status", "search", "show", "notes", "sessions")
    assert permissions["allow"] == [f"Bash(harness {name} *)" for name in (*allowed, "why")]
    rules = (shop.project / ".codex/rules/harness.rules").read_text()
    for command in ("rule remove", "pause", "learn approve", "learn --unlearn"):
        assert f"Bash(harness {command} *)" in permissions["ask"]
        assert f'{json.dumps(["harness", *command.split()])}, decision="prompt"' in rules
    assert 'decision="allow"' not in rules


def test_the_status_line_never_goes_over_the_users_own(bare):
    (bare.home / ".claude").mkdir()
    (bare.home / ".claude/settings.json").write_text('{"statusLine": {"type": "command", "command": "mine"}}')
    configure(bare, "statusline=true")
    assert "statusLine" not in settings(bare, ".claude/settings.local.json") | settings(bare)


def test_the_users_own_request_body_is_not_overridden(bare):
    bare.put(".claude/settings.json", '{"env": {"CLAUDE_CODE_EXTRA_BODY": "{}"}}')
    assert "Kept your own env.CLAUDE_CODE_EXTRA_BODY" in configure(bare, "clear_tool_results=true")
    assert "env" not in settings(bare, ".claude/settings.local.json")


def test_one_skills_folder_may_be_a_link_to_the_other(bare):
    (bare.project / ".agents/skills").mkdir(parents=True)
    (bare.project / ".claude").mkdir()
    (bare.project / ".claude/skills").symlink_to("../.agents/skills")
    assert "Kept your own" not in bare.harness("init", "--yes")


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
    said = bare.harness("init", "--yes", "--set", 'mcp_servers=["github"]')
    assert "Kept your own .claude/skills/review/SKILL.md" in said
    assert (bare.project / ".claude/settings.json").is_symlink()
    assert dotfile.stat().st_mode & 0o777 == 0o640
    assert dotfile.read_text().startswith('{\n\t"z": [1,  2],\n\t"hooks"')
    assert '\n\t\t"PreCompact"' in dotfile.read_text()
    for path in (".claude/settings.json", ".codex/hooks.json"):
        first, ours = settings(bare, path)["hooks"]["Stop"]
        assert first == FOREIGN
        assert "harness-hook" in str(ours)
    assert (bare.project / ".codex/config.toml").read_text().startswith('# mine\nmodel = "x"  # main\n\n[features]\n')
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
    assert said in rejected(bare, "init", "--yes", "--set", 'mcp_servers=["github"]')
    assert tree(bare.folder) == before


@pytest.mark.parametrize(("host", "path"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")])
def test_a_host_is_wired_through_the_launcher(shop, host, path):
    hooks = settings(shop, path)["hooks"]
    command = f'"$HOME/.local/share/harness/bin/harness-hook" {host} stop 2>/dev/null || true'
    assert list(hooks)[:6] == ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd"]
    assert hooks["Stop"][0]["hooks"][0]["command"] == command


def test_no_server_is_added_unasked(shop):
    assert not (shop.project / ".mcp.json").exists()


def test_only_the_docs_server_runs_without_a_prompt(bare):
    init_in_process(bare, "--set", 'mcp_servers=["context7","github"]')
    servers = settings(bare, ".codex/config.toml")["mcp_servers"]
    allowed = settings(bare, ".claude/settings.local.json")["permissions"]["allow"]
    assert [rule for rule in allowed if "mcp" in rule] == ["mcp__context7"]
    assert [each["default_tools_approval_mode"] for each in servers.values()] == ["approve", "prompt"]


def without_stamps(files):
    """A cache's first word stands for the times of its sources, which a checkout changes."""
    caches = {name: file for name, file in files.items() if name.startswith(".harness/state/cache/")}
    return files | {name: (content.partition(b" ")[2], mode) for name, (content, mode) in caches.items()}


def test_what_a_slot_no_longer_asks_for_is_removed(shop):
    before = without_stamps(tree(shop.project))
    extras = ('mcp_servers=["github"]', "clear_tool_results=true", "format_on_edit=true", "statusline=true")
    configure(shop, *extras, 'junior_reviewers=["security"]')
    assert "PostToolUse" in settings(shop)["hooks"]
    assert "statusLine" in settings(shop, ".claude/settings.local.json")
    shop.git("checkout", "constitution.md")
    init_in_process(shop)
    assert without_stamps(tree(shop.project)) == before


def test_a_dropped_host_loses_its_folder(shop):
    init_in_process(shop, "--host", "codex")
    assert not (shop.project / ".claude").exists()
