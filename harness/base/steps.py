"""Steps: the host-neutral things that happen in a session. Their shapes, making them, and their stored form."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Literal, TypedDict, cast, get_args

from harness.base import Json, Shape, filled, fingerprint
from harness.base.redact import MASK, redact

Outcome = Literal["ok", "failed", "not_found", "denied", "refused", "cancelled", "unknown"]
"""`denied` is by a rule, a hook or a headless run. `refused` is by the person, an interrupt included.
`cancelled` is by the host, as when a call made in parallel failed.

`unknown` is a line that ran to its end, with a check whose result it hid, as behind `| tail -1`.
"""

TOOK_EFFECT: tuple[Outcome, ...] = ("ok", "unknown")
"""The outcomes of a call whose reads, edits and commits happened."""

NOT_RUN: tuple[Outcome, ...] = ("denied", "refused", "cancelled")

Act = Literal[
    "search", "list", "read", "status", "glance", "help", "memory", "change", "check", "commit", "handoff", "run"
]


PromptOrigin = Literal["typed", "queued", "command", "refusal", "answer"]
"""`queued` was typed while the agent worked, `refusal` with a refused call, and `answer` into a question tool."""

Label = Literal["title", "name", "recap", "plan", "pr-link"]
"""The host's title, the person's name for the session, the host's recap, a proposed plan, or a pull request's URL."""
_ALWAYS_STORED = ("kind", "ts", "tool", "summary")  # they have columns in the record
_NEVER_STORED = ("chain", "deeds", "ended", "errors", "messages", "defines", "added")
_MOST_ADDED = 300_000  # characters of one edit that get hashes
_SHORTEST_LONE_WORD = 10  # in bytes


class Check(TypedDict):
    """One run of tests, a build, a type check or a linter."""

    words: list[str]
    folder: str
    passed: bool | None  # None is unknown: it has not ended or did not run, or neither exit code nor output tells


class Link(TypedDict):
    """One pipeline of a shell line that holds a check."""

    program: str
    check: int | None  # its place in the call's checks
    says: str  # what it echoes
    filters: list[list[str]]  # the commands that its output is piped through
    masked: bool  # its exit code is that of a filter
    decisive: bool  # if the line succeeded, so did its first command
    diverted: bool  # it may fail unheard: its output goes to a file, its errors miss a pipe, or `timeout` ends it
    then: str  # what joins it to the next: && || ; &


class Deed(TypedDict):
    """One command of a shell line that runs something or changes files."""

    words: list[str]
    folder: str
    edits: list[str]
    decisive: bool  # if the line succeeded, so did this


class Message(TypedDict):
    kind: Literal["commit", "pr"]
    text: str  # whole, with its title on the first line


class _Happening(TypedDict):
    ts: str
    inherited: bool  # a fork's copy of its parent's history: it tells where the work stands, and counts for nothing


class SessionStep(_Happening):
    """All that the rows so far have revealed of the session. What is unknown is empty."""

    kind: Literal["session"]
    session: str
    cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    parent: str  # the session that it was forked from
    midway: bool | None  # its transcript begins in the middle of a conversation
    version: str  # the host's
    model: str
    window: int | None


class PromptStep(_Happening):
    kind: Literal["prompt"]
    text: str
    chars: int  # before redaction
    origin: PromptOrigin


class ReplyStep(_Happening):
    kind: Literal["reply"]
    text: str
    chars: int
    final: bool  # False if the host shows that the turn goes on


class NudgeStep(_Happening):
    """Our own request at the end of a turn. What the agent says to it is not the turn's answer."""

    kind: Literal["nudge"]


class CallStep(_Happening):
    kind: Literal["call"]
    id: str
    agent: str | None  # the subagent that made it
    tool: str  # the host's name for it, to show
    shell: bool  # it ran a command line
    mcp: bool  # it is a tool of an MCP server
    summary: str
    outcome: Outcome | None  # None until its result has come
    chars: int | None  # of the call and its result; None for a call that only a hook saw
    acts: list[Act]  # what it does, in order
    reads: list[str]  # absolute paths
    edits: list[str]
    created: list[str]  # those edits that made, or may have made, a new file
    comments_only: bool  # its edit changed no line of code
    searched: list[str]
    partial: bool  # it read part of a file
    title_words: list[int]  # the length of each task's or commit's description
    runs: list[list[str]]  # the words of each command that is more than a lookup
    commit: str
    commit_branch: str  # as git printed it
    commit_title: str  # the digest of the message's first line, for a commit that prints no hash
    failing: bool  # its exit code was 0, and the output told of a failed check
    unmatched: bool  # its id is not the one that the hook saw
    digest: str  # equal for two calls with the same input
    escalated: bool  # it asked to run outside the sandbox
    again: bool  # it was given before with no outcome, as a launch in the background
    checks: list[Check]
    chain: list[Link]  # for settling its checks; not stored
    deeds: list[Deed]  # in order; not stored
    ended: str  # when its result was written down; not stored
    pull_request: str  # the URL of one that it opened
    # These four are for history, and stay out of the audit log.
    errors: list[str]  # up to five lines
    messages: list[Message]
    defines: list[str]  # the names that an edit defines
    added: dict[str, list[str]]  # by path, the `line_hash` of each line that it added. "" is a file that is not known


class PlanStep(_Happening):
    kind: Literal["plan"]
    items: dict[str, list[str]]  # item id to [text, status]; an empty text keeps the earlier one
    replace: bool


class SkillStep(_Happening):
    kind: Literal["skill"]
    skill: str
    folder: str


class DocStep(_Happening):
    kind: Literal["doc"]
    skill: str
    doc: str


class TokensStep(_Happening):
    kind: Literal["tokens"]
    used: int | None  # the size of the context from here on; None if this only corrects `spent`
    spent: int  # what this request adds to the session's total
    input: int  # this and the next two add up to `spent`
    cache: int
    output: int
    cache_write: int  # the part of `cache` that was written
    cache_write_1h: int  # the part of that which is kept for an hour
    size: int  # all that the model read in this pass, which sets the rates. 0 if it is not known
    partial: int  # 1 if more was spent than this tells; -1 if it completes such a count
    agent: str | None  # the subagent that spent them
    version: str  # the host's, if the row tells it
    model: str
    window: int | None
    fresh: bool  # the count that the host gave right after compacting


class CompactionStep(_Happening):
    kind: Literal["compaction"]
    used: int | None
    before: int | None
    auto: bool
    version: str  # the host's, if the row tells it


class LabelStep(_Happening):
    kind: Literal["label"]
    label: Label
    text: str


class RewindStep(_Happening):
    """The last so many prompts, and all that followed them, are no longer in the conversation."""

    kind: Literal["rewind"]
    prompts: int


class UndoStep(_Happening):
    """The person put these files back as they were before the agent's turn."""

    kind: Literal["undo"]
    edits: list[str]


Step = (
    SessionStep
    | PromptStep
    | ReplyStep
    | NudgeStep
    | CallStep
    | PlanStep
    | SkillStep
    | DocStep
    | TokensStep
    | CompactionStep
    | LabelStep
    | RewindStep
    | UndoStep
)
"""One host-neutral thing that happened. Its text is whole and redacted."""
LoggedBesideCalls = PromptStep | PlanStep | SkillStep | DocStep | TokensStep | CompactionStep | UndoStep
_SHAPES: dict[object, type] = {get_args(shape.__annotations__["kind"])[0]: shape for shape in get_args(Step)}


class Context(TypedDict):
    """What the counts so far show of a session's context, and of where its host compacts."""

    model: str
    version: str  # the host's
    window: int | None
    used: int | None
    previous: int | None
    survived: int  # the largest context after which the host did not compact
    compactions: int
    compacted_at: int | None


# Making steps, and their stored form, which leaves out what is empty.


@cache
def _empty(shape: type) -> Json:
    return filled(shape)


@cache
def _containers_of(shape: type) -> list[str]:
    return [key for key, value in _empty(shape).items() if isinstance(value, list | dict)]


def _blank(shape: type[Shape]) -> Shape:
    """Copying is ten times as quick as reading the types again."""
    empty = _empty(cast(type, shape))
    return cast(Shape, empty | {key: empty[key].copy() for key in _containers_of(cast(type, shape))})


def session() -> SessionStep:
    return _blank(SessionStep)


def prompt(text: str = "", chars: int = 0, origin: PromptOrigin = "typed") -> PromptStep:
    return {**_blank(PromptStep), "text": text, "chars": chars, "origin": origin}


def reply(text: str = "", chars: int = 0, *, final: bool = True) -> ReplyStep:
    return {**_blank(ReplyStep), "text": text, "chars": chars, "final": final}


def nudge() -> NudgeStep:
    return _blank(NudgeStep)


def call(tool: str = "", summary: str = "") -> CallStep:
    return {**_blank(CallStep), "tool": tool, "summary": summary}


def plan(items: dict[str, list[str]], *, replace: bool = False) -> PlanStep:
    return {**_blank(PlanStep), "items": items, "replace": replace}


def skill(name: str, folder: str = "") -> SkillStep:
    return {**_blank(SkillStep), "skill": name, "folder": folder}


def doc(skill_name: str, name: str) -> DocStep:
    return {**_blank(DocStep), "skill": skill_name, "doc": name}


def tokens(used: int | None = None, spent: int = 0) -> TokensStep:
    return {**_blank(TokensStep), "used": used, "spent": spent}


def compaction(before: int | None = None, used: int | None = None, *, auto: bool = False) -> CompactionStep:
    return {**_blank(CompactionStep), "used": used, "before": before, "auto": auto}


def label(name: Label, text: str) -> LabelStep:
    return {**_blank(LabelStep), "label": name, "text": text}


def rewind(prompts: int) -> RewindStep:
    return {**_blank(RewindStep), "prompts": prompts}


def may_have_written(call: CallStep) -> bool:
    """A shell line often writes a file, and then fails at its tests."""
    return call["outcome"] in TOOK_EFFECT or (call["shell"] and call["outcome"] == "failed")


def loaded(row: Mapping[str, object]) -> Step | None:
    """Return a stored row with every key of its kind, or None if it is no step."""
    shape = _SHAPES.get(row.get("kind"))
    return cast(Step, {**_blank(shape), **row}) if shape else None


def stored(step: Step) -> dict[str, object]:
    """Return the step without the keys that `loaded` fills in, and without the text that only history keeps."""
    empty = _empty(_SHAPES[step["kind"]])
    telling = ((key, value) for key, value in step.items() if value != empty.get(key) or key in _ALWAYS_STORED)
    return {key: value for key, value in telling if key not in _NEVER_STORED}


# The lines that an edit added. They are kept as hashes, by which `harness why` knows them again.


def line_hash(line: str) -> str:
    """Return what stands for a line however it is formatted. One that says too little, such as `}`, has none."""
    words = re.findall(r"\w+", line)
    if len(words) < 2 and len("".join(words).encode()) < _SHORTEST_LONE_WORD:
        return ""
    unspaced = "".join(line.split()).lstrip("\ufeff")
    return fingerprint(unspaced.replace("'", '"').rstrip(",;"))[-12:]


def added_lines(new: str, old: str = "") -> list[str]:
    """Return the hashes of the redacted lines that `new` has more of than `old`."""
    new = redact(new[:_MOST_ADDED])
    if MASK in new:
        old = redact(old[:_MOST_ADDED])
    fresh = Counter(map(str.strip, new.split("\n"))) - Counter(map(str.strip, old.split("\n")))
    return list(filter(None, map(line_hash, fresh.elements())))


def added_by_diff(diff: str) -> list[str]:
    """Return the same for a diff. Its context is read too, since that may show a line to be a secret."""
    rows = [row for row in diff.split("\n") if not row.startswith(("+++ ", "--- "))]
    new = "\n".join(row[1:] for row in rows if row.startswith(("+", " ")))
    old = "\n".join(row[1:] for row in rows if row.startswith(("-", " ")))
    return added_lines(new, old)
