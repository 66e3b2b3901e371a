"""Building blocks that the hosts' transcript parsers share."""

import json
import re
from collections.abc import Mapping
from typing import TypedDict, TypeVar

from harness.base import Json, fingerprint, steps
from harness.base.jsonl import text_at
from harness.base.redact import redact, redacted_line
from harness.base.steps import (
    CallStep,
    Label,
    Outcome,
    PlanStep,
    PromptOrigin,
    PromptStep,
    ReplyStep,
    SessionStep,
    Step,
)

_Shape = TypeVar("_Shape", bound=Mapping[str, object])
_Value = TypeVar("_Value")

_LONGEST_TEXT = 100_000
_REDACTED_BEYOND = 20_000  # so that the cut leaves no half of a secret
_MOST_PLAN_ITEMS = 50
_MOST_KEPT = 64
_AUTOMATIC = (
    "<task-notification",
    "<agent-notification",
    "<subagent_notification",
    "<teammate-message",
    "<cross-session-message",
    "<heartbeat",
    "<tick>",
    "<scheduled-task",
    "<local-command-",
    "<bash-",
    "<user_shell_command",
    "<user_action",
    "<turn_aborted",
    "<hook_prompt",
    "<skill>\n<name>",
    "[Request interrupted by user",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
    "Another Claude session sent a message",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
)
_CONTEXT_TAGS = (
    "ide_",
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "user-prompt-submit-hook",
    "environment_context",
    "user_instructions",
    "recommended_plugins",
    "goal_context",
    "codex_internal_context",
    "in-app-browser-context",
)
_CONTEXT_ELEMENT = rf"(?s)<((?:{'|'.join(_CONTEXT_TAGS)})\w*)[^<>]*>.*?</\1>"
_TASK_RECORD = r'(?s)\{"task_id":.*"task_type":"\w+".*\}\s*'  # of a background task; it passes through the prompt queue
_PASTE_TAG = r"</?pasted_content[^<>]*>"
_REQUEST_HEADINGS = ("\n## My request for Codex:", "\n## My request:")
_PLAN_ORDERS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:")
_AFTER_PLAN = "\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\nUser feedback on this plan:"
_COMMENT_STARTS = ("// ", "/// ", "# ", "/* ", "/** ", "* ", "*/", "-- ")
_MODIFIERS = frozenset((
    "export", "default", "declare", "pub", "pub(crate)", "pub(super)", "public", "private", "protected", "internal",
    "static", "final", "abstract", "sealed", "open", "override", "async", "suspend", "unsafe", "inline", "data",
))  # fmt: skip
_KEYWORDS = frozenset((
    "def", "defp", "defmodule", "class", "func", "fn", "fun", "function", "function*", "type", "interface", "struct",
    "enum", "trait", "protocol", "module", "record", "macro_rules!",
))  # fmt: skip
_BINDINGS = ("const", "let", "var", "val", "#define")
_STATEMENTS = ("if", "else", "for", "while", "switch", "catch", "match", "return", "await", "new", "go", "defer", "try")
_NOT_CODE = (".md", ".mdx", ".txt", ".rst", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".html", ".csv", ".env")
_MOST_NAMES = 20
_MOST_LINES = 2000
_LONGEST_LINE = 300


class Fork(TypedDict):
    """Where a forked session's history is. All is empty for a session that is no fork."""

    parent: str
    session: str  # its own id, if the copied rows bear the parent's
    copied: int  # the offset after the rows that it copied
    base: str  # the parent's transcript, if it copied none, until that has been read
    base_end: int  # the offset in that at which it was forked
    base_cursor: Json


class Cursor(TypedDict):
    """How far a transcript has been read. It is saved, so it holds nothing unredacted."""

    offset: int
    identity: str  # tells whether the file is still the one that was read
    oversized: int  # the number of lines that were too long to read
    unreadable: int  # the number of lines that were no JSON, or made the parser fail
    fork: Fork | None  # None before the session's first row
    parser: Json  # a ParserState, which only its host loads
    skill_folders: dict[str, str]  # the folder of each skill loaded so far, to its name


class Revealed(TypedDict, total=False):
    """What one row says of its session."""

    session: str
    cwd: str
    branch: str
    headless: bool | None
    subagent: bool
    parent: str
    version: str
    model: str
    window: int | None


class ParserState(TypedDict):
    """What every parser keeps from one row for a later one."""

    facts: SessionStep
    recent: dict[str, int]  # the ids seen last, oldest first; the values mean nothing
    labels: dict[str, str]  # the fingerprint of the last label of each kind


class Thread(TypedDict):
    """The places that a conversation can be rewound to."""

    prompts: int  # the number of those that still stand
    points: dict[str, int]  # a row's id to the number of prompts before it
    last_reply: str
    linked: bool  # its rows name their parents


class Launch(TypedDict):
    """A command that was sent to the background."""

    call: CallStep
    succeeded: bool | None  # by its exit code; None while it runs
    told: Outcome | None


class ClaudeState(ParserState):
    sidechain: bool | None  # whether this is a subagent's file; None before its first row
    counted: dict[str, int]  # message id to the tokens counted for it
    partial: dict[str, int]  # the messages whose count so far cannot be whole; the values mean nothing
    pending: dict[str, list[Step]]  # call id to the call, then the steps that follow if it succeeds
    typed: PromptStep | None  # a slash command that may turn out to be no built-in
    queue: list[list[Step]]  # the steps of each message that waits for the agent
    steered: dict[str, int]  # the fingerprints of the prompts that the queue gave; the values mean nothing
    thread: Thread
    launches: dict[str, Launch]  # by task id
    agents: dict[str, int]  # a subagent's id to the total counted for it; -1 if its own rows were
    called: list[str]  # the skills that the last results loaded


class Script(TypedDict):
    """A code-mode script of Codex."""

    id: str
    calls: list[CallStep]  # those that have not ended
    polls: list[str]  # the processes that it waits for


class CodexState(ParserState):
    own_from: int | None  # the ordinal of the first row that is no copy of a parent's; None before the first row
    used: int | None
    working: bool  # this turn has had a prompt
    pending: dict[str, CallStep]  # by call id
    running: dict[str, CallStep]  # by process id
    polls: dict[str, str]  # the id of a call that waits for a process, to the process id or the cell id
    stopped: dict[str, bool]  # the digests of calls that the person interrupted
    script: Script
    cells: dict[str, Script]  # the scripts that outlived their call, by cell id
    printed: dict[str, str]  # the end of each running call's output so far, by its id
    itemized: bool  # this version writes an item for each call in a script
    turns: list[int]  # the number of prompts in each of the last turns
    fork_id: str  # of a fork whose copy of its parent may be yet to end
    copied_at: str  # when that copy was written; empty outside it


def prompt_steps(message: str, origin: PromptOrigin = "typed") -> list[Step]:
    """Return the person's words in a message, if it has any, and then the plan that it hands over."""
    text, plan = split_plan(typed_part(message))
    if not text:
        return []
    prompt = whole_prompt(text, origin)
    return [prompt, steps.label("plan", _redacted(plan))] if plan else [prompt]


def whole_prompt(text: str, origin: PromptOrigin = "typed") -> PromptStep:
    """Return a prompt as a step: redacted, with its line breaks, and cut only if it is huge."""
    return steps.prompt(_redacted(text), len(text), origin)


def whole_reply(text: str, *, final: bool = True) -> ReplyStep:
    """Return a reply as a step, in the way of `whole_prompt`."""
    return steps.reply(_redacted(text), len(text), final=final)


def question_steps(questions: list[Json]) -> list[Step]:
    """Return the questions that the agent put through a tool as one reply, each with its options."""
    lines = []
    for question in questions:
        options = " / ".join(text_at(option, "label") for option in question.get("options") or ())
        asked = text_at(question, "question")
        lines.append(f"{asked} ({options})" if options else asked)
    return [whole_reply("\n".join(lines))] if lines else []


def label_steps(state: ParserState, label: Label, text: str) -> list[Step]:
    """Return a label, unless it is empty or repeats the last of its kind."""
    text = text.strip()
    mark = fingerprint(text)
    if not text or state["labels"].get(label) == mark:
        return []
    state["labels"][label] = mark
    return [steps.label(label, _redacted(text))]


def _redacted(text: str) -> str:
    return redact(text[: _LONGEST_TEXT + _REDACTED_BEYOND])[:_LONGEST_TEXT]


def nudge_steps(hook_text: str) -> list[Step]:
    """Return a nudge if this is our own request for a scratchpad rewrite. A transcript keeps only its text."""
    return [steps.nudge()] if "[harness] Before you stop" in hook_text else []


def plan_step(items: list[tuple[str, str]]) -> PlanStep:
    """Return a whole new plan, from each item's text and status."""
    listed = {}
    for number, (text, status) in enumerate(items[:_MOST_PLAN_ITEMS]):
        listed[str(number)] = [redacted_line(text, 200), status]
    return steps.plan(listed, replace=True)


def tagged(text: str, tag: str) -> str:
    """Return what stands between `<tag>` and the next closing tag."""
    return text.partition(f"<{tag}>")[2].partition("</")[0]


def fill_in(saved: Json, blank: _Shape) -> _Shape:
    """Give `saved` the value of `blank` wherever its own is missing or damaged, and return it with that shape."""
    for key, value in blank.items():
        is_damaged = value is not None and type(saved.get(key)) is not type(value)
        if key not in saved or is_damaged:
            saved[key] = value
    return saved  # type: ignore[return-value]


def complete_call(saved: Json, shell_tool: str) -> None:
    """Give a saved call the keys that it lacks."""
    saved.setdefault("shell", saved["tool"] == shell_tool)
    fill_in(saved, steps.call())


def copy_of(call: CallStep) -> CallStep:
    """Return a copy that shares no list with the call. The module `copy` is slow to import."""
    copied: CallStep = json.loads(json.dumps(call))
    return copied


def mark_not_run(call: CallStep, outcome: Outcome) -> None:
    """Give a call that was turned down its outcome. Its checks have neither passed nor failed."""
    call["outcome"] = outcome
    call["errors"] = []
    call["messages"] = []
    for check in call["checks"]:
        check["passed"] = None


def tool_errors(complaint: str) -> list[str]:
    """Return why a tool other than the shell failed. That comes first, and what follows may be the file's own text."""
    first = redacted_line(redact(complaint[:_REDACTED_BEYOND]).strip().partition("\n")[0], 200)
    return [first] if first else []


def no_fork() -> Fork:
    return {"parent": "", "session": "", "copied": 0, "base": "", "base_end": 0, "base_cursor": {}}


def update_facts(state: ParserState, revealed: Revealed) -> list[Step]:
    """Take in what a row says of its session. Return a session step if any of it is new."""
    stated = {name: value for name, value in revealed.items() if value not in ("", None)}
    if stated.items() <= state["facts"].items():  # as in nearly every row
        return []
    facts = fill_in(stated, state["facts"])
    if facts == state["facts"]:
        return []
    state["facts"] = facts
    return [facts.copy()]


def keep(table: dict[str, _Value], key: str, value: _Value, most: int = _MOST_KEPT) -> None:
    """Keep a value for a later row. The oldest go, since a call may never get its result."""
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]


def admit_once(state: ParserState, key: str) -> bool:
    """Note an id, and return False if it was seen lately. What has no id is always new."""
    if key in state["recent"]:
        return False
    if key:
        keep(state["recent"], key, 0)
    return True


# Telling what the person typed from what a host, an editor or an automation put into the same message.


def typed_part(message: str) -> str:
    """Return the person's own words. A message that nobody typed has none."""
    text = _without_context(message)
    start = text.lstrip()
    if start.startswith(_AUTOMATIC) or (start.startswith("Automation: ") and "\nAutomation ID: " in start):
        return ""
    if re.fullmatch(_TASK_RECORD, start):
        return ""
    if start.startswith("# "):  # an editor's list of open tabs, selections or attached files
        for heading in _REQUEST_HEADINGS:
            text = text.rpartition(heading)[2]
    return text if text == message and start else text.strip()


def split_plan(prompt: str) -> tuple[str, str]:
    """Return the prompt and no plan. If it hands over an approved plan, return its order and heading, and the plan."""
    if not prompt.startswith(_PLAN_ORDERS):
        return prompt, ""
    order, _, rest = prompt.partition(":")
    body, _, feedback = rest.partition(_PLAN_FEEDBACK)
    plan = body.partition(_AFTER_PLAN)[0].strip()
    if not plan.startswith("#"):  # with no heading, only the whole text names the work
        return f"{order}:\n{plan}\n{feedback}".strip(), plan
    heading = plan.partition("\n")[0].lstrip("# ")
    return f"{order}: {heading}\n{feedback.strip()}".strip(), plan


def _without_context(message: str) -> str:
    """Drop the elements that hold context, and the tags round a paste. A tag that is only mentioned stays."""
    if "<" not in message:
        return message
    return re.sub(_PASTE_TAG, "", re.sub(_CONTEXT_ELEMENT, "", message))


# Telling an edit that changes nothing but comments, after which no check is expected.


def changes_only_comments(old: str, new: str) -> bool:
    """Tell whether a replacement leaves every line of code as it was."""
    return bool(old) and _code_in(old) == _code_in(new)


def diff_is_only_comments(diff: str) -> bool:
    """Tell whether a diff adds and removes nothing but comments."""
    changed = [line[1:] for line in diff.splitlines() if line.startswith(("+", "-"))]
    return bool(changed) and not _code_in("\n".join(changed))


def _code_in(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not f"{line.strip()} ".startswith(_COMMENT_STARTS)]


# The names that an edit defines, from the shape of its lines. By hand: compiling a pattern would slow Stop.


def defined_in_edit(path: str, new: str, old: str = "") -> list[str]:
    """Return the functions, types and top-level constants on the lines of `new` that `old` lacks."""
    if path.endswith(_NOT_CODE):
        return []
    unchanged = set(old.split("\n"))
    added = (line for line in new.split("\n")[:_MOST_LINES] if line not in unchanged and len(line) < _LONGEST_LINE)
    names = dict.fromkeys(name for name in map(_defined_by, added) if len(name) > 2)
    return [name for name in list(names)[:_MOST_NAMES] if redact(name) == name]


def defined_in_diff(path: str, diff: str) -> list[str]:
    """Return the same for the lines that a diff adds."""
    return defined_in_edit(path, "\n".join(line[1:] for line in diff.split("\n") if line.startswith("+")))


def _defined_by(line: str) -> str:
    words = line.split()
    while words and words[0] in _MODIFIERS:
        del words[0]
    if len(words) < 2:
        return ""
    if words[0] in _KEYWORDS:
        return _after_keyword(" ".join(words[1:]), words[0])
    is_top_level = not line[0].isspace()
    if words[0] in _BINDINGS:
        return _leading_name(words[1]) if is_top_level else ""
    if words[1] == "=":
        return _leading_name(words[0]) if is_top_level and words[0].isupper() else ""
    return _before_parameters(" ".join(words)) if words[-1] == "{" else ""


def _after_keyword(rest: str, keyword: str) -> str:
    """Return the name in a declaration, and nothing for a sentence that happens to start with the keyword."""
    if keyword == "func" and rest.startswith("("):  # a method's receiver
        rest = rest.partition(") ")[2]
    rest = rest.removeprefix("self.")
    name = _leading_name(rest)
    following = rest[len(name) :].split()
    is_sentence = len(following) > 1 and all(word.rstrip(".,").isalpha() for word in following)
    return "" if is_sentence else name


def _before_parameters(line: str) -> str:
    """Return the name in `Type name(parameters) {`, the form of languages that have no keyword for it."""
    head, _, parameters = line.partition("(")
    words = head.split()
    is_call = "=" in head or "(" in parameters or "=>" in parameters or ")" not in parameters
    if not words or is_call or words[0] in (*_STATEMENTS, "}", "//", "#", "*"):
        return ""
    name = words[-1].rpartition("::")[2].lstrip("*&")
    return name if name.isidentifier() and name not in ("constructor", *_KEYWORDS) else ""


def _leading_name(text: str) -> str:
    end = next((at for at, character in enumerate(text) if not (character.isalnum() or character == "_")), len(text))
    return text[:end] if text[:end].isidentifier() else ""
