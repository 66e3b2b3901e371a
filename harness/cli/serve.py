"""The two servers: the page, and memory over MCP."""

import os
import socket

import click

from harness.base import HarnessError
from harness.cli import common
from harness.cli.common import echo, example
from harness.install import wiring


@click.command(epilog=example("serve --port 8765"))
@click.option("--port", type=click.IntRange(0, 65535), default=7433, show_default=True, help="0 takes any free one.")
def serve(port: int) -> None:
    """Serve a read-only page and /pass-rate on 127.0.0.1."""
    import waitress  # here, so that `harness --help` does not load the web server

    from harness.web import app

    application = app.create(common.project())
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise HarnessError(f"Port {port} cannot be used ({cause}). Choose another with --port.") from None
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={application.config['TOKEN']}"
    echo(f"Serving {address} (Ctrl-C stops it)")
    waitress.serve(application, sockets=[listener])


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
