"""Driving Copilot CLI as an editor does, by the Agent Client Protocol, and speaking the Messages API to it."""

import functools
import json
import tempfile
from typing import IO

from harness.base import Json, files, jsonl
from harness.hosts.copilot.config import HOOKS
from harness.hosts.events import EventName
from harness.test_bed import messages_api
from harness.test_bed.driver import DUMMY_KEY, Driver, Launch, Setup
from harness.test_bed.script import Failure, Move, Run
from harness.test_bed.server import SUBAGENT_MARK
from harness.test_bed.shapes import Purpose

_MODEL = "claude-sonnet-4.6"


class Copilot(Driver):
    name = "copilot"
    harness = "~/.local/share/harness/bin/harness"
    hooks_file = HOOKS
    hook_shell = "/bin/bash"
    silent_after_compaction = True
    setups = (Setup("the default model", 748_800),)

    def put_foreign_hook(self, event: EventName, command: str) -> None:
        """Only context in JSON reaches this host's model."""
        handler = {"type": "command", "command": f'printf \'{{"additionalContext": "%s"}}\' "$({command})"'}
        hooks = {"version": 1, "hooks": {self.facts.EVENT_TITLES[event]: [handler]}}
        self.scratch.put(".github/hooks/other.json", json.dumps(hooks))

    def trust(self) -> None:
        files.write_json(f"{self.scratch.home}/.copilot/config.json", {"trustedFolders": [str(self.scratch.project)]})

    def variables(self, address: str) -> dict[str, str]:
        return self.scratch.variables | {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": _MODEL,
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": address,
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_PKG_CACHE_HOME": _unpacked().name,
            "NODE_COMPILE_CACHE": f"{_unpacked().name}/compiled",
        }

    def screen_command(self) -> list[str]:
        return [self.facts.EXECUTABLE, "--allow-all"]

    def unexpected_warnings(self, run: Run) -> list[str]:
        return [warning for warning in run.warnings if not warning.startswith("Package extraction took")]

    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        """Its `-p` would start anew for each prompt, and expand no skill."""
        command = [self.facts.EXECUTABLE, "--acp", *(["--allow-all"] if launch.unrestricted else [])]
        with self.scratch.start(command, launch.cwd, self.variables(address)) as process:
            assert process.stdin
            assert process.stdout
            editor = _Editor(process.stdin, process.stdout, run)
            editor.call("initialize", protocolVersion=1, clientCapabilities={})
            place = {"cwd": str(launch.cwd), "mcpServers": []}
            if launch.resume:
                editor.call("session/load", sessionId=launch.resume, **place)
            run.session = launch.resume or editor.call("session/new", **place)["sessionId"]
            for prompt in prompts:
                editor.said = ""
                editor.call("session/prompt", sessionId=run.session, prompt=[{"type": "text", "text": prompt}])
                run.answers.append(editor.said)
            process.communicate()

    def purpose(self, path: str, request: Json) -> Purpose:
        return messages_api.purpose(request)

    def events(self, move: Move, request: Json) -> list[Json]:
        if move.kind == "structured":  # it has no way to ask for a schema
            move = Move("say", (f"```json\n{move.arguments[0]}\n```",))
        return messages_api.events(move, request, _calls)


class _Editor:
    """The client's side of the protocol. It refuses whatever the host asks permission for."""

    def __init__(self, to_host: IO[str], from_host: IO[str], run: Run) -> None:
        self._to_host = to_host
        self._from_host = from_host
        self._run = run
        self.said = ""

    def call(self, method: str, **parameters: object) -> Json:
        self._send(id=method, method=method, params=parameters)
        for line in self._from_host:
            message = jsonl.parse(line)
            if not message:
                self._run.warnings.append(line.strip())
            elif "method" in message:
                self._take_in(message)
            elif "error" in message:
                raise Failure(f"copilot refused {method}: {message['error']}")
            else:
                return jsonl.object_at(message, "result")
        raise Failure(f"copilot left early: {' '.join(self._run.warnings)}")

    def _take_in(self, message: Json) -> None:
        parameters = jsonl.object_at(message, "params")
        update = jsonl.object_at(parameters, "update")
        if message["method"] == "session/request_permission":
            refusal = next(option["optionId"] for option in parameters["options"] if option["kind"] == "reject_once")
            self._send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": refusal}})
        elif update.get("sessionUpdate") == "agent_message_chunk":
            text = jsonl.text_at(update["content"], "text")
            self.said += "" if text.startswith("Info: ") else text  # the host's own word on a file that it made

    def _send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._to_host, flush=True)


@functools.cache
def _unpacked() -> tempfile.TemporaryDirectory[str]:
    """The host unpacks 230 MB at its first start, so all scratch HOMEs share this folder. It goes when we exit."""
    return tempfile.TemporaryDirectory(prefix="harness-test-bed-", ignore_cleanup_errors=True)


def _calls(move: Move) -> list[tuple[str, object]]:
    first = move.arguments[0]
    if move.kind == "read":
        return [("view", {"path": first})]
    if move.kind == "write":
        return [("create", {"path": first, "file_text": move.arguments[1] + "\n"})]
    if move.kind == "skill":
        return [("skill", {"skill": first})]
    if move.kind == "delegate":
        task = {"name": "help", "agent_type": "general-purpose", "description": "Help", "mode": "sync"}
        return [("task", task | {"prompt": f"{SUBAGENT_MARK} {first}"})]
    if move.kind == "tool":
        return [(first, json.loads(move.arguments[1]))]
    if move.kind == "mcp":
        return [(f"{first}-{move.arguments[1]}", json.loads(move.arguments[2]))]
    return [("bash", {"command": command, "description": "Run it"}) for command in move.arguments]
