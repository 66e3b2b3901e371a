"""Approving a pattern, and taking it back."""

from functools import partial

from harness.base import clock, files
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.learn import changes, committing
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger
from harness.learn.signals import Signals
from harness.project import git
from harness.project.slot_block import read_document


def approve(ledger: Ledger, pattern_id: str, because: str | None) -> Json:
    project, entry = ledger.project, ledger.entry(pattern_id)
    pattern = ledger.pattern(pattern_id)
    notice_removals(ledger)
    if entry["status"] == "applied":
        raise HarnessError(f"{pattern_id} is already applied.")
    if entry["status"] == "archived":
        ledger.write_pattern(pattern)
        entry["status"] = "pending"
    change = changes.describe(project, pattern_id, entry, because)
    paths, add = change["files"], partial(changes.added, change)
    layer1 = Record(project).overrides_per_session(Signals(project).read(), entry["feature"])
    in_git = committing.can_commit(project, paths)
    before = committing.edit_working_files(project, paths, add)
    try:
        commit = committing.commit(project, paths, add, f"learn: apply {pattern_id}") if in_git else None
    except HarnessError as error:
        committing.edit_working_files(project, paths, lambda path, _: before[path])
        raise HarnessError(f"{pattern_id} was not applied. {error}{_sandbox_hint(error)}") from None
    marks = {path: changes.mark(change, read_document(project.in_force(path))) for path in paths}
    applied = change | {"ts": clock.now(), "commit": commit, "marks": marks, "layer1": layer1}
    entry.update(status="applied", applied=applied)
    for stale in (f"queue/{pattern_id}.md", f"unlearned/{pattern_id}.json"):
        files.remove(ledger.path(stale))
    if in_git:
        committing.stage(project, paths, add)
    return applied


def unlearn(ledger: Ledger, pattern_id: str, reason: str | None) -> Json | None:
    """None if it has been unlearned already."""
    project, entry = ledger.project, ledger.entry(pattern_id)
    if entry["status"] == "unlearned":
        return None
    if entry["status"] != "applied":
        raise HarnessError(f"{pattern_id} was never applied, so there is nothing to unlearn.")
    change, commit = entry["applied"], None
    remove = partial(changes.removed, change)
    if not _is_on_branch(ledger, change) and not _holding(ledger, change):
        raise HarnessError(
            f"{pattern_id} was applied in commit {change['commit'][:12]}, which is not on this branch. Switch to "
            "its branch."
        )
    for path, text in _holding(ledger, change).items():
        if changes.mark(change, text) != change["marks"][path]:
            way_out = (
                f"Revert the commit by hand: git revert {change['commit'][:12]}"
                if change["commit"]
                else "Edit it by hand."
            )
            raise HarnessError(f"{path} has changed since {pattern_id} was applied, so it is left alone. {way_out}")
    committed = _committed(ledger, change)
    in_git = bool(committed) and committing.can_commit(project, committed)
    try:
        committing.stage(project, committed * in_git, remove)
    except HarnessError as error:
        raise HarnessError(f"{pattern_id} is still applied. {error}{_sandbox_hint(error)}") from None
    committing.edit_working_files(project, list(_holding(ledger, change)), remove)
    if in_git:
        try:
            commit = committing.commit(project, committed, remove, f"learn: unlearn {pattern_id}")
        except HarnessError as error:
            raise HarnessError(
                f"{error}\nThe reversal is staged in {', '.join(committed)}. Mend the cause and run this again."
            ) from None
    record = {
        "id": pattern_id,
        "reason": redacted_line(reason or "unlearned by the user", 500),
        "ts": clock.now(),
        "commit": commit,
    }
    files.write_json(ledger.path(f"unlearned/{pattern_id}.json"), record | {"appliedCommit": change["commit"]})
    entry.update(status="unlearned", closed_at=record["ts"])
    return record


def notice_removals(ledger: Ledger) -> None:
    """A pattern that was reverted or removed by hand is no longer applied."""
    for entry in ledger.entries.values():
        change = entry.get("applied", {})
        if (
            entry["status"] == "applied"
            and _is_on_branch(ledger, change)
            and not _holding(ledger, change)
            and not _committed(ledger, change)
        ):
            entry.update(status="unlearned", closed_at=clock.now())


def _is_on_branch(ledger: Ledger, change: Json) -> bool:
    if not change["commit"]:
        return True
    return git.attempt(ledger.project.root, "merge-base", "--is-ancestor", change["commit"], "HEAD").returncode != 1


def _committed(ledger: Ledger, change: Json) -> list[str]:
    """The files that hold the change at HEAD."""
    texts = {path: git.attempt(ledger.project.root, "show", f"HEAD:./{path}").stdout for path in change["files"]}
    return [path for path, text in texts.items() if changes.removed(change, path, text) != text]


def _sandbox_hint(error: HarnessError) -> str:
    hint = "\nA sandbox keeps .git read-only: run this with escalated permissions, or in a terminal."
    return hint * ("Read-only file system" in str(error))


def _holding(ledger: Ledger, change: Json) -> dict[str, str]:
    """The working files that still hold the change."""
    texts = {path: read_document(ledger.project.in_force(path)) for path in change["files"]}
    return {path: text for path, text in texts.items() if changes.removed(change, path, text) != text}
