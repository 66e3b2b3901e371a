"""Whether `.harness/` can be written to, reads back whole, and keeps personal files from git."""

import os
import time
from pathlib import Path

from harness import hosts
from harness.base import HarnessError, clock, counted, files, jsonl
from harness.base.locks import locked
from harness.guard import rules
from harness.install import receipt
from harness.install.doctor.report import Findings, first_few
from harness.memory import places
from harness.project import Project, clone, git, git_backup, health, settling
from harness.session import latest_sessions
from harness.store import DamagedRecordError, NewerRecordError, backup, sessions
from harness.store import record as records

_PROBE_BYTES = 8192
_LOCK_SECONDS = 2
_MOST_SESSIONS = 50


def writable(project: Project) -> Findings:
    if not project.installed:
        what = ".harness/ is missing, so every hook does nothing."
        yield what, "Restore it from git or a backup, and run `harness init`."
        return
    try:
        probe = project.personal("state/.probe")
        files.replace(probe, bytes(_PROBE_BYTES), durable=True)
        files.remove(probe)
        if os.path.exists(places.lock_file(project)):
            with locked(places.lock_file(project), patience=_LOCK_SECONDS):
                pass
    except OSError as error:
        yield f".harness/ cannot be written to: {error.strerror}.", "Free some space, or make the folder writable."
    except HarnessError as error:
        yield str(error), "Nothing is saved until that is so."


def record_is_usable(project: Project, notes: list[tuple[str, str]]) -> Findings:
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
        yield str(error), "Until then, hooks apply your rules and give your notes, and keep nothing."
    except (OSError, HarnessError) as error:
        fix = f"Make {project.outside('')} writable, with room to spare, and end any program that has the record open."
        yield str(error), fix


def _restored(project: Project) -> tuple[str, str]:
    records.close()
    saved = backup.restore(project)
    jsonl.drop_rows(health.error_log(project), lambda error: " is damaged (" in jsonl.text_at(error, "cause"))
    outcome = f"its backup of {clock.age_in_words(time.time() - saved)}" if saved else "empty, as it had no backup"
    what = f"The record was damaged, and is now {outcome}. The damaged one is {project.outside(backup.DAMAGED)}."
    return what, "`harness import` brings back the later sessions from their transcripts."


def copies_are_kept(project: Project) -> Findings:
    """Hooks and commands pass over such a failure, since a sandbox causes one all the time."""
    if not project.backup_folder or not project.installed:
        return
    try:
        settling.refuse_link(project.backup_folder)
        git_backup.restore(project.main, project.backup_folder)
        git_backup.update(project.main, project.backup_folder, [clone.INSTALL, *clone.STORES])
    except (OSError, HarnessError) as error:
        what = f"Your personal notes have no up-to-date copy, so `git clean -x` could delete them: {error}"
        fix = f"Make {project.backup_folder} a folder that you can write to. In a sandbox this is to be expected."
        yield what, fix


def personal_files_are_untracked(project: Project) -> Findings:
    folders = [f".harness/{folder}" for folder in files.PERSONAL_FOLDERS]
    if tracked := git.paths(project.root, "ls-files", "--", *folders, ":(glob).*/settings.local.json"):
        yield f"Git tracks personal files: {first_few(tracked)}.", "Untrack them with `git rm --cached FILE`."


def files_parse(project: Project) -> Findings:
    paths = {path for base in (project.root, project.main) for path in Path(base, ".harness").rglob("*.json*")}
    for path in sorted(paths):
        shown = project.relative(str(path))
        # An install record must be mended and not deleted, and the rules have a check of their own.
        if not files.is_readable(str(path)) or path.name == receipt.FILE_NAME or shown == rules.FILE:
            continue
        if path.suffix == ".jsonl":
            if bad_lines := [str(number) for number, row in jsonl.numbered(str(path)) if row is None]:
                what = f"{shown}: lines that do not parse: {first_few(bad_lines)}."
                yield what, "Mend or delete them. Each line is one JSON object, in UTF-8."
        elif path.suffix == ".json" and jsonl.parse(path.read_bytes()) is None:
            yield f"{shown} is corrupt.", "Mend or delete it."


def rows_are_readable(project: Project) -> Findings:
    """Name the rows of recent transcripts that the parser could not read, which is how a host's new format shows."""
    recent = latest_sessions(project, _MOST_SESSIONS)[::-1]
    skipped = {session.transcript: sessions.unreadable_rows(session.record, session.id) for session in recent}
    paths = [path for path, rows in skipped.items() if rows]
    if paths:
        rows = counted(sum(skipped.values()), "row")
        what = f"Could not read {rows} of {counted(len(paths), 'recent transcript')}, the latest in {paths[-1]}."
        fix = "The file is damaged, or the host's format has changed. If it goes on, upgrade harness or report it."
        yield what, fix
