"""What a session is told when it starts, resumes or has been compacted."""

import json
import shlex
import time
from itertools import islice
from typing import NamedTuple

from harness import hosts
from harness.base import clock, files, one_line
from harness.hosts.events import OUTPUT_LIMIT
from harness.memory import entries, standing
from harness.memory.manifest import Manifest
from harness.memory.reader import Memory
from harness.memory.shapes import Entry
from harness.project import Project, Slots, health, say
from harness.project.slots import wants
from harness.session import COMPACTING, REOPENED, Opening, Session, allowance, branches, scratchpad
from harness.session.catch_up import catch_up, catch_up_if_writable
from harness.session.story import Carried
from harness.store import sessions
from harness.store.sessions import PROJECT, Sections

_ROOM_FOR_HEADINGS = 400
_EARLIER_SESSIONS = 4
_TITLE_LIMIT = 100
_ACTIVE_SECONDS = 15 * 60
STORY_FLAG = "story-"
_LONGEST_COMPACTION = 600  # seconds; one that has not ended by then has failed


class _Pad(NamedTuple):
    """The scratchpad that a session is given, and whose it is."""

    session: str = ""
    text: str = ""
    earlier: tuple[Session, ...] = ()  # the branch's sessions before that one


def compose(
    session: Session,
    slots: Slots,
    memory: Memory | None,
    source: str,
    command: str,
    carried: Carried | None = None,
    parent: str = "",
    rules: str | None = None,
) -> tuple[str, Opening]:
    """Return the text, and what the session should remember of it.

    `carried` takes the place of the branch's past, and so does the `parent` of a fork. `rules` takes the place of
    the lines on how to call harness.
    """
    row = session.row
    kept: Opening = {"command": command, "shown": row.shown, "inherited": row.inherited, "origins": row.origins}
    # A resumed session still holds what it was told before, and a host may add it a second time.
    resumed = source == "resume" and bool(row.command)
    if rules is None:
        rules = "" if resumed else _calling_rules(session, slots, command)
    parts = [rules]
    if memory:
        parts.append(standing.block(standing.in_force(memory)))
    pad = _Pad()
    if carried:
        parts.append(_taken_over(carried, kept))
    elif wants(slots, "scratchpad"):
        with health.guarded(session.project, "session-start: scratchpad"):
            pad = _forks_pad(session, parent, kept) if source == "fork" else _pad(session, slots, source, kept)
    parts.append(pad.text)
    if pad.earlier:
        parts.append("\n".join([say("start.earlier"), *map(_earlier_line, pad.earlier)]))
    if pad.text and not resumed and source != "fork":
        parts.append(_branch_pointer(session, slots, pad))
    if memory and wants(slots, "manifest"):
        manifest = Manifest(memory)
        if not resumed:
            kept["shown"] = []
            if not carried and source != "fork":
                own = session.id if session.id == pad.session or source == "compact" else ""
                started = ""
                with health.guarded(session.project, "session-start: summary"):
                    started = session.summary["started"]
                parts.append("\n".join(manifest.resume_point(own, pad.text, pad.session, started)))
            parts.append(_conventions_pointer(session))
        parts.append(_unseen_manifest(manifest, parts, kept, pad))
    return "\n\n".join(part.strip() for part in parts if part), kept


def story_flag(project: Project, host: str) -> str:
    """Return the project's flag in which `harness continue` leaves a story for the host that it becomes."""
    return f"{STORY_FLAG}{host} {project.root}"


def take_story(session: Session) -> Carried | None:
    """Return what was left, once. A host that was quit before its first prompt leaves nothing to a later one."""
    flag = story_flag(session.project, session.host)
    left = sessions.flag(session.record, PROJECT, flag)
    if not left:
        return None
    age = time.time() - sessions.flag_time(session.record, PROJECT, flag)
    sessions.release(session.record, PROJECT, flag)
    story = json.loads(left)
    is_awaited = age < clock.DAY and health.is_running(story["pid"])  # process ids are used again
    return story["carried"] if is_awaited else None


def _calling_rules(session: Session, slots: Slots, command: str) -> str:
    rules = []
    if wants(slots, "scratchpad"):
        rules.append(say("start.rule-scratchpad"))
    if wants(slots, "manifest"):
        fetches = allowance.in_words(session.project, "body")
        searches = allowance.in_words(session.project, "search")
        rules.append(say("start.rules-recall", days=slots["archive_after_days"], fetches=fetches, searches=searches))
    if not rules:
        return ""
    if session.host in hosts.NAMES and not hosts.facts(session.host).DESCRIBES_SKILLS:
        rules.append(say("start.rule-skills"))
    name = one_line(slots["project_name"], 80) or "this project"
    return "\n".join([say("start.rules", project=name, harness=command), *rules])


def _pad(session: Session, slots: Slots, source: str, kept: Opening) -> _Pad:
    """Return the session's own scratchpad, or else the newest on its branch."""
    if source in ("compact", "resume"):
        own = _own_pad(session)
        if own.text or source == "compact":
            return own
    kept["inherited"] = {}
    others = list(islice(branches.latest_first(session.project, other_than=session.id), 1 + _EARLIER_SESSIONS))
    if not others:
        return _Pad()
    kept_for = slots["history_days"] * clock.DAY or float("inf")  # what is older is about to be removed
    earlier = tuple(each for each in others[1:] if time.time() - each.last_active < kept_for)
    return _inherit(others[0], _label_of(others[0]), kept)._replace(earlier=earlier)


def _forks_pad(fork: Session, parent_id: str, kept: Opening) -> _Pad:
    """A fork holds its conversation anyway, so where its parent is unknown it gets nobody else's scratchpad."""
    parent_id = catch_up_if_writable(fork, 0.5)["parent"] or parent_id
    parent = Session(fork.project, parent_id)
    if not parent_id or not parent.exists:
        return _own_pad(fork)
    if parent.notes and not fork.notes:
        fork.add_notes(parent.notes)
    if fork.summary["prompts"]:
        return _own_pad(fork)
    catch_up_if_writable(parent, 0.3)  # the host has not written the fork's transcript yet
    return _inherit(parent, say("start.parent"), kept)


def _own_pad(session: Session) -> _Pad:
    own = scratchpad.sections(session, catch_up_if_writable(session, 0.5))
    return _Pad(session.id, say("start.own") + scratchpad.compact(own)) if any(own.values()) else _Pad()


def _inherit(other: Session, label: str, kept: Opening) -> _Pad:
    found = scratchpad.sections(other, other.summary)
    return _Pad(other.id, _taken_over(handed_on(other, found, label + scratchpad.compact(found)), kept))


def _taken_over(carried: Carried, kept: Opening) -> str:
    """Add what is handed on to `kept`, and return its text."""
    kept["inherited"] = carried["inherited"]
    kept["origins"] = kept["origins"] | carried["origins"]
    return carried["text"]


def handed_on(giver: Session, sections: Sections, text: str) -> Carried:
    """Each line that is handed on is the giver's words, unless it was given them itself."""
    inherited: Sections = {name: lines for name, lines in sections.items() if name in ("objective", "next", "context")}
    origins = {
        line: next((origin for words, origin in giver.row.origins.items() if words in line or line in words), giver.id)
        for lines in inherited.values()
        for line in filter(None, lines)
    }
    return {"text": text, "inherited": inherited, "origins": origins}


def _label_of(other: Session) -> str:
    is_active = not other.turn["ended"] and time.time() - other.last_active < _ACTIVE_SECONDS
    host = hosts.facts(other.host).TITLE if other.host in hosts.NAMES else "another host"
    return say("start.active" if is_active else "start.previous", host=host, age=_age_of(other))


def _age_of(session: Session) -> str:
    return clock.age_in_words(time.time() - (session.row.turn_at or session.last_active))


def _earlier_line(session: Session) -> str:
    title = entries.quoted(scratchpad.title(session, session.summary), _TITLE_LIMIT)
    stop = scratchpad.where_it_stopped(scratchpad.sections(session, session.summary))
    return f"- {session.id[-8:]}, {_age_of(session)}: {title}. {stop}".rstrip()


def _branch_pointer(session: Session, slots: Slots, pad: _Pad) -> str:
    """Name the branch's story, if that has more than the scratchpad."""
    project = session.project
    holder = Session(project, pad.session)
    has_more = bool(pad.earlier) or holder.summary["turn"] > scratchpad.prompts_quoted(pad.text)
    if holder.id == session.id:
        has_more = has_more or any(branches.latest_first(project, other_than=session.id))
    if not has_more or not project.branch or not wants(slots, "history"):
        return ""
    return say("start.branch", branch=shlex.quote(project.branch))


def _unseen_manifest(manifest: Manifest, parts: list[str], kept: Opening, pad: _Pad) -> str:
    """Return the lines that the session has not seen, and add them to `kept`. The lowest go if they do not fit."""
    unseen = [entry for entry in manifest.entries if entry["id"] not in kept["shown"] and not _has_a_line(entry, pad)]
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


def _has_a_line(entry: Entry, pad: _Pad) -> bool:
    return entries.is_automatic(entry) and any(entries.session_of(entry) == each.id for each in pad.earlier)


def _manifest_line(entry: Entry, pad: _Pad) -> str:
    if entry["kind"] == entries.SNAPSHOT and entries.session_of(entry) == pad.session != "":
        is_repeat = one_line(entries.headline(entry)).rstrip("…") in pad.text
        return entries.line(entry, with_focus=not is_repeat)
    return entries.line(entry)


def _conventions_pointer(session: Session) -> str:
    path = session.project.in_force(".harness/memory/conventions.md")
    outside_comments = "".join(piece.rpartition("-->")[2] for piece in files.read_text(path).split("<!--"))
    if not any(line.strip() and not line.startswith("#") for line in outside_comments.split("\n")):
        return ""
    return say("start.conventions", path=path.removeprefix(session.project.root + "/"))


# After a compaction that no SessionStart follows, the next hook that reaches the model says what that would have.


def follow_compaction(session: Session, slots: Slots) -> str:
    """Return where the work stands, once. When the context has shrunk, re-arm what is said once per compaction."""
    announced = session.flag_text(COMPACTING)
    has_ended = announced.isdecimal() and catch_up(session)["compactions"] > int(announced)
    is_recent = time.time() - session.flag_time(COMPACTING) < _LONGEST_COMPACTION
    if not has_ended and not (is_recent and hosts.facts(session.host).COMPACTS_IN_BACKGROUND):
        session.release(COMPACTING)
        return ""
    text = ""
    # What is added while it is under way survives, and so is in the first request that has the summary.
    if session.claim(REOPENED):
        memory = None
        with health.guarded(session.project, "after compaction: memory"):
            memory = Memory(session.project, slots["archive_after_days"])
        text, kept = compose(session, slots, memory, "compact", session.command)
        session.note_opening(kept, compacted=False)
    if has_ended:
        session.end_compaction()
    return text
