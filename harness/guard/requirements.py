"""Rules that require: whether a command has passed since the last edit."""

import os
import time

from harness.base.shapes import CallStep, Check, Deed
from harness.guard import command_match, rules
from harness.guard.shapes import Rule, Standing
from harness.project.messages import say
from harness.project.paths import Project
from harness.session import latest_steps
from harness.session.folder import Session
from harness.shell import argv, check_kinds, checks, course
from harness.shell.line import commands_of
from harness.shell.syntax import Command

_WRITING_DELAY = 0.25  # a host may write a call's result down after the next call has begun
_REHEARSALS = ("--dry-run", "--just-print", "--version", "--collect-only", "--list", "--listTests", "--no-run")
_NO_PART_OF_THE_WORK = (".git/", ".harness/")


def unmet(session: Session, required: list[Rule], commands: list[Command]) -> list[tuple[Rule, Standing]]:
    """Return each of these rules that is not satisfied when the line reaches the command that it guards."""
    on_line = [(rule, _on_this_line(session.project, rule, commands)) for rule in required]
    if any(standing is None for _, standing in on_line):
        time.sleep(_WRITING_DELAY)
    judged = [(rule, standing or _so_far(session, rule)) for rule, standing in on_line]
    return [(rule, standing) for rule, standing in judged if standing != "passed"]


def unmet_at_stop(session: Session, required: list[Rule]) -> list[tuple[Rule, Standing]]:
    """Return the rules that are not satisfied, if this turn changed files. Each edit is asked about once."""
    edit = _last_edit_of_turn(session)
    if not edit or not session.claim(f"required-{edit['id']}"):
        return []
    judged = [(rule, _so_far(session, rule)) for rule in required]
    return [(rule, standing) for rule, standing in judged if standing != "passed"]


def told(message: str, rule: Rule, standing: Standing) -> str:
    """Return one of the messages about an unmet rule."""
    check = rule["require"]
    return say(f"guard.{message}", **rules.in_words(rule), check=check, why=say(f"guard.{standing}", check=check))


def _on_this_line(project: Project, rule: Rule, commands: list[Command]) -> Standing | None:
    """Return what the line itself settles for every command that the rule guards, or None if the past must tell."""
    wanted = _required_words(rule)
    guarded = [at for at, command in enumerate(commands) if command_match.named_by([rule["before"]], [command])]
    standings = [_after_deeds(project, wanted, course.deeds(commands, at)) for at in guarded]
    if "edited-on-line" in standings:
        return "edited-on-line"
    return None if None in standings else "passed"


def _after_deeds(project: Project, wanted: list[str], deeds: list[Deed]) -> Standing | None:
    for deed in reversed(deeds):
        if _is_run_of(project, wanted, deed):
            if deed["decisive"]:
                return "passed"
        elif _changes_the_work(project, deed["edits"]):
            return "edited-on-line"
    return None


def _so_far(session: Session, rule: Rule) -> Standing:
    """Return the standing after the session's calls: the latest edit, or run with a known outcome, decides."""
    wanted = _required_words(rule)
    is_in_doubt = False
    for step in latest_steps.newest_first(session):
        if step["kind"] != "call":
            continue
        for standing in _standings_in(session.project, wanted, step):
            if standing in ("passed", "failed"):
                return standing
            if standing == "edited":
                return "unclear" if is_in_doubt else standing
            is_in_doubt = True
    return "unclear" if is_in_doubt else "not-run"


def _standings_in(project: Project, wanted: list[str], call: CallStep) -> list[Standing]:
    """Return what each edit and each run of the wanted command in a call amounts to, the last first."""
    found: list[Standing] = []
    for deed in reversed(_deeds_of(call)):
        if _is_run_of(project, wanted, deed):
            found.append(_result_of(deed, call))
        elif _changes_the_work(project, deed["edits"]):
            found.append("edited")
    return found


def _deeds_of(call: CallStep) -> list[Deed]:
    if call["outcome"] in ("denied", "refused"):
        return []
    if call["shell"]:
        return call["deeds"]
    if call["outcome"] in ("failed", "not_found"):
        return []
    return [{"words": [], "folder": "", "edits": call["edits"], "decisive": True}]


def _result_of(deed: Deed, call: CallStep) -> Standing:
    verdicts = [check["passed"] for check in call["checks"] if check["words"] == deed["words"]]
    if verdicts and verdicts[-1] is not None:
        return "passed" if verdicts[-1] else "failed"
    if not deed["decisive"] or call["outcome"] is None:
        return "unclear"
    return "passed" if call["outcome"] == "ok" or call["failing"] else "failed"


def _last_edit_of_turn(session: Session) -> CallStep | None:
    for step in latest_steps.newest_first(session):
        if step["kind"] == "call":
            if any(_changes_the_work(session.project, deed["edits"]) for deed in _deeds_of(step)):
                return step
        elif step["origin"] in ("typed", "command"):
            break
    return None


def _required_words(rule: Rule) -> list[str]:
    commands = commands_of(rule["require"], "")
    return argv.behind_runner(commands[0].words) if commands else []


def _is_run_of(project: Project, wanted: list[str], deed: Deed) -> bool:
    """Tell whether the deed runs the wanted command in this project, and not a part or a rehearsal of it."""
    words = argv.behind_runner(deed["words"])
    if not words or not wanted or _is_rehearsal(wanted, words) or _within(project, deed["folder"]) is None:
        return False
    if not check_kinds.kind_of(wanted):
        return command_match.covers(course.kept_words(wanted, whole=False), words)
    run: Check = {"words": words, "folder": deed["folder"], "passed": True}
    is_named = command_match.covers(wanted, words) or _runs_its_tasks(wanted, words)
    return is_named and checks.covers(run, {**run, "words": wanted})


def _is_rehearsal(wanted: list[str], words: list[str]) -> bool:
    marks = (*_REHEARSALS, "-n") if words[0] in ("make", "just") else _REHEARSALS
    return any(word in marks and word not in wanted for word in words)


def _runs_its_tasks(wanted: list[str], words: list[str]) -> bool:
    """Tell whether a runner is given the wanted tasks in another way: `make test lint`, or `npm run test`."""
    tasks = set(check_kinds.tasks_of(wanted))
    has_options = argv.flags(wanted) <= argv.flags(words)
    return words[0] == wanted[0] and has_options and bool(tasks) and tasks <= set(check_kinds.tasks_of(words))


def _changes_the_work(project: Project, paths: list[str]) -> bool:
    inside = (_within(project, path) for path in paths)
    return any(path is not None and not path.startswith(_NO_PART_OF_THE_WORK) for path in inside)


def _within(project: Project, path: str) -> str | None:
    """Return the path from the project's root, or None for one outside it."""
    if os.path.realpath(path) in (project.root, project.main):
        return ""
    relative = project.relative(path)
    return None if os.path.isabs(relative) else relative
