"""What the rules have to say at a session's start and at the end of a turn."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.base import files
from harness.base.text import fingerprint
from harness.guard import rules
from harness.hosts.events import Event, Reply
from harness.project.messages import say
from harness.session.folder import Session

_MOST_PROBLEMS_TOLD = 5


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
    with telling_if_unchecked(required, reply):
        session.mark_active()  # a record that takes no write may lack the note of the turn's start
        if session.headless is False:
            _require(session, event, reply, required)


@contextmanager
def telling_if_unchecked(required: list[rules.Rule], reply: Reply) -> Iterator[None]:
    """If the block fails, tell the user which rules for the end of a turn go unchecked."""
    try:
        yield
    except Exception:
        for rule in required:
            if rule["before"] == rules.STOP:
                reply.notices.append(say("guard.stop-unchecked", **rules.in_words(rule)))
        raise


def _require(session: Session, event: Event, reply: Reply, required: list[rules.Rule]) -> None:
    from harness.guard import requirements
    from harness.session import turn_end

    turn_end.await_reply(session, event.last_reply)  # the turn's last calls are written down before it
    unmet = requirements.unmet_at_stop(session, required)
    rules.log_hits(session, "", [rule["id"] for rule, _ in unmet])
    for rule, status in unmet:
        if rule["warn"]:
            reply.notices.append(requirements.told("stop-warn", rule, status))
        else:
            reply.keep_going = f"{reply.keep_going}\n{requirements.told('stop-ask', rule, status)}".strip()
            session.mark_nudged()
