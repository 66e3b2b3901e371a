"""What `init` does about MCP servers that it cannot wire as they are."""

import json

from tests.install.places import settings
from tests.support import configure

LOCAL = ".claude/settings.local.json"


def codex_servers(place):
    return settings(place, ".codex/config.toml")["mcp_servers"]


def test_a_header_that_codex_cannot_fill_in_is_named_and_not_sent(bare):
    said = configure(bare, 'mcp_servers=[{name="docs", url="http://localhost", headers={X-Key="Token ${KEY}"}}]')
    assert "Codex does not send docs the header X-Key" in said
    assert "KEY" not in str(codex_servers(bare))


def test_a_server_whose_url_codex_cannot_fill_in_is_named_and_left_out(bare):
    said = configure(bare, 'mcp_servers=[{name="docs", url="http://localhost/${KEY}"}]')
    assert "Codex does not get the server docs" in said
    assert not (bare.project / ".codex/config.toml").exists()


def test_a_projects_own_server_of_that_name_gets_no_twin(bare):
    bare.put(".codex/config.toml", '[mcp_servers.context7]\ncommand = "mine"\n')
    assert "Kept your own mcp_servers.context7" in configure(bare, 'mcp_servers=["context7"]')
    assert codex_servers(bare) == {"context7": {"command": "mine"}}


def test_no_allow_rule_covers_a_persons_own_server_of_that_name(bare):
    (bare.home / ".claude.json").write_text(json.dumps({"mcpServers": {"context7": {"command": "mine"}}}))
    assert "your own MCP server context7" in configure(bare, 'mcp_servers=["context7"]')
    assert "mcp__" not in str([settings(bare), settings(bare, LOCAL)])


def test_a_server_that_the_first_release_wired_is_renamed(bare):
    configure(bare, 'mcp_servers=["context7"]')
    for path in (bare.project / ".codex/config.toml", bare.project / ".harness/installed.json"):
        path.write_text(path.read_text().replace("context7_by_harness", "context7"))
    configure(bare)
    assert list(codex_servers(bare)) == ["context7_by_harness"]


def test_a_persons_own_server_that_copilot_would_hide_is_named(bare):
    (bare.home / ".copilot").mkdir()
    (bare.home / ".copilot/mcp-config.json").write_text(json.dumps({"mcpServers": {"context7": {"command": "mine"}}}))
    said = configure(bare, 'hosts=["copilot"]', 'mcp_servers=["context7"]')
    assert "Copilot CLI uses the project's MCP server context7" in said
