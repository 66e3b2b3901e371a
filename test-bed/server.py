"""A model that plays a script, on the loopback address, in the wire format of any host."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from socketserver import BaseServer
from typing import Protocol

from harness.base import Json
from harness.test_bed.script import Move, Run, say
from harness.test_bed.shapes import Purpose

SUBAGENT_MARK = "SUBAGENT-BRIEF"
SUMMARY = "Some work was done."


class Wire(Protocol):
    def purpose(self, path: str, request: Json) -> Purpose:
        """Return why the host made this request."""

    def events(self, move: Move, request: Json) -> list[Json]:
        """Return the stream that answers the request with this move."""


class _Model:
    def __init__(self, wire: Wire, script: Sequence[Move], for_subagent: Sequence[Move]) -> None:
        self.run = Run(requests=[], compacted_before=[])
        self._wire = wire
        self._moves = {"main": iter(script), "subagent": iter(for_subagent)}
        self._one_at_a_time = threading.Lock()

    def answer(self, path: str, request: Json) -> str:
        """Record the request, and return the next move as server-sent events."""
        with self._one_at_a_time:
            move = self._take_move(self._wire.purpose(path, request), request)
        events = self._wire.events(move, request)
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    def _take_move(self, purpose: Purpose, request: Json) -> Move:
        if purpose == "aside":
            return say("Fine.")
        if purpose == "summary":
            self.run.compacted_before.append(len(self.run.requests))
            return say(f"<summary>{SUMMARY}</summary>")
        self.run.last_request_at = time.time()
        self.run.requests.append(request)
        return next(self._moves[purpose], say("The script has ended."))


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, model: _Model, connection: socket, client: tuple[str, int], server: BaseServer) -> None:
        self._model = model
        super().__init__(connection, client, server)

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        request = json.loads(self.rfile.read(length) or b"{}")
        if request.get("stream"):
            self._send("text/event-stream", self._model.answer(self.path, request))
        else:
            self._send("application/json", '{"input_tokens": 100}')  # a host asks for a count of tokens

    def _send(self, content_type: str, text: str) -> None:
        body = text.encode()
        with contextlib.suppress(ConnectionError):  # an interrupted host hangs up
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing."""


@contextlib.contextmanager
def playing(wire: Wire, script: Sequence[Move], for_subagent: Sequence[Move] = ()) -> Iterator[tuple[str, Run]]:
    """Serve the script. Yield the server's address, and the run into which it records."""
    model = _Model(wire, script, for_subagent)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, model)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", model.run
        finally:
            server.shutdown()
