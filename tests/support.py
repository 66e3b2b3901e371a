"""What many tests share: a stand-in for a host, the check of the hooks' error log, and small readers."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import uuid
from pathlib import Path
from unittest import mock
from weakref import WeakKeyDictionary

import pytest

from harness import hosts
from harness.base import clock, jsonl, safe_name
from harness.cli import main
from harness.memory import entries
from harness.project import USER_FOLDER, Project, everywhere, health, nearest_project
from harness.session import scratchpad
from harness.store import FILE, sessions
from harness.store import record as records
from harness.test_bed import scratch, transcripts
from harness.test_bed.stage import DRIVERS
from tests import forked

# The end of every registered command. It hides a crash from the host, and would hide it from a test.
SILENCER = " 2>/dev/null || true"
NEEDS = "needs "  # opens the reason for a skip
_LAUNCHER = f'"$HOME/{USER_FOLDER}/bin/harness-hook"'
# Set by `coverage run`. A Python that has it, and loads `site`, is measured too.
_COVERAGE = {name: value for name, value in os.environ.items() if name == "COVERAGE_PROCESS_CONFIG"}

_expected_errors = WeakKeyDictionary()
_originals = WeakKeyDictionary()  # of each copied place


def need(*programs):
    if lacking := [program for program in programs if not _is_usable(program)]:
        unavailable(", ".join(lacking))


def _is_usable(program):
    """A proxy of rustup is not, since it finds no toolchain in a scratch HOME."""
    found = shutil.which(program)
    rustup = shutil.which("rustup")
    return found and not (rustup and os.path.samefile(found, rustup))


def unavailable(thing):
    """Skip the test for want of this, or fail it where nothing may be skipped."""
    reason = NEEDS + thing
    if os.environ.get("HARNESS_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def reply_in(output):
    """Return what a hook printed in the form that Claude Code and Codex share, also if it was for Copilot CLI."""
    rows = [json.loads(line) for line in output.split("\n") if line]
    notices = [row["message"] for row in rows if row.get("type") == "progress"]
    reply = rows[-1] if len(rows) > len(notices) else {}
    keys = [key for key in reply if key.startswith(("additionalContext", "permissionDecision"))]
    if keys:
        reply["hookSpecificOutput"] = {key: reply.pop(key) for key in keys}
    if notices:
        reply["systemMessage"] = "\n".join(notices)
    return reply


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def refusal_of(reply):
    specific = reply.get("hookSpecificOutput", {})
    if specific.get("permissionDecision") != "deny":
        return ""
    return specific["permissionDecisionReason"]


def manifest_lines(text):
    return [line for line in text.split("\n") if line.startswith("[") and "] feature=" in line]


def tree(folder):
    """Return every file's bytes and mode, and every symlink's target, without git's own churn."""
    found = {}
    for path in folder.rglob("*"):
        if ".git" in path.parts and path.parent.name not in ("hooks", "info"):
            continue
        name = str(path.relative_to(folder))
        if path.is_symlink():
            found[name] = os.readlink(path)
        elif path.is_file():
            found[name] = (path.read_bytes(), path.stat().st_mode)
    return found


def plant(place, kind, summary, days_old=0, **fields):
    """Append an entry of any age to the personal recall tier, and return its id."""
    if kind == entries.SNAPSHOT:
        headline_key = "focus"
        file_name = "snapshots.jsonl"
    else:
        headline_key = "summary"
        file_name = "observations.jsonl"
    entry = entries.make(kind, {headline_key: summary} | fields, ts=clock.ago(days_old * clock.DAY))
    jsonl.append(Project(str(place.project)).personal(f"memory/sessions/recall/{file_name}"), [entry])
    return entry["id"]


def record_file(place):
    with mock.patch.dict(os.environ, HOME=str(place.home)):
        return Path(everywhere.find(str(place.project)).outside(FILE))


@contextlib.contextmanager
def opened_record(place):
    with mock.patch.dict(os.environ, HOME=str(place.home)):
        yield records.of(everywhere.find(str(place.project)))


def stored_rows(place, table):
    with opened_record(place) as record:
        return record.rows(f"SELECT * FROM {table}")


def keep_only_story(place, session_id):
    """Do to a session what 90 idle days do."""
    place.harness("show", session_id)
    with opened_record(place) as record:
        sessions.keep_only_story(record, session_id)


def age_session(place, session_id, seconds):
    """Move all that tells when the session was last at work into the past."""
    with opened_record(place) as record:
        row = sessions.get(record, session_id)
        times = {name: getattr(row, name) - seconds for name in ("active_at", "turn_at", "written_at")}
        sessions.update(record, session_id, **times)


def age_flag(place, session_id, name, seconds):
    with opened_record(place) as record:
        assert record.change(
            "UPDATE flags SET set_at = set_at - ? WHERE session = ? AND name = ?", seconds, session_id, name
        )


def configure(place, *assignments):
    """Set slots as `harness init --set` does, and return what it printed."""
    options = [word for assignment in assignments for word in ("--set", assignment)]
    return place.harness("init", "--yes", *options)


def init_in_process(place, *options):
    run_in_process(place, "init", "--yes", *options)


def run_in_process(place, *arguments):
    """Run a command without the cost of starting Python and importing its libraries. For fixtures."""
    with (
        mock.patch.dict(os.environ, place.variables, clear=True),
        contextlib.chdir(place.project),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        code = main.run(list(arguments))
    assert code == 0


def rejected(place, *arguments, code=1, **options):
    """Return the message of a command that must fail."""
    done = place.attempt(*arguments, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert "HARNESS_DEBUG" not in done.stderr
    return done.stderr


def hook_errors(place):
    """Return the cause of every error that a hook has logged, expected or not."""
    logs = (place.home / USER_FOLDER).rglob("errors.jsonl")
    return [row["cause"] for log in logs for row in jsonl.read(str(log))]


def expect_hook_error(place, text):
    """Let hooks log errors whose cause holds `text`. Call it before the hook fires."""
    _expected_errors.setdefault(place, []).append(text)


def check_hook_errors(place):
    """Fail if a hook has logged an error that the test did not expect."""
    expected = _expected_errors.get(place, [])
    causes = [cause for cause in hook_errors(place) if not any(text in cause for text in expected)]
    if causes:
        pytest.fail(f"A hook logged {causes}. If the test means that, call expect_hook_error(place, text) first.")


@contextlib.contextmanager
def watched_place(name="seed shop"):
    """A scratch project and HOME, whose hook errors are checked before it is removed."""
    with scratch.fresh(name) as place:
        place.variables |= _COVERAGE | {"TZ": "UTC"}
        yield place
        check_hook_errors(place)


@contextlib.contextmanager
def watched_copy(original):
    """The same as `watched_place`, but copied from another, which is quicker than running git and `init`."""
    with scratch.new_folder() as folder:
        _copy(original.folder, folder, os.fsencode(original.folder), os.fsencode(folder))
        place = scratch.Scratch(folder)
        _originals[place] = original
        place.variables |= _COVERAGE | {"TZ": "UTC"}
        yield place
        check_hook_errors(place)


def _has_original_launcher(place):
    if place not in _originals:
        return False
    own, original = (each.launchers / "harness-hook" for each in (place, _originals[place]))
    return os.access(own, os.X_OK) and original.exists() and own.read_bytes() == original.read_bytes()


def _copy(source, target, old_path, new_path):
    """Copy a folder's contents. The two paths are equally long, so one can replace the other in any kind of file."""
    for entry in os.scandir(source):
        copy = os.path.join(target, entry.name)
        if entry.is_symlink():
            os.symlink(os.readlink(entry), copy)
        elif entry.is_dir():
            os.mkdir(copy, entry.stat().st_mode)
            _copy(entry, copy, old_path, new_path)
        elif not entry.name.endswith(".sample"):  # of git's hooks
            with open(entry, "rb") as file, open(copy, "wb") as written:
                written.write(file.read().replace(old_path, new_path))
            os.chmod(copy, entry.stat().st_mode)


class Agent:
    """Plays a host's part: it writes a transcript, and runs the commands that `init` registered."""

    def __init__(self, place, host="claude", *, cwd=None, headless=False, session=None):
        self.place = place
        self.host = host
        self.cwd = cwd or place.project
        self.id = session or str(uuid.uuid4())
        self.variables = {hosts.facts(host).SESSION_VARIABLE: self.id}
        path = place.folder / f"{uuid.uuid4()}.jsonl"
        branch = Project(str(self.cwd)).branch
        self.log = transcripts.begin(host, path, self.id, self.cwd, headless=headless, branch=branch)
        self.hook_variables = self.log.hook_variables()

    def command(self, event):
        path = self.place.project / DRIVERS[self.host].hooks_file
        if self.host == "copilot" and not path.exists():
            path = self.place.project / DRIVERS["claude"].hooks_file
        wired = json.loads(path.read_text())["hooks"]
        title = hosts.facts(self.host).EVENT_TITLES[event]
        return wired[title][-1]["hooks"][0]["command"]

    def payload(self, **fields):
        whereabouts = {"session_id": self.id, "transcript_path": str(self.log.path), "cwd": str(self.cwd)}
        return json.dumps(self.log.payload() | whereabouts | fields)

    def fire(self, event, **fields):
        """Return the hook's reply. Fail if it crashed, logged an unexpected error, or did not run to its end."""
        before = self._traces(event)
        command = self.command(event).removesuffix(SILENCER)
        if _COVERAGE:
            command = self._measurable(command)
        done = self._run(command, fields)
        if done.returncode or done.stderr:
            pytest.fail(f"The {event} hook crashed with exit code {done.returncode}: {done.stderr}")
        check_hook_errors(self.place)
        if self._traces(event) == before and not self._is_paused():
            pytest.fail(f"The {event} hook never ran. If the test means that, call fire_unchecked.")
        return reply_in(done.stdout)

    def fire_unchecked(self, event, **fields):
        """Return what the host would get from a hook that may be missing or broken."""
        return reply_in(self._run(self.command(event), fields).stdout)

    def _measurable(self, command):
        """Return the command with its launcher inlined, less the `-S` that keeps coverage out. The file stays as is."""
        script = (self.place.launchers / "harness-hook").read_text().replace(" -I -S ", " -I ")
        return command.replace(_LAUNCHER, f"sh -c {shlex.quote(script)} harness-hook")

    def _run(self, command, fields):
        payload = self.payload(**fields)
        variables = self.place.variables | self.hook_variables
        plain = re.fullmatch(rf"{re.escape(_LAUNCHER)} ([a-z -]+)", command)
        if plain and _has_original_launcher(self.place) and forked.can_fork(variables):
            return forked.hook(plain[1].split(), self.cwd, variables, payload)
        return self.place.run("sh", "-c", command, cwd=self.cwd, stdin=payload, **self.hook_variables)

    def _traces(self, event):
        """A hook that runs leaves a heartbeat, or else an error."""
        projects = [Project(str(self.place.project)), nearest_project(str(self.cwd))]
        heartbeats = [health.heartbeat(project, self.host, event) for project in projects if project]
        times = [os.stat(path).st_mtime_ns for path in heartbeats if os.path.exists(path)]
        return times, hook_errors(self.place)

    def _is_paused(self):
        return any((self.place.home / USER_FOLDER).glob("projects/*/paused"))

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
        if self.host == "copilot":
            return {"tool_name": "Write", "tool_input": {"path": str(self.cwd / path), "file_text": "FILE-CONTENTS"}}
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
        """The scratchpad as the last hook left it."""
        with opened_record(self.place) as record:
            stored = sessions.listing(record, safe_name(self.id))["scratchpad"]
        return scratchpad.render({name: stored.get(name, []) for name in scratchpad.HEADINGS})
