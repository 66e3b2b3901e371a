"""The command that serves memory over MCP."""

import os

import click

from harness.base.errors import HarnessError
from harness.cli.common import example
from harness.install import wiring


@click.command(epilog=example("mcp"))
def mcp() -> None:
    """Serve this project's memory to an MCP client, on standard input and output.

    The client starts it, in the project's folder. It runs outside the agent's sandbox, and writes only personal files.
    The preset `harness` in the slot mcp_servers wires it for the hosts.
    """
    if not wiring.has_mcp_sdk():
        raise HarnessError(f"{wiring.NO_MCP_SDK}\n{wiring.how_to_get_mcp_sdk()}")
    from harness.mcp_server import stdio  # here, since the SDK is an extra

    stdio.serve(os.getcwd())
