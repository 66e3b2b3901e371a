"""What sort of thing one command does: a search, a read, a change, a check and so on."""

from itertools import pairwise

from harness.base.shapes import Act
from harness.shell import argv
from harness.shell.argv import words_in
from harness.shell.check_kinds import kind_of
from harness.shell.edits import edits_in_place, sed_files
from harness.shell.syntax import Command

_READERS = words_in("cat head tail sed gsed less more nl bat")
_SEARCHERS = words_in("grep egrep fgrep rg ag ack ast-grep")
_CHANGERS = words_in("rm mv cp touch apply_patch patch")
_IDLE = words_in("cd pushd popd echo printf true false : sleep set test [ [[ for exit sort uniq cut tr awk jq tee")
_GLANCES = words_in("ls pwd wc stat file which type command diff cmp du")
_FILTERS = _SEARCHERS | _GLANCES  # after a pipe, they only narrow what came before
_GIT_ACTS: dict[str, Act] = {
    "grep": "search",
    "commit": "commit",
    **dict.fromkeys(("status", "log", "diff", "show", "blame", "branch", "rev-parse", "ls-files"), "status"),
    **dict.fromkeys(("apply", "restore", "revert", "merge", "rebase", "cherry-pick"), "change"),
}
_HARNESS_ACTS: dict[str, Act] = {"recall": "memory", "handoff": "handoff", "gate": "check", "review": "check"}
_FIND_FILTERS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-newer", "-mtime", "-mmin", "-size")


def act_of(command: Command, *, fed: bool, receiver: str) -> Act | None:
    """Return what a command does, or None if nothing to speak of.

    `fed` tells that its input is a pipe, and `receiver` is the program that its output is piped to.
    """
    words = argv.behind_runner(command.words)
    if not words or words[0] in _IDLE:
        return None
    program = words[0]
    if _asks_for_help(words):
        return "help"
    if program in _CHANGERS or edits_in_place(command):
        return "change"
    if program in _READERS:
        return _act_of_reader(command)
    if fed and program in _FILTERS:
        return None
    if _dumps_tree(words):
        return "search" if receiver in _SEARCHERS else "list"
    return "check" if kind_of(command.words) else _act_of_program(words)


def read_files(command: Command) -> list[str]:
    """Return the files that a reader such as `cat` shows."""
    words = argv.behind_runner(command.words)
    if words[0] in ("sed", "gsed"):
        return sed_files(words) + command.reads
    valued_options = ("-n", "-c") if words[0] in ("head", "tail") else ()
    return argv.operands(words, valued_options) + command.reads


def _act_of_reader(command: Command) -> Act | None:
    return "read" if read_files(command) and not command.writes else None


def _asks_for_help(words: list[str]) -> bool:
    if "--help" in words or words[0] in ("man", "help"):
        return True
    if words[0] in _GLANCES:  # `ls -h` and `ls help` mean something else
        return False
    return words[1:] == ["-h"] or words[1:2] == ["help"]


def _dumps_tree(words: list[str]) -> bool:
    if words[0] == "find":
        return not any(word in _FIND_FILTERS and value != "*" for word, value in pairwise(words))
    if words[0] == "rg":
        return "--files" in words and not argv.flags(words) & {"-g", "--glob", "-t", "--type"}
    if words[0] == "ls":
        return bool(argv.flags(words) & {"-R", "--recursive"})
    return words[0] == "tree" or words in (["fd"], ["fd", "."], ["git", "ls-files"])


def _act_of_program(words: list[str]) -> Act | None:
    program = words[0]
    if program in _SEARCHERS or program in ("find", "fd"):
        return "search"
    if program == "git":
        return _GIT_ACTS.get(_first(argv.split_git(words)[1]), "run")
    if program == "harness":
        operands = argv.operands(words)
        return _HARNESS_ACTS.get(_first(operands), "run" if "approve" in operands else None)
    if program in _GLANCES:
        return "glance"
    return "run"


def _first(words: list[str]) -> str:
    return words[0] if words else ""
