"""Which commands are checks: tests, builds, type checks and linters."""

from harness.shell import argv
from harness.shell.argv import (
    CHECKERS,
    CHECKS_BY_SUBCOMMAND,
    INTERPRETERS,
    JAVA_BUILDERS,
    PACKAGE_MANAGERS,
    TASK_RUNNERS,
    Kind,
    by_kind,
    words_in,
)

_TASK_WORDS = by_kind(
    test="test tests spec specs e2e unittest pytest vitest jest coverage",
    build="build compile assemble",
    types="typecheck typechecks types tsc mypy pyright",
    lint="lint vet clippy eslint ruff",
    all="check checks verify validate ci",
)
_RUN_WORDS = ("run", "run-script", "r", "task", "run-many", "affected")
_SCRIPT_ENDINGS = ("sh", "bash", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "php")
_NO_CHECK_WORDS = words_in("watch dev serve start stop clean cleanup install setup configure generate create list")
_NO_CHECK_OPTIONS = words_in(
    "--version --help -version --collect-only --co --fixtures --markers --list --list-tests --listTests -list "
    "--listenvs --showConfig --show-config --print-config --init --dry-run --watch --watchAll"
)
FOLDER_OPTIONS = ("-C", "--dir", "--cwd", "--prefix", "--directory")
PART_OPTIONS = ("--filter", "-F", "--workspace", "-w", "-pl", "--projects")


def kind_of(words: list[str]) -> Kind | None:
    """Return what sort of check a command is, or None if it is none."""
    tool = tool_words(words)
    if not tool or _only_informs(tool) or {"-d", "--detach"} & set(words[: -len(tool)]):
        return None
    program = tool[0]
    if program == "xcodebuild" and {"test", "test-without-building"} & set(tool):
        return "test"
    if program in CHECKERS:
        return CHECKERS[program]
    if program in TASK_RUNNERS:
        return _kind_of_tasks(tool)
    return _kind_of_subcommand(tool) or _kind_of_script(tool, words)


def tool_words(words: list[str]) -> list[str]:
    """Return the command behind its launchers, or behind `yarn` and the like."""
    tool = argv.behind_runner(words)
    if not tool:
        return []
    if tool[0] in PACKAGE_MANAGERS:
        tool = _tool_of_package(tool)
    if tool[:2] == ["node", "--run"]:  # it runs a script of the package
        return ["npm", "run", *tool[2:]]
    return [tool[0].partition("@")[0], *tool[1:]]  # as in `npx tsc@5`


def _tool_of_package(tool: list[str]) -> list[str]:
    """Return the tool in `yarn jest`, or all the words if they name a task."""
    for at, word in enumerate(tool[1:], 1):
        if word in CHECKERS or word in CHECKS_BY_SUBCOMMAND:
            return tool if _named_tasks(tool[:at]) else tool[at:]
    return tool


def tasks_of(words: list[str]) -> list[str]:
    """Return the tasks that a runner such as `make` is given. For any other program there are none."""
    tool = tool_words(words)
    if tool[0] not in TASK_RUNNERS:
        return []
    tasks = _named_tasks(tool)
    if tool[0] in (*PACKAGE_MANAGERS, "mise"):  # the rest are the task's own arguments
        return tasks[:1]
    return tasks or ["build"]


def runs_others(words: list[str]) -> bool:
    """Tell whether a check is a task or a script, whose commands the line does not show."""
    program = tool_words(words)[0]
    return program not in CHECKERS and program not in CHECKS_BY_SUBCOMMAND


def _only_informs(tool: list[str]) -> bool:
    if any(word.partition("=")[0] in _NO_CHECK_OPTIONS and not word.endswith("=false") for word in tool):
        return True
    if tool[0] == "make":
        return "-n" in tool
    return tool[1:] in (["-V"], ["-h"], ["version"]) or tool[1:2] in (["list"], ["watch"]) or tool == ["tsc", "-v"]


def _named_tasks(tool: list[str]) -> list[str]:
    own = tool[: tool.index("--")] if "--" in tool else tool
    names = argv.operands(own, (*FOLDER_OPTIONS, *PART_OPTIONS, "-f", "-x"))
    if names[:1] == ["workspace"]:
        names = names[2:]
    if names and names[0] in _RUN_WORDS:
        names = names[1:]
    return [name for name in names if "=" not in name and not name.isdigit()]


def _kind_of_tasks(tool: list[str]) -> Kind | None:
    if tool[:2] in (["npm", "ci"], ["bun", "ci"]):  # these install
        return None
    kinds = {_kind_of_task(tool, task) for task in tasks_of(tool)} - {None}
    return "all" if len(kinds) > 1 else next(iter(kinds), None)


def _kind_of_task(tool: list[str], task: str) -> Kind | None:
    if tool[0] in JAVA_BUILDERS and task in ("package", "install", "build"):  # they run the tests too
        return "all"
    if tool[0] == "make" and task == "all":
        return "build"
    if task in ("fmt", "format") and "--check" in tool:
        return "format"
    return _kind_of_name(task)


def _kind_of_name(name: str) -> Kind | None:
    """Return the kind that a name such as `test:unit`, `type-check` or `compileJava` tells."""
    parts = _parts_of(name)
    if not _NO_CHECK_WORDS.isdisjoint(parts):
        return None
    if "check" in parts and {"type", "format", "fmt"} & set(parts):
        return "types" if "type" in parts else "format"
    kinds = [_TASK_WORDS[part] for part in parts if part in _TASK_WORDS]
    return next((kind for kind in kinds if kind != "all"), "all") if kinds else None


def _parts_of(name: str) -> list[str]:
    spaced = "".join(f" {letter}" if letter.isupper() else letter for letter in name).lower()
    return "".join(letter if letter.isalnum() else " " for letter in spaced).split()


def _kind_of_subcommand(tool: list[str]) -> Kind | None:
    table = CHECKS_BY_SUBCOMMAND.get(tool[0], {})
    operands = [word for word in argv.operands(tool, FOLDER_OPTIONS) if not word.startswith("+")]
    options = [word for word in tool if word.startswith("--")]
    if operands[:1] == ["test"] and tool[0] in ("go", "cargo") and {"-c", "--no-run"} & set(tool):
        return "build"
    return next((table[word] for word in operands[:1] + options if word in table), None)


def _kind_of_script(tool: list[str], words: list[str]) -> Kind | None:
    if tool[0].rstrip("0123456789.") not in INTERPRETERS:
        is_script = "/" in words[-len(tool)] or "." in tool[0]
        return _kind_of_file(tool[0], argv.operands(tool)) if is_script else None
    operands = argv.operands(tool)
    if not operands or argv.flags(tool[: tool.index(operands[0])]) & {"-c", "-e", "-p"}:
        return None
    if operands[0].endswith(("manage.py", "artisan")):
        return "test" if operands[1:2] == ["test"] else None
    return _kind_of_file(argv.program_name(operands[0]), operands[1:])


def _kind_of_file(name: str, operands: list[str]) -> Kind | None:
    stem, dot, ending = name.rpartition(".")
    if " " in name or (dot and ending not in _SCRIPT_ENDINGS):
        return None
    if operands and _NO_CHECK_WORDS.intersection(operands[0].split("-")):  # as in `./test.sh setup`
        return None
    if not dot:  # it may be any program that was built to try out
        return _TASK_WORDS.get(name.removeprefix("run-").removeprefix("run_"))
    kind = _kind_of_name(stem)
    # `check_balance.py` and `build_index.py` do other work, unlike `check.sh` and `test_cart.py`.
    if kind in ("test", "lint") or stem in _TASK_WORDS or ending in ("sh", "bash"):
        return kind
    return None
