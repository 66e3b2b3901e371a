"""Deciding on a tool call before it runs. Each guard is imported only for a call that it may concern."""

from __future__ import annotations

import os

from harness.guard import rules
from harness.project.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shapes import Decision, Rule
    from harness.hosts.events import Event, Reply
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.shell.syntax import Command

_MOST_RULES_TOLD = 3


class Screening:
    """Puts the guards' answers to one call into the hook's reply."""

    def __init__(self, session: Session, event: Event, reply: Reply) -> None:
        self._session = session
        self._event = event
        self._reply = reply
        self.edits = event.edits  # after `run`, also the files that a command line writes
        self.rules: list[str] = []  # the ids of those that fired

    @property
    def decision(self) -> Decision:
        if self._reply.deny:
            return "deny"
        if self._reply.ask:
            return "ask"
        if self.rules:
            return "warn"
        return "pass"

    def run(self, slots: Slots) -> None:
        line = self._event.command
        commands = []
        if line:
            from harness.shell.edits import edited_files
            from harness.shell.line import commands_of

            commands = commands_of(line, self._event.cwd)
            self.edits = [path for command in commands for path in edited_files(command, look=True)]
        if "commit" in line and "gate" not in slots["disable"]:
            self._check_commits(slots, commands)
        if "harness" in line and not self._reply.deny:
            from harness.guard import consent

            consent.require(self._session, self._event, commands, self._reply)
        if "rules" not in slots["disable"]:
            self._apply_rules(commands)

    def _check_commits(self, slots: Slots, commands: list[Command]) -> None:
        from harness.guard import commit_check

        refusal, warning = commit_check.judge(self._session.project, slots, commands)
        self._reply.deny = refusal
        if warning:
            self._reply.context.append(warning)

    def _apply_rules(self, commands: list[Command]) -> None:
        fired = self._rules_met(commands)
        refusing = [rule for rule in fired if not rule["warn"]]
        if refusing:
            self._reply.deny = "\n".join(_told("guard.rule-deny", refusing))
        elif not self._reply.deny:
            self._reply.context += _told("guard.rule-warn", fired)
        self.rules = [rule["id"] for rule in fired]
        rules.log_firings(self._session, self._event.call_id, self.rules)

    def _rules_met(self, commands: list[Command]) -> list[Rule]:
        project = self._session.project
        paths = [alias for path in self.edits for alias in project.aliases(path)]
        folders = [project.relative(f"{path}/") for path in self.edits if os.path.isdir(path)]
        return rules.matching(rules.load(project), self._event.tool, commands, paths, folders)


def _told(message: str, fired: list[Rule]) -> list[str]:
    return [say(message, **rules.in_words(rule)) for rule in fired[:_MOST_RULES_TOLD]]
