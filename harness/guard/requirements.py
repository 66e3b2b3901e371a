"""Rules that require: whether a command has passed on the files as they are now.

No hook runs when a command ends. So a pass holds if, by the disk's times, nothing has changed since. The next hook
notes a fingerprint of the files, by which it goes on holding when they are only touched, or changed and put back.
"""

import os
import time
from typing import Literal, NamedTuple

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
_GIT_LEAVES_FILES = ("add", "push", "tag", "fetch", "remote", "config", "ls-remote", "describe", "rev-list")


class _Run(NamedTuple):
    status: Status
    call: CallStep
    is_undisturbed: bool  # nothing that may change files ran beside it, or after it on its line


def unmet(session: Session, required: list[Rule], commands: list[Command]) -> list[tuple[Rule, Status]]:
    """Return each of these rules that is not satisfied when the line reaches the command that it guards."""
    on_line = [(rule, *place) for rule in required for place in _on_this_line(session.project, rule, commands)]
    if any(status is None for _, _, status in on_line):
        time.sleep(_WRITING_DELAY)
    found: dict[str, tuple[Rule, Status]] = {}
    for rule, root, settled in on_line:
        status = settled or _so_far(session, rule, root, WorkingTree(root))
        if status != "passed":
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
    judged = [(rule, _so_far(session, rule, root, tree)) for rule in required]
    return [(rule, status) for rule, status in judged if status != "passed"]


def told(message: str, rule: Rule, status: Status) -> str:
    """Return one of the messages about an unmet rule."""
    check = rule["require"]
    return say(f"guard.{message}", **rules.in_words(rule), check=check, why=say(f"guard.{status}", check=check))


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
    for rule in required:
        if session.has(_start_flag(rule, root)) and _so_far(session, rule, root, tree) == "passed":
            session.claim(_pass_flag(rule, tree))


def note_checks(session: Session, required: list[Rule], commands: list[Command]) -> None:
    """If the line runs a required command, note when it starts and which files there are."""
    for deed in course.deeds(commands):
        for rule in required:
            if _is_run_of(_required_words(rule), deed) and (root := _root_of(session.project, deed["folder"])):
                session.set_flag(_start_flag(rule, root), f"{clock.now()} {WorkingTree(root).names}")
                session.set_flag(rules.CHECK_FLAG, root)


def _start_flag(rule: Rule, root: str) -> str:
    return f"check-start-{fingerprint(rule['require'] + root)}"


def _pass_flag(rule: Rule, tree: WorkingTree) -> str:
    return f"check-passed-{fingerprint(rule['require'])}-{tree.contents}"


# The line at hand


def _on_this_line(project: Project, rule: Rule, commands: list[Command]) -> list[tuple[str, Status | None]]:
    """Return each guarded command's checkout, with what the line itself settles, or None if the past must tell."""
    found = []
    for at, command in enumerate(commands):
        if command_match.named_by([rule["before"]], [command]):
            root = _root_of(project, _folder_of(command)) or project.root
            found.append((root, _after_deeds(project, rule, root, course.deeds(commands, at))))
    return found


def _folder_of(command: Command) -> str:
    options = argv.split_git(command.words)[0] if command.program == "git" else []
    return argv.resolve(command.folder, options[options.index("-C") + 1]) if "-C" in options[:-1] else command.folder


def _after_deeds(project: Project, rule: Rule, root: str, deeds: list[Deed]) -> Status | None:
    for deed in reversed(deeds):
        if _is_run_in(project, root, rule, deed) and deed["decisive"]:
            return "passed"
        if _may_change_files(root, deed):
            return "changed-on-line"
    return None


def _may_change_files(root: str, deed: Deed) -> bool:
    """For where the disk cannot be asked between two commands. What is not known to leave the files may change them."""
    if any(working_tree.would_hold(root, path) for path in deed["edits"]):
        return True
    command = Command(())
    command.words = deed["words"]
    command.meant = argv.behind_runner(command.words)
    act = course.act_of(command)
    if act == "run":
        return not _leaves_files(command.meant)
    if act == "check":
        return any("fix" in word.lower().replace(":", "-").split("-") or word == "--write" for word in deed["words"])
    return act == "search" and any(word.startswith(("-exec", "-delete")) for word in deed["words"])


def _leaves_files(words: list[str]) -> bool:
    if words[0] != "git":
        return words[0] in ("mkdir", "date", "whoami") or (words[0] == "gh" and "checkout" not in words)
    arguments = argv.split_git(words)[1]
    starts_branch_here = arguments[:-1] in (["checkout", "-b"], ["switch", "-c"])
    return not arguments or arguments[0] in _GIT_LEAVES_FILES or starts_branch_here


# Earlier calls


def _so_far(session: Session, rule: Rule, root: str, tree: WorkingTree) -> Status:
    """Return the status after the session's calls. The latest run with a known outcome decides."""
    has_passed_on_these = session.has(_pass_flag(rule, tree))
    # Without this bound, a check that never ran would have all of a huge transcript read.
    earliest = "" if has_passed_on_these else clock.stamp((clock.to_seconds(tree.last_written) or 0) - _LONGEST_CHECK)
    doubt: Status | None = None
    later: list[CallStep] = []
    for step in latest_steps.newest_first(session):
        if step["kind"] != "call":
            continue
        for run in _runs_in(session.project, root, rule, step, later):
            if run.status == "passed":
                holds = has_passed_on_these or _is_untouched(tree, run, session.flag_text(_start_flag(rule, root)))
                return "passed" if holds else doubt or "changed"
            if run.status == "failed":
                return doubt or "failed"
            doubt = doubt or run.status
        if step["ended"] < earliest:
            return doubt or "changed"
        later.append(step)
    return doubt or "not-run"


def _is_untouched(tree: WorkingTree, run: _Run, start_note: str) -> bool:
    """Tell whether the files are as the run left them."""
    started, _, names = start_note.partition(" ")
    if not started or started > run.call["ended"]:  # the note is of another run
        started = run.call["ts"]
        names = ""
    since = clock.normal(run.call["ended"] if run.is_undisturbed else started)
    # A file that is gone has left its time on its folder alone.
    return tree.last_written <= since and (tree.names == names or tree.last_rearranged <= since)


def _runs_in(project: Project, root: str, rule: Rule, call: CallStep, later: list[CallStep]) -> list[_Run]:
    """Return the call's runs of the required command, the last first. `later` are the calls that began after it."""
    deeds = _deeds_of(call)
    found = []
    for at, deed in enumerate(deeds):
        if _is_run_in(project, root, rule, deed):
            beside = [each for other in later if other["ts"] < call["ended"] for each in _deeds_of(other)]
            is_disturbed = any(_may_change_files(root, other) for other in deeds[at + 1 :] + beside)
            found.append(_Run(_result_of(deed, call), call, not is_disturbed))
    return found[::-1]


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
    return "unknown" if verdicts else "passed"


# Which commands are the required one


def _root_of(project: Project, folder: str) -> str:
    """Return the project's root in the worktree that holds the folder, or "" if none does."""
    inside = f"{os.path.realpath(folder)}/"
    return max((root for root in rules.worktree_roots(project) if inside.startswith(f"{root}/")), key=len, default="")


def _required_words(rule: Rule) -> list[str]:
    commands = commands_of(rule["require"], "")
    return argv.behind_runner(commands[0].words) if commands else []


def _is_run_in(project: Project, root: str, rule: Rule, deed: Deed) -> bool:
    return _is_run_of(_required_words(rule), deed) and _root_of(project, deed["folder"]) == root


def _is_run_of(wanted: list[str], deed: Deed) -> bool:
    """Tell whether the deed runs the wanted command, and not a part or a rehearsal of it."""
    words = argv.behind_runner(deed["words"])
    if not words or not wanted or _is_rehearsal(wanted, words):
        return False
    if not checks.kind_of(wanted):
        # A lone word after another program, as in `sha256sum ./verify`, is likelier a file than a command.
        passed_on = argv.passed_on(deed["words"], apart_too=False) if len(wanted) > 1 else []
        return any(command_match.covers(course.kept_words(wanted, whole=False), each) for each in (words, *passed_on))
    run: Check = {"words": words, "folder": deed["folder"], "passed": True}
    is_named = command_match.covers(wanted, words) or _runs_its_tasks(wanted, words)
    return is_named and checks.covers(run, {**run, "words": wanted})


def _is_rehearsal(wanted: list[str], words: list[str]) -> bool:
    marks = (*_REHEARSALS, "-n") if words[0] in ("make", "just") else _REHEARSALS
    return any(word in marks and word not in wanted for word in words)


def _runs_its_tasks(wanted: list[str], words: list[str]) -> bool:
    """Tell whether a runner is given the wanted tasks in another way: `make test lint`, or `npm run test`."""
    tasks = set(checks.tasks_of(wanted))
    has_options = argv.flags(wanted) <= argv.flags(words)
    return words[0] == wanted[0] and has_options and bool(tasks) and tasks <= set(checks.tasks_of(words))
