"""The shape of an action, such as a command's program and subcommand, and the past calls that had that shape."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from harness.base import globs
from harness.base.steps import TOOK_EFFECT, CallStep, UndoStep
from harness.guard import command_match
from harness.learn.shapes import Context, Shape
from harness.project import Project
from harness.session import Session
from harness.shell import argv
from harness.shell.line import commands_of
from harness.shell.steps import shell_step
from harness.store import learning
from harness.store import record as records
from harness.store.learning import PlacedCall

_WITH_SUBCOMMANDS = """
apt apt-get aws az brew bun bundle cargo composer conda deno docker docker-compose dotnet gcloud gem gh git go gradle
helm just kubectl make mise mvn npm pip pipx pnpm podman poetry prisma rails rake systemctl task terraform uv yarn
"""
_INTERPRETERS = ("python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "tsx", "ts-node")
_GROUPS = ("run", "compose", "pip", "pr", "migrate", "db")  # words that still need the next one to mean something
_VALUE_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--filter", "-n", "--namespace", "-f", "--context", "-w")
_PLAIN_OPERAND = re.compile(r"(?!/)[\w.:/-]{0,99}", re.A)  # a name, a relative path or a script such as `db:reset`
_PLAIN_FLAG = re.compile(r"[\w.-]{0,99}", re.A)
PUSH = "git push"
_RAN = (*TOOK_EFFECT, "failed", "not_found")


def of_call(session: Session, call: CallStep | UndoStep) -> list[Shape]:
    """Return what the call, or the undoing, was about."""
    if call["kind"] == "call" and call["runs"]:
        telling = without_routine(call["runs"]) or call["runs"]
        return [_of_command(words, with_operand=False) for words in telling if words]
    if call["kind"] == "undo" or call["edits"]:
        return of_files(session.project, [session.relative(path) for path in call["edits"]])
    if call["shell"]:  # a mere lookup is refused for what it looks at
        lookups = [command for command in commands_of(call["summary"], "") if command.program not in ("", "cd")]
        return [_of_command(lookups[0].words, with_operand=True)] if lookups else []
    shape: Shape = {"kind": "tool" if call["mcp"] else "other", "subject": call["tool"]}
    return [shape] if call["tool"] else []


def without_routine(chain: list[list[str]]) -> list[list[str]]:
    """Return the chain without staging and checking, which are not what it is refused or asked for."""
    unstaged = (words for words in chain if words[:2] != ["git", "add"])
    return [words for words in unstaged if shell_step(shlex.join(words), "")["acts"] != ["check"]]


def of_files(project: Project, paths: list[str]) -> list[Shape]:
    """Return a pattern for each path. Those outside the project are left out, since a rule is committed."""
    relative = [project.relative(path) for path in paths]
    patterns = [_pattern_of(project, path) for path in relative if not path.startswith(("/", ".."))]
    return [{"kind": "path", "subject": pattern} for pattern in dict.fromkeys(patterns)]


def _pattern_of(project: Project, path: str) -> str:
    folder, name = os.path.split(path.rstrip("/"))
    if globs.is_glob(name) or path.endswith("/") or os.path.isdir(f"{project.root}/{path}"):
        return path.rstrip("/")
    if extension := os.path.splitext(name)[1]:
        name = f"*{extension}"
    return f"{folder or '.'}/{name}"


def _of_command(words: list[str], *, with_operand: bool) -> Shape:
    words = argv.behind_runner(words) or words
    program = command_match.program_of(words)
    operands = argv.operands(words, () if program == "git" else _VALUE_OPTIONS)
    needs_operand = with_operand or program in _INTERPRETERS  # a script is to its interpreter what a subcommand is
    naming = operands[:1] if needs_operand else []
    if operands and not needs_operand and program in _WITH_SUBCOMMANDS.split():
        naming = operands[:2] if operands[0] in _GROUPS else operands[:1]
    plain = [command_match.usual(program, word) for word in naming if _PLAIN_OPERAND.fullmatch(word)]
    flags = argv.flags(words)
    if program in command_match.WHOLE_WORD_OPTIONS:
        flags = {word.partition("=")[0] for word in words if word.startswith("-") and word.strip("-")}
    return {
        "kind": "other" if program == "harness" or (needs_operand and not plain) else "command",
        "subject": shlex.join([program, *plain]),
        "flags": sorted(command_match.usual(program, flag) for flag in flags if _PLAIN_FLAG.fullmatch(flag)),
    }


def shared(shapes: Sequence[Shape]) -> Shape:
    """Return one shape for those of the same subject, with the flags that they all have."""
    flags = set.intersection(*(set(shape.get("flags", ())) for shape in shapes))
    return {"kind": shapes[0]["kind"], "subject": " ".join([shapes[0]["subject"], *sorted(flags)])}


# Past calls


def occurs_in(session: Session, context: Context, call: CallStep) -> bool:
    """Return whether a rule for this context would have met the call."""
    if context["kind"] == "tool":
        return call["tool"] == context["subject"]
    if context["kind"] == "path":
        return any(globs.matches(context["subject"], session.relative(path)) for path in call["edits"])
    wanted = context["subject"]
    if any(_is_command(wanted, tuple(words)) for words in call["runs"]):
        return True
    # A lookup is not among the `runs`, but most lines that get here have the program only inside another word.
    program = re.escape(wanted.partition(" ")[0])
    commands = commands_of(call["summary"], "") if re.search(rf"(?<!\w){program}(?![a-z])", call["summary"]) else []
    return any(_is_command(wanted, tuple(command.words)) for command in commands)


@lru_cache(maxsize=1024)
def _is_command(wanted: str, words: tuple[str, ...]) -> bool:
    wanted_words = command_match.words_of(wanted)
    spellings = command_match.spellings(list(words)) if words and wanted_words else []
    return any(command_match.covers(wanted_words, spelling) for spelling in spellings)


def calls_with(project: Project, context: Context, since: str = "") -> Iterator[PlacedCall]:
    """Yield the calls that a rule for this context would have met."""
    if context["kind"] == "instruction":
        return
    if context["kind"] == "check":
        context = {"kind": "command", "subject": PUSH}
    texts = [context["subject"]]  # that each call has. The database passes over the rest, since parsing is slow
    if context["kind"] == "path":
        before_wildcards = re.split(r"[*?\[{]", context["subject"])[0]
        texts = ['"edits"', *re.findall(r"\w+", before_wildcards, re.A)]
    elif context["kind"] == "command":
        texts = re.findall(r"\w+", " ".join(command_match.fixed_words(context["subject"])), re.A)[::-1]
    session_of = lru_cache(maxsize=8)(partial(Session, project))
    for call in learning.calls_holding(records.of(project), texts, since):
        if occurs_in(session_of(call.session), context, call.step):
            yield call


def unchallenged(project: Project, context: Context, ts: str, session_id: str = "") -> Iterator[CallStep]:
    """Yield the context's calls that ran and were not undone, after a time or the session's refusal at that time."""
    refusal = learning.position_of_refusal(records.of(project), session_id, ts)
    seen = set()  # a forked session repeats its parent's calls
    for call in calls_with(project, context, ts):
        is_later = call.step["ts"] > ts or (call.session == session_id and (call.position or 0) > refusal)
        key = call.step["id"] or call.step["ts"]
        if is_later and call.step["outcome"] in _RAN and key not in seen and not _was_undone(project, call):
            seen.add(key)
            yield call.step


def _was_undone(project: Project, call: PlacedCall) -> bool:
    if not call.step["edits"]:
        return False
    session = Session(project, call.session)
    undoings = learning.undoings(session.record, session.id)
    undone = {path for each in undoings if each.start < (call.position or 0) < each.end for path in each.edits}
    return any(session.relative(path) in map(session.relative, call.step["edits"]) for path in undone)
