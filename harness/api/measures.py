"""What was measured: a session's calls, context and grade, and the project's rules, skills and patterns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypedDict

from harness.api import checks
from harness.api.projects import reloaded
from harness.base import Json, UsageError, clock, jsonl
from harness.base.steps import TOOK_EFFECT, Step
from harness.memory.words import without_accents
from harness.project import Project, slots
from harness.session import Session, audit, budget
from harness.session.catch_up import catch_up_if_writable
from harness.store import record as records
from harness.store import steps
from harness.store.steps import Call, CallFilter

if TYPE_CHECKING:
    from harness.guard.rules import Rule
    from harness.insight.grades import Grade
    from harness.insight.pass_rates import PassRate
    from harness.learn.shapes import Overview as PatternOverview

OUTCOMES = ("not_ok", "failed", "not_found", "denied", "refused", "cancelled", "ok", "unknown")
_NO_SESSION = "terminal"


class FiredRule(TypedDict):
    id: str
    subject: str  # this and the next are empty if the rule's line is gone
    because: str
    in_force: bool


class RuleWithHits(FiredRule):
    rule: Rule | None  # None if it was removed
    holds: bool  # it is in force, and not switched off
    hits: list[steps.Hit]  # oldest first


class ExplainedCall(Call):
    fired: list[FiredRule]


class Calls(TypedDict):
    calls: list[ExplainedCall]
    recorded: int  # how many there are without the filters
    tools: list[str]  # all that the session used


class ContextUse(TypedDict):
    steps: list[Step]  # each request's count and each compaction, in order
    limit: int | None
    thresholds: list[int]  # in percent of the limit
    in_words: str


class SkillUse(TypedDict):
    name: str
    description: str
    loads: int  # in how many sessions
    rate: PassRate | None
    rate_in_words: str


def calls(project: Project, session: Session, *, text: str = "", tool: str = "", outcome: str = "") -> Calls:
    """Return a session's tool calls, oldest first, each with the rules that it met.

    A call must have every word of `text` in its summary or a rule's id. The outcome "not_ok" is any that went wrong.
    """
    checks.check_choice("outcome", outcome, OUTCOMES, required=False)
    session = _caught_up(project, session)
    recorded = [_with_short_path(session, call) for call in audit.calls(session)]
    chosen = [call for call in recorded if _matches(call, text, tool, outcome)]
    books = _rule_books(project)
    return {
        "calls": [{**call, "fired": [_fired(books, each, call["ts"]) for each in call["rules"]]} for call in chosen],
        "recorded": len(recorded),
        "tools": sorted({call["tool"] for call in recorded}),
    }


def rules_with_hits(project: Project) -> Iterator[RuleWithHits]:
    """Yield the rules, and then the removed ones that have met a call."""
    from harness.guard import rule_book, rules

    books = _rule_books(project)
    hits = steps.hits(records.of(project))
    present = {rule["id"]: rule for rule in rules.load(project)}
    holding = {rule["id"] for rule in rule_book.holding(project)}
    for each in dict.fromkeys([*present, *hits]):
        fired = _fired(books, each, clock.now())
        yield {**fired, "rule": present.get(each), "holds": each in holding, "hits": hits.get(each, [])}


def calls_that_met(project: Project, rule_id: str, session_id: str) -> list[Call]:
    return [call for call in steps.calls(records.of(project), CallFilter(session_id)) if rule_id in call["rules"]]


def context_use(project: Project, session: Session) -> ContextUse:
    """Return the size of a session's context at each request, with its compactions and its budget."""
    session = _caught_up(project, session)
    settings = slots.current(project)
    standing = budget.of_session(session, settings)
    return {
        "steps": [step for step in audit.steps(session) if step["kind"] in ("tokens", "compaction")],
        "limit": standing.as_json()["limit"],
        "thresholds": settings["budget_thresholds"],
        "in_words": standing.in_words(),
    }


def grade(project: Project, session: Session) -> Grade | None:
    """Grade a session's working habits. There is no grade if it did no work, or if only its story is left."""
    from harness.insight import grades

    graded = grades.of_session(reloaded(project, session)) if session.exists else None
    return graded if graded and graded["letter"] else None


def pass_rate(project: Project, skill: str, window: str) -> PassRate:
    """Return a skill's outcomes within a window, which is a span or a date."""
    from harness.insight import pass_rates

    return pass_rates.of_skill(project, skill, window)


def skills(project: Project, window: str) -> list[SkillUse]:
    """List the skills, the most loaded first, with their pass rates within the window."""
    from harness.insight import pass_rates, skill_files, skill_use

    rates = pass_rates.by_skill(project, window)
    loads = skill_use.load_counts(project)
    descriptions = {skill.name: skill.description for skill in skill_files.installed(project)}
    return [
        {
            "name": name,
            "description": descriptions.get(name, ""),
            "loads": loads[name],
            "rate": rates.get(name),
            "rate_in_words": pass_rates.ratio(rates[name]) if name in rates else "no data",
        }
        for name in sorted({*descriptions, *loads, *rates}, key=lambda name: (-loads[name], name))
    ]


def patterns(project: Project) -> list[PatternOverview]:
    """List what `harness learn` has proposed, with each one's state. This holds the user's words: not for a model."""
    from harness.learn import review

    return review.overviews(project)


def _caught_up(project: Project, session: Session) -> Session:
    session = reloaded(project, session)
    if session.exists:  # catching up would give a working folder to a session of which only the story is left
        catch_up_if_writable(session)
    return session


def _with_short_path(session: Session, call: Call) -> Call:
    """A transcript names a tool's file by its absolute path, and a hook from the project's root."""
    if not call["summary"].startswith("/"):
        return call
    path = session.relative(call["summary"])
    is_a_command_line = " " in path
    return call if is_a_command_line else {**call, "summary": path}


def _matches(call: Call, text: str, tool: str, outcome: str) -> bool:
    if tool and call["tool"].lower() != tool.lower():
        return False
    searched = without_accents(" ".join([call["summary"], *call["rules"]])).casefold()
    if not all(word in searched for word in without_accents(text).casefold().split()):
        return False
    if outcome == "not_ok":
        return call["outcome"] not in (*TOOK_EFFECT, None)
    return outcome in ("", call["outcome"] or "unknown")


def _rule_books(project: Project) -> list[list[Json]]:
    from harness.guard import rules

    paths = (rules.users_file(), project.in_force(rules.FILE), *rules.files_of_other_worktrees(project).values())
    return [jsonl.read(path) for path in paths]


def _fired(books: list[list[Json]], rule_id: str, moment: str) -> FiredRule:
    """Return the rule as it stood at that moment. A removed rule keeps its line, and its id may be used again."""
    from harness.guard import rules

    by_book = ([line for line in lines if line.get("id") == rule_id] for lines in books)
    own = max(by_book, key=lambda lines: (bool(rules.in_force(lines)), bool(lines)))
    versions = [rule for line in own for rule in rules.in_force([line])]
    if not versions:
        return {"id": rule_id, "subject": "", "because": "", "in_force": False}
    rule = next((version for version in reversed(versions) if str(version["ts"]) <= moment), versions[-1])
    words = rules.in_words(rule)
    in_force = rule in rules.in_force(own)
    return {"id": rule_id, "subject": words["subject"], "because": words["because"], "in_force": in_force}


def log(
    project: Project,
    session: Session | None,
    skill: str,
    *,
    phase: str,
    status: str,
    message: str = "",
    duration_ms: int | None = None,
) -> None:
    """Record how one phase of a skill went. `status` is pass, fail or skip; ok, error and skipped mean the same."""
    from harness.insight import pass_rates

    if not skill.strip():
        raise UsageError("The skill's name is empty.")
    checks.check_choice("status", status, pass_rates.STATUSES)
    checks.check_at_least("duration_ms", duration_ms, 0)
    pass_rates.log(project, session.id if session else _NO_SESSION, skill, phase, status, message, duration_ms)
