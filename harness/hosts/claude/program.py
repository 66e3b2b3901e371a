"""Running `claude` itself."""

import json
from pathlib import Path

from harness.base import HarnessError, files, jsonl, release
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redacted_line
from harness.hosts import setup
from harness.hosts.claude import CLAUDE, HEADLESS_DOCTOR, settings_files
from harness.hosts.claude.config import Config, own_state
from harness.hosts.events import EVENTS, Doing, SignOfLife
from harness.hosts.setup import Acceptance, Question, as_sentence, is_alive, run_host, switched_off, version_in
from harness.project import Project

_CORRECT_IT = "Correct that setting. One wrong type makes the host drop the whole file."
_DOING: dict[str, Doing] = {"busy": "work", "idle": "prompt", "waiting": "permission"}


class Program(setup.Program):
    def acceptance(self, executable: str, project: Project) -> Acceptance:
        problems = [(complaint, _CORRECT_IT) for complaint in _invalid_settings(executable, project)]
        problems += switched_off(self.switches_off(project))
        known = object_at(own_state(), "projects")
        places = [project.main, project.root, *map(str, Path(project.root).parents)]
        trusted = any(object_at(known, place).get("hasTrustDialogAccepted") for place in places)
        if not trusted:
            problems.append(("This folder is not trusted yet.", as_sentence(Config.TRUST_STEP)))
        return Acceptance(problems, dict.fromkeys(EVENTS, trusted))

    def switches_off(self, project: Project) -> dict[str, str]:
        for path in reversed(settings_files(project.root)):
            is_off = files.read_json(path).get("disableAllHooks")
            if isinstance(is_off, bool):
                return {path: "disableAllHooks"} if is_off else {}
        return {}

    def ask(self, executable: str, question: Question) -> str:
        # --safe-mode, because switching the hooks off would still start the project's MCP servers.
        command = [executable, "-p", "--safe-mode", "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"]
        command += ["--no-session-persistence", "--output-format", "json", "--json-schema", json.dumps(question.schema)]
        if question.model:
            command += ["--model", question.model]
        result = jsonl.parse(run_host(command, question.folder, question.timeout, question.prompt)) or {}
        if result.get("is_error"):
            cause = str(result.get("result") or result.get("subtype"))
            raise HarnessError(f"claude failed: {redacted_line(cause, 300)}")
        if "structured_output" in result:
            return json.dumps(result["structured_output"])
        return str(result.get("result") or "")

    def sign_of_life(self, session: str, transcript: str, asked_at: str) -> SignOfLife:
        """Each process keeps a file with its session and status. After a kill the file stays."""
        folder = Path(transcript.rpartition("/projects/")[0] or CLAUDE.home(), "sessions")
        if not folder.is_dir():
            return SignOfLife(None)
        for path in folder.glob("*.json"):
            process = files.read_json(str(path))
            if process.get("sessionId") == session and is_alive(path.stem, text_at(process, "procStart")):
                is_question = process.get("waitingFor") == "input needed"
                return SignOfLife(True, "question" if is_question else _DOING.get(text_at(process, "status")))
        return SignOfLife(False)


def _invalid_settings(executable: str, project: Project) -> list[str]:
    version = version_in(run_host([executable, "--version"], project.root, timeout=60))
    if version and release.is_newer(HEADLESS_DOCTOR, than=version):
        return []  # its doctor would wait for a terminal
    report = run_host([executable, "doctor"], project.root, timeout=60)
    section = report.partition("\nInvalid settings\n")[2].partition("\n\n")[0]
    complaints = [line.removeprefix("- ") for line in section.split("\n") if line.startswith("- ")]
    return [redacted_line(complaint.partition(" Valid events:")[0], 300) for complaint in complaints]
