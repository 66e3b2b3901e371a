"""Taking format 1's files into the record, once and in one transaction. Nothing else knows those files.

They were a folder for each session in `.harness/state/`, its history and listing in the home folder, and lines of
signals and rule hits. All text is redacted again on the way, and so is that of the personal files that stay.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, cast

from harness.base import clock, files, jsonl, rewriting
from harness.base.errors import HarnessError
from harness.base.redact import redact
from harness.base.shapes import Json
from harness.base.text import safe_name
from harness.project import everywhere, slots
from harness.project.paths import Project
from harness.store import backup, database, old_summary, sessions, steps
from harness.store.database import Record, RecordError
from harness.store.sessions import PROJECT, Listing, SessionRow
from harness.store.steps import Request, StoredPart

_SUMMARY_VERSION = 1  # so that each session is read again where its transcript is still there
_PATIENCE = 600.0  # for another process that is at it
_PERSONAL = (
    *("state/sessions", "state/branches", "state/tickets", "state/compactions.json", "state/pruned"),
    *("learning/signals", "learning/contexts.jsonl", "learning/told", "learning/news", "learning/ledger-said.json"),
    "metrics/rule-firings.jsonl",
)
_STAYING = ("memory/sessions/*/*.jsonl", "metrics/**/*.jsonl")
_EARLIER_SESSIONS = 20  # among which the origin of an inherited line is looked for
_RUN = 3  # words


class UnderWayError(RecordError):
    harmless = True


def migrated(project: Project, hook_seconds: float | None) -> Record:
    """Return the record with the old files in it. A hook, which its host would kill, has another process do that."""
    with contextlib.suppress(RecordError):  # a migration that is under way holds the lock
        record = database.on_disk(project)
        if _is_copied(project, record):
            _remove_old_files(project, record)
            return record
    if hook_seconds is None:
        _migrate(project)
    else:
        _migrate_in_background(project, hook_seconds)
    record = database.on_disk(project)
    if not _is_copied(project, record):
        raise RecordError("The sessions of an earlier release could not be moved. `harness doctor` says why.")
    return record


def copy_old_files(project: Project, record: Record) -> None:
    """Add all that the old files hold, and check it. Nothing is added unless all is."""
    if not database.has_old_files(project) or _is_copied(project, record):
        return
    with record.writing():
        for session_id in files.names(project.outside("history/forgotten")):
            record.put("forgotten", {"session": session_id})
        known = {*sessions.ids(record), *sessions.forgotten_ids(record)}
        old = [_OldSession(project, session_id) for session_id in sorted(_old_ids(project) - known)]
        prefix = slots.current(project)["marker_prefix"]
        for session in old:
            session.copy_to(record, prefix)
        _find_origins(record, old)
        _copy_project_files(project, record)
        for session in old:
            session.check_in(record)
        sessions.set_flag(record, PROJECT, _flag_of(project), "copied")


def remove_session(project: Project, session_id: str) -> None:
    """Remove the old files of one session, which an earlier release may have written after the migration."""
    old = _OldSession(project, session_id)
    for path in (old.folder, old.history_file, old.row_file, project.outside("history/index.sqlite")):
        _remove(project, path)


def _migrate(project: Project) -> None:
    from harness.base.locks import locked

    with locked(project.outside("migration.lock"), _PATIENCE):
        record = database.on_disk(project)
        copy_old_files(project, record)
        _remove_old_files(project, record)


def _migrate_in_background(project: Project, seconds: float) -> None:
    start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _run_alone; _run_alone(sys.argv[1])"
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", start, project.root]
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise UnderWayError("The sessions of an earlier release are being moved into the record.") from None


def _run_alone(root: str) -> None:
    from harness.project import health

    project = everywhere.find(root)
    with health.Guarded(project, "migration"):
        if project:
            _migrate(project)


def _flag_of(project: Project) -> str:
    """Worktrees that cannot find their main checkout share a record, and have had files of their own."""
    return f"old-files {project.personal('')}"


def _is_copied(project: Project, record: Record) -> bool:
    return sessions.flag(record, PROJECT, _flag_of(project)) is not None


def _old_paths(project: Project, relative: str) -> list[str]:
    """Until `init` has gathered them, the files from under a user-level install are outside the project."""
    return list(dict.fromkeys([project.personal(relative), project.outside(f".harness/{relative}")]))


def _old_lines(project: Project, relative: str) -> list[Json]:
    return [row for path in _old_paths(project, relative) for row in jsonl.read(path)]


def _old_names(project: Project, relative: str) -> dict[str, str]:
    return {name: f"{folder}/{name}" for folder in _old_paths(project, relative) for name in files.names(folder)}


def _old_ids(project: Project) -> set[str]:
    stories = [*files.names(project.outside("history/sessions")), *files.names(project.outside("history/rows"))]
    working = [name for name, path in _old_names(project, "state/sessions").items() if os.path.isdir(path)]
    return {*working, *(name.rpartition(".")[0] for name in stories if name.endswith((".json", ".jsonl")))}


def _redacted(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    return value


def _of_type(stored: Json, **kinds: type) -> Json:
    """Return those of the keys whose values have the right type."""
    return {key: stored[key] for key, kind in kinds.items() if type(stored.get(key)) is kind}


def _has(stored: object, **kinds: type) -> bool:
    return isinstance(stored, dict) and len(_of_type(stored, **kinds)) == len(kinds)


class _OldSession:
    def __init__(self, project: Project, session_id: str) -> None:
        self.id = session_id
        folders = _old_paths(project, f"state/sessions/{session_id}")
        self.folder = next(filter(os.path.isdir, folders), folders[0])
        self.history_file = project.outside(f"history/sessions/{session_id}.jsonl")
        self.row_file = project.outside(f"history/rows/{session_id}.json")
        self.inherited: list[str] = []
        self._part_count = 0
        self._call_ids: set[str] = set()

    def copy_to(self, record: Record, marker_prefix: str) -> None:
        batches = jsonl.read(self.history_file)
        listed = _redacted(files.read_json(self.row_file))
        fold = self._read("fold")
        row = self._row(fold, listed, jsonl.text_at(batches[-1], "host") if batches else "")
        record.put("sessions", row._asdict())
        self.inherited = [line for lines in row.inherited.values() for line in lines] + listed.get("inherited", [])
        if fold:
            cursor, agents, summary = (jsonl.object_at(fold, key) for key in ("cursor", "agents", "summary"))
            summary = old_summary.converted(summary)
            sessions.save_summary(record, self.id, {"cursor": cursor, "agents": agents, "summary": summary})
        self._copy_listing(record, listed, sessions.listing_basis(row.written_at, marker_prefix))
        self._copy_history(record, batches)
        self._copy_log(record)
        for name in files.names(f"{self.folder}/flags"):
            path = f"{self.folder}/flags/{name}"
            sessions.set_flag(record, self.id, name, redact(files.read_text(path)), files.modified(path))

    def check_in(self, record: Record) -> None:
        logged = {step.get("id") for step in steps.steps(record, self.id)}
        if len(steps.parts(record, self.id)) != self._part_count or not self._call_ids <= logged:
            raise RecordError(f"The session {self.id} did not arrive whole in the record, so nothing was moved.")

    def _read(self, name: str) -> Json:
        return cast(Json, _redacted(files.read_json(f"{self.folder}/{name}.json")))

    def _row(self, fold: Json, listed: Json, host: str) -> SessionRow:
        shown = jsonl.object_at(listed, "overview")
        row = SessionRow(self.id, jsonl.text_at(shown, "host") or host, jsonl.text_at(listed, "transcript"))
        if not os.path.isdir(self.folder):
            ended = clock.to_seconds(shown.get("updated")) or files.modified(self.history_file)
            return row._replace(only_story=True, active_at=ended)
        told = self._read("session")
        context = self._read("context")
        turn = self._read("turn")
        notes = {name: note for name, note in self._read("notes").items() if _has(note, ts=str, lines=list)}
        times = {name: files.modified(f"{self.folder}/{name}") for name in files.names(self.folder)}
        return row._replace(
            **_of_type(told, host=str, transcript=str, model=str, window=int, root=str, branch=str, headless=bool),
            **_of_type(context, command=str, shown=list, inherited=dict, epoch=int, compacted_at_offset=int),
            seen_by_hooks=bool(turn or context),
            active_at=max(times.get(name, 0) for name in ("audit.jsonl", "turn.json", "context.json")),
            turn_at=times.get("turn.json", 0),
            written_at=max(times.values(), default=files.modified(self.folder)),
            turn=turn,
            notes=notes,
            snapshot_ts=jsonl.text_at(self._read("snapshot"), "ts"),
            read_to=jsonl.number_at(fold.get("cursor"), "offset") or 0,
            summary_version=_SUMMARY_VERSION,
        )

    def _copy_listing(self, record: Record, listed: Json, basis: str) -> None:
        kinds = {"overview": dict, "files": list, "scratchpad": dict, "folder": str, "resumable": bool}
        kept = _of_type(listed, **kinds)
        if len(kept) < len(kinds) or kept["overview"].keys() != sessions.Overview.__annotations__.keys():
            return  # it is made again from the rest
        # Its basis began with the time of the folder's last change. One that a hook wrote had none.
        was_current = jsonl.text_at(listed, "basis").startswith(f"{files.modified(self.folder)} ")
        later: Json = {"former": [], "branches": []} | _of_type(listed, former=list, branches=list)
        sessions.save_listing(record, cast(Listing, kept | later | {"basis": basis if was_current else ""}))

    def _copy_history(self, record: Record, batches: list[Json]) -> None:
        rows = [row for batch in batches if type(batch.get("parts")) is list for row in batch["parts"]]
        whole = [row for row in rows if _has(row, kind=str, ts=str, text=str)]
        parts: list[StoredPart] = _redacted(whole)
        steps.add_parts(record, self.id, parts)
        self._part_count = len(set(map(steps.part_key, parts)))

    def _copy_log(self, record: Record) -> None:
        rows = [row for row in _redacted(jsonl.read(f"{self.folder}/audit.jsonl")) if jsonl.text_at(row, "kind")]
        for row in rows:
            if row["kind"] == "request":
                steps.add_request(record, self.id, _request_of(row))
        calls_blank = {"tool": "", "summary": ""}
        logged = [calls_blank | row if row["kind"] == "call" else row for row in rows if row["kind"] != "request"]
        steps.add_steps(record, self.id, logged)
        self._call_ids = {row["id"] for row in rows if row.get("id") and not row.get("unmatched")}


def _request_of(row: Json) -> Request:
    ts, call_id, tool, summary, mark = (jsonl.text_at(row, key) for key in ("ts", "id", "tool", "summary", "firing"))
    decision = row.get("decision", "pass")
    return Request(ts, call_id, tool, summary, row.get("agent"), decision, row.get("rules", []), mark)


def _find_origins(record: Record, old: list[_OldSession]) -> None:
    """Format 1 did not say whose words an inherited line was. They are the session's that said most runs of them."""
    by_time = sorted(old, key=lambda session: sessions.get(record, session.id).active_at)
    for at, later in enumerate(by_time):
        origins: dict[str, str] = {}
        for other in by_time[max(at - _EARLIER_SESSIONS, 0) : at + _EARLIER_SESSIONS] if later.inherited else []:
            row = sessions.get(record, other.id)
            said = [steps.parts(record, other.id), row.turn, row.notes, sessions.listing(record, other.id)]
            words = " ".join(_words(repr(said).replace("\\n", " ")))
            for line in set(later.inherited).difference(other.inherited, origins):
                if _is_source_of(words, line):
                    origins[line] = other.id
        if origins:
            sessions.update(record, later.id, origins=origins)


def _is_source_of(said: str, line: str) -> bool:
    words = _words(line)
    runs = [" ".join(words[at : at + _RUN]) for at in range(max(len(words) - _RUN + 1, 1))]
    return bool(words) and 2 * sum(run in said for run in runs) > len(runs)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _copy_project_files(project: Project, record: Record) -> None:
    for session_id in sessions.working_ids(record):
        row = sessions.get(record, session_id)
        for branch in {row.branch, *(sessions.listing(record, session_id) or {"branches": []})["branches"]}:
            marks = _old_paths(project, f"state/branches/{safe_name(branch)}/{session_id}")
            if marked := max(map(files.modified, marks)):
                sessions.note_work(record, session_id, branch, marked)
    for path in _old_paths(project, "state/compactions.json"):
        for key, seen in files.read_json(path).items():
            sessions.set_flag(record, PROJECT, f"compaction {key}", files.encode(seen).decode())
    for name in _old_names(project, "learning/told"):
        sessions.claim(record, PROJECT, f"learn-told-{name}")
    if "news" in _old_names(project, "learning"):
        sessions.claim(record, PROJECT, sessions.LEARNING_NEWS)
    for name, path in _old_names(project, "state/hooks").items():
        beat = files.read_json(path) if name.endswith(".session-start.json") else {}
        if delivered := jsonl.text_at(beat, "delivered"):
            sessions.set_flag(record, PROJECT, sessions.DELIVERED + name.partition(".")[0], redact(delivered))
    _copy_hits_and_signals(project, record)


def _copy_hits_and_signals(project: Project, record: Record) -> None:
    rows = _old_lines(project, "metrics/rule-firings.jsonl")
    hits = [{key: jsonl.text_at(row, key) for key in ("rule", "call", "session", "ts")} for row in rows]
    steps.add_hits(record, cast(list[steps.Hit], hits))
    shapes = {
        jsonl.text_at(row, "id"): _redacted(_of_type(row, kind=str, subject=str, flags=list))
        for row in _old_lines(project, "learning/contexts.jsonl")
        if _has(row, kind=str, subject=str)
    }
    for path in _old_names(project, "learning/signals").values():
        signals = [row for row in jsonl.read(path) if _has(row, id=str, type=str, context=str, ts=str, session=str)]
        steps.add_signals(record, [{"feature": None, **row, "shape": shapes.get(row["id"])} for row in signals])


def _remove_old_files(project: Project, record: Record) -> None:
    """Finish what follows the copy. Each step can be repeated, so after a kill the next process goes on."""
    if sessions.flag(record, PROJECT, _flag_of(project)) != "copied":
        return
    with contextlib.suppress(OSError, HarnessError):  # the record is whole, and serves while a file cannot go
        _rewrite_personal_files(project)
        backup.save(project, record)
        for path in [path for name in _PERSONAL for path in _old_paths(project, name)]:
            _remove(project, path)
        _remove(project, project.outside("history"))
        sessions.set_flag(record, PROJECT, _flag_of(project), "removed")


def _rewrite_personal_files(project: Project) -> None:
    from harness.base.locks import locked

    folder = Path(project.personal(""))
    with locked(project.personal("memory/sessions/.lock")):
        for path in [path for pattern in _STAYING for path in folder.glob(pattern)]:
            rewriting.change_rows(str(path), _redacted)
    if said := files.read_json(project.personal("learning/ledger-said.json")):
        ledger = project.personal("learning/ledger.json")
        files.write_json(ledger, said | files.read_json(ledger))
    for path in folder.glob("state/hooks/*.session-start.json"):
        beat = files.read_json(str(path))
        files.write_json(str(path), {key: value for key, value in beat.items() if key != "delivered"})
    if copy := files.read_text(project.personal("state/scratchpad.md")):
        files.replace(project.personal("state/scratchpad.md"), redact(copy).encode())
    project.keep_copies()


def _remove(project: Project, path: str) -> None:
    """Remove a file or a folder, after its copy in the git directory, from which it would come back."""
    if project.copies and path.startswith(f"{project.main}/.harness/"):
        _remove(project, project.copies + path.removeprefix(project.main))
    if os.path.isdir(path) and not os.path.islink(path):
        files.prepare(path)  # refuses a path through a symlink
        shutil.rmtree(path)
    else:
        files.remove(path)
