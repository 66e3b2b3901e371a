"""The project's scripts. The agent can write to them, so what runs is a copy that `init` has approved.

An approval is of a content, and holds in every worktree. Where a script has a content that was never approved, the copy
that was last approved in that checkout runs.
"""

import os
from typing import Literal

from harness.base import files, fingerprint, with_lf
from harness.project import Project, Slots, say, user_path

TYPECHECK = "precommit-typecheck.sh"
BANS = "lint-bans.sh"
CYCLES = "precommit-cycles.sh"
FORMAT = "format-edit.sh"
POST_MIGRATION = "post-migration.sh"
AUDITOR = "auditor-gate.sh"
CHECKS = (TYPECHECK, BANS, CYCLES)
ALL = (*CHECKS, FORMAT, POST_MIGRATION, AUDITOR)
OFF = "exit 0  # off: "


def source(project: Project, name: str) -> str:
    """Return the path of the script in the project."""
    return project.in_force(f".harness/scripts/{name}")


def approved(project: Project, name: str) -> str:
    """Return the path of the approved copy that runs in this checkout. There may be no such file."""
    text = with_lf(files.read_text(source(project, name)))  # a shell chokes on a BOM and on CRLF
    copies = (copy_of_content(project, name, text), copy_of_checkout(project, name), copy_of_clone(project, name))
    existing = [path for path in copies if os.path.exists(path)]
    same = [path for path in existing if files.read_text(path) == text]
    return (same or existing or copies[1:])[0]


def copy_of_content(project: Project, name: str, text: str) -> str:
    return project.outside(f"approved/{fingerprint(text)}/{name}")


def copy_of_checkout(project: Project, name: str) -> str:
    """Return the path of what was last approved here."""
    worktree = project.worktree_name
    return project.outside(f"worktrees/{worktree}/{name}") if worktree else copy_of_clone(project, name)


def copy_of_clone(project: Project, name: str) -> str:
    """Return the path of the main checkout's copy, which also serves a worktree that has none of its own."""
    return project.outside(f"scripts/{name}")


def command(project: Project, name: str) -> list[str]:
    """Return the words that run the approved copy."""
    path = approved(project, name)
    return [path] if files.read_bytes(path).startswith(b"#!") else ["sh", path]


def environment(project: Project) -> dict[str, str]:
    """Return a script's variables, with which it finds `harness`."""
    variables = os.environ | {"PATH": f"{user_path('bin')}:{os.environ.get('PATH', os.defpath)}"}
    if "GIT_DIR" in variables:  # git sets it in a worktree's hooks, and then takes any folder for the top
        variables |= {"GIT_DIR": project.git_dir, "GIT_WORK_TREE": project.top}
    return variables


def status(project: Project, name: str) -> Literal["absent", "unapproved", "changed", "approved"]:
    """Return how the project's script stands to the approved copy."""
    if not os.path.exists(source(project, name)):
        return "absent"
    if not os.path.exists(approved(project, name)):
        return "unapproved"
    if with_lf(files.read_text(source(project, name))) != files.read_text(approved(project, name)):
        return "changed"
    return "approved"


def remark(project: Project, name: str) -> str:
    """Return what to tell the user if the project's script is not the approved one, or else nothing."""
    found = status(project, name)
    return say(f"guard.script-{found}", name=name) if found in ("unapproved", "changed") else ""


def is_on(name: str, text: str, slots: Slots) -> bool:
    """Return whether the script does anything. Some wait for their slot to be set."""
    is_set = {BANS: slots["anti_flag_rules"], CYCLES: slots["dependency_flow"], FORMAT: slots["format_on_edit"]}
    is_off = any(line.startswith(OFF) for line in text.split("\n"))
    return bool(text and is_set.get(name, True)) and not is_off


def checks_on(project: Project, slots: Slots) -> list[str]:
    """Return the names of the commit checks that are switched on, approved or not."""
    texts = (files.read_text(approved(project, name)) or files.read_text(source(project, name)) for name in CHECKS)
    return [name for name, text in zip(CHECKS, texts, strict=True) if is_on(name, text, slots)]
