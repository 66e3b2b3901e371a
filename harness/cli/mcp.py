"""The command that serves memory over MCP."""

import os

import click

from harness.base.errors import HarnessError
from harness.cli.common import example


@click.command(epilog=example("mcp"))
def mcp() -> None:
    """Serve this project's memory to an MCP client, on standard input and output.

    The client starts it, in the project's folder. It runs outside the agent's sandbox, and writes only personal files.
    The preset `harness` in the slot mcp_servers wires it for the hosts.
    """
    from harness.install import mcp_sdk

    if not mcp_sdk.is_installed():
        raise HarnessError(f"{mcp_sdk.MISSING}\n{mcp_sdk.how_to_get()}")
    from harness.mcp_server import stdio  # here, so that `harness --help` does not load the SDK

    stdio.serve(os.getcwd())
