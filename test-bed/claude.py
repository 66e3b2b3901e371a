"""Driving Claude Code, and speaking the Messages API to it."""

import json
from typing import IO

from harness.base import Json, files, jsonl, release
from harness.test_bed import messages_api
from harness.test_bed.driver import DUMMY_KEY, Driver, Launch, Setup
from harness.test_bed.script import Move, Run, expect
from harness.test_bed.server import SUBAGENT_MARK
from harness.test_bed.shapes import Purpose

_A_PERSONS_NO = {"behavior": "deny", "message": "No", "interrupt": True, "decisionClassification": "user_reject"}


class Claude(Driver):
    name = "claude"
    harness = "harness"
    hooks_file = ".claude/settings.json"
    setups = (
        Setup("the default model", 367_000),
        Setup("a 200K model", 167_000, model="claude-sonnet-4-6"),
        Setup("a changed autoCompactWindow", 217_000, settings={"autoCompactWindow": 250_000}),
    )

    def adapt_to(self, version: str) -> None:
        self.finds_hooks_from_subfolder = not release.is_newer("2.1.211", than=version)
        # Older versions let the default model fill its window, so there the cases set a smaller one.
        default, small_model, changed_window = Claude.setups
        if release.is_newer("2.1.285", than=version):
            self.setups = (changed_window, small_model, Setup(default.title, 1_000_000, compacts=False))
        elif release.is_newer("2.1.334", than=version):
            self.setups = (changed_window, small_model, Setup(default.title, 967_000))

    def trust(self) -> None:
        folders = {str(self.scratch.project): {"hasTrustDialogAccepted": True}}
        answers = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]}}
        state = f"{self.scratch.home}/.claude.json"
        files.write_json(state, files.read_json(state) | answers | {"projects": folders})

    def variables(self, address: str) -> dict[str, str]:
        quiet = {
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        return self.scratch.variables | quiet | {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": DUMMY_KEY}

    def screen_command(self) -> list[str]:
        # The screen starts in auto mode, which needs a real server to check each command.
        return [self.facts.EXECUTABLE, "--permission-mode", "default", "--allowedTools", "Bash"]

    def converse(self, prompts: list[str], address: str, launch: Launch, run: Run) -> None:
        self._set_up(launch.setup)
        command = [self.facts.EXECUTABLE, *_options(launch)]
        with self.scratch.start(command, launch.cwd, self.variables(address)) as process:
            assert process.stdin
            assert process.stdout
            for prompt in prompts:
                _send(process.stdin, {"type": "user", "message": {"role": "user", "content": prompt}})
                _follow_turn(process.stdout, process.stdin, run)
            process.communicate()
        expect(len(run.answers) == len(prompts), f"claude left early: {' '.join(run.warnings)}")

    def _set_up(self, setup: Setup) -> None:
        """Replace the person's settings, but for what `init --global` has put there."""
        path = f"{self.scratch.home}/.claude/settings.json"
        wired = {key: value for key, value in files.read_json(path).items() if key in ("hooks", "permissions")}
        files.write_json(path, wired | setup.settings)

    def purpose(self, path: str, request: Json) -> Purpose:
        return messages_api.purpose(request)

    def events(self, move: Move, request: Json) -> list[Json]:
        return messages_api.events(move, request, _calls)


def _options(launch: Launch) -> list[str]:
    options = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    if launch.setup.model:
        options += ["--model", launch.setup.model]
    if launch.resume:
        options += ["--resume", launch.resume]
    if launch.person_refuses:
        options += ["--permission-prompt-tool", "stdio"]
    if launch.unrestricted:
        options += ["--allowedTools", "Bash,Edit,Write,Read"]
    return options


def _send(to_host: IO[str], message: Json) -> None:
    print(json.dumps(message), file=to_host, flush=True)


def _follow_turn(from_host: IO[str], to_host: IO[str], run: Run) -> None:
    """Record the host's output up to the turn's result, and refuse whatever it asks permission for."""
    for line in from_host:
        event = jsonl.parse(line)
        if not event:
            run.warnings.append(line.strip())
        elif event.get("subtype") == "informational":
            run.notices.append(event.get("content", ""))
        elif event.get("type") == "control_request":
            refusal = {"subtype": "success", "request_id": event["request_id"], "response": _A_PERSONS_NO}
            _send(to_host, {"type": "control_response", "response": refusal})
        elif event.get("type") == "result":
            run.session = event["session_id"]
            run.answers.append(event.get("result", ""))
            return


def _calls(move: Move) -> list[tuple[str, object]]:
    """Return the tool and the arguments of each call."""
    first = move.arguments[0]
    if move.kind == "read":
        return [("Read", {"file_path": first})]
    if move.kind == "write":
        return [("Write", {"file_path": first, "content": move.arguments[1] + "\n"})]
    if move.kind == "skill":
        return [("Skill", {"skill": first})]
    if move.kind == "delegate":
        return [("Agent", {"description": "Help", "prompt": f"{SUBAGENT_MARK} {first}", "run_in_background": False})]
    if move.kind == "tool":
        return [(first, json.loads(move.arguments[1]))]
    if move.kind == "mcp":
        return [(f"mcp__{first}__{move.arguments[1]}", json.loads(move.arguments[2]))]
    if move.kind == "structured":
        return [("StructuredOutput", json.loads(first))]
    return [("Bash", {"command": command}) for command in move.arguments]
