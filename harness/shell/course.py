"""The course of a shell line: what it runs and changes, in order, and what must have succeeded on the way."""

from itertools import pairwise

from harness.base import printable
from harness.base.steps import Act, Check, Deed, Link
from harness.shell import Command, argv
from harness.shell.argv import words_in
from harness.shell.checks import kind_of
from harness.shell.line import READERS, edited_files, edits_in_place, read_files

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
    if program in READERS:
        return _act_of_reader(command)
    if fed and program in _FILTERS:
        return None
    if _dumps_tree(words):
        return "search" if receiver in _SEARCHERS else "list"
    return "check" if kind_of(command.words) else _act_of_program(words)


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
        fed = at > 0 and before[at - 1].piped
        act = act_of(command, fed=fed, receiver="")
        is_report = act == "check" or (fed and is_report)
        edits = [] if is_report else _edits(command, act)
        runs = act not in (None, "read", "list", "help")
        if runs or edits:
            words = kept_words(command.words, whole=act == "check") if runs else []
            found.append({"words": words, "folder": command.folder, "edits": edits, "decisive": at in sure})
    return found[-_MOST_DEEDS:]


def kept_words(words: list[str], *, whole: bool) -> list[str]:
    """Return a command's words as a deed holds them. Unless `whole`, free text is left out."""
    return [printable(word)[:200] if whole or word.split() == [word] else "…" for word in words[:_MOST_WORDS]]


def _edits(command: Command, act: Act | None) -> list[str]:
    """Return the paths that the command changes. Its folder stands for those that its words do not name."""
    paths = edited_files(command)[:_MOST_PATHS]
    if act != "change":
        return [path for path in paths if "$" not in path]
    if paths or "--staged" in command.words:
        return paths
    return [command.folder]


def _sure_to_have_passed(commands: list[Command], target: Command | None) -> set[int]:
    """Return the places of the commands that have succeeded if the target starts, or with none if the line succeeds."""
    sure: set[int] = set()
    chain: set[int] = set()  # those that `&&` joins to the next command
    own = [(at, command) for at, command in enumerate(commands) if not command.substituted]
    shell = _Shell()
    joint = ";"
    starts_list = True
    for number, (at, command) in enumerate(own):
        following = own[number + 1][1] if number + 1 < len(own) else target
        shell.note(command)
        if joint != "|":
            starts_list = joint == ";"
        is_masked = command.then == "|" and not shell.has_pipefail
        if joint != "||" and not is_masked and "!" not in _keywords(command):
            chain.add(at)
        if is_masked and _ends_group(command, following):
            chain.clear()
        joint = _joint(command, following, joint)
        if shell.ends_on_failure(joint, following, starts_list=starts_list):
            sure |= chain
        if joint not in ("&&", "|"):
            chain.clear()
    return sure | chain


class _Shell:
    """What the commands so far have made of the shell."""

    def __init__(self) -> None:
        self._options = ""
        self._may_skip = False  # in a block or a subshell, a command may not run, or end only that

    @property
    def has_pipefail(self) -> bool:
        return "pipefail" in self._options

    def note(self, command: Command) -> None:
        if command.program == "set":
            is_undone = any(word.startswith("+") for word in command.words)
            self._options = "" if is_undone else f"{self._options[-200:]} {' '.join(command.words[1:])}"
        if command.scope or any(keyword in _BLOCKS for keyword in _keywords(command)):
            self._may_skip = True

    def ends_on_failure(self, joint: str, following: Command | None, *, starts_list: bool) -> bool:
        """Tell whether the line goes no further if the last command fails: by `|| exit 1`, or under `set -e`."""
        if self._may_skip or not following:
            return False
        if joint == "||":
            return following.program == "exit" and following.words[1:] != ["0"] and not following.scope
        return joint == ";" and starts_list and " -e" in self._options


def _joint(command: Command, following: Command | None, earlier: str) -> str:
    """Return what joins the command to the next: `&&`, `||`, `|`, `&` or `;`. An `||` lasts for a whole pipeline."""
    if command.then == "|" and earlier == "||":
        return "||"
    if command.then in ("", ")", "("):  # the end of a script, whose exit code is this command's, or `time (`
        return "&&"
    if command.then not in (";", "\n"):
        return command.then
    return "&&" if following is None or "then" in _keywords(following) else ";"


def _ends_group(command: Command, following: Command | None) -> bool:
    """Tell whether what follows the command applies to a whole subshell or `sh -c`."""
    return not command.words or (following is not None and len(command.scope) > len(following.scope))


def _keywords(command: Command) -> list[str]:
    return [words[0] for words in command.wrapped]


# Its pipelines: all that is needed later to tell whose exit code and output came back

_MOST_LINKS = 60


def checks_and_chain(commands: list[Command]) -> tuple[list[Check], list[Link]]:
    """Return the checks among the commands, without verdicts, and the chain that they stand in."""
    checks: list[Check] = []
    chain: list[Link] = []
    settings = ""  # what `set` has been given so far
    sure = _sure_to_have_passed(commands, None)
    for at, command in enumerate(commands):
        if chain and chain[-1]["then"] == "|":
            chain[-1]["filters"].append(kept_words(command.words, whole=True))
            chain[-1]["masked"] = "pipefail" not in settings
        elif command.words or not chain or chain[-1]["then"]:  # else it is the `sh -c` round the links before it
            if len(chain) == _MOST_LINKS:
                break
            chain.append(_link(command, checks, decisive=at in sure))
        if command.program == "set":
            settings += " " + " ".join(command.words[1:])
        chain[-1]["diverted"] |= command.diverted or any(words[0].endswith("timeout") for words in command.wrapped)
        chain[-1]["then"] = _link_joint(command.then, stops_at_errors=" -e" in settings)
    return checks, chain if checks else []


def _link(command: Command, checks: list[Check], *, decisive: bool) -> Link:
    """Return the link that starts with this command, and add it to the checks if it is one."""
    is_check = kind_of(command.words) is not None
    if is_check:
        checks.append({"words": kept_words(command.words, whole=True), "folder": command.folder, "passed": None})
    return {
        "program": command.program,
        "check": len(checks) - 1 if is_check else None,
        "says": _echoed(command),
        "filters": [],
        "masked": False,
        "decisive": decisive,
        "diverted": command.piped and not command.merged,
        "then": "",
    }


def _link_joint(separator: str, *, stops_at_errors: bool) -> str:
    if separator not in (";", "\n", ")"):
        return separator
    return "&&" if stops_at_errors else ";"


def _echoed(command: Command) -> str:
    if command.program != "echo" or command.diverted or command.piped:
        return ""
    text = " ".join(word for word in command.words[1:] if word not in ("-e", "-n"))
    return text.replace("\\n", "\n").strip().partition("\n")[0][:200]
