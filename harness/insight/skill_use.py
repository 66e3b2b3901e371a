"""How real sessions have used skills."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from harness.base import clock
from harness.base.steps import Step
from harness.insight import skill_files
from harness.project import Project, git
from harness.session import all_sessions, audit
from harness.session.catch_up import catch_up_if_writable


class Misroute(TypedDict):
    """A prompt after which one skill was loaded, and then others."""

    session: str
    prompt: str
    first: str
    then: list[str]


class UnopenedDocs(TypedDict):
    session: str
    skill: str


class SkillReport(TypedDict):
    sessions: int
    loads: dict[str, int]
    never_loaded: list[str]
    misroutes: list[Misroute]
    docs_unopened: list[UnopenedDocs]


def load_counts(project: Project) -> Counter[str]:
    """Return the number of sessions that loaded each skill."""
    return Counter(name for session in all_sessions(project) for name in session.summary["skills"])


def report(project: Project) -> SkillReport:
    """Catch up on every session, and return the loads, the likely misroutes, and the unused skills.

    A skill that is newer than every session has had no chance to be used, and is not named.
    """
    skills = skill_files.installed(project)
    with_docs = {skill.name for skill in skills if skill.has_docs}
    sessions = all_sessions(project)
    loads: Counter[str] = Counter()
    misroutes: list[Misroute] = []
    unopened: list[UnopenedDocs] = []
    last_active = ""
    for session in sessions:
        summary = catch_up_if_writable(session)
        last_active = max(last_active, clock.normal(summary["updated"]))
        steps = audit.steps(session) if summary["skills"] else []
        for prompt, loaded in _loads_by_turn(steps):
            loads.update(loaded)
            if len(loaded) > 1 and {f"/{loaded[0]}", f"${loaded[0]}"}.isdisjoint(prompt.split()):
                misroutes.append({"session": session.id, "prompt": prompt, "first": loaded[0], "then": loaded[1:]})
        unread = with_docs - {step["skill"] for step in steps if step["kind"] == "doc"}
        unopened += [{"session": session.id, "skill": name} for name in summary["skills"] if name in unread]
    return {
        "sessions": len(sessions),
        "loads": dict(loads.most_common()),
        "never_loaded": sorted({skill.name for skill in skills if _added(project, skill) <= last_active} - set(loads)),
        "misroutes": misroutes,
        "docs_unopened": unopened,
    }


def _added(project: Project, skill: skill_files.Skill) -> str:
    """Return the earliest time at which the skill is known to have been there: by its first commit, or by its file."""
    commits = git.attempt(project.root, "log", "--diff-filter=A", "--format=%at", "--", str(skill.path))
    return clock.stamp(min([skill.path.stat().st_mtime, *map(float, commits.stdout.split())]))


def _loads_by_turn(steps: Sequence[Step]) -> list[tuple[str, list[str]]]:
    """Return each prompt with the skills that were loaded after it."""
    loaded: list[str] = []
    turns = [("", loaded)]
    for step in steps:
        if step["kind"] == "prompt":
            loaded = []
            turns.append((step["text"], loaded))
        elif step["kind"] == "skill" and step["skill"] not in loaded:
            loaded.append(step["skill"])
    return turns
