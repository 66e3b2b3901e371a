"""From the slots to each host's settings, skills and agents."""

import tomllib
from collections.abc import Callable

from harness import hosts
from harness.base import files
from harness.base.shapes import Json
from harness.base.text import one_line
from harness.guard import consent
from harness.hosts.setup import HOOKS_KEY
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project.paths import PACKAGE
from harness.project.rendering import render
from harness.project.shapes import Slots


def skill_names() -> list[str]:
    return [name.removesuffix(".md") for name in files.names(f"{PACKAGE}/templates/skills") if name[0] != "_"]


def wire(plan: Plan, shared: Record, personal: Record, slots: Slots, off_limits: Callable[[str], bool] | None) -> None:
    values, targets, whole = _values(slots), [], dict[str, str]()
    for host in slots["hosts"]:
        config, facts = hosts.config(host), hosts.facts(host)
        targets += config.targets(plan.project, values, off_limits)
        whole |= config.files(values)
        for name in skill_names():
            text = render(f"templates/skills/{name}.md")  # the same for all, as one folder may be a link to the other
            whole[f"{facts.SKILLS_FOLDER}/{name}/SKILL.md"] = text
    for record in {id(shared): shared, id(personal): personal}.values():
        for path in set(record.merged) - {target.path for target in targets}:
            record.merge(path, {})
        for path in [path for path in record.files if path not in whole and not path.startswith(".harness/")]:
            record.disown(path)
    for target in targets:
        if target.wanted and off_limits and off_limits(target.path):
            loss = "its hooks are not wired there" if HOOKS_KEY in target.wanted else "its settings are not made"
            plan.notes.append(f"Left {target.path} alone, since git tracks it: {loss}.")
        elif target.personal:
            personal.merge(target.path, target.wanted, files.PRIVATE)
        else:
            shared.merge(target.path, target.wanted)
    for path, text in whole.items():
        if not (off_limits and off_limits(path)) and not shared.own(path, text):
            plan.notes.append(f"Kept your own {path}. Delete it and run `harness init` to get ours.")


def _values(slots: Slots) -> Json:
    presets = tomllib.loads(files.read_text(f"{PACKAGE}/templates/project/presets.toml"))
    servers = [
        {"name": each, **presets["servers"][each]} if isinstance(each, str) else each for each in slots["mcp_servers"]
    ]
    reviewers = []
    for each in slots["junior_reviewers"]:
        name, focus = (each, presets["reviewers"][each]) if isinstance(each, str) else (each["name"], each["focus"])
        reviewers.append(
            {
                "name": f"{name.removesuffix('-reviewer')}-reviewer",
                "description": f"Reviews a change for {one_line(focus)}.",
                "instructions": render("templates/prompts/reviewer.md", focus=focus),
            }
        )
    commands = {"ask_first": consent.ASK_FIRST, "no_prompt": consent.NO_PROMPT}
    return slots | commands | {"servers": servers, "reviewers": reviewers}
