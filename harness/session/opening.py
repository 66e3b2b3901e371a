"""What a session is told when it starts, resumes or has been compacted."""

from __future__ import annotations

import time

from harness import hosts
from harness.base import clock, files
from harness.base.text import one_line
from harness.hosts.events import OUTPUT_LIMIT
from harness.memory import entries
from harness.memory.manifest import Manifest
from harness.project import health
from harness.project.messages import say
from harness.session import branches, scratchpad
from harness.session.catch_up import catch_up_if_writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.memory.store import Memory
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.session.shapes import Opening, Section, Sections

_INHERITED: tuple[Section, ...] = ("objective", "next", "context")
_ROOM_FOR_HEADINGS = 400


def compose(session: Session, slots: Slots, memory: Memory | None, source: str, command: str) -> tuple[str, Opening]:
    """Return the text, and what the session should remember of it."""
    context = session.context
    kept: Opening = {"command": command, "shown": context["shown"], "inherited": context["inherited"]}
    # A resumed session still holds what it was told before, and a host may add it a second time.
    resumed = source == "resume" and bool(context["command"])
    parts = [] if resumed else [_calling_rules(slots, command)]
    if "scratchpad" not in slots["disable"]:
        with health.Guarded(session.project, "session-start: scratchpad"):
            parts.append(_pad(session, source, kept))
    if memory and "manifest" not in slots["disable"]:
        manifest = Manifest(memory)
        if not resumed:
            kept["shown"] = []
            parts.append("\n".join(manifest.resume_point(session.id if source == "compact" else "")))
            parts.append(_conventions_pointer(session))
        parts.append(_unseen_manifest(manifest, parts, kept))
    return "\n\n".join(part.strip() for part in parts if part), kept


def _calling_rules(slots: Slots, command: str) -> str:
    rules = []
    if "scratchpad" not in slots["disable"]:
        rules.append(say("start.rule-scratchpad"))
    if "manifest" not in slots["disable"]:
        rules.append(say("start.rules-recall", days=slots["archive_after_days"]))
    if not rules:
        return ""
    name = one_line(slots["project_name"], 80) or "this project"
    return "\n".join([say("start.rules", project=name, harness=command), *rules])


def _pad(session: Session, source: str, kept: Opening) -> str:
    """Return the session's own scratchpad, or else the newest on its branch, which `kept` then inherits."""
    if source in ("compact", "resume"):
        own = scratchpad.sections(session, catch_up_if_writable(session, 0.5))
        if any(own.values()):
            return _labelled(say("start.own"), own)
    if source == "compact":
        return ""
    kept["inherited"] = {}
    other = branches.newest(session.project, other_than=session.id)
    if not other:
        return ""
    found = scratchpad.sections(other, other.summary)
    kept["inherited"] = {name: found[name] for name in _INHERITED}
    return _labelled(_label_of(other), found)


def _label_of(other: Session) -> str:
    return say(
        "start.active" if branches.is_active(other) else "start.previous",
        host=hosts.facts(other.host).TITLE if other.host in hosts.NAMES else "another host",
        age=clock.age_in_words(time.time() - other.last_turn_time),
    )


def _labelled(label: str, found: Sections) -> str:
    return label + scratchpad.render(found).removeprefix(scratchpad.TITLE).replace("\n\n", "\n")


def _unseen_manifest(manifest: Manifest, parts: list[str], kept: Opening) -> str:
    """Return the lines that the session has not seen, and add them to `kept`. The lowest go if they do not fit."""
    unseen = [entry for entry in manifest.entries if entry["id"] not in kept["shown"]]
    if not unseen:
        return ""
    lines = [entries.line(entry) for entry in unseen]
    while lines and len(files.encode([*parts, *lines])) > OUTPUT_LIMIT - _ROOM_FOR_HEADINGS:
        lines.pop()
    kept["shown"] = [*kept["shown"], *(entry["id"] for entry in unseen[: len(lines)])]
    block = [say("start.manifest", shown=len(lines), total=manifest.total), *lines]
    if left_out := len(unseen) - len(lines):
        block.append(say("start.left-out", count=left_out))
    return "\n".join(block)


def _conventions_pointer(session: Session) -> str:
    path = session.project.in_force(".harness/memory/conventions.md")
    outside_comments = "".join(piece.rpartition("-->")[2] for piece in files.read_text(path).split("<!--"))
    if not any(line.strip() and not line.startswith("#") for line in outside_comments.split("\n")):
        return ""
    return say("start.conventions", path=path.removeprefix(session.project.root + "/"))
