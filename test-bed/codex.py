"""Driving Codex, and speaking the Responses API to it."""

import json
import shlex
import tomllib
from collections.abc import Sequence

import tomli_w

from harness.base import Json, files, jsonl, release
from harness.hosts.codex import SERVER_SUFFIX
from harness.hosts.codex.program import list_hooks
from harness.test_bed.builder import new_id
from harness.test_bed.driver import DUMMY_KEY, NO_MODEL, Driver, Launch, Setup
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Move, Run, expect
from harness.test_bed.server import SUBAGENT_MARK
from harness.test_bed.shapes import Purpose

_FIRST_WITH_SESSION_END = "0.145.0"
_FIRST_TO_START_AFTER_COMPACTION = "0.145.0"


class Codex(Driver):
    name = "codex"
    hooks_file = ".codex/hooks.json"
    hook_shell = "/bin/bash"
    setups = (Setup("the default model", 244_800),)

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self.harness = shlex.quote(str(scratch.launchers / "harness"))
        self._config = f"{scratch.home}/.codex/config.toml"

    def _configure(self, **settings: object) -> None:
        config = tomllib.loads(files.read_text(self._config)) | settings
        files.replace(self._config, tomli_w.dumps(config).encode())

    def adapt_to(self, version: str) -> None:
        self.fires_session_end = not release.is_newer(_FIRST_WITH_SESSION_END, than=version)
        self.silent_after_compaction = release.is_newer(_FIRST_TO_START_AFTER_COMPACTION, than=version)

    def trust(self) -> None:
        project = str(self.scratch.project)
        self._configure(projects={project: {"trust_level": "trusted"}}, check_for_update_on_startup=False)
        listing, _ = list_hooks(self.facts.EXECUTABLE, project, self.variables(NO_MODEL))
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}
        own_hooks = tomllib.loads(files.read_text(self._config)).get("hooks", {})
        self._configure(hooks=own_hooks | {"state": trusted})

    def variables(self, address: str) -> dict[str, str]:
        provider = {
            "name": "scripted",
            "base_url": f"{address}/v1",
            "wire_api": "responses",
            "env_key": "SCRIPTED_KEY",
            "request_max_retries": 0,
            "stream_max_retries": 0,
        }
        off = {"enabled": False}
        self._configure(model_provider="scripted", model_providers={"scripted": provider}, analytics=off, feedback=off)
        return self.scratch.variables | {"SCRIPTED_KEY": DUMMY_KEY}

    def screen_command(self) -> list[str]:
        return [self.facts.EXECUTABLE, "--no-daemon"]

    def unexpected_warnings(self, run: Run) -> list[str]:
        return [warning for warning in run.warnings if "multiple compactions" not in warning]

    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        run.session = launch.resume
        for prompt in prompts:
            command = [self.facts.EXECUTABLE, "exec", *_options(address, launch)]
            if run.session:
                command += ["resume", run.session]
            with self.scratch.start([*command, "-"], launch.cwd, self.variables(address)) as process:
                output, _ = process.communicate(prompt)
            expect(process.returncode == 0, f"codex exited with {process.returncode}: {output[-400:]}")
            _record_turn(output, run)

    def purpose(self, path: str, request: Json) -> Purpose:
        items = request.get("input", [])
        if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(items[-2:]):
            return "summary"
        if '"title"' in json.dumps(request.get("text")):  # the terminal names its thread
            return "aside"
        told = [item for item in items if not str(item.get("type")).startswith(("function_call", "custom_tool_call"))]
        return "subagent" if SUBAGENT_MARK in json.dumps(told) else "main"

    def events(self, move: Move, request: Json) -> list[Json]:
        response_id = new_id("resp_")
        usage = {"input_tokens": move.tokens, "output_tokens": 10, "total_tokens": move.tokens + 10}
        in_code_mode = '"name": "exec"' in json.dumps(request)
        return [
            {"type": "response.created", "response": {"id": response_id}},
            *({"type": "response.output_item.done", "item": item} for item in self._items(move, in_code_mode)),
            {"type": "response.completed", "response": {"id": response_id, "usage": usage}},
        ]

    def _items(self, move: Move, in_code_mode: bool) -> list[Json]:
        first = move.arguments[0]
        if move.kind in ("say", "structured"):
            return [_answer(first)]
        if move.kind == "delegate":
            return _delegation(first)
        if move.kind == "read":
            return _commands([f'sed -n 1,200p "{first}"'], in_code_mode)
        if move.kind == "write":
            return [_new_file(first, move.arguments[1], in_code_mode)]
        if move.kind == "tool":
            return [_function(first, json.loads(move.arguments[1]))]
        if move.kind == "mcp":
            return [_mcp_call(first + SERVER_SUFFIX, move.arguments[1], move.arguments[2], in_code_mode)]
        if move.kind == "skill":
            return _commands([f"cat {self.facts.SKILLS_FOLDER}/{first}/SKILL.md"], in_code_mode)
        return _commands(move.arguments, in_code_mode)


def _options(address: str, launch: Launch) -> list[str]:
    # The address is an option too, since two sessions may share the config file at the same time.
    options = ["--json", "-c", f'model_providers.scripted.base_url="{address}/v1"']
    if launch.setup.model:
        options += ["-m", launch.setup.model]
    if launch.unrestricted:
        options += ["-s", "danger-full-access"]
    for key, value in launch.setup.settings.items():
        options += ["-c", f"{key}={json.dumps(value)}"]
    return options


def _record_turn(output: str, run: Run) -> None:
    messages = []
    for event in filter(None, map(jsonl.parse, output.split("\n"))):
        if "thread_id" in event:
            run.session = event["thread_id"]
        if event["type"] != "item.completed":
            continue
        item = event["item"]
        if item["type"] == "agent_message":
            messages.append(item["text"])
        elif item["type"] == "error":
            run.warnings.append(item["message"])
    if messages:
        run.answers.append(messages[-1])


def _answer(text: str) -> Json:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content, "phase": "final_answer"}


def _delegation(brief: str) -> list[Json]:
    spawn = {"task_name": "help", "message": f"{SUBAGENT_MARK} {brief}", "fork_turns": "none"}
    calls = [_function("spawn_agent", spawn), _function("wait_agent", {"timeout_ms": 30_000})]
    return [call | {"namespace": "collaboration"} for call in calls]


def _new_file(path: str, line: str, in_code_mode: bool) -> Json:
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
    if in_code_mode:
        return _custom("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
    return _custom("apply_patch", patch)


def _mcp_call(server: str, tool: str, arguments: str, in_code_mode: bool) -> Json:
    if in_code_mode:
        return _custom("exec", f"text(await tools.mcp__{server}__{tool}({arguments}))")
    return _function(tool, json.loads(arguments)) | {"namespace": f"mcp__{server}"}


def _commands(commands: Sequence[str], in_code_mode: bool) -> list[Json]:
    if not in_code_mode:
        return [_function("exec_command", {"cmd": command}) for command in commands]
    calls = ", ".join(f"tools.exec_command({json.dumps({'cmd': command})})" for command in commands)
    return [_custom("exec", f"for (const result of await Promise.all([{calls}])) text(result.output)")]


def _function(name: str, arguments: Json) -> Json:
    return {"type": "function_call", "call_id": new_id("call_"), "name": name, "arguments": json.dumps(arguments)}


def _custom(name: str, source: str) -> Json:
    return {"type": "custom_tool_call", "call_id": new_id("call_"), "name": name, "input": source}
