"""Committing one edit and nothing else, whatever the user has staged or changed in the same files."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.project import git
from harness.project.paths import Project
from harness.project.slot_block import read_document

Edit = Callable[[str, str], str]  # of a path and its text. An empty result removes the file.


def can_commit(project: Project, paths: list[str]) -> bool:
    """Not outside git, and not for files that are hidden from it, as after `init --local`."""
    if not project.top or git.attempt(project.root, "check-ignore", "--", *paths).returncode == 0:
        return False
    unfinished = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
    if any(os.path.exists(f"{project.git_dir}/{name}") for name in unfinished):
        raise HarnessError("A merge or rebase is under way, and the commit would become part of it. Finish that first.")
    return True


def edit_working_files(project: Project, paths: list[str], edit: Edit) -> dict[str, str]:
    """Returns their texts from before."""
    before = {path: read_document(project.in_force(path)) for path in paths}
    for path, text in {path: edit(path, text) for path, text in before.items()}.items():
        target = project.in_force(path)
        if text:
            files.replace(target, text.encode(), os.stat(target).st_mode & 0o777 if before[path] else files.SHARED)
        else:
            files.remove(target)
    return before


def stage(project: Project, paths: list[str], edit: Edit, index: str = "") -> None:
    for path in paths:
        listed = git.run(project.root, "ls-files", "--stage", "--", path, index=index).split()
        if listed:
            text = edit(path, git.run(project.root, "cat-file", "blob", listed[1]))
        else:  # new to git: a skill goes in whole, but the rules file only with this rule
            text = edit(path, "") if path.endswith(".jsonl") else Path(project.root, path).read_bytes().decode()
        full = os.path.relpath(f"{project.root}/{path}", project.top)
        if text:
            blob = git.run(project.top, "hash-object", "-w", "--stdin", "--path", full, stdin=text).strip()
            git.run(
                project.top,
                "update-index",
                "--add",
                "--cacheinfo",
                listed[0] if listed else "100644",
                blob,
                full,
                index=index,
            )
        else:
            git.run(project.top, "update-index", "--force-remove", "--", full, index=index)


def commit(project: Project, paths: list[str], edit: Edit, message: str) -> str:
    """From an index of its own. The caller stages the same edit in the real one."""
    with tempfile.TemporaryDirectory() as folder:
        index = f"{folder}/index"
        git.run(project.top, "read-tree", "HEAD" if git.has_commit(project.root) else "--empty", index=index)
        stage(project, paths, edit, index)
        done = git.attempt(project.top, "commit", "--quiet", "--message", message, index=index)
    if done.returncode:
        raise HarnessError(
            f"git commit failed: {redacted_line(done.stderr + done.stdout, 400) or 'a git hook refused it'}"
        )
    return git.run(project.root, "rev-parse", "HEAD").strip()
