import json
import os
import shutil
import uuid

import pytest

from harness import hosts
from harness.base import clock, jsonl
from harness.hosts.wire import EVENT_TITLES
from harness.memory import entries, places
from harness.project.paths import Project
from harness.test_bed.stage import DRIVERS
from harness.test_bed.transcripts import Transcript


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"{program} is not on PATH")


def unavailable(reason):
    (pytest.fail if os.environ.get("HARNESS_NO_SKIPS") else pytest.skip)(reason)


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def refusal_of(reply):
    specific = reply.get("hookSpecificOutput", {})
    return specific["permissionDecisionReason"] if specific.get("permissionDecision") == "deny" else ""


def manifest_lines(text):
    return [line for line in text.split("\n") if line.startswith("[") and "] feature=" in line]


def tree(folder):
    """Every file's bytes and mode, and every symlink's target, without git's own churn."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts or path.parent.name in ("hooks", "info"))
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), path.stat().st_mode)
        for path in paths
        if path.is_symlink() or path.is_file()
    }


def plant(place, kind, summary, days_old=0, **fields):
    headline = {"focus" if kind == entries.SNAPSHOT else "summary": summary}
    entry = entries.make(kind, headline | fields, ts=clock.ago(days_old * clock.DAY))
    jsonl.append(places.recall_files(Project(str(place.project)))[kind == entries.SNAPSHOT], [entry])
    return entry["id"]


def configure(place, *assignments):
    return place.harness("init", "--yes", *(word for each in assignments for word in ("--set", each)))


def hook_errors(place):
    return [row["cause"] for path in place.home.rglob("errors.jsonl") for row in jsonl.read(str(path))]


def rejected(place, *arguments, code=1, **options):
    """The message of a command that must fail."""
    done = place.attempt(*arguments, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr and "HARNESS_DEBUG" not in done.stderr
    return done.stderr


class Agent:
    """Plays a host's part: it writes a transcript, and runs the very commands that `init` registered."""

    def __init__(self, place, host="claude", *, cwd=None, headless=False, session=None):
        self.place, self.host, self.cwd = place, host, cwd or place.project
        self.id = session or str(uuid.uuid4())
        branch = Project(str(self.cwd)).branch
        path = place.folder / f"{uuid.uuid4()}.jsonl"
        self.log = Transcript(host, path, self.id, self.cwd, headless=headless, branch=branch)
        self.variables = {hosts.facts(host).SESSION_VARIABLE: self.id}
        self.hook_variables = {"CLAUDE_CODE_SESSION_ATTENDED": str(int(not headless))} if host == "claude" else {}
        self.folder = place.project / ".harness/state/sessions" / self.id

    def command(self, event):
        wired = json.loads((self.place.project / DRIVERS[self.host].hooks_file).read_text())["hooks"]
        return wired[EVENT_TITLES[event]][-1]["hooks"][0]["command"]

    def payload(self, **fields):
        return json.dumps({"session_id": self.id, "transcript_path": str(self.log.path), "cwd": str(self.cwd)} | fields)

    def fire(self, event, **fields):
        command = self.command(event)
        done = self.place.run("sh", "-c", command, cwd=self.cwd, stdin=self.payload(**fields), **self.hook_variables)
        assert done.returncode == 0
        return json.loads(done.stdout or "{}")

    def start(self, source="startup"):
        return context_of(self.fire("session-start", source=source))

    def prompt(self, text):
        told = context_of(self.fire("user-prompt-submit", prompt=text))
        self.log.prompt(text)
        return told

    def before_shell(self, command, call_id=None, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id or str(uuid.uuid4())}
        return self.fire("pre-tool-use", **call, **fields)

    def edit_call(self, path):
        if self.host == "claude":
            return {"tool_name": "Write", "tool_input": {"file_path": str(self.cwd / path), "content": "FILE-CONTENTS"}}
        patch = f"*** Begin Patch\n*** Update File: {path}\n+FILE-CONTENTS\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def before_edit(self, path, **fields):
        return self.fire("pre-tool-use", tool_use_id=str(uuid.uuid4()), **self.edit_call(path), **fields)

    def stop(self, answer="Done.", tokens=1000, **fields):
        self.log.reply(answer, tokens)
        return self.fire("stop", last_assistant_message=answer, **fields)

    def harness(self, *arguments):
        return self.place.harness(*arguments, cwd=self.cwd, **self.variables)

    def json(self, *arguments):
        return json.loads(self.harness(*arguments, "--json"))

    @property
    def pad(self):
        return (self.folder / "scratchpad.md").read_text()
