"""Deciding on a tool call before it runs."""

from __future__ import annotations

import os

from harness.guard import rules
from harness.project.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.hosts.events import Event, Reply
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.shell.syntax import Command


class Screening:
    def __init__(self, session: Session, event: Event, reply: Reply) -> None:
        self._session, self._event, self._reply = session, event, reply
        self.edits = event.edits
        self.rules: list[str] = []  # those that fired

    @property
    def decision(self) -> str:
        """Never `allow`: a call that we let pass still meets the host's own permissions."""
        return "deny" if self._reply.deny else "ask" if self._reply.ask else "warn" if self.rules else "pass"

    def run(self, slots: Slots) -> None:
        event, project = self._event, self._session.project
        commands = []
        if event.command:
            from harness.shell import edits as shell_edits
            from harness.shell.line import commands_of

            commands = commands_of(event.command, event.cwd)
            self.edits = [path for command in commands for path in shell_edits.edited_files(command, look=True)]
        if "commit" in event.command and "gate" not in slots["disable"]:
            from harness.guard import commit_check

            self._reply.deny, warning = commit_check.judge(project, slots, commands)
            self._reply.context += [warning] * bool(warning)
        if "harness" in event.command and not self._reply.deny:
            from harness.guard import consent

            consent.require(self._session, event, commands, self._reply)
        if "rules" not in slots["disable"]:
            self._apply_rules(commands)

    def _apply_rules(self, commands: list[Command]) -> None:
        project = self._session.project
        folders = [project.relative(f"{path}/") for path in self.edits if os.path.isdir(path)]
        fired = rules.matching(
            rules.load(project),
            self._event.tool,
            commands,
            [name for path in self.edits for name in project.aliases(path)],
            folders,
        )
        refusing = [rule for rule in fired if not rule.get("warn")]
        if refusing:
            self._reply.deny = "\n".join(say("guard.rule-deny", **rules.in_words(rule)) for rule in refusing[:3])
        elif not self._reply.deny:
            self._reply.context += [say("guard.rule-warn", **rules.in_words(rule)) for rule in fired[:3]]
        self.rules = [rule["id"] for rule in fired]
        rules.log_firings(self._session, self._event.call_id, self.rules)
