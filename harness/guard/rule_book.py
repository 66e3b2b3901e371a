"""Adding, listing, removing and trying rules."""

import os
import shutil
from collections import Counter
from typing import TypedDict

from harness import hosts
from harness.base import HarnessError, UsageError, clock, files, globs, jsonl
from harness.base.locks import locked
from harness.base.redact import redacted_line
from harness.guard import command_match, rule_spelling, rules
from harness.guard.rules import Rule, RuleKind
from harness.project import Project, inbox, say, slots
from harness.session import Session, audit, latest_sessions
from harness.session.audit import LoggedCall
from harness.shell.line import Expansion, Reading, commands_of, edited_files
from harness.store import record as records
from harness.store import steps

_LOCK = "state/rules.lock"
_MOST_SESSIONS = 300
_MOST_EXAMPLES = 5


class PastCalls(TypedDict):
    """The calls on record that a rule would have met."""

    calls: int
    sessions_read: int
    examples: list[str]


class ListedRule(Rule):
    fired: int


class HooksOff(TypedDict):
    """A host that runs no hook in the project, because of a setting that harness cannot override."""

    host: str
    file: str
    setting: str


def make(kind: RuleKind, subject: str, because: str, *, warn: bool, rule_id: str = "") -> Rule:
    """Return a new ban with its texts redacted, without storing it."""
    if not subject.strip() or not because.strip():
        raise UsageError(f"A rule needs a {kind} and a reason, and neither may be empty.")
    rule = _without_subject(because, warn, rule_id)
    rule[kind] = rule_spelling.command(subject) if kind == "command" else rule_spelling.storable(subject)
    return rule


def make_requirement(before: str, require: str, because: str, *, warn: bool, rule_id: str = "") -> Rule:
    """Return a new rule that `require` must have passed before a command, or before `rules.STOP`. It is not stored."""
    if not before.strip() or not require.strip() or not because.strip():
        raise UsageError("Such a rule needs --before, --require and a reason, and none may be empty.")
    rule = _without_subject(because, warn, rule_id)
    rule["before"] = rule_spelling.before(before)
    rule["require"] = rule_spelling.required_command(require, rule["before"])
    return rule


def _without_subject(because: str, warn: bool, rule_id: str) -> Rule:
    rule_id = rule_id or f"R-{os.urandom(3).hex()}"
    return {"id": rule_id, "because": redacted_line(because, 500), "warn": warn, "ts": clock.now()}


def line_of(rule: Rule) -> str:
    """Return the rule's line in the file. People read that, so the id and the subject come first."""
    first = ("id", rules.subject_of(rule)[0], "require")
    return files.encode({key: rule.get(key) for key in (*first, *rule) if key in rule}).decode()


def removal_line_of(rule: Rule) -> str:
    """Return the line that takes the rule out of force. Its own stays: deleted, it would come back in a union merge."""
    return files.encode({"id": rule["id"], "removed": clock.now(), "added": rule["ts"]}).decode()


def find(text: str, rule_id: str) -> Rule | None:
    """Return the rule with this id, if a rules file with this text has it in force."""
    return next((rule for rule in rules.in_force(jsonl.rows_in(text)) if rule["id"] == rule_id), None)


def add(project: Project, rule: Rule) -> None:
    inbox.add_team_lines(project, "rules", line_of(rule))


def remove(project: Project, rule_id: str) -> None:
    path = project.in_force(rules.FILE)
    with locked(project.committed(_LOCK)):
        of_clone = (each for each in rules.load(project) if not each.get("global"))
        rule = find(files.read_text(path), rule_id) or next((each for each in of_clone if each["id"] == rule_id), None)
        if not rule and find(files.read_text(rules.users_file()), rule_id):
            raise HarnessError(f"{rule_id} holds in all your projects. `harness rule remove --global ID` removes it.")
        if not rule:
            raise HarnessError(f"No rule has the id {rule_id}. `harness rule list` shows them.")
        files.append(path, removal_line_of(rule).encode(), files.SHARED)


def without(text: bytes, rule_id: str) -> bytes:
    """Return the file's text without the rule's lines, as if it was never added. Every other byte stays."""
    lines = text.splitlines(keepends=True)
    return b"".join(line for line in lines if (jsonl.parse(line) or {}).get("id") != rule_id)


def listing(project: Project) -> list[ListedRule]:
    fired = steps.hits(records.of(project))
    return [{**rule, "fired": len(fired.get(rule["id"], []))} for rule in rules.load(project)]


def holding(project: Project) -> list[Rule]:
    """Return the rules that a hook would apply now."""
    if project.paused:
        return []
    return rules.load(project, only_global=not slots.wants(slots.current(project), "rules"))


def reasons_for_being_off(project: Project, place: Project | None = None) -> list[str]:
    """`place` is where the rules are to hold, if they are the person's own."""
    reasons = hooks_off_in_words(hooks_off(place or project))
    if project.paused:
        reasons.append(say("guard.paused"))
    elif not project.is_users_store and not slots.wants(slots.current(project), "rules"):
        reasons.append(say("guard.disabled"))
    return reasons


def hosts_in_use(project: Project) -> list[str]:
    """Return the wired hosts, and the installed ones that run the hooks of one of them."""
    wired = slots.current(project)["hosts"]
    return [host for host in hosts.reached_by(wired) if host in wired or shutil.which(hosts.facts(host).EXECUTABLE)]


def hooks_off(project: Project) -> list[HooksOff]:
    return [
        {"host": host, "file": path, "setting": setting}
        for host in hosts_in_use(project)
        for path, setting in hosts.program(host).switches_off(project).items()
    ]


def hooks_off_in_words(found: list[HooksOff]) -> list[str]:
    return [say("guard.hooks-off", **off | {"host": hosts.facts(off["host"]).TITLE}) for off in found]


# Trying rules without a hook


def met_by_line(project: Project, line: str, folder: str) -> tuple[list[Rule], bool]:
    """Return the rules that meet a shell line, and whether it could be read whole."""
    reading = Reading(line, folder)
    expansion = Expansion(reading.commands)
    met = rules.met_by(project, rules.load(project), "", reading.commands, expansion.paths)
    return met, reading.is_whole and not expansion.unfinished


def past_calls(project: Project, rule: Rule) -> PastCalls:
    """Return how often the rule would have met a call of the latest sessions, with the commonest of those calls."""
    sessions = latest_sessions(project, _MOST_SESSIONS)[::-1]
    met = Counter(example for session in sessions for example in _calls_met(session, rule))
    examples = [example for example, _ in met.most_common(_MOST_EXAMPLES)]
    return {"calls": met.total(), "sessions_read": len(sessions), "examples": examples}


def _calls_met(session: Session, rule: Rule) -> list[str]:
    """Return, in one line each, the session's calls that the rule meets."""
    kind, subject = rules.subject_of(rule)
    words = command_match.words_of(subject)
    if kind != "path" and not (words and steps.mentions(session.record, session.id, command_match.program_of(words))):
        return []  # its log is not worth parsing
    found = []
    for call in (step for step in audit.steps(session) if step["kind"] == "call"):
        is_shell = call["shell"] or any(call["tool"] == hosts.facts(host).SHELL_TOOL for host in hosts.NAMES)
        if kind == "path":
            paths = map(session.relative, _edits_of(session, call, is_shell=is_shell))
            if met := [path for path in paths if globs.matches(subject, path)]:
                found.append(call["summary"] if is_shell else f"{call['tool']} {met[0]}")
        elif is_shell and _runs(subject, call):
            found.append(call["summary"])
    return found


def _edits_of(session: Session, call: LoggedCall, *, is_shell: bool) -> list[str]:
    """Return what the call changed. Of one that only a hook saw, there is just the summary."""
    if call["chars"] is not None:
        return call["edits"]
    if is_shell:
        commands = commands_of(call["summary"], session.project.root)
        return [path for command in commands for path in edited_files(command)]
    is_edit = any(call["tool"] in hosts.payloads(host).EDIT_TOOLS for host in hosts.NAMES)
    return call["summary"].split() if is_edit else []


def _runs(text: str, call: LoggedCall) -> bool:
    """Tell whether the call ran such a command. Its summary may be cut, and its runs leave lookups out."""
    wanted = command_match.words_of(text)
    if command_match.program_of(wanted) not in f"{call['summary']} {call['runs']}":
        return False
    runs = [spelling for words in call["runs"] if words for spelling in command_match.spellings(words)]
    has_run = any(command_match.covers(wanted, words) for words in runs)
    return has_run or bool(command_match.named_by([text], commands_of(call["summary"], "")))
