"""Rules that require: whether a command has passed on the files as they are now.

No hook runs when a command ends. So a pass holds if, by the disk's times, nothing has changed since. The next hook
notes a fingerprint of the files, by which it goes on holding when they are only touched, or changed and put back.
"""

import glob
import os
import time
from typing import Literal

from harness.base import clock, fingerprint
from harness.base.steps import NOT_RUN, CallStep, Check, Deed
from harness.guard import command_match, rules, working_tree
from harness.guard.rules import Rule
from harness.guard.working_tree import WorkingTree
from harness.project import Project, say
from harness.session import Session, latest_steps
from harness.shell import Command, argv, checks, course
from harness.shell.line import commands_of

Status = Literal["passed", "failed", "unknown", "running", "changed", "changed-on-line", "not-run", "unreadable"]
"""Of a required command. Each but the first names a message."""

_WRITING_DELAY = 0.25  # a host may write a call's result down after the next call has begun
_LONGEST_CHECK = 3600  # seconds
_REHEARSALS = ("--dry-run", "--just-print", "--version", "--collect-only", "--list", "--listTests", "--no-run")
_TASK_FILES = {"make": "*[Mm]akefile", "just": "*[Jj]ustfile", "task": "Taskfile.y*ml", "mise": "*mise.toml"}
_MANIFESTS = (
    "package.json deno.json* py*.toml setup.py requirements.txt go.mod Cargo.toml pom.xml *.gradle* *.sbt *.sln* "
    "*.*proj Package.swift Gemfile composer.json mix.exs pubspec.yaml CMakeLists.txt build.zig"
)
_GIT_LEAVES_FILES = ("add", "push", "tag", "fetch", "remote", "config", "ls-remote", "describe", "rev-list")


def unmet(session: Session, required: list[Rule], commands: list[Command]) -> list[tuple[Rule, Status]]:
    """Return each of these rules that is not satisfied when the line reaches the command that it guards."""
    on_line = []
    for rule in required:
        for at, command in enumerate(commands):
            if command_match.named_by([rule["before"]], [command]):
                folder = argv.git_folder(command.folder, command.words)
                demand = _Demand(session, rule, _root_of(session.project, folder) or session.project.root)
                if command.meant[:1] not in (["git"], ["gh"], ["glab"]):  # these act on the whole repository
                    demand.package = os.path.realpath(folder)
                on_line.append((rule, demand, demand.settled_by(course.deeds(commands, at))))
    if any(settled is None for _, _, settled in on_line):
        time.sleep(_WRITING_DELAY)
    found: dict[str, tuple[Rule, Status]] = {}
    for rule, demand, settled in on_line:
        if (status := settled or demand.so_far(WorkingTree(demand.root))) != "passed":
            found.setdefault(rule["id"], (rule, status))
    return list(found.values())


def unmet_at_stop(session: Session, required: list[Rule]) -> list[tuple[Rule, Status]]:
    """Return the rules that are not satisfied, if this turn changed files. A turn is asked once."""
    root = session.project.root
    turn, _, before = session.flag_text(rules.turn_flag(root)).partition(" ")
    if not before or turn != session.turn["ts"]:
        return []
    session.release(rules.turn_flag(root))
    tree = WorkingTree(root)
    if tree.contents == before:
        return []
    judged = [(rule, _Demand(session, rule, root).so_far(tree)) for rule in required]
    return [(rule, status) for rule, status in judged if status != "passed"]


def told(rule: Rule, status: Status) -> str:
    """Return the message about an unmet rule."""
    warning, demand = ("stop-warn", "stop-ask") if rule["before"] == rules.STOP else ("require-warn", "require-deny")
    check = rule["require"]
    return rules.told(warning if rule["warn"] else demand, rule, check=check, why=say(f"guard.{status}", check=check))


# What is noted of the files, before a call can change them


def note_turn_start(session: Session) -> None:
    root = session.project.root
    # First a mark that no tree has: one that takes too long to read counts as changed, and is not read at every call.
    session.set_flag(rules.turn_flag(root), f"{session.turn['ts']} unread")
    session.set_flag(rules.turn_flag(root), f"{session.turn['ts']} {WorkingTree(root).contents}")


def note_passes(session: Session, required: list[Rule]) -> None:
    """Note the files on which the checks of the last call have passed."""
    root = session.flag_text(rules.CHECK_FLAG)
    session.release(rules.CHECK_FLAG)
    if not os.path.isdir(root):
        return
    time.sleep(_WRITING_DELAY)
    tree = WorkingTree(root)
    for demand in (_Demand(session, rule, root) for rule in required):
        if session.has(demand.start_flag) and demand.so_far(tree) == "passed":
            session.claim(demand.pass_flag + tree.contents)


def note_checks(session: Session, required: list[Rule], commands: list[Command]) -> None:
    """If the line runs a required command, note when it starts and which files there are."""
    for deed in course.deeds(commands):
        folder = os.path.realpath(deed["folder"])
        for rule in required:
            if _is_run_of(rule["require"], deed, folder) and (root := _root_of(session.project, folder)):
                session.set_flag(_Demand(session, rule, root).start_flag, f"{clock.now()} {WorkingTree(root).names}")
                session.set_flag(rules.CHECK_FLAG, root)


class _Demand:
    """What a rule requires of a session in one checkout."""

    def __init__(self, session: Session, rule: Rule, root: str) -> None:
        self._session = session
        self._check = rule["require"]
        self.root = root
        self.package = root  # where the guarded command works. A run there is enough for it
        self.start_flag = f"check-start-{fingerprint(self._check + root)}"
        self.pass_flag = f"check-passed-{fingerprint(self._check)}-"  # the fingerprint of the files follows

    def _is_run(self, deed: Deed) -> bool:
        top = self.package if os.path.realpath(deed["folder"]) == self.package else self.root
        return _is_run_of(self._check, deed, top) and _root_of(self._session.project, deed["folder"]) == self.root

    def settled_by(self, deeds: list[Deed]) -> Status | None:
        """Return what the line's earlier deeds settle, or None if the past must tell."""
        for deed in reversed(deeds):
            if self._is_run(deed) and deed["decisive"]:
                return "passed"
            if _may_change_files(self.root, deed):
                return "changed-on-line"
        return None

    def so_far(self, tree: WorkingTree) -> Status:
        """Return the status after the session's calls. The latest run with a known outcome decides."""
        has_passed = self._session.has(self.pass_flag + tree.contents)
        # Without this bound, a check that never ran would have all of a huge transcript read.
        earliest = "" if has_passed else clock.stamp((clock.to_seconds(tree.last_written) or 0) - _LONGEST_CHECK)
        doubt: Status | None = None
        later: list[CallStep] = []
        for call in (step for step in latest_steps.newest_first(self._session) if step["kind"] == "call"):
            deeds = _deeds_of(call)
            for at in [at for at in reversed(range(len(deeds))) if self._is_run(deeds[at])]:
                status = _result_of(deeds[at], call)
                if status == "passed":
                    beside = [deed for other in later if other["ts"] < call["ended"] for deed in _deeds_of(other)]
                    holds = has_passed or self._is_untouched(tree, call, deeds[at + 1 :] + beside)
                    return "passed" if holds else doubt or "changed"
                if status == "failed":
                    return doubt or "failed"
                doubt = doubt or status
            if call["ended"] < earliest:
                return doubt or "changed"
            later.append(call)
        return doubt or "not-run"

    def _is_untouched(self, tree: WorkingTree, run: CallStep, others: list[Deed]) -> bool:
        """Tell whether the files are as a run left them. The `others` ran beside it, or after it on its line."""
        started, _, names = self._session.flag_text(self.start_flag).partition(" ")
        if not started or started > run["ended"]:  # the note is of another run
            started = run["ts"]
            names = ""
        since = clock.normal(started if any(_may_change_files(self.root, deed) for deed in others) else run["ended"])
        # A file that is gone has left its time on its folder alone.
        return tree.last_written <= since and (tree.names == names or tree.last_rearranged <= since)


def _root_of(project: Project, folder: str) -> str:
    """Return the project's root in the worktree that holds the folder, or "" if none does."""
    inside = f"{os.path.realpath(folder)}/"
    return max((root for root in project.worktree_roots() if inside.startswith(f"{root}/")), key=len, default="")


def _deeds_of(call: CallStep) -> list[Deed]:
    if call["outcome"] in NOT_RUN:
        return []
    return call["deeds"] if call["shell"] else [{"words": [], "folder": "", "edits": call["edits"], "decisive": True}]


def _result_of(deed: Deed, call: CallStep) -> Status:
    if call["outcome"] is None:
        return "running"
    verdicts = [check["passed"] for check in call["checks"] if check["words"] == deed["words"]]
    if verdicts and verdicts[-1] is not None:
        return "passed" if verdicts[-1] else "failed"
    if not deed["decisive"]:
        return "unknown"
    if call["outcome"] in ("failed", "not_found") and not call["failing"]:
        return "failed"
    # The line's exit code was 0. A check that has no verdict even so ran where the host did not tell that code.
    return "unknown" if verdicts and not checks.ignores_failures(deed["words"]) else "passed"


def _may_change_files(root: str, deed: Deed) -> bool:
    """For where the disk cannot be asked between two commands. What is not known to leave the files may change them."""
    if any(working_tree.would_hold(root, path) for path in deed["edits"]):
        return True
    command = Command(())
    command.words = deed["words"]
    command.meant = words = argv.behind_runner(deed["words"])
    act = course.act_of(command)
    if act == "run" and words[0] == "git":
        arguments = argv.split_git(words)[1]
        starts_branch_here = arguments[:-1] in (["checkout", "-b"], ["switch", "-c"])
        return bool(arguments) and arguments[0] not in _GIT_LEAVES_FILES and not starts_branch_here
    if act == "run":
        return "checkout" in words if words[0] == "gh" else words[0] not in ("mkdir", "date", "whoami")
    if act == "check":
        return any("fix" in word.lower().replace(":", "-").split("-") or word == "--write" for word in deed["words"])
    return act == "search" and any(word.startswith(("-exec", "-delete")) for word in deed["words"])


def _is_run_of(check: str, deed: Deed, top: str) -> bool:
    """Tell whether the deed runs what is required of the folder `top`, and not a part or a rehearsal of it."""
    wanted = next((command.meant for command in commands_of(check, "")), [])
    words = argv.behind_runner(deed["words"])
    if not words or not wanted or _evasions(words) - _evasions(wanted):
        return False
    if not checks.kind_of(wanted):
        # A lone word after another program, as in `sha256sum ./verify`, is likelier a file than a command.
        passed_on = argv.passed_on(deed["words"], apart_too=False) if len(wanted) > 1 else []
        return any(command_match.covers(course.kept_words(wanted, whole=False), each) for each in (words, *passed_on))
    # A runner may be given the wanted tasks in another way: `make test lint`, or `npm run test`.
    tasks = set(checks.tasks_of(wanted))
    runs_its_tasks = words[0] == wanted[0] and bool(tasks) and tasks <= set(checks.tasks_of(words))
    is_named = command_match.covers(wanted, words) or (runs_its_tasks and argv.flags(wanted) <= argv.flags(words))
    run: Check = {"words": words, "folder": os.path.realpath(deed["folder"]), "passed": True}
    return is_named and checks.covers(run, {**run, "words": wanted, "folder": _home_of(wanted[0], run["folder"], top)})


def _evasions(words: list[str]) -> set[str]:
    """Return the options by which a command does nothing, cannot fail, or reads its tasks from another file."""
    found = set(words).intersection(_REHEARSALS) | checks.make_switches(words).intersection("nqtf")
    if words[0] in _TASK_FILES:
        found |= argv.flags(words) & {"-n", "--touch", "--question", "--recon", "--file", "--makefile", "--justfile"}
    return found | {"lenient"} if checks.ignores_failures(words) else found


def _home_of(program: str, folder: str, top: str) -> str:
    """Return the folder itself if a run there takes in all that the program could check under `top`, or else `top`."""
    way_up = [folder]
    while way_up[-1].startswith(f"{top}/"):
        way_up.append(os.path.dirname(way_up[-1]))
    manifests = [program, *_TASK_FILES.get(program, _MANIFESTS).split()]  # a script is its own
    holders = [[each for each in way_up if glob.glob(name, root_dir=each)] for name in manifests]
    # A runner looks upwards for its tasks, whereas any other tool checks only what is below it.
    finds_the_only_one = program in argv.TASK_RUNNERS and max(map(len, holders)) == 1
    return folder if finds_the_only_one or [folder] in holders or not any(holders) else top
