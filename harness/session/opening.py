"""What a session is told when it starts, resumes or has been compacted."""

from __future__ import annotations

import time

from harness import hosts
from harness.base import clock, files
from harness.base.text import one_line
from harness.hosts.events import OUTPUT_LIMIT
from harness.memory import entries
from harness.memory.manifest import Manifest
from harness.project.messages import say
from harness.session import branches, scratchpad
from harness.session.catch_up import catch_up_if_writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.memory.store import Memory
    from harness.project.shapes import Slots
    from harness.session.folder import Session


def compose(session: Session, slots: Slots, memory: Memory | None, source: str, command: str) -> tuple[str, Json]:
    """The text, and what the session should remember of it."""
    context, parts, kept = session.read("context"), [], dict[str, object](command=command)
    # A resumed session still holds what it was told before, and Codex would add it a second time.
    resumed = source == "resume" and "command" in context
    with_pad, with_manifest = "scratchpad" not in slots["disable"], "manifest" not in slots["disable"]
    if not resumed and (with_pad or with_manifest):
        rules = [say("start.rules", project=one_line(slots["project_name"], 80) or "this project", harness=command)]
        rules += [say("start.rule-scratchpad")] * with_pad
        rules += [say("start.rules-recall", days=slots["archive_after_days"])] * with_manifest
        parts.append("\n".join(rules))
    if with_pad:
        parts.append(_own_pad(session) if source in ("compact", "resume") else "")
        if not parts[-1] and source != "compact":
            parts[-1], kept["inherited"] = _newest_pad(session)
    if with_manifest and memory:
        manifest = Manifest(memory)
        if not resumed:
            parts.append("\n".join(manifest.resume_point(session.id if source == "compact" else "")))
            parts.append(_conventions_pointer(session))
        already = context.get("shown", []) if resumed else []
        fresh = [entry for entry in manifest.entries if entry["id"] not in already]
        lines, left_out = _fitting(parts, list(map(entries.line, fresh)))
        kept["shown"] = already + [entry["id"] for entry in fresh[: len(lines)]]
        if fresh:
            heading = say("start.manifest", shown=len(lines), total=manifest.total)
            parts.append("\n".join([heading, *lines, *[say("start.left-out", count=left_out)] * bool(left_out)]))
    return "\n\n".join(part.strip() for part in parts if part), kept


def _fitting(parts: list[str], lines: list[str]) -> tuple[list[str], int]:
    """The hosts limit a hook's output, so the lowest-ranking lines go."""
    kept = lines.copy()
    while kept and len(files.encode([*parts, *kept])) > OUTPUT_LIMIT - 400:
        kept.pop()
    return kept, len(lines) - len(kept)


def _own_pad(session: Session) -> str:
    found = scratchpad.sections(session, catch_up_if_writable(session, 0.5))
    return _labelled(say("start.own"), scratchpad.render(found)) if any(found.values()) else ""


def _newest_pad(session: Session) -> tuple[str, Json]:
    other = branches.newest(session.project, other_than=session.id)
    if not other:
        return "", {}
    found = scratchpad.sections(other, other.summary)
    label = say(
        "start.active" if branches.is_active(other) else "start.previous",
        host=hosts.facts(other.host).TITLE if other.host in hosts.NAMES else "another host",
        age=clock.age_in_words(time.time() - (files.modified(f"{other.folder}/turn.json") or other.last_active)),
    )
    return _labelled(label, scratchpad.render(found)), {name: found[name] for name in ("objective", "next", "context")}


def _labelled(label: str, pad: str) -> str:
    return label + pad.removeprefix(scratchpad.TITLE).replace("\n\n", "\n")


def _conventions_pointer(session: Session) -> str:
    path = session.project.in_force(".harness/memory/conventions.md")
    prose = "".join(piece.rpartition("-->")[2] for piece in files.read_text(path).split("<!--"))
    has_content = any(line.strip() and not line.startswith("#") for line in prose.split("\n"))
    return say("start.conventions", path=path.removeprefix(session.project.root + "/")) if has_content else ""
