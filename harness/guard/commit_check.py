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
    """A refusal and a warning, either of which may be empty."""
    commits, variables, redirected = [], {}, False
    for command in commands:
        if not command.words:
            variables.update(command.variables)
        words = argv.behind_runner(command.words)
        if words[:1] != ["git"]:
            continue
        own, rest = argv.split_git(words)
        if rest[:1] == ["config"] and _names_hooks_path(rest[1:-1]) and not {"--get", "get"} & set(rest):
            redirected = True
        if rest[:1] == ["commit"] and _is_in(project, command, own):
            told = variables | command.variables
            if redirected or _names_hooks_path([*own, *(told[name] for name in told if name.startswith("GIT_CONFIG"))]):
                commits.append("overriding core.hooksPath")
            elif told.get("HUSKY") == "0" and os.path.isdir(f"{project.top}/.husky"):
                commits.append("HUSKY=0")
            else:
                commits.append(_skipping_option(rest[1:]))
    if not commits or not scripts.checks_on(project, slots):
        return "", ""
    if how := next(filter(None, commits), ""):
        return say("guard.skips-gate", how=how), ""
    return "", "" if is_hooked(project) else say("guard.no-git-hook")


def _names_hooks_path(words: list[str]) -> bool:
    return any("core.hookspath" in word.lower() for word in words)


def _skipping_option(arguments: list[str]) -> str:
    found = ""
    for name, _ in commit_options(arguments):
        if name == "-n" or (len(name) >= len("--no-veri") and "--no-verify".startswith(name)):  # git takes a prefix
            found = name
        elif name == "--verify":
            found = ""
    return found


def _is_in(project: projects.Project, command: Command, git_options: list[str]) -> bool:
    """False only if the commit is known to be in another repository."""
    folder = command.folder
    for at, option in enumerate(git_options[:-1]):
        if option == "-C":
            folder = argv.resolve(folder, git_options[at + 1])
    other = projects.Project(os.path.realpath(folder)).common_dir if os.path.isdir(folder) else ""
    return other in ("", project.common_dir)


def runs_gate(hook: str) -> bool:
    return any(GATE_MARK in line and not line.lstrip().startswith("#") for line in hook.split("\n"))


def is_hooked(project: projects.Project) -> bool:
    if not project.top:
        return False
    hook = f"{project.common_dir}/hooks/pre-commit"
    if not runs_gate(files.read_text(hook)) or "hookspath" in files.read_text(f"{project.common_dir}/config").lower():
        from harness.project import git

        folder = git.attempt(project.top, "rev-parse", "--git-path", "hooks").stdout.strip()
        hook = os.path.join(project.top, folder, "pre-commit")
    # The pre-commit framework moves an earlier hook to `.legacy` and runs it. Husky's `_/` calls the folder above.
    called = [hook, f"{hook}.legacy", hook.replace("/_/pre-commit", "/pre-commit")]
    return os.access(hook, os.X_OK) and any(runs_gate(files.read_text(path)) for path in called)
