"""Approving a pattern, and taking it back."""

from functools import partial

from harness.base import HarnessError, clock, files
from harness.base.redact import redacted_line
from harness.learn import changes, committing, quotes, said
from harness.learn.fitness import Record
from harness.learn.ledger import Ledger
from harness.learn.shapes import AppliedChange, Change, LedgerEntry, Reversal, Whereabouts
from harness.memory import standing
from harness.memory.reader import Memory
from harness.project import Project, git, slots
from harness.project.slot_block import read_document


def approve(ledger: Ledger, pattern_id: str, because: str | None, wording: str | None = None) -> AppliedChange:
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
    record = Record(project)
    signals = said.signals_of(record)
    words = [wording] if wording else quotes.of_entry(entry, signals, record)
    change = changes.describe(project, pattern_id, entry, because, words)
    change = changes.as_already_written(change, read_document(project.in_force(change["files"][0])))
    if "instruction" in change:
        memory = Memory(project, slots.current(project)["archive_after_days"])
        standing.check_fits(memory, change["instruction"], replacing=change["instruction"]["id"])
    overrides_before = record.overrides_per_session(signals.read(), entry["feature"])
    commit = _add_and_commit(project, change)
    marks = {path: changes.mark(change, read_document(project.in_force(path))) for path in change["files"]}
    entry["applied"] = {**change, "ts": clock.now(), "commit": commit, "marks": marks, "layer1": overrides_before}
    entry["status"] = "applied"
    entry.pop("answer", None)
    files.remove(ledger.path(f"queue/{pattern_id}.md"))
    files.remove(ledger.path(f"unlearned/{pattern_id}.json"))
    if commit:  # last, so that the ledger knows of the commit even if this fails
        committing.stage(project, change["files"], partial(changes.added, change))
    return entry["applied"]


def _add_and_commit(project: Project, change: Change) -> str | None:
    """Return the commit, if git sees the files. If committing fails, they are put back."""
    paths = change["files"]
    add = partial(changes.added, change)
    in_git = committing.can_commit(project, paths)
    before = committing.edit_working_files(project, paths, add)
    if not in_git:
        return None
    if _committed_files_with(project, change) == paths and (commit := _commit_that_applied(project, change)):
        return commit
    try:
        return committing.commit(project, paths, add, f"learn: apply {change['id']}")
    except HarnessError as error:
        committing.edit_working_files(project, paths, lambda path, _: before[path])
        raise HarnessError(f"{change['id']} was not applied. {_with_sandbox_hint(error)}") from None


def _commit_that_applied(project: Project, change: Change) -> str:
    subject = f"^learn: apply {change['id']}$"
    return git.attempt(project.root, "log", "-1", "--format=%H", f"--grep={subject}").stdout.strip()


def unlearn(ledger: Ledger, pattern_id: str, reason: str | None) -> Reversal | None:
    """Take the pattern's change back. Return None if that has been done already."""
    entry = ledger.entry(pattern_id)
    if entry["status"] == "unlearned":
        return None
    if entry["status"] != "applied":
        raise HarnessError(f"{pattern_id} was never applied, so there is nothing to unlearn.")
    change = entry["applied"]
    _check_reversible(ledger.project, change)
    if "paragraph" not in change:
        change.setdefault("removal", changes.removal_line(change))
        ledger.save()  # a run after a kill must write the same line
    commit = _remove_and_commit(ledger.project, change)
    reversal: Reversal = {
        "id": pattern_id,
        "reason": redacted_line(reason or "unlearned by the user", 500),
        "ts": clock.now(),
        "commit": commit,
    }
    files.write_json(ledger.path(f"unlearned/{pattern_id}.json"), {**reversal, "appliedCommit": change["commit"]})
    _close(entry, reversal["ts"])
    return reversal


def _close(entry: LedgerEntry, now: str) -> None:
    entry["status"] = "unlearned"
    entry["closed_at"] = now
    changes.drop_words(entry["applied"])


def _check_reversible(project: Project, change: AppliedChange) -> None:
    """Raise an error if the change is on another branch, or has been edited since."""
    pattern_id = change["id"]
    commit = (change["commit"] or "")[:12]
    holding = _working_files_with(project, change)
    if not holding and not _is_on_branch(project, change):
        raise HarnessError(
            f"{pattern_id} was applied in commit {commit}, which is not on this branch. Switch to its branch."
        )
    way_out = f"Revert the commit by hand: git revert {commit}" if commit else "Edit it by hand."
    for path, text in holding.items():
        if changes.mark(change, text) != change["marks"][path]:
            raise HarnessError(f"{path} has changed since {pattern_id} was applied, so it is left alone. {way_out}")


def _remove_and_commit(project: Project, change: Change) -> str | None:
    """Return the commit, if HEAD held the change."""
    remove = partial(changes.removed, change)
    holding = list(_working_files_with(project, change))
    committed = _committed_files_with(project, change)
    if not committed:
        committing.edit_working_files(project, holding, partial(changes.erased, change))
        return None
    if not committing.can_commit(project, committed):
        committing.edit_working_files(project, holding, remove)
        return None
    try:
        committing.stage(project, committed, remove)
    except HarnessError as error:
        raise HarnessError(f"{change['id']} is still applied. {_with_sandbox_hint(error)}") from None
    committing.edit_working_files(project, holding, remove)
    try:
        return committing.commit(project, committed, remove, f"learn: unlearn {change['id']}")
    except HarnessError as error:
        way_out = f"The reversal is staged in {', '.join(committed)}. Mend the cause and run this again."
        raise HarnessError(f"{error}\n{way_out}") from None


def notice_removals(ledger: Ledger) -> None:
    """Mark as unlearned each pattern that was reverted or removed by hand."""
    for entry in ledger.with_status("applied").values():
        if _was_removed(ledger.project, entry["applied"]):
            _close(entry, clock.now())


def stands(project: Project, entry: LedgerEntry) -> bool:
    """Return whether the pattern is applied, here or on another branch, and has not been removed."""
    return entry["status"] == "applied" and whereabouts(project, entry["applied"]) != "removed"


def whereabouts(project: Project, change: AppliedChange) -> Whereabouts:
    """Return whether the change holds in this checkout, and if not, why."""
    if _working_files_with(project, change):
        return "in-force"
    return "removed" if _is_on_branch(project, change) else "elsewhere"


def _was_removed(project: Project, change: AppliedChange) -> bool:
    if _working_files_with(project, change):
        return False
    return _is_on_branch(project, change) and not _committed_files_with(project, change)


def _is_on_branch(project: Project, change: AppliedChange) -> bool:
    if not change["commit"]:
        return True
    # Git exits with 1 for "no", and with more for a commit that it does not have.
    if git.attempt(project.root, "merge-base", "--is-ancestor", change["commit"], "HEAD").returncode != 1:
        return True
    # A rebase or a squash gives the commit another hash.
    return any(changes.has_been_in(change, read_document(project.in_force(path))) for path in change["files"])


def _working_files_with(project: Project, change: Change) -> dict[str, str]:
    """Return the working files that still hold the change, with their texts."""
    texts = {path: read_document(project.in_force(path)) for path in change["files"]}
    return {path: text for path, text in texts.items() if changes.is_in(change, path, text)}


def _committed_files_with(project: Project, change: Change) -> list[str]:
    texts = {path: git.attempt(project.root, "show", f"HEAD:./{path}").stdout for path in change["files"]}
    return [path for path, text in texts.items() if changes.is_in(change, path, text)]


def _with_sandbox_hint(error: HarnessError) -> str:
    if "Read-only file system" not in str(error):  # the system's words, which git passes on
        return str(error)
    return f"{error}\nA sandbox keeps .git read-only: run this with escalated permissions, or in a terminal."
