"""The course of a shell line: what it runs and changes, in order, and what must have succeeded on the way."""

from itertools import pairwise

from harness.base import printable
from harness.base.steps import Act, Check, Deed, Link
from harness.shell import Command, argv
from harness.shell.argv import words_in
from harness.shell.checks import kind_of
from harness.shell.line import READERS, edited_files, edits_in_place, read_files

SEARCHERS = words_in("grep egrep fgrep rg ag ack ast-grep")
_CHANGERS = words_in("rm mv cp touch apply_patch patch")
_IDLE = words_in("cd pushd popd echo printf true false : sleep set test [ [[ for exit sort uniq cut tr awk jq tee")
_GLANCES = words_in("ls pwd wc stat file which type command diff cmp du")
_FILTERS = SEARCHERS | _GLANCES  # after a pipe, they only narrow what came before
_GIT_ACTS: dict[str, Act] = {
    "grep": "search",
    "commit": "commit",
    **dict.fromkeys(("status", "log", "diff", "show", "blame", "branch", "rev-parse", "ls-files"), "status"),
    **dict.fromkeys(("apply", "restore", "revert", "merge", "rebase", "cherry-pick"), "change"),
}
_HARNESS_ACTS: dict[str, Act] = {"recall": "memory", "handoff": "handoff", "gate": "check", "review": "check"}
_FIND_FILTERS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-newer", "-mtime", "-mmin", "-size")


def act_of(command: Command) -> Act | None:
    """Return what a command does, or None if nothing to speak of."""
    words = command.meant
    if not words or words[0] in _IDLE:
        return None
    program = words[0]
    asks_for_help = words[1:] == ["-h"] or words[1:2] == ["help"]  # `ls -h` and `ls help` mean something else
    if "--help" in words or program in ("man", "help") or (asks_for_help and program not in _GLANCES):
        return "help"
    if program in _CHANGERS or edits_in_place(command):
        return "change"
    if program in READERS:
        return "read" if read_files(command) and not command.writes else None
    if command.feeder and program in _FILTERS:
        return None
    if _dumps_tree(words):
        return "list"
    return "check" if kind_of(command.words) else _act_of_program(words)


def _dumps_tree(words: list[str]) -> bool:
    if words[0] == "find":
        return not any(word in _FIND_FILTERS and value != "*" for word, value in pairwise(words))
    if words[0] == "rg":
        return "--files" in words and not argv.flags(words) & {"-g", "--glob", "-t", "--type"}
    if words[0] == "ls":
        return bool(argv.flags(words) & {"-R", "--recursive"})
    return words[0] == "tree" or words in (["fd"], ["fd", "."], ["git", "ls-files"])


def _act_of_program(words: list[str]) -> Act | None:
    if words[0] in SEARCHERS or words[0] in ("find", "fd"):
        return "search"
    if subcommand := argv.split_git(words)[1]:
        return _GIT_ACTS.get(subcommand[0], "run")
    if words[0] == "harness":
        operands = argv.operands(words) or [""]
        return _HARNESS_ACTS.get(operands[0], "run" if "approve" in operands else None)
    return "glance" if words[0] in _GLANCES else "run"


# The deeds of a line, in order

_MOST_DEEDS = 60
_MOST_WORDS = 40
_MOST_PATHS = 50
_BLOCKS = ("if", "while", "until", "do", "{")


def deeds(commands: list[Command], reaching: int | None = None) -> list[Deed]:
    """Return what the line does before it reaches the command at this index, or else its end. Reads are left out."""
    before = commands[:reaching]
    sure = _sure_to_have_passed(before, None if reaching is None else commands[reaching])
    found: list[Deed] = []
    is_report = False  # the output of a check is no change to the work, wherever it is kept
    for at, command in enumerate(before):
        act = act_of(command)
        is_report = act == "check" or (is_report and command.feeder is not None)
        edits = [] if is_report else edited_files(command)[:_MOST_PATHS]
        if act != "change":
            edits = [path for path in edits if "$" not in path]
        elif not edits and not is_report and "--staged" not in command.words:
            edits = [command.folder]  # it stands for the paths that the words do not name
        runs = act not in (None, "read", "list", "help")
        if runs or edits:
            words = kept_words(command.words, whole=act == "check") if runs else []
            found.append({"words": words, "folder": command.folder, "edits": edits, "decisive": at in sure})
    return found[-_MOST_DEEDS:]


def kept_words(words: list[str], *, whole: bool) -> list[str]:
    """Return a command's words as a deed holds them. Unless `whole`, free text is left out."""
    return [printable(word)[:200] if whole or word.split() == [word] else "…" for word in words[:_MOST_WORDS]]


def _sure_to_have_passed(commands: list[Command], target: Command | None) -> set[int]:
    """Return the places of the commands that have succeeded if the target starts, or with none if the line succeeds."""
    sure: set[int] = set()
    chain: set[int] = set()  # those that `&&` joins to the next command
    own = [(at, command) for at, command in enumerate(commands) if not command.substituted]
    settings = ""  # what `set` has been given so far
    may_skip = False  # in a block or a subshell, a command may not run, or end only that
    joint = ";"
    starts_list = True
    for number, (at, command) in enumerate(own):
        following = own[number + 1][1] if number + 1 < len(own) else target
        if command.program == "set":
            is_undone = any(word.startswith("+") for word in command.words)
            settings = "" if is_undone else f"{settings[-200:]} {' '.join(command.words[1:])}"
        may_skip |= bool(command.scope) or not _keywords(command).isdisjoint(_BLOCKS)
        if joint != "|":
            starts_list = joint == ";"
        if command.then != "|" or "pipefail" in settings:
            if joint != "||" and "!" not in _keywords(command):
                chain.add(at)
        elif not command.words or (following and len(command.scope) > len(following.scope)):
            chain.clear()  # the pipe masks a whole `sh -c` or subshell
        joint = _joint(command, following, joint)
        if following and not may_skip:  # if the command fails, the line goes no further by `|| exit 1` or `set -e`
            exits = following.program == "exit" and following.words[1:] != ["0"] and not following.scope
            if (joint == "||" and exits) or (joint == ";" and starts_list and " -e" in settings):
                sure |= chain
        if joint not in ("&&", "|"):
            chain.clear()
    return sure | chain


def _joint(command: Command, following: Command | None, earlier: str) -> str:
    """Return what joins the command to the next: `&&`, `||`, `|`, `&` or `;`. An `||` lasts for a whole pipeline."""
    if command.then == "|" and earlier == "||":
        return "||"
    if command.then in ("", ")", "("):  # the end of a script, whose exit code is this command's, or `time (`
        return "&&"
    if command.then not in (";", "\n"):
        return command.then
    return "&&" if following is None or "then" in _keywords(following) else ";"


def _keywords(command: Command) -> set[str]:
    return {words[0] for words in command.wrapped}


# Its pipelines: all that is needed later to tell whose exit code and output came back

_MOST_LINKS = 60


def checks_and_chain(commands: list[Command]) -> tuple[list[Check], list[Link]]:
    """Return the checks among the commands, without verdicts, and the chain that they stand in."""
    checks: list[Check] = []
    chain: list[Link] = []
    settings = ""  # what `set` has been given so far
    sure = _sure_to_have_passed(commands, None)
    for at, command in enumerate(commands):
        words = kept_words(command.words, whole=True)
        if chain and chain[-1]["then"] == "|":
            chain[-1]["filters"].append(words)
            chain[-1]["masked"] = "pipefail" not in settings
        elif command.words or not chain or chain[-1]["then"]:  # else it is the `sh -c` round the links before it
            if len(chain) == _MOST_LINKS:
                break
            is_check = kind_of(command.words) is not None
            if is_check:
                checks.append({"words": words, "folder": command.folder, "passed": None})
            chain.append(_link(command, len(checks) - 1 if is_check else None, decisive=at in sure))
        if command.program == "set":
            settings += " " + " ".join(command.words[1:])
        chain[-1]["diverted"] |= command.diverted or any(word.endswith("timeout") for word in _keywords(command))
        plain_joint = "&&" if " -e" in settings else ";"
        chain[-1]["then"] = plain_joint if command.then in (";", "\n", ")") else command.then
    return checks, chain if checks else []


def _link(command: Command, check: int | None, *, decisive: bool) -> Link:
    is_heard = command.program == "echo" and not command.diverted and not command.piped
    echoed = " ".join(word for word in command.words[1:] if word not in ("-e", "-n")) if is_heard else ""
    return {
        "program": command.program,
        "check": check,
        "says": echoed.replace("\\n", "\n").strip().partition("\n")[0][:200],
        "filters": [],
        "masked": False,
        "decisive": decisive,
        "diverted": command.piped and not command.merged,
        "then": "",
    }
