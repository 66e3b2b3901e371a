"""Deciding on a tool call before it runs. Each guard is imported only for a call that it may concern."""

from harness.guard import rules
from harness.guard.shapes import Decision, Gap, Rule
from harness.hosts.events import Event, Reply
from harness.project.messages import say
from harness.project.shapes import Slots
from harness.project.slots import wants
from harness.session.folder import Session
from harness.shell.syntax import Command

_MOST_RULES_TOLD = 3


class Screening:
    """Puts the guards' answers to one call into the hook's reply."""

    def __init__(self, session: Session, event: Event, reply: Reply) -> None:
        self._session = session
        self._event = event
        self._reply = reply
        self._commands: list[Command] = []
        self._gaps: list[Gap] = []
        self.edits = event.edits  # after `run`, also the files that a command line or an MCP tool writes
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
        line = self._read_call()
        if "commit" in line and wants(slots, "gate"):
            self._check_commits(slots)
        if "harness" in line and not self._reply.deny:
            from harness.guard import consent

            consent.require(self._session, self._event, self._commands, self._reply)
        if in_force := self._rules(slots):
            self._apply_rules(in_force)
            self._answer_for_gaps(in_force)
        if self._event.awaits_allow and ("harness" in line or self._event.tool_kind == "mcp"):
            self._reply.allow = self._needs_no_prompt(slots)

    def _needs_no_prompt(self, slots: Slots) -> bool:
        from harness.guard import allowing

        if self._event.tool_kind == "mcp":
            return allowing.is_of_a_quiet_preset(self._event.tool, slots)
        return allowing.is_our_command(self._event.command)

    def give_up(self, slots: Slots) -> None:
        """Answer for a call on which `run` ran out of time."""
        self.edits = []
        self._gaps = [{"cause": "too-slow", "paths": ""}]
        if in_force := self._rules(slots):
            self._answer_for_gaps(in_force)

    def _rules(self, slots: Slots) -> list[Rule]:
        return rules.load(self._session.project, only_global=not wants(slots, "rules"))

    def _read_call(self) -> str:
        """Find what the call runs and writes, and what of it cannot be read. Return its shell line."""
        event = self._event
        if event.oversized and not event.edits:
            self._gaps.append({"cause": "too-large", "paths": ""})
        line = event.command
        folder = event.cwd
        if event.mcp_arguments:
            from harness.guard import mcp_calls

            line = mcp_calls.line_of(event.mcp_arguments)
            folder = mcp_calls.folder_of(event.mcp_arguments, event.cwd)
            self.edits = mcp_calls.written(event.tool, event.mcp_arguments, event.cwd)
        if line:
            self._read_line(line, folder)
        return line

    def _read_line(self, line: str, folder: str) -> None:
        from harness.shell.edits import Expansion
        from harness.shell.line import Reading

        reading = Reading(line, folder)
        expansion = Expansion(reading.commands)
        self._commands = reading.commands
        self.edits = self.edits + expansion.paths
        if not reading.is_whole:
            self._gaps.append({"cause": "too-deep", "paths": ""})
        for paths in expansion.unfinished:
            self._gaps.append({"cause": "too-many", "paths": paths})

    def _check_commits(self, slots: Slots) -> None:
        from harness.guard import commit_check

        refusal, warning = commit_check.judge(self._session.project, slots, self._commands)
        self._reply.deny = refusal
        if warning:
            self._reply.context.append(warning)

    def _apply_rules(self, in_force: list[Rule]) -> None:
        met = rules.met_by(self._session.project, in_force, self._event.tool, self._commands, self.edits)
        fired = [(rule, _ban_in_words(rule)) for rule in met if "require" not in rule]
        if required := [rule for rule in met if "require" in rule]:
            fired += self._unmet(required)
        refusals = [text for rule, text in fired if not rule["warn"]]
        if refusals:
            self._reply.deny = "\n".join(refusals[:_MOST_RULES_TOLD])
        elif not self._reply.deny:
            self._reply.context += [text for _, text in fired[:_MOST_RULES_TOLD]]
        self.rules = [rule["id"] for rule, _ in fired]
        rules.log_firings(self._session, self._event.call_id or self._event.firing, self.rules)

    def _unmet(self, required: list[Rule]) -> list[tuple[Rule, str]]:
        from harness.guard import requirements

        return [
            (rule, requirements.told("require-warn" if rule["warn"] else "require-deny", rule, standing))
            for rule, standing in requirements.unmet(self._session, required, self._commands)
        ]

    def _answer_for_gaps(self, in_force: list[Rule]) -> None:
        if self._gaps and not self._reply.deny:
            from harness.guard import unreadable

            unreadable.answer(self._session.project, self._event, in_force, self._gaps, self._reply)


def _ban_in_words(rule: Rule) -> str:
    return say("guard.rule-warn" if rule["warn"] else "guard.rule-deny", **rules.in_words(rule))
