"""The MCP servers of the slot `mcp_servers`, as the real Codex starts and calls them."""

import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.guard import rule_book
from harness.test_bed.driver import Setup
from harness.test_bed.script import call_mcp, say
from harness.test_bed.stage import Stage
from tests.mcp_server.test_real_hosts import WAITING
from tests.support import need, watched_place

ODD = 'it\'s "$(id)" `id` $HOME'
WAITS = Setup("a wait for our server", 244_800, settings=WAITING)


@pytest.fixture(scope="module")
def remote():
    """The address of a server that refuses every request, and the headers of those that it got."""
    received = []

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.headers)
            self.send_error(400)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp", received
        server.shutdown()


@pytest.fixture(scope="module")
def session(remote):
    """One session with a remote server, a local one and ours. It gives what the local one was started with."""
    need("codex")
    with watched_place() as place:
        record = place.folder / "started-with"
        script = f'printf "%s\\n" "$KEY" "$@" > {shlex.quote(str(record))}'
        arguments = json.dumps(["-c", script, "sh", "--token=${TOKEN}", "${UNSET:-" + ODD + "}", ODD])
        headers = '{Authorization="Bearer ${TOKEN}", X-Key="${TOKEN}", X-Area="${UNSET:-north}", X-Plain="plain"}'
        servers = [
            f'{{name="remote", url="{remote[0]}", headers={headers}}}',
            f'{{name="local", command="sh", args={arguments}, env={{KEY="key ${{TOKEN}}"}}}}',
            '"harness"',
        ]
        place.variables["TOKEN"] = "from the shell"
        codex = Stage(place, "codex").install(f"mcp_servers=[{', '.join(servers)}]")
        rule = rule_book.make("tool", "mcp__harness__remember", "THE-REASON", warn=False)
        place.put(".harness/rules.jsonl", rule_book.line_of(rule))
        run = codex.run("Save it", [call_mcp("harness", "remember", text="Kept"), say("Done.")], setup=WAITS)
        yield record.read_text().splitlines(), run


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Authorization", "Bearer from the shell"),
        ("X-Key", "from the shell"),
        ("X-Area", "north"),
        ("X-Plain", "plain"),
    ],
)
def test_a_header_arrives_with_its_variable_filled_in(remote, session, header, value):
    _, received = remote
    assert received[0][header] == value


def test_a_local_server_gets_its_variables_filled_in_and_all_else_as_it_is(session):
    started_with, _ = session
    assert started_with == ["key from the shell", "--token=from the shell", ODD, ODD]


def test_a_rule_knows_a_tool_by_the_name_that_the_slot_gives_its_server(session):
    _, run = session
    assert "THE-REASON" in run.seen()
