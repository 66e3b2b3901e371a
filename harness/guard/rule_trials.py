"""Trying rules without a hook: on one command, or on the calls in the audit logs."""

from collections import Counter

from harness import hosts
from harness.base import globs
from harness.guard import command_match, rules
from harness.guard.shapes import PastCalls, Rule
from harness.project.paths import Project
from harness.session import audit
from harness.session.audit import LoggedCall
from harness.session.folder import Session, latest_sessions
from harness.shell.line import Expansion, Reading, commands_of, edited_files
from harness.store import steps

_MOST_SESSIONS = 300
_MOST_EXAMPLES = 5


def on_line(project: Project, line: str, folder: str) -> tuple[list[Rule], bool]:
    """Return the rules that meet a shell line, and whether it could be read whole."""
    reading = Reading(line, folder)
    expansion = Expansion(reading.commands)
    met = rules.met_by(project, rules.load(project), "", reading.commands, expansion.paths)
    return met, reading.is_whole and not expansion.unfinished


def on_past_calls(project: Project, rule: Rule) -> PastCalls:
    """Return how often the rule would have met a call of the latest sessions, with the commonest of those calls."""
    sessions = latest_sessions(project, _MOST_SESSIONS)[::-1]
    met: Counter[str] = Counter()
    for session in sessions:
        if _may_have_met(session, rule):
            met.update(filter(None, (_as_example(session, rule, call) for call in _calls_of(session))))
    examples = [example for example, _ in met.most_common(_MOST_EXAMPLES)]
    return {"calls": met.total(), "sessions_read": len(sessions), "examples": examples}


def _may_have_met(session: Session, rule: Rule) -> bool:
    """Tell cheaply whether a session's log is worth parsing."""
    kind, subject = rules.subject_of(rule)
    if kind not in ("command", "before"):
        return True
    words = command_match.words_of(subject)
    return bool(words) and steps.mentions(session.record, session.id, command_match.program_of(words))


def _calls_of(session: Session) -> list[LoggedCall]:
    return [step for step in audit.steps(session) if step["kind"] == "call"]


def _as_example(session: Session, rule: Rule, call: LoggedCall) -> str:
    """Return the call in one line if the rule meets it, or else ""."""
    is_shell = call["shell"] or any(call["tool"] == hosts.facts(host).SHELL_TOOL for host in hosts.NAMES)
    if "path" in rule:
        paths = [session.relative(path) for path in _edits_of(session, call, is_shell=is_shell)]
        met = [path for path in paths if globs.matches(rule["path"], path)]
        if met and not is_shell:
            return f"{call['tool']} {met[0]}"
        return call["summary"] if met else ""
    return call["summary"] if is_shell and _runs(rules.subject_of(rule)[1], call) else ""


def _edits_of(session: Session, call: LoggedCall, *, is_shell: bool) -> list[str]:
    """Return what the call changed. Of one that only a hook saw, there is just the summary."""
    if call["chars"] is not None:
        return call["edits"]
    if is_shell:
        return [
            path for command in commands_of(call["summary"], session.project.root) for path in edited_files(command)
        ]
    is_edit = any(call["tool"] in hosts.payloads(host).EDIT_TOOLS for host in hosts.NAMES)
    return call["summary"].split() if is_edit else []


def _runs(text: str, call: LoggedCall) -> bool:
    """Tell whether the call ran such a command. Its summary may be cut, and its runs leave lookups out."""
    wanted = command_match.words_of(text)
    if command_match.program_of(wanted) not in f"{call['summary']} {call['runs']}":
        return False
    runs = [spelling for words in call["runs"] if words for spelling in command_match.spellings(words)]
    if any(command_match.covers(wanted, words) for words in runs):
        return True
    return bool(command_match.named_by([text], commands_of(call["summary"], "")))
