"""The course of a shell line: what it runs and changes, in order, and what must have succeeded on the way."""

from harness.base.shapes import Act, Deed
from harness.base.text import printable
from harness.shell.acts import act_of
from harness.shell.edits import edited_files
from harness.shell.syntax import Command

_MOST_DEEDS = 60
_MOST_WORDS = 40
_MOST_PATHS = 50
_BLOCKS = ("if", "while", "until", "do", "{")


def deeds(commands: list[Command], reaching: int | None = None) -> list[Deed]:
    """Return what the line does before it reaches the command at this index, or else its end. Reads are left out."""
    before = commands[:reaching]
    sure = sure_to_have_passed(before, None if reaching is None else commands[reaching])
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


def sure_to_have_passed(commands: list[Command], target: Command | None) -> set[int]:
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
