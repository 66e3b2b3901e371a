"""The owner of a session's files. Nothing else knows their names, and every change is a verb here.

Many processes touch the folder, and most take no lock, so each file has one kind of writer at a time.
"""

import os
from collections.abc import Mapping

from harness.base import files
from harness.base.shapes import Json
from harness.base.text import safe_name
from harness.hosts.events import Event
from harness.project.paths import Project
from harness.session import blanks
from harness.session.shapes import Context, Fold, Notes, Opening, Section, Sections, Turn, Whereabouts
from harness.session.summary import Answer, Asked, Summary, filled

SECTIONS: tuple[Section, ...] = ("objective", "last", "next", "blockers", "context")
COMPACTING = "compacting"  # the flag of a compaction that was announced; it holds the number of earlier ones
_REOPENED = "reopened"
_RECENT_FIRINGS = 200
_LONGEST_FIRINGS = 16_000  # bytes


class Session:
    def __init__(self, project: Project, session_id: str) -> None:
        self.project = project
        self.id = safe_name(session_id)
        self.folder = project.personal(f"state/sessions/{self.id}")
        self.audit_log = f"{self.folder}/audit.jsonl"
        self.refold_log = f"{self.folder}/refold.jsonl"
        self.lock_file = f"{self.folder}/.lock"
        self._stored: dict[str, Json] = {}
        self._fold: Fold | None = None

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def last_active(self) -> float:
        return max(map(files.modified, (self.audit_log, self._path("turn"), self._path("context"))))

    @property
    def seen_by_hooks(self) -> bool:
        return bool(self.read("turn") or self.read("context"))

    def remove_folder(self) -> None:
        import shutil

        if self.exists:
            files.prepare(self.audit_log)  # refuses a symlink
            shutil.rmtree(self.folder)
        self.reload()

    # Where it runs

    @property
    def whereabouts(self) -> Whereabouts:
        """What the payloads said, and otherwise what the transcript did."""
        known = blanks.whereabouts()
        known["model"] = self.summary["model"]
        known["window"] = self.summary["window"]
        known["branch"] = self.summary["branch"]
        known["headless"] = self.summary["headless"]
        return filled(known, self.read("session"))

    @property
    def _told(self) -> Whereabouts:
        return filled(blanks.whereabouts(), self.read("session"))

    @property
    def host(self) -> str:
        return self._told["host"]

    @property
    def transcript(self) -> str:
        return self._told["transcript"]

    @property
    def branch(self) -> str:
        return self.whereabouts["branch"]

    @property
    def model(self) -> str:
        return self.whereabouts["model"]

    @property
    def headless(self) -> bool | None:
        return self.whereabouts["headless"]

    def relative(self, path: str) -> str:
        """Return the path within the project. The session may have worked in another checkout than the reader's."""
        root = self._told["root"] or self.summary["first_cwd"]
        return self.project.relative(path.removeprefix(f"{root}/") if root else path)

    def note_whereabouts(self, event: Event) -> None:
        if event.agent:
            self.update("session", host=event.host)
        else:
            self.update("session", **_told_by(event), root=self.project.root, branch=self.project.branch)

    def assume(self, event: Event) -> None:
        """Take the event's facts for true in this process, without saving them."""
        self.read("session").update(_told_by(event))

    def point_to(self, host: str, transcript: str) -> None:
        self.update("session", host=host, transcript=transcript)

    def note_place(self, root: str, branch: str) -> None:
        self.update("session", root=root, branch=branch)

    # What it was told at its start

    @property
    def context(self) -> Context:
        return filled(blanks.context(), self.read("context"))

    @property
    def command(self) -> str:
        """What its agent types to run harness."""
        return self.context["command"] or "harness"

    @property
    def epoch(self) -> int:
        """How often the context has been compacted. Flags that re-arm carry it in their name."""
        return self.context["epoch"]

    def note_opening(self, opening: Opening, *, compacted: bool) -> None:
        changes = dict(opening)
        if compacted:
            changes["epoch"] = self.epoch + 1
            changes["compacted_at_offset"] = files.size(self.transcript)
        self.update("context", **changes)
        if self.turn["ended"]:
            self.update("turn", ended=False)

    def announce_compaction(self) -> None:
        self.drop_compaction()
        self.release(_REOPENED)
        self.claim(COMPACTING, str(self.summary["compactions"]).encode())

    def claim_reopening(self) -> bool:
        """Return True to the one hook that is to tell the model what the announced compaction takes from it."""
        return self.claim(_REOPENED)

    def end_compaction(self) -> None:
        self.update("context", epoch=self.epoch + 1)
        self.drop_compaction()

    def drop_compaction(self) -> None:
        self.release(COMPACTING)

    def replace_inherited(self, inherited: Sections) -> None:
        self.update("context", inherited=inherited)

    # The current turn

    @property
    def turn(self) -> Turn:
        return filled(blanks.turn(), self.read("turn"))

    @property
    def last_turn_time(self) -> float:
        return files.modified(self._path("turn")) or self.last_active

    def begin_turn(self, ts: str, prompt: str, asked: Asked, *, recall_typed: bool) -> None:
        turn = {
            "ts": ts,
            "prompt": prompt,
            "asked": asked,
            "prompts_before": self.summary["prompts"],
            "recall_typed": recall_typed,
        }
        self.write("turn", turn)

    def note_answer(self, answer: Answer) -> None:
        self.update("turn", answer={"kind": "reply", **answer})  # release 0.1 folds it as a step

    def note_menu(self, options: str) -> None:
        self.update("turn", offered=options, offered_in=self.epoch)

    def note_changed_files(self, contents_before: dict[str, str]) -> None:
        self.update("turn", changed=contents_before, stopped=True)

    def mark_nudged(self) -> None:
        self.update("turn", nudged=True)

    def mark_ended(self) -> None:
        self.update("turn", ended=True)

    # The fold

    @property
    def fold(self) -> Fold:
        """As last saved or folded. Changes to it last until `save_fold`."""
        if self._fold is None:
            self._fold = filled(blanks.fold(), self.read("fold"))
        return self._fold

    @property
    def summary(self) -> Summary:
        return self.fold["summary"]

    @property
    def offset(self) -> int:
        """How much of the transcript is folded."""
        offset = self.fold["cursor"].get("offset")
        return offset if isinstance(offset, int) else 0

    def save_fold(self, fold: Fold) -> None:
        self.write("fold", fold)
        self._fold = fold

    def reload(self) -> None:
        """Forget what was read, since another process may have written."""
        self._stored.clear()
        self._fold = None

    @property
    def refold(self) -> Fold:
        """A second fold, which takes the place of an outdated one when it has reached the end."""
        return filled(blanks.fold(), self.read("refold"))

    def save_refold(self, fold: Fold) -> None:
        self.write("refold", fold)

    def drop_refold(self) -> None:
        self._stored.pop("refold", None)
        files.remove(self._path("refold"))
        files.remove(self.refold_log)

    # The scratchpad and snapshots

    @property
    def notes(self) -> Notes:
        stored = self.read("notes")
        found = {name: filled(blanks.note(), stored.get(name)) for name in SECTIONS}
        return {name: note for name, note in found.items() if note["ts"]}

    def add_notes(self, notes: Notes, patience: float) -> None:
        """Under a lock, because an agent makes several calls at once, each with another section."""
        from harness.base.locks import locked

        with locked(self.lock_file, patience):
            self._stored.pop("notes", None)
            self.write("notes", {**self.read("notes"), **notes})  # type: ignore[dict-item]

    def save_scratchpad(self, text: str) -> None:
        files.replace(f"{self.folder}/scratchpad.md", text.encode(errors="replace"))

    @property
    def last_snapshot(self) -> str:
        return str(self.read("snapshot").get("ts", ""))

    def mark_snapshot(self, ts: str) -> None:
        self.update("snapshot", ts=ts)

    # Flags: files that only one process can make

    def claim(self, flag: str, content: bytes = b"") -> bool:
        """Return True to the first caller only."""
        return files.create(self.flag_file(flag), content)

    def claim_firing(self, mark: str) -> bool:
        """Return True to the first of the runs with this mark. A host makes them one after another."""
        path = f"{self.folder}/firings"
        recent = files.read_bytes(path).split()[-_RECENT_FIRINGS:]
        if mark.encode() in recent:
            return False
        if files.size(path) > _LONGEST_FIRINGS:
            files.replace(path, b"\n".join(recent) + b"\n")
        files.append(path, f"{mark}\n".encode())
        return True

    def release(self, flag: str) -> None:
        files.remove(self.flag_file(flag))

    def has(self, flag: str) -> bool:
        return os.path.exists(self.flag_file(flag))

    def flag_text(self, flag: str) -> str:
        return files.read_text(self.flag_file(flag))

    def flag_file(self, flag: str) -> str:
        return f"{self.folder}/flags/{safe_name(flag)}"

    def flags(self, prefix: str) -> list[str]:
        return [name for name in files.names(f"{self.folder}/flags") if name.startswith(prefix)]

    def hint_flag(self, entry_id: str, agent: str = "") -> str:
        audience = f"hint.{agent}" if agent else "hint"
        return f"{audience}-{self.epoch}-{entry_id}"

    # The raw files. These three are public for programs written against release 0.1; a test keeps ours from using them.

    def read(self, name: str) -> Json:
        if name not in self._stored:
            self._stored[name] = files.read_json(self._path(name))
        return self._stored[name]

    def write(self, name: str, content: Mapping[str, object]) -> None:
        self._stored[name] = dict(content)
        if name == "fold":
            self._fold = None
        files.write_json(self._path(name), content)

    def update(self, name: str, **changes: object) -> None:
        changed = self.read(name) | changes
        if changed != self.read(name):
            self.write(name, changed)

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name}.json"


def all_sessions(project: Project) -> list[Session]:
    return [Session(project, name) for name in files.names(project.personal("state/sessions"))]


def _told_by(event: Event) -> dict[str, object]:
    told = {
        "host": event.host,
        "transcript": event.transcript,
        "model": event.model,
        "window": event.window,
        "headless": event.headless,
    }
    return {key: value for key, value in told.items() if value not in ("", None)}
