"""Driving Claude Code, and speaking the Messages API to it."""

import json
import os

from harness.base import files, jsonl
from harness.base.shapes import Json
from harness.test_bed.driver import DUMMY_KEY, Driver, Launch, Setup
from harness.test_bed.script import Move, Run, expect
from harness.test_bed.server import SUBAGENT_MARK

_A_PERSONS_NO = {"behavior": "deny", "message": "No", "interrupt": True, "decisionClassification": "user_reject"}


class Claude(Driver):
    name, harness, hooks_file = "claude", "harness", ".claude/settings.json"
    setups = (
        Setup("the default model", 367_000),
        Setup("a 200K model", 167_000, model="claude-sonnet-4-6"),
        Setup("a changed autoCompactWindow", 217_000, settings={"autoCompactWindow": 250_000}),
    )

    def trust(self) -> None:
        folders = {str(self.scratch.project): {"hasTrustDialogAccepted": True}}
        answers = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]}}
        files.write_json(f"{self.scratch.home}/.claude.json", answers | {"projects": folders})

    def variables(self, address: str) -> dict[str, str]:
        quiet = {
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        return self.scratch.variables | quiet | {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": DUMMY_KEY}

    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        files.write_json(f"{self.scratch.home}/.claude/settings.json", launch.setup.settings)
        command = ["claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        command += ["--model", launch.setup.model] * bool(launch.setup.model) + ["--resume", launch.resume] * bool(
            launch.resume
        )
        command += ["--permission-prompt-tool", "stdio"] * launch.person_refuses
        command += ["--allowedTools", "Bash,Edit,Write,Read"] * launch.unrestricted
        with self.scratch.start(command, launch.cwd, self.variables(address)) as process:
            assert process.stdin and process.stdout
            for prompt in prompts:
                print(
                    json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}),
                    file=process.stdin,
                    flush=True,
                )
                for line in process.stdout:
                    event = jsonl.parse(line) or {}
                    run.warnings += [line.strip()] * (not event)
                    run.notices += [event.get("content", "")] * (event.get("subtype") == "informational")
                    if event.get("type") == "control_request":
                        no = {"subtype": "success", "request_id": event["request_id"], "response": _A_PERSONS_NO}
                        print(json.dumps({"type": "control_response", "response": no}), file=process.stdin, flush=True)
                    elif event.get("type") == "result":
                        run.session = event["session_id"]
                        run.answers.append(event.get("result", ""))
                        break
            process.communicate()
        expect(len(run.answers) == len(prompts), f"claude left early: {' '.join(run.warnings)}")

    def purpose(self, path: str, request: Json) -> str:
        messages = request.get("messages", [])
        if "create a detailed summary of" in json.dumps(messages[-2:]):
            return "summary"
        if not request.get("tools"):
            return "aside"
        return "subagent" if SUBAGENT_MARK in json.dumps(messages[:1]) else "main"

    def events(self, move: Move, request: Json) -> list[Json]:
        usage = {"input_tokens": move.tokens, "output_tokens": 10}
        message = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "content": []}
        events: list[Json] = [
            {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}}
        ]
        for index, (block, delta) in enumerate(_blocks(move)):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        reason = "end_turn" if move.kind == "say" else "tool_use"
        return [
            *events,
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


def _blocks(move: Move) -> list[tuple[Json, Json]]:
    first = move.arguments[0]
    if move.kind == "say":
        return [({"type": "text", "text": ""}, {"type": "text_delta", "text": first})]
    calls: list[tuple[str, object]] = [("Bash", {"command": command}) for command in move.arguments]
    if move.kind == "write":
        calls = [("Write", {"file_path": first, "content": move.arguments[1] + "\n"})]
    elif move.kind == "skill":
        calls = [("Skill", {"skill": first})]
    elif move.kind == "delegate":
        calls = [("Agent", {"description": "Help", "prompt": f"{SUBAGENT_MARK} {first}", "run_in_background": False})]
    elif move.kind == "structured":
        calls = [("StructuredOutput", json.loads(first))]
    return [
        (
            {"type": "tool_use", "id": f"toolu_{os.urandom(8).hex()}", "name": tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for tool, arguments in calls
    ]
