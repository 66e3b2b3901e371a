"""One session's folder. Many processes touch it with no lock, so each file has one kind of writer."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.text import safe_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.hosts.events import Event
    from harness.project.paths import Project


class Session:
    """Its files: `session` (whereabouts), `context` (SessionStart's), `turn`, `fold` and `notes` (the agent's)."""

    def __init__(self, project: Project, session_id: str) -> None:
        self.project, self.id = project, safe_name(session_id)
        self.folder = project.personal(f"state/sessions/{self.id}")
        self.audit_log = f"{self.folder}/audit.jsonl"
        self._loaded: dict[str, Json] = {}

    def read(self, name: str) -> Json:
        if name not in self._loaded:
            self._loaded[name] = files.read_json(f"{self.folder}/{name}.json")
        return self._loaded[name]

    def write(self, name: str, content: Json) -> None:
        self._loaded[name] = content
        files.write_json(f"{self.folder}/{name}.json", content)

    def update(self, name: str, **changes: object) -> None:
        if (changed := self.read(name) | changes) != self.read(name):
            self.write(name, changed)

    def claim(self, flag: str, content: bytes = b"") -> bool:
        """True for the first caller only."""
        return files.create(self.flag_file(flag), content)

    def has(self, flag: str) -> bool:
        return os.path.exists(self.flag_file(flag))

    def flag_file(self, flag: str) -> str:
        return f"{self.folder}/flags/{safe_name(flag)}"

    def flags(self, prefix: str) -> list[str]:
        return [name for name in files.names(f"{self.folder}/flags") if name.startswith(prefix)]

    def note_whereabouts(self, event: Event) -> None:
        known: Json = {"host": event.host}
        if not event.agent:
            told = {"transcript": event.transcript, "model": event.model, "window": event.window}
            known |= {key: value for key, value in told.items() if value}
            known |= {"root": self.project.root, "branch": self.project.branch}
            if event.headless is not None:
                known["headless"] = event.headless
        self.update("session", **known)

    def relative(self, path: str) -> str:
        """The session may have worked in another checkout than the reader's."""
        root = self.read("session").get("root")
        return self.project.relative(path.removeprefix(f"{root}/") if root else path)

    def hint_flag(self, entry_id: str, agent: str = "") -> str:
        return f"hint{'.' * bool(agent)}{agent}-{self.epoch}-{entry_id}"

    @property
    def command(self) -> str:
        """What its agent types to run harness."""
        return str(self.read("context").get("command", "harness"))

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def host(self) -> str:
        return str(self.read("session").get("host", ""))

    @property
    def transcript(self) -> str:
        return str(self.read("session").get("transcript", ""))

    @property
    def epoch(self) -> int:
        """How often the context has been compacted. Flags that re-arm carry it in their name."""
        epoch = self.read("context").get("epoch")
        return epoch if isinstance(epoch, int) else 0

    @property
    def summary(self) -> Json:
        """The fold as last saved."""
        summary = self.read("fold").get("summary")
        return summary if isinstance(summary, dict) else {}

    @property
    def headless(self) -> bool | None:
        known = self.read("session").get("headless", self.summary.get("headless"))
        return None if known is None else bool(known)

    @property
    def last_active(self) -> float:
        return max(files.modified(f"{self.folder}/{name}") for name in ("audit.jsonl", "turn.json", "context.json"))


def all_sessions(project: Project) -> list[Session]:
    return [Session(project, name) for name in files.names(project.personal("state/sessions"))]
