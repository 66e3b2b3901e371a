"""Judging our files as `copilot` would, which has no command for that; running it; and whether it still runs."""

import json
import os
import tempfile
from pathlib import Path

from harness.base import Json, files, jsonl
from harness.base.jsonl import object_at, text_at
from harness.hosts import setup
from harness.hosts.copilot import COPILOT
from harness.hosts.copilot.config import HOOKS, Config
from harness.hosts.events import EVENTS, Doing, SignOfLife, last_lines
from harness.hosts.setup import Acceptance, Question
from harness.project import Project

_CLAUDES_FILES = (".claude/settings.json", ".claude/settings.local.json")
_SETTINGS_FILES = (*_CLAUDES_FILES, ".github/copilot/settings.json", ".github/copilot/settings.local.json")
_OWN_HOOKS = "Add copilot to the slot `hosts` and run `harness init`, which gives it hooks of its own."
_WHO_IS_SIGNED_IN = ("loggedInUsers", "lastLoggedInUser")  # the token itself is in the system's keychain
_READ_ONLY = ("--available-tools=view,grep,glob", "--no-custom-instructions", "--no-ask-user", "--disable-builtin-mcps")
_TRUSTING = ("COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS")
_DOING_AFTER: dict[str, Doing] = {
    "user.message": "work",
    "assistant.turn_start": "work",
    "assistant.turn_end": "prompt",  # if the turn goes on, the next start is written with it
    "abort": "prompt",
    "session.error": "prompt",
    "session.resume": "prompt",
}


class Program(setup.Program):
    def acceptance(self, executable: str, project: Project) -> Acceptance:
        problems = setup.switched_off(self.switches_off(project))
        shared = _CLAUDES_FILES[0]
        if not os.path.exists(f"{project.root}/{HOOKS}") and _has_an_agent_hook(_settings(f"{project.root}/{shared}")):
            problems.append((f"It drops every hook in {shared}, because one has the type `agent`.", _OWN_HOOKS))
        trusted = _is_trusted(project)
        if not trusted:
            problems.append(("This folder is not trusted for good yet.", setup.as_sentence(Config.TRUST_STEP)))
        return Acceptance(problems, dict.fromkeys(EVENTS, trusted))

    def switches_off(self, project: Project) -> dict[str, str]:
        paths = (*(f"{project.root}/{name}" for name in _SETTINGS_FILES), f"{COPILOT.home()}/settings.json")
        return {path: "disableAllHooks" for path in paths if _settings(path).get("disableAllHooks")}

    def ask(self, executable: str, question: Question) -> str:
        ending = f"End with only a JSON object that fits this schema:\n{json.dumps(question.schema)}"
        command = [executable, "--silent", *_READ_ONLY]
        if model := question.model or text_at(_settings(f"{COPILOT.home()}/settings.json"), "model"):
            command += ["--model", model]
        # In an empty home it has no hooks or servers of the person's, and trusts no folder, so none of the project's.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            config = _settings(f"{COPILOT.home()}/config.json")
            files.write_json(f"{empty}/config.json", {key: config[key] for key in _WHO_IS_SIGNED_IN if key in config})
            variables = {"COPILOT_HOME": empty, **dict.fromkeys(_TRUSTING)}
            setup.run_host(command, question.folder, question.timeout, f"{question.prompt}\n\n{ending}", variables)
            transcripts = Path(empty).glob("session-state/*/events.jsonl")  # its output has the text of every step
            return _last_reply([row for path in transcripts for row in jsonl.read(str(path))])

    def sign_of_life(self, session: str, transcript: str, asked_at: str) -> SignOfLife:
        """A file beside the transcript names each process that has the session open. After a kill it stays."""
        folder = Path(transcript).parent
        if folder.name != session:
            return SignOfLife(None, _doing(transcript))
        processes = [path.name.split(".")[1] for path in folder.glob("inuse.*.lock")]
        return SignOfLife(any(map(setup.is_alive, processes)), _doing(transcript))


def _has_an_agent_hook(settings: Json) -> bool:
    by_event = object_at(settings, setup.HOOKS_KEY).values()
    groups = [group for each in by_event if isinstance(each, list) for group in each]
    return any(text_at(handler, "type") == "agent" for group in groups for handler in setup.handlers(group))


def _settings(path: str) -> Json:
    """The host starts its own files with lines of comment."""
    lines = [line for line in files.read_text(path).split("\n") if not line.lstrip().startswith("//")]
    return jsonl.parse("\n".join(lines)) or {}


def _is_trusted(project: Project) -> bool:
    """Return whether the person has trusted this folder, one above it, or the checkout of this worktree."""
    listed = _settings(f"{COPILOT.home()}/config.json").get("trustedFolders")
    trusted = [os.path.realpath(str(folder)) for folder in listed] if isinstance(listed, list) else []
    return any(Path(place).is_relative_to(folder) for place in (project.root, project.main) for folder in trusted)


def _last_reply(rows: list[Json]) -> str:
    """The host cannot hold a model to a schema, so its JSON may stand in a code fence."""
    replies = [text_at(row.get("data"), "content") for row in rows if row.get("type") == "assistant.message"]
    reply = replies[-1].strip() if replies else ""
    if reply.endswith("```"):
        return reply.partition("```")[2].removeprefix("json").removesuffix("```")
    return reply


def _doing(transcript: str) -> Doing | None:
    settled = set()  # permission requests and calls
    for row in filter(None, map(jsonl.parse, last_lines(transcript))):
        kind = text_at(row, "type")
        data = object_at(row, "data")
        subject = text_at(data, "requestId") or text_at(data, "toolCallId")
        if kind in ("permission.completed", "tool.execution_complete"):
            settled.add(subject)
        elif kind == "permission.requested" and subject not in settled:
            return "permission"
        elif kind == "tool.execution_start" and data.get("toolName") == "ask_user" and subject not in settled:
            return "question"
        elif kind in _DOING_AFTER and "agentId" not in row:
            return _DOING_AFTER[kind]
    return None
