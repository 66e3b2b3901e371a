"""A branch's story: the turns that any session had on it, its decisions and what is open, also as Markdown."""

import re
from itertools import groupby, takewhile
from typing import TypedDict

from harness.base import HarnessError, clock, counted, one_line, tokens_at_most
from harness.history import excerpts
from harness.history.reading import Part
from harness.memory import entries
from harness.memory.reader import Memory
from harness.memory.shapes import Snapshot
from harness.project import Project, say
from harness.session import Session, branches, listing, lookup, quoting, story, telling
from harness.session.story import Prompt, Story
from harness.store import sessions, steps
from harness.store.sessions import Listing

_CODE_OR_MARKUP = r"(?<!`)(`[^`]+`)(?!`)|([<\\`]|^#|\](?=\())"
_ANSWER_TOKENS = 50
_MODEL_TOKENS = 5000
_MODEL_PROMPT_TOKENS = (400, 150, 60)  # each is tried in turn


class BranchStory(TypedDict):
    branch: str
    sessions: list[Story]  # each with only what it did on this branch
    left_out: int  # sessions from the middle, of an abridged story
    decisions: list[str]
    open: list[str]


def of(memory: Memory, name: str) -> BranchStory:
    project = memory.project
    rows = sorted(lookup.rows(project, lookup.Filter(branch=name)), key=lambda row: row["overview"]["started"] or "")
    spellings = [each for row in rows for each in row["branches"] if each.casefold() == name.casefold()]
    branch = name if name in spellings or not spellings else spellings[0]
    found = [_share_of(project, row, branch, is_first=not at) for at, row in enumerate(rows)]
    told = sorted((each for each in found if each["prompts"]), key=lambda each: each["prompts"][0]["ts"])
    if not told:
        raise HarnessError(f"No session worked on the branch {one_line(name, 80)}. See `harness sessions`.")
    snapshots = [each for each in memory.live if each["kind"] == entries.SNAPSHOT and each.get("branch") == branch]
    handoffs = sorted((each for each in snapshots if not entries.is_automatic(each)), key=lambda each: each["ts"])
    return {
        "branch": branch,
        "sessions": told,
        "left_out": 0,
        "decisions": _decisions(memory, branch, told, handoffs),
        "open": _open(project, branch, told, handoffs),
    }


def _share_of(project: Project, row: Listing, branch: str, *, is_first: bool) -> Story:
    """Return the session's story on that branch. The first session brings the turns on main that led up to it."""
    session = Session(project, row["overview"]["id"])
    stays = sessions.stays(session.record, session.id) or [sessions.Stay(branch, 0, 0)]
    printed = {each.get("ref"): each.get("branch") for each in steps.parts(session.record, session.id, "commit")}
    turns = [list(parts) for _, parts in groupby(listing.parts(session), key=lambda part: part["turn"])]
    own = [turn for turn in turns if branch in _branches_of(turn, stays)]
    if own and is_first:
        earlier = reversed(turns[: turns.index(own[0])])
        own = [*reversed(list(takewhile(lambda turn: _leads_up(project, turn, stays), earlier))), *own]
    parts = [part for turn in own for part in turn if not part["rewound"]]
    parts = [part for part in parts if part["kind"] != "commit" or _committed_on(part, stays, printed) == branch]
    edited = {part["text"] for part in parts if part["kind"] == "edit"}
    told = story.of({**row, "files": [path for path in row["files"] if path in edited]}, parts)
    typed = [part["text"] for part in parts if part["kind"] == "prompt"]
    for prompt, text in zip(told["prompts"], typed, strict=True):
        if not quoting.pasted_plan(text):  # a constraint may stand in the middle of a long prompt
            prompt["text"] = quoting.read_prompt(text, shortened=False)["text"] or prompt["text"]
    return told


def _committed_on(commit: Part, stays: list[sessions.Stay], printed: dict[str | None, str | None]) -> str:
    """What git printed also keeps out a commit in another repository."""
    return printed.get(commit["ref"]) or branches.branch_at(stays, commit["ts"])


def _branches_of(turn: list[Part], stays: list[sessions.Stay]) -> set[str]:
    """A turn belongs where it delivered something, or else where it ended: a switch takes uncommitted work along."""
    times = [part["ts"] for part in turn if part["kind"] in ("commit", "pr")] or [max(part["ts"] for part in turn)]
    return {branches.branch_at(stays, ts) for ts in times}


def _leads_up(project: Project, turn: list[Part], stays: list[sessions.Stay]) -> bool:
    has_committed = any(part["kind"] == "commit" for part in turn)
    return not has_committed and not any(map(project.feature_of, _branches_of(turn, stays)))


def _decisions(memory: Memory, branch: str, told: list[Story], handoffs: list[Snapshot]) -> list[str]:
    """Return those in force that were saved for the feature or in one of these sessions, and those of handoffs."""
    feature = memory.project.feature_of(branch)
    ids = {each["id"] for each in told}
    notes = [each for each in memory.live if each["kind"] == "decision" and each["feature"] == feature]
    dated = [(each["ts"], entries.headline(each)) for each in notes if feature or entries.session_of(each) in ids]
    for handoff in handoffs:  # the others of its decisions are copies of notes, which may have been retired since
        dated += [(handoff["ts"], each["rule"]) for each in handoff["decisions"] if each["id"].startswith("d-")]
    return list(dict.fromkeys(text for _, text in sorted(dated)))


def _open(project: Project, branch: str, told: list[Story], handoffs: list[Snapshot]) -> list[str]:
    """Return what the last session left open, and what another's handoff did."""
    stayed = [each for each in told if branch in branches.worked_on(Session(project, each["id"]))]
    last = max(stayed, key=lambda each: each["updated"], default=None)
    lines = [*last["scratchpad"].get("next", []), *last["scratchpad"].get("blockers", [])] if last else []
    for handoff in handoffs[-1:]:
        left = [handoff["next_intent"], *entries.listed(handoff, "open_problems", "what")]
        day = clock.to_the_day(handoff["ts"])
        lines += [f"From the handoff of {day}: {text}" for text in left if text and text not in lines]
    return lines


def for_a_model(told: BranchStory) -> BranchStory:
    """Return as much as an agent is given. Answers go first, then the middle of long prompts, then whole sessions."""
    shorter = told
    for allowance in _MODEL_PROMPT_TOKENS:
        if tokens_at_most(markdown(shorter)) > _MODEL_TOKENS:
            shorter = {**told, "sessions": [_only_asked(each, allowance) for each in told["sessions"]]}
    first, *later = shorter["sessions"]
    room = _MODEL_TOKENS - _size(first)
    kept: list[Story] = []
    while later and (not kept or _size(later[-1]) <= room):
        kept.insert(0, later.pop())
        room -= _size(kept[0])
    return {**shorter, "sessions": [first, *kept], "left_out": len(later)}


def _only_asked(told: Story, allowance: int) -> Story:
    prompts: list[Prompt] = [
        {**prompt, "text": quoting.abridged(prompt["text"], allowance), "answer": ""} for prompt in told["prompts"]
    ]
    return {**told, "prompts": prompts}


def _size(told: Story) -> float:
    return tokens_at_most("\n".join(_session_lines(told)))


def quoted(told: BranchStory) -> str:
    return f"{say('story.branch')}\n{excerpts.quoted(markdown(told))}"


def markdown(told: BranchStory) -> str:
    first, *later = map(_session_lines, told["sessions"])
    gap = f"({counted(told['left_out'], 'session')} left out here. `harness sessions --branch` lists them.)"
    blocks = [
        [f"# Branch {_as_text(told['branch'])}"],
        first,
        [gap] if told["left_out"] else [],
        *later,
        _listed("Decisions", told["decisions"]),
        _listed("Open", told["open"]),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _session_lines(told: Story) -> list[str]:
    start = clock.to_the_minute(told["prompts"][0]["ts"])
    lines = [f"## {start}, {telling.host_title(told['host'])}, session {told['id'][-8:]}", ""]
    for prompt in told["prompts"]:
        lines.append(f'{prompt["number"]}. "{_as_text(prompt["text"])}"')
        answer = quoting.clipped(prompt["answer"], _ANSWER_TOKENS)
        below = [f'Answered: "{answer}"'] if answer and prompt["finished"] else []
        for label, deliveries in (("Commit", told["commits"]), ("Pull request", told["pull_requests"])):
            made = [each for each in deliveries if each["prompt"] == prompt["number"]]
            below += [f"{label}: {each['ref']} {each['title'] or '(its title was not seen)'}" for each in made]
        lines += [f"    - {_as_text(line)}" for line in below]
    return lines


def _listed(heading: str, texts: list[str]) -> list[str]:
    return [f"## {heading}", "", *(f"- {_as_text(text)}" for text in texts)] if texts else []


def _as_text(text: str) -> str:
    """Return one line in which, outside code, nothing becomes a heading, HTML, a link or an image."""
    return re.sub(_CODE_OR_MARKUP, lambda found: found[1] or f"\\{found[2]}", one_line(text))
