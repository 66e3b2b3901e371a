"""Seeing that a commit does not skip the gate. The checks themselves run in git's pre-commit hook."""

from __future__ import annotations

import os

from harness.base import files
from harness.guard import scripts
from harness.project import paths as projects
from harness.project.messages import say
from harness.shell import argv
from harness.shell.commit_options import commit_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.shapes import Slots
    from harness.shell.syntax import Command

GATE_MARK = "# harness commit gate"


def judge(project: projects.Project, slots: Slots, commands: list[Command]) -> tuple[str, str]:
    """Return a refusal and a warning, either of which may be empty."""
    bypasses = _bypass_of_each_commit(project, commands)
    if not bypasses or not scripts.checks_on(project, slots):
        return "", ""
    for bypass in bypasses:
        if bypass:
            return say("guard.skips-gate", how=bypass), ""
    if not is_hooked(project):
        return "", say("guard.no-git-hook")
    return "", ""


def _bypass_of_each_commit(project: projects.Project, commands: list[Command]) -> list[str]:
    """Return, for each commit in this repository, how it skips git's hook. That is empty for one that does not."""
    bypasses = []
    exported: dict[str, str] = {}
    hooks_were_moved = False
    for command in commands:
        if not command.words:
            exported.update(command.variables)
        words = argv.behind_runner(command.words)
        if words[:1] != ["git"]:
            continue
        git_options, subcommand = argv.split_git(words)
        if _sets_hooks_path(subcommand):
            hooks_were_moved = True
        if subcommand[:1] != ["commit"] or not _may_be_in(project, command, git_options):
            continue
        variables = exported | command.variables
        if hooks_were_moved or _overrides_hooks_path(git_options, variables):
            bypasses.append("overriding core.hooksPath")
        elif _turns_husky_off(project, variables):
            bypasses.append("HUSKY=0")
        else:
            bypasses.append(_skipping_option(subcommand[1:]))
    return bypasses


def _sets_hooks_path(subcommand: list[str]) -> bool:
    if subcommand[:1] != ["config"] or "--get" in subcommand or "get" in subcommand:
        return False
    return _names_hooks_path(subcommand[1:-1])  # as the last word, it is only read


def _overrides_hooks_path(git_options: list[str], variables: dict[str, str]) -> bool:
    settings = [value for name, value in variables.items() if name.startswith("GIT_CONFIG")]
    return _names_hooks_path(git_options + settings)


def _names_hooks_path(words: list[str]) -> bool:
    return any("core.hookspath" in word.lower() for word in words)


def _turns_husky_off(project: projects.Project, variables: dict[str, str]) -> bool:
    return variables.get("HUSKY") == "0" and os.path.isdir(f"{project.top}/.husky")


def _skipping_option(arguments: list[str]) -> str:
    found = ""
    for name, _ in commit_options(arguments):
        is_no_verify = name.startswith("--no-veri") and "--no-verify".startswith(name)  # git takes a prefix
        if name == "-n" or is_no_verify:
            found = name
        elif name == "--verify":
            found = ""
    return found


def _may_be_in(project: projects.Project, command: Command, git_options: list[str]) -> bool:
    """Return False only if the commit is known to be in another repository."""
    folder = command.folder
    for at, option in enumerate(git_options[:-1]):
        if option == "-C":
            folder = argv.resolve(folder, git_options[at + 1])
    if not os.path.isdir(folder):
        return True
    repository = projects.Project(os.path.realpath(folder)).common_dir
    return repository in ("", project.common_dir)


def runs_gate(hook: str) -> bool:
    """Return whether a git hook's text has our line, and not as a comment."""
    return any(GATE_MARK in line and not line.lstrip().startswith("#") for line in hook.split("\n"))


def is_hooked(project: projects.Project) -> bool:
    """Return whether git will run the gate before a commit."""
    if not project.top:
        return False
    hook = _pre_commit_hook(project)
    if not os.access(hook, os.X_OK):
        return False
    # The pre-commit framework moves an earlier hook to `.legacy` and runs it. Husky's `_/` calls the folder above.
    called = [hook, f"{hook}.legacy", hook.replace("/_/pre-commit", "/pre-commit")]
    return any(runs_gate(files.read_text(path)) for path in called)


def _pre_commit_hook(project: projects.Project) -> str:
    """Return the path of the hook that git runs. Git is slow to start, so it is asked only in doubt."""
    usual = f"{project.common_dir}/hooks/pre-commit"
    config = files.read_text(f"{project.common_dir}/config")
    if runs_gate(files.read_text(usual)) and "hookspath" not in config.lower():
        return usual
    from harness.project import git

    folder = git.attempt(project.top, "rev-parse", "--git-path", "hooks").stdout.strip()
    return os.path.join(project.top, folder, "pre-commit")
