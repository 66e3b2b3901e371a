"""What the hooks ask of the guards. Each guard is imported only for a call that it may concern."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from harness import hosts
from harness.base import files, fingerprint
from harness.guard import rules
from harness.guard.rules import Rule
from harness.hosts.events import Event, Reply
from harness.project import Project, Slots, health, say
from harness.project.slots import wants
from harness.session import Session
from harness.shell import Command

Decision = Literal["deny", "ask", "warn", "pass"]
"""Never `allow`: a call that we let pass still meets the host's own permissions."""

Gap = tuple[Literal["too-large", "too-deep", "too-many", "too-slow"], str]
"""Why a part of a call could not be read, and the glob or brace list if that is all that is missing."""

_MOST_RULES_TOLD = 3
_MOST_PROBLEMS_TOLD = 5


class Screening:
    """Puts the guards' answers to one call into the hook's reply."""

    def __init__(self, session: Session, event: Event, reply: Reply) -> None:
        self._session = session
        self._event = event
        self._reply = reply
        self._commands: list[Command] = []
        self._gaps: list[Gap] = []
        self._required: list[Rule] = []
        self.edits = event.edits  # after `run`, also the files that a command line or an MCP tool writes
        self.rules: list[str] = []  # the ids of those that it hit

    @property
    def decision(self) -> Decision:
        if self._reply.deny:
            return "deny"
        if self._reply.ask:
            return "ask"
        return "warn" if self.rules else "pass"

    @property
    def reads(self) -> list[str]:
        """After `run`, the files that the call shows to the model, as absolute paths."""
        paths = [os.path.normpath(os.path.join(self._event.cwd, self._event.subject))]
        if self._commands:
            from harness.shell.argv import resolve
            from harness.shell.line import read_files

            paths += [resolve(command.folder, path) for command in self._commands for path in read_files(command)]
        return list(filter(os.path.isfile, paths))

    def run(self, slots: Slots) -> None:
        line = self._read_call()
        if "commit" in line and wants(slots, "gate"):
            from harness.guard import commit_check

            self._reply.deny, warning = commit_check.judge(self._session.project, slots, self._commands)
            if warning:
                self._reply.context.append(warning)
        if "harness" in line and not self._reply.deny:
            from harness.guard import consent

            consent.require(self._session, self._event, self._commands, self._reply)
        if in_force := rules.load(self._session.project, only_global=not wants(slots, "rules")):
            self._required = [rule for rule in in_force if "require" in rule]
            self._apply_rules(in_force)
            self._answer_for_gaps(in_force)
        if self._event.awaits_allow and ("harness" in line or self._event.tool_kind == "mcp"):
            from harness.guard import consent

            self._reply.allow = consent.needs_no_prompt(self._event, slots)

    def note_files(self) -> None:
        """After `run`, and before the call can change them, note what rules that require must know of the files."""
        if not self._required:
            return
        session = self._session
        with _telling_if_unchecked(self._required, self._reply):
            follows_a_check = session.has(rules.CHECK_FLAG)
            may_be_a_check = any(_program_in(rule["require"], self._commands) for rule in self._required)
            asks_at_stop = any(rule["before"] == rules.STOP for rule in self._required) and not session.headless
            turn_note = session.flag_text(rules.turn_flag(session.project.root))
            starts_a_turn = asks_at_stop and not turn_note.startswith(f"{session.turn['ts']} ")
            if follows_a_check or may_be_a_check or starts_a_turn:
                from harness.guard import requirements

                if starts_a_turn:
                    requirements.note_turn_start(session)
                if follows_a_check:
                    requirements.note_passes(session, self._required)
                requirements.note_checks(session, self._required, self._commands)

    def give_up(self, slots: Slots) -> None:
        """Answer for a call on which `run` ran out of time."""
        self.edits = []
        self._gaps = [("too-slow", "")]
        self._answer_for_gaps(rules.load(self._session.project, only_global=not wants(slots, "rules")))

    def _read_call(self) -> str:
        """Find what the call runs and writes, and what of it cannot be read. Return its shell line."""
        event = self._event
        if event.oversized and not event.edits:
            self._gaps.append(("too-large", ""))
        line = event.command
        folder = event.cwd
        if event.mcp_arguments:
            from harness.guard import mcp_calls

            line, folder = mcp_calls.line_of(event.mcp_arguments, event.cwd)
            self.edits = mcp_calls.written(event.tool, event.mcp_arguments, event.cwd)
        if line:
            from harness.shell.line import Expansion, Reading

            reading = Reading(line, folder)
            expansion = Expansion(reading.commands)
            self._commands = reading.commands
            self.edits = self.edits + expansion.paths
            if not reading.is_whole:
                self._gaps.append(("too-deep", ""))
            self._gaps += [("too-many", paths) for paths in expansion.unfinished]
        return line

    def _apply_rules(self, in_force: list[Rule]) -> None:
        met = rules.met_by(self._session.project, in_force, self._event.tool, self._commands, self.edits)
        bans = [rule for rule in met if "require" not in rule]
        hits = [(rule, rules.told("rule-warn" if rule["warn"] else "rule-deny", rule)) for rule in bans]
        required = [rule for rule in met if "require" in rule]
        if required and all(rule["warn"] for rule in bans):  # a ban waits neither for git nor for the session
            hits += self._unmet(required)
        refusals = [text for rule, text in hits if not rule["warn"]]
        if refusals:
            self._reply.deny = "\n".join(refusals[:_MOST_RULES_TOLD])
        elif not self._reply.deny:
            self._reply.context += [text for _, text in hits[:_MOST_RULES_TOLD]]
        self.rules = [rule["id"] for rule, _ in hits]

    def _unmet(self, required: list[Rule]) -> list[tuple[Rule, str]]:
        from harness.guard import requirements

        unmet: list[tuple[Rule, requirements.Status]] = [(rule, "unreadable") for rule in required]
        # If git or the session's state fails, the rules stay unmet.
        with health.guarded(self._session.project, f"{self._event.host} pre-tool-use: rules that require"):
            unmet = requirements.unmet(self._session, required, self._commands)
        return [(rule, requirements.told(rule, status)) for rule, status in unmet]

    def _answer_for_gaps(self, in_force: list[Rule]) -> None:
        """If a rule could apply to an unread part, ask, or refuse where a hook cannot ask. If it only warns, remind."""
        reply = self._reply
        gaps = [] if reply.deny else self._gaps
        at_stake = [(rule, cause) for rule in in_force for cause, paths in gaps if self._could_apply(rule, paths)]
        if not at_stake:
            return
        rule, cause = min(at_stake, key=lambda pair: pair[0]["warn"])
        why = say(f"guard.{cause}")
        if rule["warn"]:
            reply.context.append(rules.told("unread-warn", rule, cause=why))
        elif hosts.facts(self._event.host).CAN_ASK:
            reply.ask = f"{reply.ask}\n{rules.told('unread-ask', rule, cause=why)}".strip()
        else:
            reply.deny = rules.told("unread-deny", rule, cause=why)

    def _could_apply(self, rule: Rule, paths: str) -> bool:
        kind, subject = rules.subject_of(rule)
        if kind == "tool":
            return self._event.tool in (subject, "")
        if kind == "path":
            return not paths or _could_be_among(self._session.project, subject, paths)
        return self._event.tool_kind != "edit" and not paths and (kind, subject) != ("before", rules.STOP)


def _program_in(text: str, commands: list[Command]) -> bool:
    """Tell cheaply whether one of the commands could be the one in a rule's text, whatever runner starts either."""
    names = {word.rpartition("/")[2] for word in text.split()}
    return any(word.rpartition("/")[2] in names for command in commands for word in command.words)


def _could_be_among(project: Project, guarded: str, paths: str) -> bool:
    """Tell whether a rule's path could match one of the paths that a glob or a brace list stands for."""
    from harness.base import globs

    names = paths.split("/")
    depth = next((at for at, name in enumerate(names) if globs.is_glob(name)), len(names))
    folder = "/".join(names[:depth]) + "/"
    rest = "/".join(names[depth:])
    may_lead_out = any(mark in rest for mark in ("../", "/..", "{/", ",/", "~"))
    roots = project.worktree_roots()
    if may_lead_out or any(f"{root}/".startswith(folder) for root in roots):
        return True
    spellings = (folder, *rules.names_of(project, roots, folder.rstrip("/")))
    patterns = rules.patterns_of(project, guarded)
    return any(globs.may_reach(spelling, pattern) for spelling in spellings for pattern in patterns)


# What the rules have to say at a session's start and at the end of a turn.


def problems_once(session: Session) -> str:
    """Return what is wrong in the rules file, unless this session has been told just that."""
    if not files.size(session.project.in_force(rules.FILE)) and not files.size(rules.users_file()):
        return ""
    from harness.guard import rule_spelling

    problems = rule_spelling.problems(session.project)
    if not problems or not session.claim(f"rule-problems-{fingerprint(str(problems))}"):
        return ""
    lines = [f"harness: {problem}" for problem in problems[:_MOST_PROBLEMS_TOLD]]
    if len(problems) > _MOST_PROBLEMS_TOLD:
        lines.append(say("guard.more-problems", count=len(problems) - _MOST_PROBLEMS_TOLD))
    return "\n".join(lines)


def require_at_stop(session: Session, event: Event, reply: Reply, *, only_global: bool = False) -> None:
    """Ask the agent for what is required before it stops. In a headless run, its follow-up would replace the answer."""
    in_force = rules.load(session.project, only_global=only_global)
    required = [rule for rule in in_force if rule.get("before") == rules.STOP]
    if event.continued or not required:
        return
    with _telling_if_unchecked(required, reply):
        session.mark_active()  # a record that takes no write may lack the note of the turn's start
        if session.headless is not False:
            return
        from harness.guard import requirements
        from harness.session import turns

        turns.await_reply(session, event.last_reply)  # the turn's last calls are written down before it
        unmet = requirements.unmet_at_stop(session, required)
        rules.log_hits(session, "", [rule["id"] for rule, _ in unmet])
        for rule, status in unmet:
            if rule["warn"]:
                reply.notices.append(requirements.told(rule, status))
            else:
                reply.keep_going = f"{reply.keep_going}\n{requirements.told(rule, status)}".strip()
                session.mark_nudged()


@contextmanager
def _telling_if_unchecked(required: list[Rule], reply: Reply) -> Iterator[None]:
    """If the block fails, tell the user which rules for the end of a turn go unchecked."""
    try:
        yield
    except Exception:
        reply.notices += [rules.told("stop-unchecked", rule) for rule in required if rule["before"] == rules.STOP]
        raise
