"""Whether `.harness/` can be written to, reads back whole, and keeps personal files from git."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from harness import hosts
from harness.base import HarnessError, clock, counted, files, jsonl
from harness.base.locks import locked
from harness.guard import rules
from harness.install import receipt
from harness.install.doctor import hook_errors
from harness.install.doctor.wording import first_few
from harness.install.shapes import Finding
from harness.memory import places
from harness.project import Project, clone, git, git_backup, settling
from harness.session import latest_sessions
from harness.store import DamagedRecordError, NewerRecordError, backup, sessions
from harness.store import record as records

_PROBE_BYTES = 8192
_LOCK_SECONDS = 2
_MOST_SESSIONS = 50


def writable(project: Project) -> Iterator[Finding]:
    if not project.installed:
        yield Finding(
            what=".harness/ is missing, so every hook does nothing.",
            fix="Restore it from git or a backup, and run `harness init`.",
        )
        return
    try:
        _try_write_and_lock(project)
    except OSError as error:
        yield Finding(
            what=f".harness/ cannot be written to: {error.strerror}.",
            fix="Free some space, or make the folder writable.",
        )
    except HarnessError as error:
        yield Finding(what=str(error), fix="Nothing is saved until that is so.")


def record_is_usable(project: Project, notes: list[Finding]) -> Iterator[Finding]:
    """Put the backup in the place of a damaged record, and say so in `notes`."""
    try:
        try:
            backup.check(records.of(project))
        except DamagedRecordError:
            notes.append(_restored(project))
        opened = records.of(project)
        if opened.is_writable or not hosts.calling_sessions():  # an agent's sandbox is no fault
            sessions.set_flag(opened, sessions.PROJECT, "probe", os.urandom(_PROBE_BYTES // 2).hex())
            sessions.release(opened, sessions.PROJECT, "probe")
    except NewerRecordError as error:
        yield Finding(what=str(error), fix="Until then, hooks apply your rules and give your notes, and keep nothing.")
    except (OSError, HarnessError) as error:
        fix = f"Make {project.outside('')} writable, with room to spare, and end any program that has the record open."
        yield Finding(what=str(error), fix=fix)


def _restored(project: Project) -> Finding:
    records.close()
    saved = backup.restore(project)
    hook_errors.clear_those(project, " is damaged (")
    outcome = f"its backup of {clock.age_in_words(time.time() - saved)}" if saved else "empty, as it had no backup"
    return Finding(
        what=f"The record was damaged, and is now {outcome}. The damaged one is {project.outside(backup.DAMAGED)}.",
        fix="`harness import` brings back the later sessions from their transcripts.",
    )


def copies_are_kept(project: Project) -> Iterator[Finding]:
    """Hooks and commands pass over such a failure, since a sandbox causes one all the time."""
    if not project.backup_folder or not project.installed:
        return
    try:
        settling.refuse_link(project.backup_folder)
        git_backup.restore(project.main, project.backup_folder)
        git_backup.update(project.main, project.backup_folder, [clone.INSTALL, *clone.STORES])
    except (OSError, HarnessError) as error:
        yield Finding(
            what=f"Your personal notes have no up-to-date copy, so `git clean -x` could delete them: {error}",
            fix=f"Make {project.backup_folder} a folder that you can write to. In a sandbox this is to be expected.",
        )


def personal_files_are_untracked(project: Project) -> Iterator[Finding]:
    folders = [f".harness/{folder}" for folder in files.PERSONAL_FOLDERS]
    tracked = git.paths(project.root, "ls-files", "--", *folders, ":(glob).*/settings.local.json")
    if tracked:
        yield Finding(
            what=f"Git tracks personal files: {first_few(tracked)}.",
            fix="Untrack them with `git rm --cached FILE`.",
        )


def files_parse(project: Project) -> Iterator[Finding]:
    for path in _stored_files(project):
        shown = project.relative(str(path))
        if path.suffix == ".jsonl" and shown != rules.FILE:  # that has a check of its own
            yield from _lines_parse(path, shown)
        elif path.suffix == ".json" and jsonl.parse(path.read_bytes()) is None:
            yield Finding(what=f"{shown} is corrupt.", fix="Mend or delete it.")


def _try_write_and_lock(project: Project) -> None:
    probe = project.personal("state/.probe")
    files.replace(probe, bytes(_PROBE_BYTES), durable=True)
    files.remove(probe)
    lock_file = places.lock_file(project)
    if os.path.exists(lock_file):
        with locked(lock_file, patience=_LOCK_SECONDS):
            pass


def _stored_files(project: Project) -> list[Path]:
    """Return the readable JSON files but for the install records, which must be mended and not deleted."""
    paths = {path for base in (project.root, project.main) for path in Path(base, ".harness").rglob("*.json*")}
    readable = [path for path in paths if path.is_file() and os.access(path, os.R_OK)]
    return sorted(path for path in readable if path.name != receipt.FILE_NAME)


def _lines_parse(path: Path, shown: str) -> Iterator[Finding]:
    bad_lines = [str(number) for number, row in jsonl.numbered(str(path)) if row is None]
    if bad_lines:
        yield Finding(
            what=f"{shown}: lines that do not parse: {first_few(bad_lines)}.",
            fix="Mend or delete them. Each line is one JSON object, in UTF-8.",
        )


# Rows of recent transcripts that the parser could not read, which is how a host's new format shows.


def rows_are_readable(project: Project) -> Iterator[Finding]:
    recent = latest_sessions(project, _MOST_SESSIONS)[::-1]
    skipped = {session.transcript: sessions.unreadable_rows(session.record, session.id) for session in recent}
    paths = [path for path, rows in skipped.items() if rows]
    if paths:
        rows = counted(sum(skipped.values()), "row")
        yield Finding(
            what=f"Could not read {rows} of {counted(len(paths), 'recent transcript')}, the latest in {paths[-1]}.",
            fix="The file is damaged, or the host's format has changed. If it goes on, upgrade harness or report it.",
        )
