"""Running `codex` itself."""

import contextlib
import fcntl
import json
import os
import tempfile
import threading
from pathlib import Path

from harness.base import HarnessError, Json, files, jsonl
from harness.base.redact import redacted_line
from harness.hosts import setup
from harness.hosts.codex import CODEX, CONFIG, QUESTION_TOOL, settings_in
from harness.hosts.codex.config import Config
from harness.hosts.events import Doing, SignOfLife, last_lines
from harness.hosts.setup import HOOK_LAUNCHER, Acceptance, Question, as_sentence, run_host, switched_off
from harness.project import Project

_PATIENCE = 30  # seconds
_LISTING_ID = 2
_CORRECT_IT = "Correct that file. The host skips what it cannot read."
_WIRE_IT = "Run `harness init`, and delete any `hooks = false` under [features] in its config.toml files."


class Program(setup.Program):
    def acceptance(self, executable: str, project: Project) -> Acceptance:
        listing, warnings = list_hooks(executable, project.root)
        trusted = _trust_by_event(listing["hooks"])
        complaints = listing["warnings"] + [error.get("message", error) for error in listing["errors"]]
        problems = [(redacted_line(str(complaint), 300), _CORRECT_IT) for complaint in complaints]
        trust_it = as_sentence(Config.TRUST_STEP)
        if any("until the project is trusted" in warning for warning in warnings):
            problems.append(("This folder is not trusted yet, so its hooks and settings are off.", trust_it))
        elif not trusted and not problems:
            problems += switched_off(self.switches_off(project)) or [("The host lists none of our hooks.", _WIRE_IT)]
        elif untrusted := [event for event in trusted if not trusted[event]]:
            problems.append((f"Not trusted, and so skipped in silence: {', '.join(untrusted)}.", trust_it))
        return Acceptance(problems, trusted)

    def switches_off(self, project: Project) -> dict[str, str]:
        """The first of the files that has the setting decides."""
        for path in (f"{project.root}/{CONFIG}", f"{CODEX.home()}/config.toml"):
            is_on = jsonl.object_at(settings_in(path, "features"), "features").get("hooks")
            if isinstance(is_on, bool):
                return {} if is_on else {path: "hooks = false"}
        return {}

    def ask(self, executable: str, question: Question) -> str:
        with tempfile.TemporaryDirectory() as folder:  # new, because a failed run leaves an old reply in place
            reply = Path(folder, "reply.json")
            schema = Path(folder, "schema.json")
            schema.write_text(json.dumps(question.schema))
            command = [executable, "exec", "-s", "read-only", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"]
            command += ["--disable", "hooks", "-c", "project_doc_max_bytes=0"]
            # Not by `--disable`, which is an error on a version that lacks the feature.
            command += ["-c", "features.unbounded_connection_retries=false"]
            # An MCP server runs outside the sandbox, so none is started.
            servers = run_host([executable, "mcp", "list", "--json"], question.folder, question.timeout)
            for server in json.loads(servers):
                command += ["-c", f"mcp_servers.{server['name']}.enabled=false"]
            if question.model:
                command += ["-m", question.model]
            command += ["--output-schema", str(schema), "-o", str(reply), "-"]
            run_host(command, question.folder, question.timeout, question.prompt)
            return files.read_text(str(reply))

    def sign_of_life(self, session: str, transcript: str, asked_at: str) -> SignOfLife:
        its_home = transcript.rpartition("/sessions/")[0] or CODEX.home()
        return SignOfLife(_is_locked(f"{its_home}/thread-writer-locks/{session}.lock"), _doing(transcript, asked_at))


def _trust_by_event(hooks: list[Json]) -> dict[str, bool]:
    trusted: dict[str, bool] = {}
    for hook in hooks:
        if HOOK_LAUNCHER in str(hook.get("command")):
            event = hook["command"].split()[2]  # after the launcher and the host
            runs = hook.get("enabled", True) and hook["trustStatus"] in ("trusted", "managed")
            trusted[event] = runs or trusted.get(event, False)  # the person's or the project's will do
    return trusted


def list_hooks(executable: str, folder: str, variables: dict[str, str] | None = None) -> tuple[Json, list[str]]:
    """Return the app server's answer to `hooks/list`, and its warnings about the config. No model is called."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "harness", "version": "1"}}},
        {"method": "initialized"},
        {"id": _LISTING_ID, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    with setup.started([executable, "app-server"], folder, variables) as server:
        assert server.stdin is not None
        assert server.stdout is not None
        assert server.stderr is not None
        watchdog = threading.Timer(_PATIENCE, setup.end_group, (server.pid,))
        watchdog.start()
        try:
            # Its input stays open, or it would leave before answering.
            with contextlib.suppress(BrokenPipeError):  # it has left, and stderr says why
                os.write(server.stdin.fileno(), b"".join(map(files.encode, requests)))
            warnings = []
            for message in filter(None, map(jsonl.parse, server.stdout)):
                if message.get("method") == "configWarning":
                    warnings.append(str(message["params"].get("summary")))
                elif message.get("id") == _LISTING_ID and "result" in message:
                    return message["result"]["data"][0], warnings
                elif "error" in message:
                    raise HarnessError(f"codex refused hooks/list: {redacted_line(str(message['error']), 300)}")
            raise HarnessError(f"codex did not answer hooks/list: {redacted_line(server.stderr.read(), 300)}")
        finally:
            watchdog.cancel()
            setup.end_group(server.pid)


def _is_locked(path: str) -> bool | None:
    """The host holds the lock while the session is open. A process id would be that of its shared server."""
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False if os.path.isdir(os.path.dirname(path)) else None
    return False


def _doing(transcript: str, asked_at: str) -> Doing | None:
    """No row shows a permission dialog, so one counts as open until the next row that shows progress."""
    for row in filter(None, map(jsonl.parse, last_lines(transcript))):
        payload = jsonl.object_at(row, "payload")
        kind = jsonl.text_at(payload, "type")
        if kind in ("task_complete", "turn_aborted"):
            return "prompt"
        if kind == "function_call" and payload.get("name") == QUESTION_TOOL:
            return "question"
        if kind == "task_started" or kind.endswith("_call_output"):
            return "permission" if asked_at > jsonl.text_at(row, "timestamp") else "work"
    return None
