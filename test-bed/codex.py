"""Driving Codex, and speaking the Responses API to it."""

import json
import os
import shlex
import tomllib

import tomli_w

from harness.base import files, jsonl
from harness.base.shapes import Json
from harness.hosts.codex.program import list_hooks
from harness.test_bed.driver import DUMMY_KEY, NO_MODEL, Driver, Launch, Setup
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Move, Run, expect
from harness.test_bed.server import SUBAGENT_MARK


class Codex(Driver):
    name, hooks_file = "codex", ".codex/hooks.json"
    setups = (Setup("the default model", 244_800),)

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self.harness = shlex.quote(str(scratch.launchers / "harness"))
        self._config = f"{scratch.home}/.codex/config.toml"

    def _configure(self, **settings: object) -> None:
        files.replace(self._config, tomli_w.dumps(tomllib.loads(files.read_text(self._config)) | settings).encode())

    def trust(self) -> None:
        project = str(self.scratch.project)
        self._configure(projects={project: {"trust_level": "trusted"}}, check_for_update_on_startup=False)
        listing, _ = list_hooks("codex", project, self.variables(NO_MODEL))
        self._configure(
            hooks={"state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}}
        )

    def variables(self, address: str) -> dict[str, str]:
        provider = {"name": "scripted", "base_url": f"{address}/v1", "wire_api": "responses", "env_key": "SCRIPTED_KEY"}
        provider_table = {"scripted": provider | {"request_max_retries": 0, "stream_max_retries": 0}}
        off = {"enabled": False}
        self._configure(model_provider="scripted", model_providers=provider_table, analytics=off, feedback=off)
        return self.scratch.variables | {"SCRIPTED_KEY": DUMMY_KEY}

    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        # The address is an option too, since two sessions may share the config file at the same time.
        options = ["--json", "-c", f'model_providers.scripted.base_url="{address}/v1"']
        options += ["-m", launch.setup.model] * bool(launch.setup.model) + [
            "-s",
            "danger-full-access",
        ] * launch.unrestricted
        options += [
            word for key, value in launch.setup.settings.items() for word in ("-c", f"{key}={json.dumps(value)}")
        ]
        run.session = launch.resume
        for prompt in prompts:
            command = ["codex", "exec", *options, *["resume", run.session] * bool(run.session), "-"]
            with self.scratch.start(command, launch.cwd, self.variables(address)) as process:
                output = process.communicate(prompt)[0]
            expect(process.returncode == 0, f"codex exited with {process.returncode}: {output[-400:]}")
            events = [event for line in output.split("\n") if (event := jsonl.parse(line))]
            items = [event["item"] for event in events if event["type"] == "item.completed"]
            run.session = next(event["thread_id"] for event in events if "thread_id" in event)
            run.answers += [item["text"] for item in items if item["type"] == "agent_message"][-1:]
            run.warnings += [item["message"] for item in items if item["type"] == "error"]

    def purpose(self, path: str, request: Json) -> str:
        items = request.get("input", [])
        if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(items[-2:]):
            return "summary"
        if '"title"' in json.dumps(request.get("text")):  # the terminal names its thread
            return "aside"
        told = [item for item in items if not str(item.get("type")).startswith(("function_call", "custom_tool_call"))]
        return "subagent" if SUBAGENT_MARK in json.dumps(told) else "main"

    def events(self, move: Move, request: Json) -> list[Json]:
        response: Json = {"id": f"resp_{os.urandom(8).hex()}"}
        usage = {"input_tokens": move.tokens, "output_tokens": 10, "total_tokens": move.tokens + 10}
        items = [{"type": "response.output_item.done", "item": item} for item in self._items(move, request)]
        return [
            {"type": "response.created", "response": response},
            *items,
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]

    def _items(self, move: Move, request: Json) -> list[Json]:
        first, in_code_mode = move.arguments[0], '"name": "exec"' in json.dumps(request)
        if move.kind in ("say", "structured"):
            return [
                {
                    "type": "message",
                    "role": "assistant",
                    "content": [{"type": "output_text", "text": first}],
                    "phase": "final_answer",
                }
            ]
        if move.kind == "delegate":
            spawn = {"task_name": "help", "message": f"{SUBAGENT_MARK} {first}", "fork_turns": "none"}
            calls = [_function("spawn_agent", spawn), _function("wait_agent", {"timeout_ms": 30_000})]
            return [call | {"namespace": "collaboration"} for call in calls]
        if move.kind == "write":
            patch = f"*** Begin Patch\n*** Add File: {first}\n+{move.arguments[1]}\n*** End Patch"
            return [
                _custom("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
                if in_code_mode
                else _custom("apply_patch", patch)
            ]
        commands = [f"cat {self.facts.SKILLS_FOLDER}/{first}/SKILL.md"] if move.kind == "skill" else move.arguments
        if not in_code_mode:
            return [_function("exec_command", {"cmd": command}) for command in commands]
        inner = ", ".join(f"tools.exec_command({json.dumps({'cmd': command})})" for command in commands)
        return [_custom("exec", f"for (const result of await Promise.all([{inner}])) text(result.output)")]


def _function(name: str, arguments: Json) -> Json:
    return {
        "type": "function_call",
        "call_id": f"call_{os.urandom(8).hex()}",
        "name": name,
        "arguments": json.dumps(arguments),
    }


def _custom(name: str, source: str) -> Json:
    return {"type": "custom_tool_call", "call_id": f"call_{os.urandom(8).hex()}", "name": name, "input": source}
