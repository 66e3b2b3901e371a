"""A call that cannot be read whole is put to the user, if a rule could apply to the part that was not read."""

from harness import hosts
from harness.base import globs
from harness.guard import rules
from harness.guard.shapes import Gap, Rule
from harness.hosts.events import Event, Reply
from harness.project.messages import say
from harness.project.paths import Project


def answer(project: Project, event: Event, in_force: list[Rule], gaps: list[Gap], reply: Reply) -> None:
    """Ask, or refuse where a hook cannot ask. If the rules at stake only warn, remind."""
    at_stake = [(rule, gap) for rule in in_force for gap in gaps if _could_apply(project, event, rule, gap)]
    if not at_stake:
        return
    rule, gap = min(at_stake, key=lambda pair: pair[0]["warn"])
    words = {**rules.in_words(rule), "cause": say(f"guard.{gap['cause']}")}
    if rule["warn"]:
        reply.context.append(say("guard.unread-warn", **words))
    elif hosts.facts(event.host).CAN_ASK:
        reply.ask = f"{reply.ask}\n{say('guard.unread-ask', **words)}".strip()
    else:
        reply.deny = say("guard.unread-deny", **words)


def _could_apply(project: Project, event: Event, rule: Rule, gap: Gap) -> bool:
    kind, subject = rules.subject_of(rule)
    if kind == "tool":
        return event.tool in (subject, "")
    if kind == "path":
        return not gap["paths"] or any(
            _could_be_among(project, pattern, gap["paths"]) for pattern in rules.patterns_of(project, subject)
        )
    may_run_a_command = event.tool_kind != "edit" and not gap["paths"]
    return may_run_a_command and (kind, subject) != ("before", rules.STOP)


def _could_be_among(project: Project, pattern: str, paths: str) -> bool:
    """Tell whether the pattern could match one of the paths that a glob or a brace list stands for."""
    names = paths.split("/")
    depth = next((at for at, name in enumerate(names) if globs.is_glob(name)), len(names))
    folder = "/".join(names[:depth]) + "/"
    rest = "/".join(names[depth:])
    may_lead_out = any(mark in rest for mark in ("../", "/..", "{/", ",/", "~"))
    roots = rules.worktree_roots(project)
    if may_lead_out or any(f"{root}/".startswith(folder) for root in roots):
        return True
    spellings = (folder, *rules.names_of(project, roots, folder.rstrip("/")))
    return any(globs.may_reach(spelling, pattern) for spelling in spellings)
