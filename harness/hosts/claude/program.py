"""Running `claude` itself: as the judge of our files, and as a second model. And whether it still runs."""

import json
from pathlib import Path

from harness.base import HarnessError, files, jsonl, release
from harness.base.jsonl import object_at, text_at
from harness.base.redact import redacted_line
from harness.hosts.claude import FOLDER, HEADLESS_DOCTOR, home
from harness.hosts.claude.config import TRUST_STEP, own_state
from harness.hosts.events import EVENTS, Doing, SignOfLife
from harness.hosts.setup import Acceptance, Question, as_sentence, is_alive, run_host, switched_off, version_in
from harness.project import Project

_CORRECT_IT = "Correct that setting. One wrong type makes the host drop the whole file."
_DOING: dict[str, Doing] = {"busy": "work", "idle": "prompt", "waiting": "permission"}


def acceptance(executable: str, project: Project) -> Acceptance:
    report = _own_doctors_report(executable, project)
    problems = [(complaint, _CORRECT_IT) for complaint in _invalid_settings(report)]
    problems += switched_off(switches_off(project))
    trusted = _is_trusted(project)
    if not trusted:
        problems.append(("This folder is not trusted yet.", as_sentence(TRUST_STEP)))
    return Acceptance(problems, dict.fromkeys(EVENTS, trusted))


def _own_doctors_report(executable: str, project: Project) -> str:
    """Return nothing for a version whose doctor would wait for a terminal."""
    version = version_in(run_host([executable, "--version"], project.root, timeout=60))
    if version and release.is_newer(HEADLESS_DOCTOR, than=version):
        return ""
    return run_host([executable, "doctor"], project.root, timeout=60)


def _invalid_settings(report: str) -> list[str]:
    section = report.partition("\nInvalid settings\n")[2].partition("\n\n")[0]
    complaints = [line.removeprefix("- ") for line in section.split("\n") if line.startswith("- ")]
    return [redacted_line(complaint.partition(" Valid events:")[0], 300) for complaint in complaints]


def switches_off(project: Project) -> dict[str, str]:
    """The first of the files that has the setting decides."""
    folder = f"{project.root}/{FOLDER}"
    for path in (f"{folder}/settings.local.json", f"{folder}/settings.json", f"{home()}/settings.json"):
        is_off = files.read_json(path).get("disableAllHooks")
        if isinstance(is_off, bool):
            return {path: "disableAllHooks"} if is_off else {}
    return {}


def _is_trusted(project: Project) -> bool:
    """Return whether the person has trusted this folder or one above it."""
    known = object_at(own_state(), "projects")
    places = [project.main, project.root, *map(str, Path(project.root).parents)]
    return any(object_at(known, place).get("hasTrustDialogAccepted") for place in places)


def ask(executable: str, question: Question) -> str:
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


def sign_of_life(session: str, transcript: str, asked_at: str) -> SignOfLife:
    """Each process keeps a file with its session and status. After a kill the file stays."""
    its_home = transcript.rpartition("/projects/")[0] or home()
    folder = Path(its_home, "sessions")
    if not folder.is_dir():
        return SignOfLife(None)
    for path in folder.glob("*.json"):
        process = files.read_json(str(path))
        if process.get("sessionId") == session and is_alive(path.stem, text_at(process, "procStart")):
            is_question = process.get("waitingFor") == "input needed"
            return SignOfLife(True, "question" if is_question else _DOING.get(text_at(process, "status")))
    return SignOfLife(False)
