"""One session in the record. Every change to it is a verb here."""

import time
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict, cast, get_args

from harness.base import Json, clock, files, filled, jsonl, safe_name
from harness.base.steps import Context
from harness.hosts.events import Event
from harness.project import Project
from harness.store import Record, sessions
from harness.store import record as records
from harness.store.sessions import Section, Sections, SessionRow, SummaryRow

if TYPE_CHECKING:  # the hook before a call needs no summary, nor the code that makes one
    from harness.session.quoting import Answer
    from harness.session.summary import Summary, Turn

COMPACTING = "compacting"  # the flag of a compaction that was announced; it holds the number of earlier ones
AGENT_FLAG = "agent-"  # with a subagent's id, it holds the path of its transcript, if it has its own
STOPPED = "stopped"  # it holds the time of the last turn that has come to its Stop
PERMISSION = "permission"  # it holds when the host last opened a dialog for one
COMPACTED = "compacted"  # it holds the time of the last compaction
REOPENED = "reopened"  # the model has been told what the announced compaction takes from it


class Opening(TypedDict):
    """What a session remembers of its SessionStart. `SessionRow` explains the fields."""

    command: str
    shown: list[str]
    inherited: Sections
    origins: dict[str, str]


class Note(TypedDict):
    ts: str
    lines: list[str]


Notes = dict[Section, Note]
"""What the agent wrote into its scratchpad."""


class Session:
    """It keeps what it has read, until it writes or `reload` is called."""

    def __init__(self, project: Project, session_id: str) -> None:
        self.project = project
        self.id = safe_name(session_id)
        self._assumed: Json = {}

    @property
    def record(self) -> Record:
        return records.of(self.project)

    @cached_property
    def row(self) -> SessionRow:
        return sessions.get(self.record, self.id)._replace(**self._assumed)

    def reload(self) -> None:
        """Forget what was read, since another process may have written."""
        for cached in ("row", "reading", "summary"):
            vars(self).pop(cached, None)

    def _change(self, **changes: Any) -> None:
        sessions.update(self.record, self.id, only_story=False, written_at=time.time(), **changes)
        vars(self).pop("row", None)

    @property
    def exists(self) -> bool:
        """Whether more than its story is kept."""
        return bool(self.row.written_at) and not self.row.only_story

    @property
    def last_active(self) -> float:
        return self.row.active_at

    def mark_active(self) -> None:
        self._change(active_at=time.time())

    # Where it runs: what the payloads said, and otherwise what the transcript did

    @property
    def host(self) -> str:
        return self.row.host

    @property
    def transcript(self) -> str:
        return self.row.transcript

    @property
    def branch(self) -> str:
        return self.row.branch if self.row.root else self.summary["branch"]

    @property
    def model(self) -> str:
        return self.row.model or self.context["model"]

    @property
    def window(self) -> int | None:
        return self.row.window or self.context["window"]

    @property
    def headless(self) -> bool | None:
        return self.summary["headless"] if self.row.headless is None else self.row.headless

    def relative(self, path: str) -> str:
        """Return the path within the project. The session may have worked in another checkout than the reader's."""
        root = self.row.root or self.summary["first_cwd"]
        return self.project.relative(path.removeprefix(f"{root}/") if root else path)

    def assume(self, event: Event) -> None:
        """Take the event's facts for true in this process. This needs no record."""
        self._assumed = {"host": event.host}
        if not event.agent:
            own = {"transcript": event.transcript, "model": event.model, "window": event.window}
            self._assumed |= {name: value for name, value in own.items() if value not in ("", None)}
            self._assumed |= {"root": self.project.root, "branch": self.project.branch}
            if event.headless is not None:
                self._assumed["headless"] = event.headless
        vars(self).pop("row", None)

    def save_assumed(self) -> None:
        stored = sessions.get(self.record, self.id)
        if stored.only_story or stored != stored._replace(**self._assumed):
            self._change(**self._assumed)

    def point_to(self, host: str, transcript: str) -> None:
        if not self.exists or (host, transcript) != (self.host, self.transcript):
            self._change(host=host, transcript=transcript)

    def note_place(self, root: str, branch: str) -> None:
        if (root, branch) != (self.row.root, self.row.branch):
            self._change(root=root, branch=branch)

    # What it was told at its start

    @property
    def command(self) -> str:
        """What its agent types to run harness."""
        return self.row.command or "harness"

    @property
    def epoch(self) -> int:
        return self.row.epoch

    def note_opening(self, opening: Opening, *, compacted: bool) -> None:
        with self.record.writing():
            self._change(**opening, seen_by_hooks=True, active_at=time.time())
            if compacted:
                self._change(epoch=self.epoch + 1, compacted_at_offset=files.size(self.transcript))
                self.release(COMPACTING)
                self.set_flag(COMPACTED, clock.now())
            if self.turn["ended"]:
                self._change_turn(ended=False)

    def announce_compaction(self) -> None:
        with self.record.writing():
            self.release(REOPENED)
            self.set_flag(COMPACTED, clock.now())
            self.set_flag(COMPACTING, str(self.summary["compactions"]))

    def end_compaction(self) -> None:
        with self.record.writing():
            if self.has(COMPACTING):
                self._change(epoch=self.epoch + 1)
                self.release(COMPACTING)

    # The current turn

    @property
    def turn(self) -> "Turn":
        from harness.session.summary import Turn

        return filled(Turn, self.row.turn)

    def save_turn(self, turn: Json) -> None:
        now = time.time()
        self._change(turn=turn, turn_at=now, active_at=now, seen_by_hooks=True)

    def mark_work(self, when: float | None = None) -> None:
        """Note that it has a turn on its branch. The prompt does so too, as Stop may not fire."""
        sessions.note_work(self.record, self.id, self.branch, when or time.time())

    def note_answer(self, answer: "Answer") -> None:
        self._change_turn(answer=answer)

    def note_menu(self, options: str) -> None:
        self._change_turn(offered=options, offered_in=self.epoch)

    def note_changed_files(self, contents_before: dict[str, str]) -> None:
        self._change_turn(changed=contents_before, stopped=True)

    def mark_nudged(self) -> None:
        self._change_turn(nudged=True)

    def mark_stopped(self) -> None:
        self.set_flag(STOPPED, self.turn["ts"])

    def note_permission_dialog(self) -> None:
        self.set_flag(PERMISSION, clock.now())

    def mark_ended(self) -> None:
        self._change_turn(ended=True)

    def _change_turn(self, **changes: object) -> None:
        with self.record.writing():
            self.save_turn(sessions.get(self.record, self.id).turn | changes)

    # The summary

    @cached_property
    def reading(self) -> SummaryRow:
        """The summary, and the places in the transcripts up to which it goes."""
        return sessions.summary(self.record, self.id)

    @cached_property
    def summary(self) -> "Summary":
        from harness.session.summary import Summary

        summary = self.reading["summary"] = filled(Summary, self.reading["summary"])
        return summary

    @property
    def context(self) -> Context:
        """A copy of that part of the summary."""
        return filled(Context, self.reading["summary"])

    def save_reading(self, version: int, active_at: float) -> None:
        """Save `reading` as it has been changed. `version` is that of the code that began it."""
        with self.record.writing():
            sessions.save_summary(self.record, self.id, self.reading)
            self._change(
                read_to=self.reading["cursor"].get("offset", 0),
                readings=self.row.readings + 1,
                summary_version=version,
                active_at=max(active_at, self.last_active),
            )

    # The scratchpad and snapshots

    @property
    def notes(self) -> Notes:
        """What the agent wrote, also from a sandbox, whose writes wait in the inbox for the next hook."""
        found = cast(Notes, self.row.notes)
        if any(map(files.names, self.project.inboxes)):
            from harness.project import inbox

            for _, pending in inbox.pending(self.project, ".notes"):
                if pending.get("session") == self.id:
                    found = _newer(found, notes_in(pending.get("notes")))
        return found

    def add_notes(self, notes: Notes) -> None:
        """In one transaction, because an agent makes several calls at once, each with another section."""
        with self.record.writing():
            stored = cast(Notes, sessions.get(self.record, self.id).notes)
            self._change(notes=_newer(stored, notes))

    def mark_snapshot(self, ts: str) -> None:
        self._change(snapshot_ts=ts)

    def mark_handoff(self, ts: str, branch: str) -> None:
        with self.record.writing():
            self.mark_snapshot(ts)
            sessions.note_work(self.record, self.id, branch, clock.to_seconds(ts) or time.time())

    # Flags

    def claim(self, flag: str, value: str = "") -> bool:
        """Return True to the first caller only."""
        if self.has(flag):
            return False
        with self.record.writing():
            if not self.exists:
                self._change()
            return sessions.claim(self.record, self.id, flag, value)

    def set_flag(self, flag: str, value: str) -> None:
        sessions.set_flag(self.record, self.id, flag, value)

    def release(self, flag: str) -> None:
        sessions.release(self.record, self.id, flag)

    def release_all(self, prefix: str) -> None:
        sessions.release_all(self.record, self.id, prefix)

    def has(self, flag: str) -> bool:
        return sessions.flag(self.record, self.id, flag) is not None

    def flag_text(self, flag: str) -> str:
        return sessions.flag(self.record, self.id, flag) or ""

    def flag_time(self, flag: str) -> float:
        return sessions.flag_time(self.record, self.id, flag)

    def flags(self, prefix: str) -> dict[str, str]:
        """Return the values of the flags that start so, by the rest of their names."""
        return sessions.flags(self.record, self.id, prefix)

    def hint_flag(self, entry_id: str, agent: str = "") -> str:
        audience = f"hint.{agent}" if agent else "hint"
        return f"{audience}-{self.epoch}-{entry_id}"


def all_sessions(project: Project) -> list[Session]:
    """Return those of which more than the story is kept, by their ids."""
    return [Session(project, session_id) for session_id in sorted(sessions.working_ids(records.of(project)))]


def latest_sessions(project: Project, most: int) -> list[Session]:
    """Return the last to be active, the latest first."""
    return [Session(project, session_id) for session_id in sessions.working_ids(records.of(project))[:most]]


def notes_in(written: object) -> Notes:
    """Return the notes that have the right form, out of what the agent could have written itself."""
    found: Notes = {}
    for name in get_args(Section):
        note = jsonl.object_at(written, name)
        if jsonl.text_at(note, "ts") and isinstance(note.get("lines"), list):
            found[name] = {"ts": note["ts"], "lines": [line for line in note["lines"] if isinstance(line, str)]}
    return found


def _newer(old: Notes, new: Notes) -> Notes:
    return old | {name: note for name, note in new.items() if name not in old or note["ts"] >= old[name]["ts"]}
