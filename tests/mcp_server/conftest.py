import asyncio
import functools
import threading

import pytest
from mcp import Client

from harness.mcp_server import stdio


@functools.cache
def worker():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Connection:
    """The SDK's client on one server in this process, which spares each test the second of a start."""

    def __init__(self, folder):
        self.server = stdio.create(stdio.Toolbox(str(folder)), worker())

    def result(self, tool, meta=None, **arguments):
        async def call():
            async with Client(self.server) as client:
                return await client.call_tool(tool, arguments, meta=meta)

        return asyncio.run(call())

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@pytest.fixture
def client(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.home))
    return Connection(shop.project)
