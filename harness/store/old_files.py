"""Reading the files of release 0.2.0 and earlier into the record. A value of the wrong type counts as missing.

They were a folder for each session in `.harness/state/`, its history and listing in the home folder, and lines of
signals and rule hits.
"""

import os
import re
from collections import Counter
from functools import lru_cache
from types import UnionType
from typing import Any, Literal, NotRequired, Union, cast, get_args, get_origin, is_typeddict

from harness.base import Json, clock, files, jsonl, safe_name
from harness.base.redact import redact
from harness.base.steps import Step
from harness.project import Project, slots
from harness.store import Record, RecordError, old_summary, sessions, steps
from harness.store.sessions import PROJECT, Listing, Overview, SessionRow, SummaryRow
from harness.store.steps import Hit, Request, StoredPart

_SUMMARY_VERSION = 1  # so that each session is read again where its transcript is still there
_STEP_FIELDS = {get_args(step.__annotations__["kind"])[0]: step.__annotations__ for step in get_args(Step)}
_NO_ONES_WORDS = ("ts", "id", "call", "digest")
_NO_REQUEST = Request("", "", "", "", None, "pass", [], "")
_RUN = 3  # words


def paths(project: Project, relative: str) -> list[str]:
    """Until `init` has gathered them, the files from under a user-level install are outside the project."""
    return list(dict.fromkeys([project.personal(relative), project.outside(f".harness/{relative}")]))


def copy(project: Project, record: Record) -> None:
    """Add what the record lacks, and check it. Call it in a transaction."""
    for session_id in files.names(project.outside("history/forgotten")):
        sessions.mark_forgotten(record, session_id)
    folders = {name: path for name, path in _named(project, "state/sessions").items() if os.path.isdir(path)}
    stories = [*files.names(project.outside("history/sessions")), *files.names(project.outside("history/rows"))]
    with_story = {name.rpartition(".")[0] for name in stories if name.endswith((".json", ".jsonl"))}
    # `--all` takes in the stories of a clone that has moved. Its folders follow when harness runs there.
    new = with_story.difference(sessions.ids(record)) | set(folders).difference(sessions.working_ids(record))
    prefix = slots.current(project)["marker_prefix"]
    inherited = {}
    for session_id in sorted(new.difference(sessions.forgotten_ids(record))):
        old = _OldSession(project, record, session_id, folders.get(session_id, ""))
        old.copy(prefix)
        ever = _fitting(old.listed, {"inherited": list[str]}).get("inherited", [])
        inherited[session_id] = set(ever).union(*sessions.get(record, session_id).inherited.values())
    _find_origins(record, inherited)
    _copy_flags(project, record)
    _copy_hits_and_signals(project, record)


class _OldSession:
    def __init__(self, project: Project, record: Record, session_id: str, folder: str) -> None:
        self.project = project
        self.record = record
        self.id = session_id
        self.folder = folder  # empty if just its story is left
        self.history_file = project.outside(f"history/sessions/{session_id}.jsonl")
        self.listed: Json = _redacted(files.read_json(project.outside(f"history/rows/{session_id}.json")))

    def copy(self, marker_prefix: str) -> None:
        batches = jsonl.read(self.history_file)
        shown = jsonl.object_at(self.listed, "overview")
        host = jsonl.text_at(shown, "host") or (jsonl.text_at(batches[-1], "host") if batches else "")
        ended = clock.to_seconds(shown.get("updated")) or files.modified(self.history_file)
        transcript = jsonl.text_at(self.listed, "transcript")
        sessions.update(self.record, self.id, host=host, transcript=transcript, only_story=True, active_at=ended)
        self._copy_history(batches)
        if self.folder:
            self._copy_state()
            self._copy_summary()
            self._copy_log()
            self._copy_spending()
        self._copy_listing(marker_prefix)

    def _read(self, name: str) -> Json:
        return cast(Json, _redacted(files.read_json(f"{self.folder}/{name}.json")))

    def _copy_state(self) -> None:
        context = self._read("context")
        turn = self._read("turn")
        notes = self._read("notes")
        times = {name: files.modified(f"{self.folder}/{name}") for name in files.names(self.folder)}
        told = _columns(self._read("session"), "host transcript model window root branch headless")
        sessions.update(
            self.record,
            self.id,
            **told,
            **_columns(context, "command shown inherited epoch compacted_at_offset"),
            only_story=False,
            seen_by_hooks=bool(turn or context),
            active_at=max(times.get(name, 0) for name in ("audit.jsonl", "turn.json", "context.json")),
            turn_at=times.get("turn.json", 0),
            written_at=max(times.values(), default=files.modified(self.folder)),
            turn=old_summary.converted_turn(turn),
            notes={name: note for name, note in notes.items() if _has(note, ts=str, lines=list[str])},
            snapshot_ts=jsonl.text_at(self._read("snapshot"), "ts"),
        )
        for name in files.names(f"{self.folder}/flags"):
            path = f"{self.folder}/flags/{name}"
            sessions.set_flag(self.record, self.id, name, redact(files.read_text(path)), files.modified(path))
        for branch in {told.get("branch", ""), *_fitting(self.listed, {"branches": list[str]}).get("branches", [])}:
            marks = paths(self.project, f"state/branches/{safe_name(branch)}/{self.id}")
            if marked := max(map(files.modified, marks)):
                sessions.note_work(self.record, self.id, branch, marked)

    def _copy_summary(self) -> None:
        blank: Json = {"cursor": {}, "agents": {}, "summary": {}}
        fold = blank | _fitting(self._read("fold"), {"cursor": Json, "agents": dict[str, Json], "summary": Json})
        fold["summary"] = old_summary.converted(fold["summary"])
        sessions.save_summary(self.record, self.id, cast(SummaryRow, fold))
        read_to = _fitting(fold["cursor"], {"offset": int}).get("offset", 0)
        sessions.update(self.record, self.id, read_to=read_to, summary_version=_SUMMARY_VERSION)

    def _copy_listing(self, marker_prefix: str) -> None:
        listing: Json = {"former": [], "branches": []} | _fitting(self.listed, Listing.__annotations__)
        # Its basis began with the time of the folder's last change. One that a hook wrote had none.
        was_current = listing.get("basis", "").startswith(f"{files.modified(self.folder)} ")
        written_at = sessions.get(self.record, self.id).written_at
        listing["basis"] = sessions.listing_basis(written_at, marker_prefix) if was_current else ""
        for shown in (listing.get("overview", {}), *listing["former"]):
            shown["at_least"] = False
        is_whole = _has(listing, **Listing.__annotations__) and all(
            _has(shown, **Overview.__annotations__) for shown in (listing["overview"], *listing["former"])
        )
        if is_whole:  # otherwise it is made again from the rest
            sessions.save_listing(self.record, cast(Listing, listing))

    def _copy_history(self, batches: list[Json]) -> None:
        rows = [row for batch in batches if type(batch.get("parts")) is list for row in batch["parts"]]
        whole = [_fitting(row, StoredPart.__annotations__) for row in rows]
        parts: list[StoredPart] = _redacted([row for row in whole if row.keys() >= {"kind", "ts", "text"}])
        steps.add_parts(self.record, self.id, parts)
        self._check(steps.count_parts(self.record, self.id) >= len(set(map(steps.part_key, parts))))

    def _copy_log(self) -> None:
        rows = _redacted(jsonl.read(f"{self.folder}/audit.jsonl"))
        asked = [{"mark": jsonl.text_at(row, "firing")} | row for row in rows if row.get("kind") == "request"]
        requests = [_NO_REQUEST._replace(**_fitting(row, Request.__annotations__)) for row in asked]
        logged = [_step_of(row) for row in rows if jsonl.text_at(row, "kind") in _STEP_FIELDS]
        for request in requests:
            steps.add_request(self.record, self.id, request)
        steps.add_steps(self.record, self.id, logged)
        ids = [request.id for request in requests] + [step.get("id") for step in logged if not step.get("unmatched")]
        self._check(set(filter(None, ids)).issubset(steps.call_ids(self.record, self.id)))

    def _copy_spending(self) -> None:
        """The log has the session's own requests, but not what they wrote to the cache, which costs more."""
        old = jsonl.object_at(self._read("fold"), "summary")
        blank: Json = {"model": jsonl.text_at(old, "model"), "partial": 1}
        counts = [blank | step for step in steps.steps(self.record, self.id) if step["kind"] == "tokens"]
        rows = [sessions.spending_of(step, old_summary.branch_at(old, step["ts"])) for step in counts]
        sessions.add_spending(self.record, self.id, rows)

    def _check(self, is_whole: bool) -> None:
        if not is_whole:
            raise RecordError(f"The session {self.id} did not arrive whole in the record, so nothing was moved.")


def _step_of(row: Json) -> Json:
    blank = {"ts": "", "tool": "", "summary": ""} if row["kind"] == "call" else {}
    step = blank | _fitting(row, _STEP_FIELDS[row["kind"]])
    if "runs" in step:  # whoever reads a command takes its first word
        step["runs"] = [words for words in step["runs"] if words]
    return step


# Whose words an inherited line was, which the files did not say


def _find_origins(record: Record, inherited: dict[str, set[str]]) -> None:
    """They are the session's that said most of the line's runs of words, and over half. Of equals, the earliest's."""
    runs_of = {line: _runs([line], _RUN) or _runs([line], 1) for lines in inherited.values() for line in lines}
    speakers: dict[tuple[str, ...], list[str]] = {run: [] for runs in runs_of.values() for run in runs}
    sizes = set(map(len, speakers))
    oldest_first = [each for each in reversed(sessions.listed_ids(record)) if each in inherited]
    for session_id in oldest_first if speakers else []:
        row = sessions.get(record, session_id)
        said = _texts_in([[part["text"] for part in steps.parts(record, session_id)], row.turn, row.notes])
        listed = _texts_in(sessions.listing(record, session_id))
        given = set().union(*(runs_of[line] for line in inherited[session_id]))
        for size in sizes:
            for run in speakers.keys() & (_runs(said, size) | (_runs(listed, size) - given)):
                speakers[run].append(session_id)
    rank = {session_id: at for at, session_id in enumerate(oldest_first)}
    origins = {}
    for line, runs in runs_of.items():
        counts = Counter(speaker for run in runs for speaker in speakers[run])
        best = min(counts, key=lambda each: (-counts[each], rank[each]), default="")
        if 2 * counts[best] > len(runs):
            origins[line] = best
    for session_id, lines in inherited.items():
        if found := {line: origins[line] for line in lines if line in origins}:
            sessions.update(record, session_id, origins=found)


def _runs(texts: list[str], size: int) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", " ".join(texts).lower())
    return set(zip(*(words[at:] for at in range(size)), strict=False))


def _texts_in(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _texts_in(item)]
    return [value] if isinstance(value, str) else []


# The project's own files


def _copy_flags(project: Project, record: Record) -> None:
    for path in paths(project, "state/compactions.json"):
        for key, seen in files.read_json(path).items():
            sessions.claim(record, PROJECT, f"compaction {key}", files.encode(seen).decode())
    for name in _named(project, "learning/told"):
        sessions.claim(record, PROJECT, f"learn-told-{name}")
    if "news" in _named(project, "learning"):
        sessions.claim(record, PROJECT, sessions.LEARNING_NEWS)
    for name, path in _named(project, "state/hooks").items():
        beat = files.read_json(path) if name.endswith(".session-start.json") else {}
        if delivered := jsonl.text_at(beat, "delivered"):
            sessions.claim(record, PROJECT, sessions.DELIVERED + name.partition(".")[0], redact(delivered))


def _copy_hits_and_signals(project: Project, record: Record) -> None:
    rows = _lines(project, "metrics/rule-firings.jsonl")
    steps.add_hits(record, [cast(Hit, {key: jsonl.text_at(row, key) for key in Hit.__annotations__}) for row in rows])
    shapes = {
        jsonl.text_at(row, "id"): _redacted(_fitting(row, {"kind": str, "subject": str, "flags": list[str]}))
        for row in _lines(project, "learning/contexts.jsonl")
        if _has(row, kind=str, subject=str)
    }
    signals = [
        row | {"feature": jsonl.text_at(row, "feature") or None, "shape": shapes.get(row["id"])}
        for path in _named(project, "learning/signals").values()
        for row in jsonl.read(path)
        if _has(row, id=str, type=str, context=str, ts=str, session=str)
    ]
    steps.add_signals(record, signals)


def _lines(project: Project, relative: str) -> list[Json]:
    return [row for path in paths(project, relative) for row in jsonl.read(path)]


def _named(project: Project, relative: str) -> dict[str, str]:
    return {name: f"{folder}/{name}" for folder in paths(project, relative) for name in files.names(folder)}


# Values

_redacted_text = lru_cache(maxsize=10_000)(redact)  # most are paths, commands and names that come again and again


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: item if key in _NO_ONES_WORDS else _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return _redacted_text(value) if isinstance(value, str) else value


def _columns(stored: Json, names: str) -> Json:
    return _fitting(stored, {name: SessionRow.__annotations__[name] for name in names.split()})


def _has(stored: object, **kinds: object) -> bool:
    return _fitting(stored, kinds).keys() == kinds.keys()


def _fitting(stored: object, kinds: Json) -> Json:
    """Return those of the keys whose values have the right type."""
    if not isinstance(stored, dict):
        return {}
    return {key: value for key, value in stored.items() if key in kinds and _fits(value, kinds[key])}


def _fits(value: object, kind: Any) -> bool:
    if kind is Any or type(value) is kind:
        return not isinstance(value, int) or abs(value) < 2**63  # as far as SQLite counts
    if is_typeddict(kind):
        fields = kind.__annotations__
        return isinstance(value, dict) and all(_fits(item, fields.get(key, Any)) for key, item in value.items())
    origin = get_origin(kind)
    arguments = get_args(kind)
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, arguments[1]) for item in value.values())
    if origin is Literal:
        return value in arguments
    return origin in (Union, UnionType, NotRequired) and any(_fits(value, each) for each in arguments)
