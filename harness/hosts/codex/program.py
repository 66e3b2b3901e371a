"""Running `codex` itself: as the judge of our files, and as a second model."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.hosts.codex.config import TRUST_STEP
from harness.hosts.setup import HOOK_LAUNCHER, Acceptance, Question, run_host
from harness.project.paths import Project

_PATIENCE = 30


def acceptance(executable: str, project: Project) -> Acceptance:
    listing, warnings = list_hooks(executable, project.root)
    ours = [hook for hook in listing["hooks"] if HOOK_LAUNCHER in str(hook.get("command"))]
    trusted = {
        hook["command"].split()[2]: hook.get("enabled", True) and hook["trustStatus"] in ("trusted", "managed")
        for hook in ours
    }
    complaints = [*listing["warnings"], *(error.get("message", error) for error in listing["errors"])]
    problems = [
        (redacted_line(str(text), 300), "Correct that file. The host skips what it cannot read.") for text in complaints
    ]
    trust_step = TRUST_STEP[0].upper() + TRUST_STEP[1:]
    if any("until the project is trusted" in warning for warning in warnings):
        problems.append(("This folder is not trusted yet, so its hooks and settings are off.", trust_step))
    elif not ours and not problems:
        problems.append(
            ("The host lists none of our hooks.", "Run `harness init`, and see that the feature `hooks` is on.")
        )
    elif untrusted := [event for event, is_trusted in trusted.items() if not is_trusted]:
        problems.append((f"Not trusted, and so skipped in silence: {', '.join(untrusted)}.", trust_step))
    return Acceptance(problems, trusted)


def list_hooks(executable: str, folder: str, variables: dict[str, str] | None = None) -> tuple[Json, list[str]]:
    """The app server's answer to `hooks/list`, and its warnings about the config. No model is called."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "harness", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    warnings, pipe = [], subprocess.PIPE
    with subprocess.Popen(
        [executable, "app-server"],
        cwd=folder,
        env=variables,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    ) as server:
        assert server.stdin and server.stdout and server.stderr
        watchdog = threading.Timer(_PATIENCE, os.killpg, (server.pid, signal.SIGKILL))
        watchdog.start()
        try:
            with contextlib.suppress(BrokenPipeError):  # it has left, and stderr says why
                os.write(server.stdin.fileno(), b"".join(map(files.encode, requests)))
            for line in server.stdout:  # its input stays open, or it would leave before answering
                message = jsonl.parse(line) or {}
                if message.get("method") == "configWarning":
                    warnings.append(str(message["params"].get("summary")))
                elif message.get("id") == 2 and "result" in message:
                    return message["result"]["data"][0], warnings
                elif "error" in message:
                    raise HarnessError(f"codex refused hooks/list: {redacted_line(str(message['error']), 300)}")
            raise HarnessError(
                f"codex did not answer hooks/list: {redacted_line(server.stderr.read().decode(errors='replace'), 300)}"
            )
        finally:
            watchdog.cancel()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def ask(executable: str, question: Question) -> str:
    with tempfile.TemporaryDirectory() as folder:  # new, because a failed run leaves an old reply in place
        schema, reply = Path(folder, "schema.json"), Path(folder, "reply.json")
        schema.write_text(json.dumps(question.schema))
        command = [executable, "exec", "-s", "read-only", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"]
        command += ["--disable", "hooks", "--disable", "unbounded_connection_retries", "-c", "project_doc_max_bytes=0"]
        # An MCP server runs outside the sandbox, so none is started.
        servers = json.loads(run_host([executable, "mcp", "list", "--json"], question.folder, question.timeout))
        command += [word for server in servers for word in ("-c", f"mcp_servers.{server['name']}.enabled=false")]
        command += ["-m", question.model] if question.model else []
        command += ["--output-schema", str(schema), "-o", str(reply), "-"]
        run_host(command, question.folder, question.timeout, question.prompt)
        return files.read_text(str(reply))
