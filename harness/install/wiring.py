"""From the slots to each host's settings, skills, agents and MCP servers."""

import importlib.metadata
import os
import shlex
import sys
import tomllib
from collections.abc import Callable, Iterator
from typing import TypedDict, cast

from harness import hosts
from harness.base import files, one_line
from harness.guard import consent
from harness.hosts.setup import HOOKS_KEY, Target
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.install.shapes import Finding, ReviewerValues, TemplateValues
from harness.project import PACKAGE, Project, Reviewer, Server, Slots
from harness.project.rendering import render

WIRE_GLOBALLY = "Run `harness init --global`, whose hooks serve this project too."
NO_MCP_SDK = "`harness mcp` needs the MCP SDK, which is the extra `mcp`."
_OWN_SERVER = "harness"
_MCP_REQUIREMENT = "mcp>=2.4,<3"  # as in pyproject.toml
_OLDEST_MCP = (2, 4)


class _Presets(TypedDict):
    servers: dict[str, Server]
    reviewers: dict[str, Reviewer]


def skill_names() -> list[str]:
    templates = files.names(f"{PACKAGE}/templates/skills")
    return [name.removesuffix(".md") for name in templates if not name.startswith("_")]


def wire(plan: Plan, shared: Record, personal: Record, slots: Slots) -> None:
    """Plan the files of each chosen host, and take out what the slots no longer ask for."""
    values = template_values(slots)
    targets: list[Target] = []
    whole_files: dict[str, str] = {}
    for host in slots["hosts"]:
        config = hosts.config(host)
        targets.extend(config.targets(plan.project, dict(values), plan.off_limits))
        whole_files.update(config.files(dict(values)))
        whole_files.update(_skill_files(host))
        reviewers = [config.reviewer_file(each["name"]) for each in values["reviewers"]]
        plan.notes.extend(_namesakes(plan.project, host, [*_skill_files(host), *reviewers]))
    for record in (shared, personal):
        take_out_unwanted(record, targets, whole_files)
    for target in targets:
        plan.notes.extend(target.notes)
        _merge_target(plan, personal if target.personal else shared, target)
    own_files(plan, shared, whole_files)
    plan.notes += _own_server_notes(slots)


def own_files(plan: Plan, record: Record, whole_files: dict[str, str]) -> None:
    command = "harness init --global" if plan.project.is_users_store else "harness init"
    for path, text in whole_files.items():
        if plan.may_change(path) and not record.own(path, text):
            plan.notes.append(f"Kept your own {path}. Delete it and run `{command}` to get ours.")


def tracked_hooks_file(project: Project, host: str, slots: Slots, is_tracked: Callable[[str], bool]) -> str:
    """Return the file that lacks the host's hooks because --local may not change it, or an empty string."""
    for target in hosts.config(host).targets(project, dict(template_values(slots)), is_tracked):
        is_left_alone = HOOKS_KEY in target.wanted and is_tracked(target.path)
        if is_left_alone and "harness-hook" not in files.read_text(f"{project.root}/{target.path}"):
            return target.path
    return ""


def _skill_files(host: str) -> dict[str, str]:
    """Return each skill by path. Its text is the same for all hosts, as one's folder may be a link to another's."""
    folder = hosts.facts(host).SKILLS_FOLDER
    return {f"{folder}/{name}/SKILL.md": render(f"templates/skills/{name}.md") for name in skill_names()}


def _namesakes(project: Project, host: str, paths: list[str]) -> Iterator[str]:
    """Yield a note for each of the person's own skills and agents that has the name of one of these."""
    facts = hosts.facts(host)
    for path in paths:
        places = {os.path.expanduser(f"~/{path}"), f"{facts.home()}/{path.partition('/')[2]}"}
        for own in sorted(places - {f"{project.root}/{path}"}):
            if os.path.exists(own):
                yield f"Your own {own} has the name of {path}. Rename yours, or {facts.TITLE} cannot use both here."


def take_out_unwanted(record: Record, targets: list[Target], whole_files: dict[str, str]) -> None:
    target_paths = {target.path for target in targets}
    for path in list(record.merged):
        if path not in target_paths:
            record.merge(path, {})
    for path in list(record.files):
        if path not in whole_files and not path.startswith(".harness/"):
            record.disown(path)


def _merge_target(plan: Plan, record: Record, target: Target) -> None:
    if target.wanted and not plan.may_change(target.path):
        loss = (
            f"its hooks are not wired there. {WIRE_GLOBALLY}"
            if HOOKS_KEY in target.wanted
            else "its settings are not made."
        )
        plan.notes.append(f"Left {target.path} alone, since git tracks it: {loss}")
    else:
        record.merge(target.path, target.wanted, files.PRIVATE if target.personal else files.SHARED)


def template_values(slots: Slots) -> TemplateValues:
    presets = _presets()
    servers = [presets["servers"][each] if isinstance(each, str) else each for each in slots["mcp_servers"]]
    reviewers = [presets["reviewers"][each] if isinstance(each, str) else each for each in slots["junior_reviewers"]]
    return {
        **slots,
        "ask_first": list(consent.ASK_FIRST),
        "no_prompt": list(consent.NO_PROMPT),
        "servers": servers,
        "reviewers": [_reviewer_values(reviewer) for reviewer in reviewers],
    }


def _presets() -> _Presets:
    """Return the servers and reviewers that a slot can give by name alone."""
    tables = tomllib.loads(files.read_text(f"{PACKAGE}/templates/project/presets.toml"))
    return _Presets(
        servers={name: cast(Server, {"name": name, **table}) for name, table in tables["servers"].items()},
        reviewers={name: Reviewer(name=name, focus=focus) for name, focus in tables["reviewers"].items()},
    )


def _reviewer_values(reviewer: Reviewer) -> ReviewerValues:
    return ReviewerValues(
        name=reviewer["name"].removesuffix("-reviewer") + "-reviewer",
        description=f"Reviews a change for {one_line(reviewer['focus'])}.",
        instructions=render("templates/prompts/reviewer.md", focus=reviewer["focus"]),
    )


def has_mcp_sdk() -> bool:
    """Ask the package's record, since importing it takes a second."""
    try:
        version = importlib.metadata.version("mcp")
    except importlib.metadata.PackageNotFoundError:
        return False
    return tuple(int(number) for number in version.split(".")[:2]) >= _OLDEST_MCP


def how_to_get_mcp_sdk() -> str:
    with_pip = shlex.join([sys.executable, "-m", "pip", "install", _MCP_REQUIREMENT])
    return f"Run `{with_pip}`, or install harness again with its extra, as in `uv tool install '.[mcp]'`."


def _own_server_notes(slots: Slots) -> list[str]:
    """Return what `init` says about the preset `harness`, if it is chosen."""
    if _OWN_SERVER not in slots["mcp_servers"]:
        return []
    notice = "The MCP server `harness` runs outside the agent's sandbox, with no prompt. It writes only personal files."
    return [notice, *(f"{each['what']} {each['fix']}" for each in own_server_can_start(slots))]


def own_server_can_start(slots: Slots) -> Iterator[Finding]:
    if _OWN_SERVER in slots["mcp_servers"] and not has_mcp_sdk():
        yield Finding(what=NO_MCP_SDK, fix=how_to_get_mcp_sdk())
