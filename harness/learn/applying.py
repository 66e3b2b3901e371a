"""Approving a pattern and taking it back, each in a commit that holds nothing else."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from harness.base import HarnessError, clock, files
from harness.base.redact import redacted_line
from harness.learn import changes, evidence
from harness.learn.ledger import Ledger
from harness.learn.shapes import AppliedChange, Change, LedgerEntry, Reversal
from harness.memory import standing
from harness.project import Project, git, say
from harness.project.slot_block import read_document

Edit = Callable[[str, str], str]  # of a path and its text. An empty result removes the file.


def approve(ledger: Ledger, pattern_id: str, because: str | None, wording: str | None) -> AppliedChange:
    """Make the pattern's change, and commit it if git sees the files. `wording` replaces an instruction's."""
    project = ledger.project
    entry = ledger.entry(pattern_id)
    pattern = ledger.pattern(pattern_id)
    notice_removals(ledger)
    if stands(project, entry):
        raise HarnessError(f"{pattern_id} is already applied.")
    if entry["status"] == "archived":
        ledger.write_pattern(pattern)
        entry["status"] = "pending"
    found = evidence.as_stored(ledger)
    words = [wording] if wording else found.words(found.of_entry(entry))
    change = changes.describe(project, pattern_id, entry, words, because or "")
    change = changes.as_already_written(change, read_document(project.in_force(change["files"][0])))
    if "instruction" in change:
        standing.check_fits(found.memory, change["instruction"], replacing=change["instruction"]["id"])
    overrides_before = found.overrides_per_session(entry["feature"])
    commit = _add_and_commit(project, change)
    marks = {path: changes.mark(change, text) for path, text in _texts(project, change["files"]).items()}
    entry["applied"] = {**change, "ts": clock.now(), "commit": commit, "marks": marks, "layer1": overrides_before}
    entry["status"] = "applied"
    entry.pop("answer", None)
    files.remove(ledger.path(f"queue/{pattern_id}.md"))
    files.remove(ledger.path(f"unlearned/{pattern_id}.json"))
    if commit:  # last, so that the ledger knows of the commit even if this fails
        _stage(project, change["files"], partial(changes.added, change))
    return entry["applied"]


def _add_and_commit(project: Project, change: Change) -> str | None:
    """Return the commit, if git sees the files. If committing fails, they are put back."""
    paths = change["files"]
    add = partial(changes.added, change)
    in_git = _can_commit(project, paths)
    before = _edit_working_files(project, paths, add)
    if not in_git:
        return None
    message = f"learn: apply {change['id']}"
    earlier = git.attempt(project.root, "log", "-1", "--format=%H", f"--grep=^{message}$").stdout.strip()
    if earlier and _committed_files_with(project, change) == paths:
        return earlier
    try:
        return _commit(project, paths, add, message)
    except HarnessError as error:
        _edit_working_files(project, paths, lambda path, _: before[path])
        raise HarnessError(f"{change['id']} was not applied. {_with_sandbox_hint(error)}") from None


def unlearn(ledger: Ledger, pattern_id: str, reason: str | None) -> Reversal | None:
    """Take the pattern's change back. Return None if that has been done already."""
    entry = ledger.entry(pattern_id)
    if entry["status"] == "unlearned":
        return None
    if entry["status"] != "applied":
        raise HarnessError(f"{pattern_id} was never applied, so there is nothing to unlearn.")
    change = entry["applied"]
    _check_reversible(ledger.project, pattern_id, change)
    if "paragraph" not in change:
        change.setdefault("removal", changes.removal_line(change))
        ledger.save()  # a run after a kill must write the same line
    commit = _remove_and_commit(ledger.project, change)
    reason = redacted_line(reason or "unlearned by the user", 500)
    reversal: Reversal = {"id": pattern_id, "reason": reason, "ts": clock.now(), "commit": commit}
    files.write_json(ledger.path(f"unlearned/{pattern_id}.json"), {**reversal, "appliedCommit": change["commit"]})
    _close(entry, reversal["ts"])
    return reversal


def _close(entry: LedgerEntry, now: str) -> None:
    entry.update({"status": "unlearned", "closed_at": now})
    change = entry["applied"]
    if "quotes" in change:  # the person's words would outlast their session
        change.pop("instruction", None)
        change.pop("paragraph", None)
        if "rule" in change:
            change["rule"]["because"] = ""


def _check_reversible(project: Project, pattern_id: str, change: AppliedChange) -> None:
    commit = (change["commit"] or "")[:12]
    if whereabouts(project, change) == "elsewhere":
        way_out = "Switch to its branch."
        raise HarnessError(f"{pattern_id} was applied in commit {commit}, which is not on this branch. {way_out}")
    way_out = f"Revert the commit by hand: git revert {commit}" if commit else "Edit it by hand."
    for path, text in _working_files_with(project, change).items():
        if changes.mark(change, text) != change["marks"][path]:
            raise HarnessError(f"{path} has changed since {pattern_id} was applied, so it is left alone. {way_out}")


def _remove_and_commit(project: Project, change: Change) -> str | None:
    """Return the commit, if HEAD held the change."""
    holding = list(_working_files_with(project, change))
    committed = _committed_files_with(project, change)
    remove = partial(changes.removed, change, is_committed=bool(committed))
    if not committed or not _can_commit(project, committed):
        _edit_working_files(project, holding, remove)
        return None
    try:
        _stage(project, committed, remove)
    except HarnessError as error:
        raise HarnessError(f"{change['id']} is still applied. {_with_sandbox_hint(error)}") from None
    _edit_working_files(project, holding, remove)
    try:
        return _commit(project, committed, remove, f"learn: unlearn {change['id']}")
    except HarnessError as error:
        way_out = f"The reversal is staged in {', '.join(committed)}. Mend the cause and run this again."
        raise HarnessError(f"{error}\n{way_out}") from None


def notice_removals(ledger: Ledger) -> None:
    """Mark as unlearned each pattern that was reverted or removed by hand."""
    for entry in ledger.with_status("applied").values():
        if not stands(ledger.project, entry) and not _committed_files_with(ledger.project, entry["applied"]):
            _close(entry, clock.now())


def stands(project: Project, entry: LedgerEntry) -> bool:
    """Return whether the pattern is applied, here or on another branch, and has not been removed."""
    return entry["status"] == "applied" and whereabouts(project, entry["applied"]) != "removed"


def whereabouts(project: Project, change: AppliedChange) -> Literal["in-force", "removed", "elsewhere"]:
    """Return whether the change holds in this checkout, and if not, why."""
    if _working_files_with(project, change):
        return "in-force"
    commit = change["commit"]
    # Git exits with 1 for "no", and with more for a commit that it does not have.
    if not commit or git.attempt(project.root, "merge-base", "--is-ancestor", commit, "HEAD").returncode != 1:
        return "removed"
    # A rebase or a squash gives the commit another hash, but the line stays in its file.
    line = change.get("rule") or change.get("instruction")
    was_here = line and any(line["id"] in text for text in _texts(project, change["files"]).values())
    return "removed" if was_here else "elsewhere"


def _texts(project: Project, paths: list[str]) -> dict[str, str]:
    return {path: read_document(project.in_force(path)) for path in paths}


def _working_files_with(project: Project, change: Change) -> dict[str, str]:
    """Return the working files that still hold the change, with their texts."""
    return {path: text for path, text in _texts(project, change["files"]).items() if changes.is_in(change, text)}


def _committed_files_with(project: Project, change: Change) -> list[str]:
    texts = {path: git.attempt(project.root, "show", f"HEAD:./{path}").stdout for path in change["files"]}
    return [path for path, text in texts.items() if changes.is_in(change, text)]


def _with_sandbox_hint(error: HarnessError) -> str:
    if "Read-only file system" not in str(error):  # the system's words, which git passes on
        return str(error)
    return f"{error}\nA sandbox keeps .git read-only: run this with escalated permissions, or in a terminal."


# Committing one edit, whatever the user has staged or changed in the same files


def _can_commit(project: Project, paths: list[str]) -> bool:
    """Return False outside git, and for files that are hidden from it. Raise an error in the middle of a merge."""
    if project.is_global_only:
        raise HarnessError(say("global.needs-init", what="Applying what was learnt"))
    if not project.top or git.attempt(project.root, "check-ignore", "--", *paths).returncode == 0:
        return False
    under_way = "is under way, and the commit would become part of it. Finish that first."
    if any(os.path.exists(f"{project.git_dir}/{name}") for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply")):
        raise HarnessError(f"A merge or rebase {under_way}")
    # These two are refs, which have no file in a reftable.
    for ref, operation in (("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")):
        if git.attempt(project.root, "rev-parse", "--quiet", "--verify", ref).returncode == 0:
            raise HarnessError(f"A {operation} {under_way}")
    return True


def _edit_working_files(project: Project, paths: list[str], edit: Edit) -> dict[str, str]:
    """Edit the files, and return their texts from before."""
    before = _texts(project, paths)
    after = {path: edit(path, text) for path, text in before.items()}  # all of them, before any is written
    for path, text in after.items():
        target = project.in_force(path)
        files.remove_torn(target)
        if text:
            mode = os.stat(target).st_mode & 0o777 if before[path] else files.SHARED
            files.replace(target, text.encode(), mode)
        else:
            files.remove(target)
    return before


def _stage(project: Project, paths: list[str], edit: Edit, index: str = "") -> None:
    """Make the edit in git's index, or in the given one, and leave the working files alone."""
    for path in paths:
        mode = "100644"
        if listed := git.run(project.root, "ls-files", "--stage", "--", path, index=index):
            mode, blob, *_ = listed.split()
            text = edit(path, git.run(project.root, "cat-file", "blob", blob))
        else:  # new to git: the rules file goes in with only this rule, but a skill goes in whole
            text = edit(path, "") if path.endswith(".jsonl") else Path(project.root, path).read_bytes().decode()
        from_top = os.path.relpath(f"{project.root}/{path}", project.top)
        if not text:
            git.run(project.top, "update-index", "--force-remove", "--", from_top, index=index)
            continue
        blob = git.run(project.top, "hash-object", "-w", "--stdin", "--path", from_top, stdin=text).strip()
        git.run(project.top, "update-index", "--add", "--cacheinfo", mode, blob, from_top, index=index)


def _commit(project: Project, paths: list[str], edit: Edit, message: str) -> str:
    """Commit from an index of its own, and return the hash. The caller stages the same edit in the real one."""
    with tempfile.TemporaryDirectory() as folder:
        index = f"{folder}/index"
        start = "HEAD" if git.has_commit(project.root) else "--empty"
        git.run(project.top, "read-tree", start, index=index)
        _stage(project, paths, edit, index)
        done = git.attempt(project.top, "commit", "--quiet", "--message", message, index=index)
    if done.returncode:
        cause = redacted_line(done.stderr + done.stdout, 400) or "a git hook refused it"
        raise HarnessError(f"git commit failed: {cause}")
    return git.run(project.root, "rev-parse", "HEAD").strip()
