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
    from harness.memory.shapes import Entry
    from harness.memory.store import Memory
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.session.shapes import Opening, Section, Sections
    from harness.session.story_shapes import Carried

_INHERITED: tuple[Section, ...] = ("objective", "next", "context")
_ROOM_FOR_HEADINGS = 400


class _Pad:
    """The scratchpad that a session is given, and whose it is."""

    def __init__(self, session: str = "", text: str = "") -> None:
        self.session = session
        self.text = text


def compose(
    session: Session, slots: Slots, memory: Memory | None, source: str, command: str, carried: Carried | None = None
) -> tuple[str, Opening]:
    """Return the text, and what the session should remember of it. `carried` takes the place of the branch's past."""
    context = session.context
    kept: Opening = {"command": command, "shown": context["shown"], "inherited": context["inherited"]}
    # A resumed session still holds what it was told before, and a host may add it a second time.
    resumed = source == "resume" and bool(context["command"])
    parts = [] if resumed else [_calling_rules(slots, command)]
    pad = _Pad()
    if carried:
        parts.append(carried["text"])
        kept["inherited"] = carried["inherited"]
    elif "scratchpad" not in slots["disable"]:
        with health.Guarded(session.project, "session-start: scratchpad"):
            pad = _pad(session, source, kept)
    parts.append(pad.text)
    if memory and "manifest" not in slots["disable"]:
        manifest = Manifest(memory)
        if not resumed:
            kept["shown"] = []
            if not carried:
                parts.append("\n".join(manifest.resume_point(session.id if source == "compact" else "")))
            parts.append(_conventions_pointer(session))
        parts.append(_unseen_manifest(manifest, parts, kept, pad))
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


def _pad(session: Session, source: str, kept: Opening) -> _Pad:
    """Return the session's own scratchpad, or else another's, which `kept` then inherits."""
    if source in ("compact", "resume", "fork"):
        own = scratchpad.sections(session, catch_up_if_writable(session, 0.5))
        if any(own.values()):
            return _Pad(session.id, _labelled(say("start.own"), own))
    if source == "compact":
        return _Pad()
    kept["inherited"] = {}
    other = _parent_of(session) if source == "fork" else branches.newest(session.project, other_than=session.id)
    if not other:
        return _Pad()
    found = scratchpad.sections(other, other.summary)
    kept["inherited"] = {name: found[name] for name in _INHERITED}
    label = say("start.parent") if source == "fork" else _label_of(other)
    return _Pad(other.id, _labelled(label, found))


def _parent_of(fork: Session) -> Session | None:
    """A fork holds its conversation anyway, so where its parent is unknown it gets nobody else's scratchpad."""
    parent = Session(fork.project, fork.summary["parent"])
    if not fork.summary["parent"] or not parent.exists:
        return None
    catch_up_if_writable(parent, 0.3)
    return parent


def _label_of(other: Session) -> str:
    return say(
        "start.active" if branches.is_active(other) else "start.previous",
        host=hosts.facts(other.host).TITLE if other.host in hosts.NAMES else "another host",
        age=clock.age_in_words(time.time() - other.last_turn_time),
    )


def _labelled(label: str, found: Sections) -> str:
    return label + scratchpad.render(found).removeprefix(scratchpad.TITLE).replace("\n\n", "\n")


def _unseen_manifest(manifest: Manifest, parts: list[str], kept: Opening, pad: _Pad) -> str:
    """Return the lines that the session has not seen, and add them to `kept`. The lowest go if they do not fit."""
    unseen = [entry for entry in manifest.entries if entry["id"] not in kept["shown"]]
    if not unseen:
        return ""
    lines = [_manifest_line(entry, pad) for entry in unseen]
    while lines and len(files.encode([*parts, *lines])) > OUTPUT_LIMIT - _ROOM_FOR_HEADINGS:
        lines.pop()
    kept["shown"] = [*kept["shown"], *(entry["id"] for entry in unseen[: len(lines)])]
    block = [say("start.manifest", shown=len(lines), total=manifest.total), *lines]
    if left_out := len(unseen) - len(lines):
        block.append(say("start.left-out", count=left_out))
    return "\n".join(block)


def _manifest_line(entry: Entry, pad: _Pad) -> str:
    if entry["kind"] == entries.SNAPSHOT and entries.session_of(entry) == pad.session != "":
        is_repeat = one_line(entries.headline(entry)).rstrip("…") in pad.text
        if is_repeat:
            entry = entry.copy()
            entry["focus"] = say("start.same-work")
    return entries.line(entry)


def _conventions_pointer(session: Session) -> str:
    path = session.project.in_force(".harness/memory/conventions.md")
    outside_comments = "".join(piece.rpartition("-->")[2] for piece in files.read_text(path).split("<!--"))
    if not any(line.strip() and not line.startswith("#") for line in outside_comments.split("\n")):
        return ""
    return say("start.conventions", path=path.removeprefix(session.project.root + "/"))
