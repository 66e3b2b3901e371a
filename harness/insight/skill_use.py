"""How real sessions have used skills."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.base import clock
from harness.base.steps import Step
from harness.insight import skill_files
from harness.insight.shapes import Misroute, SkillReport, UnopenedDocs
from harness.project import Project, git
from harness.session import all_sessions, audit
from harness.session.catch_up import catch_up_if_writable


@dataclass
class _Turn:
    prompt: str
    loaded: list[str] = field(default_factory=list)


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
        loaded = summary["skills"]
        if not loaded:
            continue
        steps = audit.steps(session)
        turns = _turns(steps)
        loads.update(name for turn in turns for name in turn.loaded)
        misroutes += _misroutes(session.id, turns)
        unopened += _unopened_docs(session.id, [name for name in loaded if name in with_docs], steps)
    return {
        "sessions": len(sessions),
        "loads": dict(loads.most_common()),
        "never_loaded": sorted(_there_by(last_active, project, skills) - set(loads)),
        "misroutes": misroutes,
        "docs_unopened": unopened,
    }


def _there_by(moment: str, project: Project, skills: list[skill_files.Skill]) -> set[str]:
    return {skill.name for skill in skills if _added(project, skill) <= moment}


def _added(project: Project, skill: skill_files.Skill) -> str:
    """Return the earliest time at which the skill is known to have been there: by its first commit, or by its file."""
    commits = git.attempt(project.root, "log", "--diff-filter=A", "--format=%at", "--", str(skill.path))
    return clock.stamp(min([skill.path.stat().st_mtime, *map(float, commits.stdout.split())]))


def _turns(steps: Sequence[Step]) -> list[_Turn]:
    turns = [_Turn("")]
    for step in steps:
        if step["kind"] == "prompt":
            turns.append(_Turn(step["text"]))
        elif step["kind"] == "skill" and step["skill"] not in turns[-1].loaded:
            turns[-1].loaded.append(step["skill"])
    return turns


def _misroutes(session_id: str, turns: list[_Turn]) -> list[Misroute]:
    found: list[Misroute] = []
    for turn in turns:
        if len(turn.loaded) < 2:
            continue
        first, *then = turn.loaded
        was_typed = any(word in (f"/{first}", f"${first}") for word in turn.prompt.split())
        if not was_typed:
            found.append({"session": session_id, "prompt": turn.prompt, "first": first, "then": then})
    return found


def _unopened_docs(session_id: str, names: list[str], steps: Sequence[Step]) -> list[UnopenedDocs]:
    opened = {step["skill"] for step in steps if step["kind"] == "doc"}
    return [{"session": session_id, "skill": name} for name in names if name not in opened]
