"""Why a line or a commit is there: the sessions that wrote it, and what was said then."""

import os
import re
from typing import TypedDict

from harness.api import checks, searching
from harness.api.projects import read_memory
from harness.base import UsageError, both_ends, clock, counted, globs, one_line
from harness.history import excerpts, reading
from harness.history.reading import Part
from harness.memory import entries
from harness.memory.shapes import Note
from harness.project import Project, say, slots, typed_paths
from harness.session import Session, catch_up

_LINES = re.compile(r"(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?(?=[`'\"]?$)")  # the second `:` is before a column
# With less of a commit's lines it is someone else's. The number serves where a generated file dwarfs the rest.
_LEAST_SHARE = 0.2
_ENOUGH_LINES = 10
_MOST_FOR_A_SESSION = 3
_MOST_DECISIONS = 3
_LONGEST_QUOTE = 400
_SHORT_PROMPT = 60  # such as "yes, do that", which says nothing without the question


class CommitFacts(TypedDict):
    hash: str
    title: str
    ts: str


class Origin(reading.Place):
    """A session that wrote some of the lines. The passage, the file and the commit are those of its largest edit."""

    title: str
    file: str  # empty if it only made the commit
    lines: int
    of: int  # how many were asked about, without those that say too little
    evidence: str
    prompt: str
    in_reply_to: str  # for a short prompt, the question that the agent had asked
    said: list[str]  # by the agent, before the edit and after it
    commit: CommitFacts | None  # None if the lines are not committed
    decisions: list[str]  # the manifest's line for each that is about the file


class Explanation(TypedDict):
    origins: list[Origin]  # the best first
    text: str  # as an agent is shown it. With no origin, it says why
    warnings: list[str]


def why(project: Project, session: Session | None, target: str, *, limit: int = 5) -> Explanation:
    """Do what `harness why` does: find the sessions that wrote `FILE:LINE`, `FILE:FIRST-LAST`, a file or a commit.

    A path is from the project's root. What is neither a file nor a commit raises `UsageError`. For a session, an answer
    counts as a search, and has three origins at most.
    """
    from harness.history import authors, changes

    checks.check_at_least("limit", limit, 1)
    path, first, last = _place_in(project, target)
    is_a_file = bool(first) or os.path.isfile(os.path.join(project.root, path))
    if path and is_a_file:
        found = changes.of_lines(project, path, first or 1, last)
    elif commit := changes.commit_named(project, target.strip()):
        found = [changes.of_commit(project, commit)]
    else:
        raise UsageError(f"{one_line(target, 200)!r} is neither a file nor a commit here. Give FILE:LINE or a commit.")
    if not slots.wants(slots.current(project), "history"):
        return {"origins": [], "text": say("why.off"), "warnings": []}
    unread = catch_up.catch_up_outdated(project)
    catch_up.catch_up_all(project)
    warnings = [say("why.unread", sessions=counted(unread, "session"))] if unread else []

    total = sum(len(file.asked) for change in found for file in change.files)
    by_session: dict[str, list[authors.Author]] = {}
    for change in found:
        for author in authors.of(project, change):
            if author.lines or not is_a_file:
                by_session.setdefault(author.session, []).append(author)
    lines = {session_id: sum(each.lines for each in own) for session_id, own in by_session.items()}
    if not is_a_file and sum(lines.values()) < min(_LEAST_SHARE * total, _ENOUGH_LINES):
        lines = {session_id: count for session_id, count in lines.items() if by_session[session_id][0].committed}
    best = sorted(lines, key=lines.__getitem__, reverse=True)[: min(limit, _MOST_FOR_A_SESSION) if session else limit]
    if not best:
        return {"origins": [], "text": say("why.nobody" if total else "why.too-little"), "warnings": warnings}
    checks.take_search(project, session, f"why {target}")

    notes = [entry for entry in read_memory(project).live if entry["kind"] == "decision"]
    origins: list[Origin] = []
    for session_id in best:
        author = max(by_session[session_id], key=lambda each: each.lines)
        commit = author.change.commit
        parts = [part for part in reading.read(project, session_id) if not part["agent"]]
        before, after = _split_at(parts, author.call, author.ts)
        turn = before[-1]["turn"] if before else 0
        prompt = next((one_line(part["text"]) for part in before if part["kind"] == "prompt"), "")
        passages = reading.passages(session_id, before)
        origin: Origin = {
            "session": session_id,
            "host": Session(project, session_id).host,
            "title": searching.title_of(project, session_id),
            "ts": author.ts,
            "turn": turn,
            "id": passages[-1]["id"] if passages else "",
            "file": author.path,
            "lines": lines[session_id],
            "of": total,
            "evidence": _evidence(lines[session_id], total, is_a_file=is_a_file, committed=author.committed),
            "prompt": both_ends(prompt, _LONGEST_QUOTE),
            "in_reply_to": _closing_question(parts, turn - 1) if len(prompt) < _SHORT_PROMPT else "",
            "said": _said_around(before, after),
            "commit": commit and {"hash": commit.hash, "title": commit.title, "ts": clock.stamp(commit.authored)},
            "decisions": _decisions_on(notes, {author.path, path if is_a_file else ""}),
        }
        origins.append(origin)
    return {"origins": origins, "text": _text_of(origins), "warnings": warnings}


def from_root(project: Project, typed: str) -> str:
    """Return a target that was typed in the working folder as `why` takes it."""
    lines = _LINES.search(typed.strip())
    path = typed_paths.pattern(project, _LINES.sub("", typed.strip()))
    if not lines and not os.path.isfile(os.path.join(project.root, path)):
        return typed
    return path + (lines[0] if lines else "")


def _place_in(project: Project, target: str) -> tuple[str, int, int | None]:
    """Return the path, and the first and last line. Without any they are 0 and None."""
    if not target.isprintable():
        raise UsageError("The file or commit has a line break or a control code in it.")
    path = typed_paths.pattern(project, _LINES.sub("", target.strip()), from_root=True)
    lines = _LINES.search(target.strip())
    if not lines:
        return path, 0, None
    first, last = sorted((int(lines[1]), int(lines[2] or lines[1])))
    checks.check_at_least("line", first, 1)
    return path, first, last


def _evidence(lines: int, total: int, *, is_a_file: bool, committed: bool) -> str:
    if is_a_file:
        return "wrote this line" if total == 1 else f"wrote {lines:,} of these {total:,} lines"
    wrote = f"wrote {lines:,} of the commit's {counted(total, 'line')}"
    if not committed:
        return wrote
    return f"{wrote}, and committed it" if lines else "ran `git commit` with this title at that time"


def _split_at(own: list[Part], call: str, ts: str) -> tuple[list[Part], list[Part]]:
    """Return the parts of the call's turn up to the call, and those after it. A subagent's is placed by its time."""
    places = [at for at, part in enumerate(own, 1) if call and part["call"] == call]
    end = max(places or [at for at, part in enumerate(own, 1) if part["ts"] <= ts], default=1)
    before = [part for part in own[:end] if part["turn"] == own[end - 1]["turn"]]
    return before, [part for part in own[end:] if part["turn"] == own[end - 1]["turn"]]


def _closing_question(parts: list[Part], turn: int) -> str:
    replies = [part["text"] for part in parts if part["kind"] == "reply" and part["turn"] == turn]
    paragraph = one_line(replies[-1].strip().rpartition("\n\n")[2]) if replies else ""
    return both_ends(paragraph, _LONGEST_QUOTE) if re.search("[?？]", paragraph) else ""


def _said_around(before: list[Part], after: list[Part]) -> list[str]:
    """Return the agent's last words before the edit, and those with which it next stopped."""
    earlier, later = ([part for part in parts if part["kind"] == "reply"] for parts in (before, after))
    chosen = earlier[-1:] + ([part for part in later if part["final"]] or later)[:1]
    return [one_line(part["text"], _LONGEST_QUOTE) for part in chosen]


def _decisions_on(notes: list[Note], paths: set[str]) -> list[str]:
    def is_about(note: Note) -> bool:
        return any(globs.matches(pattern, path) for pattern in entries.listed(note, "files") for path in paths if path)

    newest_first = sorted(filter(is_about, notes), key=lambda note: note["ts"], reverse=True)
    return [entries.line(note) for note in newest_first[:_MOST_DECISIONS]]


def _text_of(origins: list[Origin]) -> str:
    rows = [say("history.notice")]
    for origin in origins:
        rows.append(f"{excerpts.heading(origin, origin['title'])} {origin['evidence']}")
        rows.append(excerpts.quoted("\n".join(story_of(origin))))
    return "\n".join([*rows, *decisions_in(origins)])


def story_of(origin: Origin) -> list[str]:
    """Return what was asked, said and committed, each with its label."""
    commit = origin["commit"]
    return [
        *([f"Agent: {origin['in_reply_to']}"] if origin["in_reply_to"] else []),
        *([f"User: {origin['prompt']}"] if origin["prompt"] else []),
        *(f"Agent: {said}" for said in origin["said"]),
        f"Commit: {commit['hash'][:7]} {commit['title']}" if commit else "Not committed yet",
    ]


def decisions_in(origins: list[Origin]) -> list[str]:
    return list(dict.fromkeys(line for origin in origins for line in origin["decisions"]))
