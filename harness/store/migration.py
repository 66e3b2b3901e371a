"""Moving the files of release 0.2.0 and earlier into the record: copy them in one transaction, then remove them.

Each step can be repeated. So after a kill the next process goes on, and what an earlier release writes later is
taken in too. All text is redacted again, also that of the personal files that stay.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import store
from harness.base import HarnessError, files, jsonl
from harness.base.locks import locked
from harness.base.redact import redact, redact_all
from harness.project import Project, everywhere, health, slots
from harness.store import Record, RecordError, backup, has_old_files, on_disk, sessions
from harness.store.sessions import PROJECT

_PATIENCE = 600.0  # for another process that is at it
_NO_SIGNS = (
    *("state/branches", "state/tickets", "state/pruned"),
    *("learning/contexts.jsonl", "learning/told", "learning/news"),
)
_STAYING = ("memory/sessions/*/*.jsonl", "metrics/**/*.jsonl")


class UnderWayError(RecordError):
    harmless = True


def migrate(project: Project) -> None:
    from harness.store import old_files

    with locked(project.outside("migration.lock"), _PATIENCE):
        if not has_old_files(project):
            return
        record = on_disk(project)
        with record.writing():
            old_files.copy(project, record)
            sessions.claim(record, PROJECT, _flag_of(project))
        _rewrite_personal_files(project)
        backup.save(project, record)
        signs_last = (*_NO_SIGNS, *store.SIGNS_OF_OLD_FILES)
        for path in [path for name in signs_last for path in old_files.paths(project, name)]:
            _remove(project, path)
        _remove(project, project.outside("history"))


def for_a_command(project: Project) -> None:
    try:
        migrate(project)
    except (OSError, HarnessError) as error:
        if not _is_copied(project):
            raise
        health.report(project, "migration", error)  # the record is whole, and serves while a file cannot go


def for_a_hook(project: Project) -> None:
    """Have another process do it, since a host kills a hook that takes long."""
    start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _run_alone; _run_alone(sys.argv[1])"
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", start, project.root]
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    with contextlib.suppress(RecordError):  # a migration that is under way holds the lock
        if _is_copied(project):
            return
    try:
        process.wait(store.patience())
    except subprocess.TimeoutExpired:
        store.give_up_waiting()
        raise UnderWayError("The sessions of an earlier release are being moved into the record.") from None
    if not _is_copied(project):
        raise RecordError("The sessions of an earlier release could not be moved. `harness doctor` says why.")


def in_memory(project: Project, record: Record) -> None:
    """Add the old files to a copy of the record, for a reader that cannot write."""
    if has_old_files(project) and sessions.flag(record, PROJECT, _flag_of(project)) is None:
        from harness.store import old_files

        with record.writing():
            old_files.copy(project, record)


def _run_alone(root: str) -> None:
    project = everywhere.find(root)
    with health.guarded(project, "migration"):
        if project:
            migrate(project)


def _flag_of(project: Project) -> str:
    """Worktrees that cannot find their main checkout share a record, and have had files of their own."""
    return f"old-files {project.personal('')}"


def _is_copied(project: Project) -> bool:
    return sessions.flag(on_disk(project), PROJECT, _flag_of(project)) is not None


def _rewrite_personal_files(project: Project) -> None:
    folder = Path(project.personal(""))
    with locked(project.personal("memory/sessions/.lock")):
        for path in [path for pattern in _STAYING for path in folder.glob(pattern)]:
            jsonl.change_rows(str(path), redact_all)
    if said := files.read_json(project.personal("learning/ledger-said.json")):
        ledger = project.personal("learning/ledger.json")
        files.write_json(ledger, said | files.read_json(ledger))
    for path in folder.glob("state/hooks/*.session-start.json"):
        beat = files.read_json(str(path))
        files.write_json(str(path), {key: value for key, value in beat.items() if key != "delivered"})
    if copy := files.read_text(project.personal("state/scratchpad.md")):
        files.replace(project.personal("state/scratchpad.md"), redact(copy).encode())
    slots.drop_other_caches(project)
    project.back_up()


def _remove(project: Project, path: str) -> None:
    """Remove a file or a folder, after its copy in the git directory, from which it would come back."""
    if project.backup_folder and path.startswith(f"{project.main}/.harness/"):
        _remove(project, project.backup_folder + path.removeprefix(project.main))
    if os.path.isdir(path) and not os.path.islink(path):
        files.prepare(path)  # refuses a path through a symlink
        shutil.rmtree(path)
    else:
        files.remove(path)
