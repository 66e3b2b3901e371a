"""From the slots to each host's settings, skills, agents and MCP servers, in a project or at user level."""

import importlib.metadata
import os
import shlex
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict, cast

from harness import hosts
from harness.base import files, one_line
from harness.guard import consent
from harness.hosts.setup import HOOKS_KEY, Target
from harness.install.plan import Plan
from harness.install.receipt import Record
from harness.project import PACKAGE, WIRED, Project, Reviewer, Server, Slots, paired_runs_folder, say, user_path
from harness.project.rendering import render

WIRE_GLOBALLY = "Run `harness init --global`, whose hooks serve this project too."
NO_MCP_SDK = "`harness mcp` needs the MCP SDK, which is the extra `mcp`."
_OWN_SERVER = "harness"
_MCP_REQUIREMENT = "mcp>=2.4,<3"  # as in pyproject.toml
_OLDEST_MCP = (2, 4)


class _ReviewerValues(TypedDict):
    name: str
    description: str
    instructions: str


class _TemplateValues(Slots):
    """What the files in `cli_configs/` are filled from."""

    ask_first: list[str]
    no_prompt: list[str]
    servers: list[Server]
    reviewers: list[_ReviewerValues]


def wire_project(plan: Plan, shared: Record, personal: Record, slots: Slots) -> None:
    values = template_values(slots)
    targets: list[Target] = []
    whole_files: dict[str, str] = {}
    for host in slots["hosts"]:
        config = hosts.config(host)
        # A skill's text is the same for all hosts, as one's folder may be a link to another's.
        skills = {f"{hosts.facts(host).SKILLS_FOLDER}/{name}/SKILL.md": text for name, text in _skills()}
        targets += config.targets(plan.project, values, plan.off_limits)
        whole_files |= config.files(values) | skills
        reviewers = [config.reviewer_file(each["name"]) for each in values["reviewers"]]
        plan.notes += _namesakes(plan.project, host, [*skills, *reviewers])
    _wire(plan, shared, personal, targets, whole_files)
    if _OWN_SERVER in slots["mcp_servers"]:
        plan.notes.append(say("install.own-server"))
        plan.notes += map(" ".join, own_server_can_start(slots))


def wire_user_level(plan: Plan, record: Record, slots: Slots) -> None:
    values = template_values({**slots, "mcp_servers": [], "junior_reviewers": [], "clear_tool_results": False})
    targets: list[Target] = []
    whole_files = {user_path(WIRED): "The hosts are wired at user level.\n"}
    for host in slots["hosts"]:
        config = hosts.config(host)
        targets += config.user_targets(values)
        whole_files |= config.user_files(values)
        for name, text in _skills():
            own_name = config.SKILL_NAME_PREFIX + name
            whole_files[config.user_skill_file(own_name)] = text.replace(f"name: {name}\n", f"name: {own_name}\n", 1)
        if config.RUNS_BOTH_LEVELS:
            whole_files[f"{paired_runs_folder(host)}/.keep"] = "Tokens by which two hooks for one event act once.\n"
    # Of the hosts' folders, only those that we make may go again.
    of_hosts = [path for path in (*(each.path for each in targets), *whole_files) if not path.startswith(user_path(""))]
    new_folders = {str(folder) for path in of_hosts for folder in Path(path).parents if not folder.exists()}
    record.content["folders"] = sorted(new_folders.union(record.content["folders"]))
    _wire(plan, record, record, targets, whole_files)


def _wire(plan: Plan, shared: Record, personal: Record, targets: list[Target], whole_files: dict[str, str]) -> None:
    """Plan our part of each shared file and the files that are wholly ours, and take out what is no longer wanted."""
    for record in (shared, personal):
        in_own_folder = [path for path in record.files if path.startswith(".harness/")]
        record.take_out(but_merged=[target.path for target in targets], but_whole=[*whole_files, *in_own_folder])
    for target in targets:
        plan.notes += target.notes
        if target.wanted and not plan.may_change(target.path):
            no_hooks = f"its hooks are not wired there. {WIRE_GLOBALLY}"
            loss = no_hooks if HOOKS_KEY in target.wanted else "its settings are not made."
            plan.notes.append(f"Left {target.path} alone, since git tracks it: {loss}")
        elif target.personal or plan.project.is_users_store:
            personal.merge(target.path, target.wanted, files.PRIVATE)
        else:
            shared.merge(target.path, target.wanted)
    command = "harness init --global" if plan.project.is_users_store else "harness init"
    for path, text in whole_files.items():
        if plan.may_change(path) and not shared.own(path, text):
            plan.notes.append(f"Kept your own {path}. Delete it and run `{command}` to get ours.")


def _skills() -> Iterator[tuple[str, str]]:
    for name in files.names(f"{PACKAGE}/templates/skills"):
        if not name.startswith("_"):
            yield name.removesuffix(".md"), render(f"templates/skills/{name}")


def _namesakes(project: Project, host: str, paths: list[str]) -> Iterator[str]:
    """Yield a note for each of the person's own skills and agents that has the name of one of these."""
    facts = hosts.facts(host)
    for path in paths:
        places = {os.path.expanduser(f"~/{path}"), f"{facts.home()}/{path.partition('/')[2]}"}
        for own in sorted(places - {f"{project.root}/{path}"}):
            if os.path.exists(own):
                yield f"Your own {own} has the name of {path}. Rename yours, or {facts.TITLE} cannot use both here."


def template_values(slots: Slots) -> _TemplateValues:
    """A slot can give a preset server or reviewer by its name alone."""
    presets = tomllib.loads(files.read_text(f"{PACKAGE}/templates/project/presets.toml"))
    servers = {name: cast(Server, {"name": name, **table}) for name, table in presets["servers"].items()}
    reviewers = {name: Reviewer(name=name, focus=focus) for name, focus in presets["reviewers"].items()}
    chosen = [reviewers[each] if isinstance(each, str) else each for each in slots["junior_reviewers"]]
    return {
        **slots,
        "ask_first": list(consent.ASK_FIRST),
        "no_prompt": list(consent.NO_PROMPT),
        "servers": [servers[each] if isinstance(each, str) else each for each in slots["mcp_servers"]],
        "reviewers": [_reviewer_values(reviewer) for reviewer in chosen],
    }


def _reviewer_values(reviewer: Reviewer) -> _ReviewerValues:
    return _ReviewerValues(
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


def own_server_can_start(slots: Slots) -> Iterator[tuple[str, str]]:
    if _OWN_SERVER in slots["mcp_servers"] and not has_mcp_sdk():
        yield NO_MCP_SDK, how_to_get_mcp_sdk()
