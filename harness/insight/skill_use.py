"""How real sessions have used skills."""

from collections import Counter

from harness.base.shapes import Json
from harness.insight import skill_files
from harness.project.paths import Project
from harness.session import audit
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import all_sessions


def load_counts(project: Project) -> Counter[str]:
    """The number of sessions that loaded each skill."""
    return Counter(name for session in all_sessions(project) for name in session.summary.get("skills", ()))


def report(project: Project) -> Json:
    skills, sessions = skill_files.installed(project), all_sessions(project)
    with_docs = {skill.name for skill in skills if skill.has_docs}
    loads: Counter[str] = Counter()
    misroutes, unopened = [], []
    for session in sessions:
        if not (loaded := catch_up_if_writable(session)["skills"]):
            continue
        steps = audit.steps(session)
        opened = {step["skill"] for step in steps if step.get("kind") == "doc"}
        for prompt, names in _loads_by_prompt(steps):
            loads.update(names)
            # A skill that the user typed was not routed to.
            if len(names) > 1 and not any(word[1:] == names[0] for word in prompt.split() if word[0] in "/$"):
                misroutes.append({"session": session.id, "prompt": prompt, "first": names[0], "then": names[1:]})
        unopened += [{"session": session.id, "skill": name} for name in loaded if name in with_docs - opened]
    return {
        "sessions": len(sessions),
        "loads": dict(loads.most_common()),
        "never_loaded": sorted({skill.name for skill in skills} - set(loads)),
        "misroutes": misroutes,
        "docs_unopened": unopened,
    }


def _loads_by_prompt(steps: list[Json]) -> list[tuple[str, list[str]]]:
    turns: list[tuple[str, list[str]]] = [("", [])]
    for step in steps:
        if step.get("kind") == "prompt":
            turns.append((step["text"], []))
        elif step.get("kind") == "skill" and step["skill"] not in turns[-1][1]:
            turns[-1][1].append(step["skill"])
    return turns
