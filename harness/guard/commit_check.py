"""Seeing that a commit does not skip the gate. The checks themselves run in git's pre-commit hook."""

import os

from harness.base import files
from harness.guard import gate, scripts
from harness.project import Project, Slots, say
from harness.shell import Command, argv


def judge(project: Project, slots: Slots, commands: list[Command]) -> tuple[str, str]:
    """Return a refusal and a warning, either of which may be empty."""
    commits = _commits(project, commands)
    if not commits or not scripts.checks_on(project, slots):
        return "", ""
    if bypasses := [bypass for _, bypass in commits if bypass]:
        return say("guard.skips-gate", how=bypasses[0]), ""
    for checkout, _ in commits:
        # An agent commits in a new worktree long before anyone runs `npm install` there, which husky's hooks wait for.
        if checkout.top and not gate.is_hooked(checkout):
            gate.write_stand_in(checkout)
        if not gate.is_hooked(checkout):
            return "", say("guard.no-git-hook")
    return "", ""


def _commits(project: Project, commands: list[Command]) -> list[tuple[Project, str]]:
    """Return the checkout of each commit in this repository, and how it skips git's hook, if it does."""
    commits = []
    exported: dict[str, str] = {}
    hooks_were_moved = False
    for command in commands:
        if not command.words:
            exported.update(command.variables)
        git_options, subcommand = argv.split_git(command.meant)
        if subcommand[:1] == ["config"] and "--get" not in subcommand and "get" not in subcommand:
            hooks_were_moved |= _names_hooks_path(subcommand[1:-1])  # as the last word, it is only read
        checkout = _checkout_of(project, command) if subcommand[:1] == ["commit"] else None
        if not checkout:
            continue
        variables = exported | command.variables
        settings = [value for name, value in variables.items() if name.startswith("GIT_CONFIG")]
        if hooks_were_moved or _names_hooks_path(git_options + settings):
            bypass = "overriding core.hooksPath"
        else:
            bypass = _skipping_variable(checkout, variables) or _skipping_option(subcommand[1:])
        commits.append((checkout, bypass))
    return commits


def _names_hooks_path(words: list[str]) -> bool:
    return any("core.hookspath" in word.lower() for word in words)


def _skipping_variable(project: Project, variables: dict[str, str]) -> str:
    """Return the assignment that switches off the hook manager through which the gate runs."""
    if variables.get("HUSKY") == "0" and os.path.isdir(f"{project.top}/.husky"):
        return "HUSKY=0"
    switches = (
        ("LEFTHOOK", variables.get("LEFTHOOK") in ("0", "false"), gate.LEFTHOOK_MARK),
        ("LEFTHOOK_EXCLUDE", "harness" in variables.get("LEFTHOOK_EXCLUDE", ""), gate.LEFTHOOK_MARK),
        ("SKIP_SIMPLE_GIT_HOOKS", variables.get("SKIP_SIMPLE_GIT_HOOKS") == "1", gate.SIMPLE_MARK),
    )
    for name, is_off, mark in switches:
        if is_off and mark in files.read_text(gate.hook_path(project)):
            return f"{name}={variables[name]}"
    return ""


def _skipping_option(arguments: list[str]) -> str:
    found = ""
    for name, _ in argv.commit_options(arguments):
        is_no_verify = name.startswith("--no-veri") and "--no-verify".startswith(name)  # git takes a prefix
        if name == "-n" or is_no_verify:
            found = name
        elif name == "--verify":
            found = ""
    return found


def _checkout_of(project: Project, command: Command) -> Project | None:
    """Return the project in the worktree of the commit, or None if that is known to be in another repository."""
    folder = argv.git_folder(command.folder, command.words)
    if not os.path.isdir(folder):
        return project
    there = Project(os.path.realpath(folder))
    if there.top in ("", project.top):
        return project
    return Project(there.top + project.subfolder) if there.common_dir == project.common_dir else None
