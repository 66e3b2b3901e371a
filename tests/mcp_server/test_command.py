import asyncio
import importlib.metadata
import json
import re
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from harness import api
from harness.cli import main
from harness.install import doctor, wiring
from tests.support import configure, init_in_process, plant

MANUAL = Path(__file__).parents[2] / "docs/mcp.md"
PRESET = 'mcp_servers=["harness"]'


@pytest.fixture
def without_the_sdk(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)


def test_the_manuals_entry_for_cursor_serves_the_sdks_client_from_any_folder(shop):
    plant(shop, "failure", "The cache hid a bug")
    entry = json.loads(re.search("```json\n(.*)", MANUAL.read_text())[1])["harness"]
    arguments = [each.replace("${workspaceFolder}", str(shop.project)) for each in entry["args"]]
    server = StdioServerParameters(command=entry["command"], args=arguments, env=shop.variables, cwd=shop.home)

    async def converse():
        async with Client(server) as client:
            return await client.list_tools(), await client.call_tool("resume")

    listed, resumed = asyncio.run(converse())
    only_reads = {tool.name: tool.annotations.read_only_hint for tool in listed.tools}
    reading = dict.fromkeys(["resume", "recall", "search", "why"], True)
    assert only_reads == reading | dict.fromkeys(["remember", "handoff", "session_log"], False)
    assert "The cache hid a bug" in resumed.content[0].text


def test_a_time_limit_holds_in_a_tool(shop):
    script = """
import time
from harness.base.clock import Deadline
from harness.mcp_server import stdio, tools
def slow(caller):
    with Deadline(0.01) as deadline:
        time.sleep(20)
    return str(deadline.missed)
tools.resume = slow
stdio.serve(".")
"""
    variables = shop.variables | {"PYTHONPATH": str(MANUAL.parents[1])}
    server = StdioServerParameters(command=sys.executable, args=["-c", script], env=variables, cwd=shop.project)

    async def converse():
        async with Client(server) as client:
            return await client.call_tool("resume")

    assert asyncio.run(converse()).content[0].text == "True"


def test_an_unknown_tool_is_an_error_of_the_protocol(client):
    async def converse():
        async with Client(client.server, mode="legacy") as connected:
            with pytest.raises(MCPError, match="no tool forget") as raised:
                await connected.call_tool("forget")
        return raised.value.code

    assert asyncio.run(converse()) == -32602


def test_a_ping_is_answered_while_a_search_runs(client, monkeypatch):
    searching = threading.Event()
    pinged = threading.Event()
    search_history = api.search_history

    def search_after_the_ping(*arguments, **options):
        searching.set()
        assert pinged.wait(30)
        return search_history(*arguments, **options)

    async def converse():
        async with Client(client.server, mode="legacy") as connected:
            search = asyncio.create_task(connected.call_tool("search", {"query": "cache"}))
            await asyncio.to_thread(searching.wait, 30)
            await connected.session.send_ping()
            pinged.set()
            return await search

    monkeypatch.setattr(api, "search_history", search_after_the_ping)
    assert not asyncio.run(converse()).is_error


def test_the_preset_says_where_it_runs_and_names_no_machine(bare):
    assert "runs outside the agent's sandbox" in configure(bare, PRESET)
    for path in (".mcp.json", ".codex/config.toml"):
        written = (bare.project / path).read_text()
        assert "$HOME/.local/share/harness/bin/harness" in written
        assert str(bare.folder) not in written


def test_without_the_sdk_the_command_says_how_to_get_it(without_the_sdk, capsys):
    assert main.run(["mcp"]) == 1
    assert "pip install 'mcp>=" in capsys.readouterr().err


def test_without_the_sdk_doctor_objects_to_the_preset(bare, without_the_sdk, monkeypatch):
    monkeypatch.setenv("HOME", str(bare.home))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")  # or doctor would start the hosts
    init_in_process(bare, "--set", PRESET)
    report = doctor.examine(api.open_project(bare.project))
    assert wiring.NO_MCP_SDK in [problem["what"] for problem in report["problems"]]
