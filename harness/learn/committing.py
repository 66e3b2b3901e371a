"""Committing one edit and nothing else, whatever the user has staged or changed in the same files."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.base import HarnessError, files
from harness.base.redact import redacted_line
from harness.project import Project, git, say
from harness.project.slot_block import read_document

_PLAIN_FILE = "100644"
Edit = Callable[[str, str], str]  # of a path and its text. An empty result removes the file.


def can_commit(project: Project, paths: list[str]) -> bool:
    """Return False outside git, and for files that are hidden from it. Raise an error in the middle of a merge."""
    if project.is_global_only:
        raise HarnessError(say("global.needs-init", what="Applying what was learnt"))
    if not project.top or git.attempt(project.root, "check-ignore", "--", *paths).returncode == 0:
        return False
    if operation := _unfinished_operation(project):
        raise HarnessError(f"A {operation} is under way, and the commit would become part of it. Finish that first.")
    return True


def _unfinished_operation(project: Project) -> str:
    if any(os.path.exists(f"{project.git_dir}/{name}") for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply")):
        return "merge or rebase"
    # These two are refs, which have no file in a reftable.
    for ref, operation in (("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")):
        if git.attempt(project.root, "rev-parse", "--quiet", "--verify", ref).returncode == 0:
            return operation
    return ""


def edit_working_files(project: Project, paths: list[str], edit: Edit) -> dict[str, str]:
    """Edit the files, and return their texts from before."""
    before = {path: read_document(project.in_force(path)) for path in paths}
    after = {path: edit(path, text) for path, text in before.items()}  # all of them, before any is written
    for path, text in after.items():
        target = project.in_force(path)
        files.remove_torn(target)
        if not text:
            files.remove(target)
            continue
        mode = os.stat(target).st_mode & 0o777 if before[path] else files.SHARED
        files.replace(target, text.encode(), mode)
    return before


def stage(project: Project, paths: list[str], edit: Edit, index: str = "") -> None:
    """Make the edit in git's index, or in the given one, and leave the working files alone."""
    for path in paths:
        mode, text = _edited_for_index(project, path, edit, index)
        from_top = os.path.relpath(f"{project.root}/{path}", project.top)
        if not text:
            git.run(project.top, "update-index", "--force-remove", "--", from_top, index=index)
            continue
        blob = git.run(project.top, "hash-object", "-w", "--stdin", "--path", from_top, stdin=text).strip()
        git.run(project.top, "update-index", "--add", "--cacheinfo", mode, blob, from_top, index=index)


def _edited_for_index(project: Project, path: str, edit: Edit, index: str) -> tuple[str, str]:
    """Return the mode and the text that the file is to have in the index."""
    if listed := git.run(project.root, "ls-files", "--stage", "--", path, index=index):
        mode, blob, *_ = listed.split()
        return mode, edit(path, git.run(project.root, "cat-file", "blob", blob))
    # New to git: the rules file goes in with only this rule, but a skill goes in whole.
    if path.endswith(".jsonl"):
        return _PLAIN_FILE, edit(path, "")
    return _PLAIN_FILE, Path(project.root, path).read_bytes().decode()


def commit(project: Project, paths: list[str], edit: Edit, message: str) -> str:
    """Commit from an index of its own, and return the hash. The caller stages the same edit in the real one."""
    with tempfile.TemporaryDirectory() as folder:
        index = f"{folder}/index"
        start = "HEAD" if git.has_commit(project.root) else "--empty"
        git.run(project.top, "read-tree", start, index=index)
        stage(project, paths, edit, index)
        done = git.attempt(project.top, "commit", "--quiet", "--message", message, index=index)
    if done.returncode:
        cause = redacted_line(done.stderr + done.stdout, 400) or "a git hook refused it"
        raise HarnessError(f"git commit failed: {cause}")
    return git.run(project.root, "rev-parse", "HEAD").strip()
