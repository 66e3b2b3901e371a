"""A model that plays a script, on the loopback address, in the wire format of any host."""

import contextlib
import json
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Protocol

from harness.base.shapes import Json
from harness.test_bed.script import Move, Run, say

SUBAGENT_MARK = "SUBAGENT-BRIEF"


class Wire(Protocol):
    def purpose(self, path: str, request: Json) -> str:
        """`main`, `subagent`, `summary`, or `aside` for whatever else the host asks."""

    def events(self, move: Move, request: Json) -> list[Json]: ...


@contextlib.contextmanager
def playing(wire: Wire, script: Sequence[Move], for_subagent: Sequence[Move] = ()) -> Iterator[tuple[str, Run]]:
    """The server's address, and the run into which it records."""
    run, turn = Run([], []), threading.Lock()
    moves = {"main": iter(script), "subagent": iter(for_subagent)}

    def answer(path: str, request: Json) -> bytes:
        purpose = wire.purpose(path, request)
        with turn:
            if purpose in moves:
                run.requests.append(request)
                move = next(moves[purpose], say("The script has ended."))
            else:
                run.compacted_before += [len(run.requests)] * (purpose == "summary")
                move = say("<summary>Some work was done.</summary>" if purpose == "summary" else "Fine.")
        return "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in wire.events(move, request)
        ).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
            streams = bool(request.get("stream"))
            body = answer(self.path, request) if streams else b'{"input_tokens": 100}'
            with contextlib.suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", run
        finally:
            server.shutdown()
