"""Running `claude` itself: as the judge of our files, and as a second model."""

import json
import os
from pathlib import Path

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.jsonl import object_at
from harness.base.redact import redacted_line
from harness.hosts.claude import home
from harness.hosts.claude.config import TRUST_STEP
from harness.hosts.events import EVENTS
from harness.hosts.setup import Acceptance, Question, run_host
from harness.project.paths import Project


def acceptance(executable: str, project: Project) -> Acceptance:
    report = run_host([executable, "doctor"], project.root, timeout=60)
    invalid = report.partition("\nInvalid settings\n")[2].partition("\n\n")[0].split("\n")
    complaints = [
        redacted_line(line[2:].partition(" Valid events:")[0], 300) for line in invalid if line.startswith("- ")
    ]
    problems = [
        (text, "Correct that setting. One wrong type makes the host drop the whole file.") for text in complaints
    ]
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    for path in (
        f"{project.root}/.claude/settings.json",
        f"{project.root}/.claude/settings.local.json",
        f"{home()}/settings.json",
    ):
        if files.read_json(path).get("disableAllHooks"):
            problems.append((f"{path} sets disableAllHooks.", "Remove that setting."))
    # Trust is by folder, and a trusted folder covers those below it.
    known = object_at(files.read_json(f"{folder}/.claude.json"), "projects")
    places = [project.main, project.root, *map(str, Path(project.root).parents)]
    trusted = any(object_at(known, place).get("hasTrustDialogAccepted") for place in places)
    if not trusted:
        problems.append(("This folder is not trusted yet.", TRUST_STEP[0].upper() + TRUST_STEP[1:]))
    return Acceptance(problems, dict.fromkeys(EVENTS, trusted))


def ask(executable: str, question: Question) -> str:
    # --safe-mode, because switching the hooks off would still start the project's MCP servers.
    command = [executable, "-p", "--safe-mode", "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"]
    command += ["--no-session-persistence", "--output-format", "json", "--json-schema", json.dumps(question.schema)]
    command += ["--model", question.model] if question.model else []
    result = jsonl.parse(run_host(command, question.folder, question.timeout, question.prompt)) or {}
    if result.get("is_error"):
        raise HarnessError(f"claude failed: {redacted_line(str(result.get('result') or result.get('subtype')), 300)}")
    return json.dumps(result["structured_output"]) if "structured_output" in result else str(result.get("result") or "")
