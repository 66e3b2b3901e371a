"""Building blocks that the hosts' transcript parsers share."""

import json
from abc import ABC, abstractmethod
from typing import TypedDict, TypeVar, cast

from harness.base import Json, filled, fingerprint, steps
from harness.base.jsonl import text_at
from harness.base.redact import redact, redacted_line
from harness.base.steps import CallStep, Label, Outcome, PlanStep, PromptOrigin, SessionStep, Step
from harness.hosts.events import MCP_PREFIX, SHELL_TOOL, typed_part
from harness.hosts.stream import Fork, fill_in
from harness.shell import argv
from harness.shell import steps as shell_steps

_Value = TypeVar("_Value")

_LONGEST_TEXT = 100_000
_REDACTED_BEYOND = 20_000  # so that the cut leaves no half of a secret
_MOST_PLAN_ITEMS = 50
_MOST_KEPT = 64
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


def no_fork() -> Fork:
    return filled(Fork)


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


class Transcript(ABC):
    """Finds one host's transcripts, and turns the rows of one into steps.

    The annotated attributes, of a subclass too, are what it keeps from one row for a later one. They live in `saved`,
    which is stored with the cursor, and their values here are those at the start.
    """

    facts: SessionStep = steps.session()
    recent: dict[str, int] = {}  # the ids seen last, oldest first; the values mean nothing
    labels: dict[str, str] = {}  # the fingerprint of the last label of each kind

    def __init__(self, saved: Json) -> None:
        names = [name for each in type(self).__mro__ for name in getattr(each, "__annotations__", ())]
        self.__dict__ = fill_in(saved, copy_of({name: getattr(self, name) for name in names}))

    @abstractmethod
    def recognises(self, row: Json) -> bool:
        """Return whether this row shows that a transcript is this host's."""

    @abstractmethod
    def is_noise(self, line: bytes) -> bool:
        """Return True only for a line that is sure to hold no step. It saves parsing it."""

    @abstractmethod
    def read(self, row: Json) -> list[Step]:
        """Return the steps of the next row."""

    @abstractmethod
    def history(self, ending: str = ".jsonl") -> list[str]:
        """Return this person's transcripts, of every project."""

    @abstractmethod
    def fork_of(self, path: str) -> Fork:
        """Return where the history is that this session took over from another."""

    def subagents(self, path: str) -> dict[str, str]:
        """Return the transcript of each subagent of this session, by the agent's id."""
        return {}

    def update_facts(self, revealed: Revealed) -> list[Step]:
        """Take in what a row says of its session. Return a session step if any of it is new."""
        stated = {name: value for name, value in revealed.items() if value not in ("", None)}
        if stated.items() <= self.facts.items():  # as in nearly every row
            return []
        self.facts = cast(SessionStep, self.facts | stated)
        return [self.facts.copy()]

    def label_steps(self, label: Label, text: str) -> list[Step]:
        """Return a label, unless it is empty or repeats the last of its kind."""
        text = text.strip()
        mark = fingerprint(text)
        if not text or self.labels.get(label) == mark:
            return []
        self.labels[label] = mark
        return [steps.label(label, _redacted(text))]

    def admit_once(self, key: str) -> bool:
        """Note an id, and return False if it was seen lately. What has no id is always new."""
        if key in self.recent:
            return False
        if key:
            keep(self.recent, key, 0)
        return True


def complete_call(saved: Json) -> None:
    """Give a saved call the keys that it lacks. Release 0.1 left out what was empty."""
    saved.setdefault("shell", saved["tool"] == SHELL_TOOL)
    fill_in(saved, steps.call())


def copy_of(value: _Value) -> _Value:
    """Return a copy that shares no list with it. The module `copy` is slow to import."""
    return cast(_Value, json.loads(json.dumps(value)))


def keep(table: dict[str, _Value], key: str, value: _Value, most: int = _MOST_KEPT) -> None:
    """Keep a value for a later row. The oldest go, since a call may never get its result."""
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]


def tagged(text: str, tag: str) -> str:
    """Return what stands between `<tag>` and the next closing tag."""
    return text.partition(f"<{tag}>")[2].partition("</")[0]


# What was said. Its text is redacted, has its line breaks, and is cut only if it is huge.


def prompt_steps(message: str, origin: PromptOrigin = "typed") -> list[Step]:
    """Return the person's words in a message, if it has any, and then the plan that it hands over."""
    text, plan = _split_plan(typed_part(message))
    if not text:
        return []
    prompt = whole_prompt(text, origin)
    return [prompt, steps.label("plan", _redacted(plan))] if plan else [prompt]


def _split_plan(prompt: str) -> tuple[str, str]:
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


def whole_prompt(text: str, origin: PromptOrigin) -> steps.PromptStep:
    return steps.prompt(_redacted(text), len(text), origin)


def reply_steps(text: str, *, final: bool = True) -> list[Step]:
    return [steps.reply(_redacted(text), len(text), final=final)] if text.strip() else []


def question_steps(questions: list[Json]) -> list[Step]:
    """Return the questions that the agent put through a tool as one reply, each with its options."""
    lines = []
    for question in questions:
        options = " / ".join(text_at(option, "label") for option in question.get("options") or ())
        asked = text_at(question, "question")
        lines.append(f"{asked} ({options})" if options else asked)
    return reply_steps("\n".join(lines))


def _redacted(text: str) -> str:
    return redact(text[: _LONGEST_TEXT + _REDACTED_BEYOND])[:_LONGEST_TEXT]


def nudge_steps(hook_text: str) -> list[Step]:
    """Return a nudge if this is our own request for a scratchpad rewrite. A transcript keeps only its text."""
    return [steps.nudge()] if "[harness] Before you stop" in hook_text else []


def plan_step(items: list[tuple[str, str]]) -> PlanStep:
    """Return a whole new plan, from each item's text and status."""
    listed = [[redacted_line(text, 200), status] for text, status in items[:_MOST_PLAN_ITEMS]]
    return steps.plan({str(number): item for number, item in enumerate(listed)}, replace=True)


# Calls


def shell_call(line: str, folder: str, *, escalated: bool = False) -> CallStep:
    call = shell_steps.shell_step(line, folder)
    call["tool"] = SHELL_TOOL
    call["escalated"] = escalated
    return call


def tool_call(tool: str, subject: str = "") -> CallStep:
    call = steps.call(tool, redacted_line(subject, 200))
    call["mcp"] = tool.startswith(MCP_PREFIX)
    return call


def lookup_call(tool: str, subject: str, cwd: str, searched: list[str], *, partial: bool) -> CallStep:
    """Return the call of a tool that runs and edits nothing, by Claude Code's name for it."""
    call = tool_call(tool, subject)
    if tool == "Read":
        call["acts"] = ["read"]
        call["reads"] = whole_paths([subject], cwd)
        call["partial"] = partial
    elif tool == "Grep":
        call["acts"] = ["search"]
        call["searched"] = whole_paths(searched, cwd)
    elif tool == "Glob":
        matches_all = not subject.rpartition("/")[2].strip("*.")
        call["acts"] = ["list" if matches_all else "search"]
    return call


def edit_call(tool: str, paths: list[str], cwd: str) -> CallStep:
    edits = whole_paths(paths, cwd)
    call = tool_call(tool, " ".join(edits))
    call["acts"] = ["change"]
    call["edits"] = edits
    return call


def add_patch(call: CallStep, patch: str, cwd: str) -> None:
    """Give an edit what its patch, in the form of `apply_patch`, writes."""
    for section in patch.split("\n*** "):
        call["defines"] += defined_in_diff(section.partition("\n")[0], section)
    call["added"] = shell_steps.added_by_patch(patch, cwd)
    call["comments_only"] = diff_is_only_comments(patch)


def whole_paths(paths: list[str], cwd: str) -> list[str]:
    return [redact(argv.resolve(cwd, path)) for path in paths]


def as_launch(call: CallStep) -> list[Step]:
    """Return a copy of a call that runs on in the background, and so has no outcome yet."""
    call["chars"] = len(call["summary"])
    return [copy_of(call)]


def mark_not_run(call: CallStep, outcome: Outcome) -> None:
    """Give a call that was turned down its outcome. Its checks have neither passed nor failed."""
    call["outcome"] = outcome
    call["chars"] = call["chars"] or len(call["summary"])
    call["errors"] = []
    call["messages"] = []
    for check in call["checks"]:
        check["passed"] = None


def tool_errors(complaint: str) -> list[str]:
    """Return why a tool other than the shell failed. That comes first, and what follows may be the file's own text."""
    first = redacted_line(redact(complaint[:_REDACTED_BEYOND]).strip().partition("\n")[0], 200)
    return [first] if first else []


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
