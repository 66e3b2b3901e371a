"""Whether harness works here, by the hosts' own word and by what the hooks have left behind."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import hosts
from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError
from harness.base.locks import locked
from harness.base.shapes import Json
from harness.guard import commit_check, rules, scripts
from harness.hosts.events import EVENTS
from harness.hosts.setup import Acceptance, run_host
from harness.hosts.wire import EVENT_TITLES
from harness.install import installing
from harness.memory import places
from harness.project import git, health, slot_block, slots
from harness.project.paths import Project, user_path
from harness.project.shapes import Slots

Finding = tuple[str, str]  # what is wrong, and its fix
_INIT = "Run `harness init`."
_LAUNCHERS = ("harness", "harness-hook")
_RECENT_SECONDS = clock.DAY
# Any turn fires these. The others may rightly never have had cause.
_EVERY_TURN = ("session-start", "user-prompt-submit", "stop")


def examine(project: Project) -> Json:
    problems = list(_storage(project))
    try:
        settings = slot_block.defaults() | slot_block.read(project.in_force("constitution.md"))
        problems += _rendered_files(project)
    except HarnessError as error:
        settings = slots.current(project) if project.installed else slot_block.defaults()
        problems.append((str(error), "Correct it, then run `harness init`."))
    problems += [*_launchers(), *_guards(project, settings), *_stored_files(project)]
    notes: list[Finding] = []
    reports = {host: _host(project, host, settings) for host in settings["hosts"]}
    for host, report in reports.items():
        title = hosts.facts(host).TITLE
        problems += [(f"{title}: {what}", fix) for what, fix in report.pop("problems")]
        if not report["installed"]:
            missing = notes if any(each["installed"] for each in reports.values()) else problems
            missing.append((f"{title}: `{host}` is not on PATH.", "Install it, or take it out of the slot `hosts`."))
    if project.paused:
        problems.append(("Every hook is paused.", "Run `harness resume`."))
    errors = _recent_errors(project)
    for row in errors:
        finding = (
            f"Hook error at {row['ts'][:19]}Z ({row['where']}): {row['cause']}",
            "Remove the cause, then run `harness doctor --clear`.",
        )
        (notes if row.get("harmless") else problems).append(finding)
    return {
        "ok": not problems,
        "project": project.root,
        "hosts": reports,
        "errors": errors,
        "problems": [{"what": what, "fix": fix} for what, fix in problems],
        "notes": [{"what": what, "fix": fix} for what, fix in notes],
    }


def clear_errors(project: Project) -> None:
    files.remove(health.error_log(project))
    files.remove(health.error_log(None))


def _recent_errors(project: Project) -> list[Json]:
    rows = jsonl.read(health.error_log(None)) + jsonl.read(health.error_log(project))
    since = clock.ago(_RECENT_SECONDS)
    return list({row["cause"]: row for row in rows if row.get("ts", "") > since}.values())[-10:]


def _host(project: Project, host: str, settings: Slots) -> Json:
    executable, version, verdict = shutil.which(host), None, Acceptance()
    if executable:
        try:
            version = run_host([executable, "--version"], project.root, timeout=30).strip()
            verdict = hosts.program(host).acceptance(executable, project)
        except (HarnessError, OSError) as error:
            verdict.problems.append((str(error), f"Start `{host}` here by hand, and correct what it reports."))
    hooks, delivered = {}, None
    for event in EVENTS:
        if event != "post-tool-use" or settings["format_on_edit"]:
            beat = files.read_json(health.heartbeat(project, host, event))
            hooks[event] = {"trusted": verdict.trusted.get(event), "last_fired": beat.get("ts"), "ms": beat.get("ms")}
            delivered = beat.get("delivered", delivered)
    accepted = not verdict.problems if executable else None
    silent = [EVENT_TITLES[event] for event in _EVERY_TURN if not hooks[event]["last_fired"]]
    if accepted and silent:
        fix = f"Send `{host}` one prompt here, then run doctor again. If that stays so, try `harness test-bed`."
        verdict.problems.append((f"Never fired: {', '.join(silent)}.", fix))
    report = {"installed": bool(executable), "version": version, "accepts": accepted, "hooks": hooks}
    return report | {"delivered": delivered, "problems": verdict.problems}


def _storage(project: Project) -> Iterator[Finding]:
    if not project.installed:
        yield (
            ".harness/ is missing, so every hook does nothing.",
            "Restore it from git or a backup, and run `harness init`.",
        )
        return
    try:
        files.replace(probe := project.personal("state/.probe"), bytes(8192), durable=True)
        files.remove(probe)
        if os.path.exists(places.lock_file(project)):
            with locked(places.lock_file(project), patience=2):
                pass
    except OSError as error:
        yield f".harness/ cannot be written to: {error.strerror}.", "Free some space, or make the folder writable."
    except HarnessError as error:
        yield str(error), "Nothing is saved until that is so."


def _rendered_files(project: Project) -> Iterator[Finding]:
    plan, _ = installing.plan_project(project, {}, local=False, trial=None)
    # The git hook has a finding of its own.
    behind = [
        path for path, _ in plan.changed() if not path.endswith(("/pre-commit", "installed.json", ".before-harness"))
    ]
    if behind:
        yield f"Behind the constitution: {_some(behind)}.", _INIT


def _launchers() -> Iterator[Finding]:
    for name in _LAUNCHERS:
        if not os.access(user_path(f"bin/{name}"), os.X_OK):
            yield f"The launcher {user_path(f'bin/{name}')} is missing, so no hook runs.", _INIT
            return
    starts = {
        files.read_text(user_path(f"bin/{name}")).partition("\npython=")[2].partition("then")[0] for name in _LAUNCHERS
    }
    if len(starts) > 1:
        yield "The two launchers start different environments.", _INIT
    done = subprocess.run(
        [user_path("bin/harness"), "--version"], capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        yield f"The launcher points nowhere: {done.stderr.strip().rpartition(chr(10))[2]}", _INIT


def _guards(project: Project, settings: Slots) -> Iterator[Finding]:
    if project.top and "gate" not in settings["disable"] and not commit_check.is_hooked(project):
        yield (
            "Git's pre-commit hook does not run the commit gate.",
            "Run `harness init`, which adds it or prints the line to add.",
        )
    for name in (*scripts.CHECKS, scripts.FORMAT):
        if remark := scripts.remark(project, name):
            yield remark.removeprefix("[harness] ").partition(" Read it")[0], "Read it, then run `harness init`."
    personal = [f".harness/{folder}" for folder in files.PERSONAL_FOLDERS]
    if tracked := git.paths(project.root, "ls-files", "--", *personal, ":(glob).*/settings.local.json"):
        yield f"Git tracks personal files: {_some(tracked)}.", "Untrack them with `git rm --cached FILE`."


def _stored_files(project: Project) -> Iterator[Finding]:
    paths = {path for base in (project.root, project.main) for path in Path(base, ".harness").rglob("*.json*")}
    for path in sorted(paths):
        shown = project.relative(str(path))
        if not path.is_file() or not os.access(path, os.R_OK):
            continue
        if path.suffix == ".jsonl":
            is_rules = shown == rules.FILE
            bad = [
                str(number)
                for number, row in jsonl.numbered(str(path))
                if row is None or (is_rules and not rules.is_rule(row))
            ]
            if bad:
                yield (
                    f"{shown}: lines that do not parse: {_some(bad)}.",
                    "Mend or delete them. Each line is one JSON object, in UTF-8.",
                )
        elif path.suffix == ".json" and path.name != "installed.json" and jsonl.parse(path.read_bytes()) is None:
            yield f"{shown} is corrupt.", "Delete it. A session's state is rebuilt from its transcript."


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
