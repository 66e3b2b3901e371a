"""Which commands are checks (tests, builds, type checks and linters), and whether one is as broad as another."""

import re
from functools import lru_cache
from itertools import pairwise

from harness.base.steps import Check
from harness.shell import argv
from harness.shell.argv import CHECKERS, CHECKS_BY_SUBCOMMAND, PACKAGE_MANAGERS, TASK_RUNNERS, Kind, by_kind, words_in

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
_LENIENT = r"(?i)-.*((ignore|allow|no)-?(errors?|fail(ure)?s?)|failure\.?ignore(=true)?|exit-?(zero|code=0))$"
FOLDER_OPTIONS = ("-C", "--dir", "--cwd", "--prefix", "--directory")
PART_OPTIONS = ("--filter", "-F", "--workspace", "-w", "-pl", "--projects")


def kind_of(words: list[str]) -> Kind | None:
    """Return what sort of check a command is, or None if it is none."""
    return _kind_of(tuple(words))


@lru_cache(maxsize=256)  # each reader of a line asks again
def _kind_of(command: tuple[str, ...]) -> Kind | None:
    words = list(command)
    tool = tool_words(words)
    if not tool or _only_informs(tool) or {"-d", "--detach"} & set(words[: -len(tool)]):
        return None
    program = tool[0]
    if program == "xcodebuild" and {"test", "test-without-building"} & set(tool):
        return "test"
    if program in CHECKERS:
        return CHECKERS[program]
    if tool[:2] in (["npm", "ci"], ["bun", "ci"]):  # these install
        return None
    if program in TASK_RUNNERS:
        kinds = {_kind_of_task(tool, task) for task in tasks_of(tool)} - {None}
        return "all" if len(kinds) > 1 else next(iter(kinds), None)
    return _kind_of_subcommand(tool) or _kind_of_script(tool, words)


def tool_words(words: list[str]) -> list[str]:
    """Return the command behind its launchers, or behind `yarn` and the like."""
    tool = argv.behind_runner(words)
    if not tool:
        return []
    if tool[0] in PACKAGE_MANAGERS:
        at = next((at for at, word in enumerate(tool) if word in CHECKERS or word in CHECKS_BY_SUBCOMMAND), 0)
        if not _named_tasks(tool[:at]):  # as in `yarn jest`
            tool = tool[at:]
    if tool[:2] == ["node", "--run"]:  # it runs a script of the package
        return ["npm", "run", *tool[2:]]
    return [tool[0].partition("@")[0], *tool[1:]]  # as in `npx tsc@5`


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


def ignores_failures(words: list[str]) -> bool:
    """Tell whether an option has a check exit with 0 whatever it finds, as `make -i` and `--exit-zero` do."""
    tool = argv.behind_runner(words)
    return any(re.match(_LENIENT, word) for word in argv.options(tool)) or "i" in make_switches(tool)


def make_switches(tool: list[str]) -> set[str]:
    """Return the letters of make's short options, of `-sij4` as of `-i`."""
    return set("".join(re.findall(r" -([BdeiknqrRsStw]*f?)", " ".join(tool)))) if tool[:1] == ["make"] else set()


def _only_informs(tool: list[str]) -> bool:
    if any(word.partition("=")[0] in _NO_CHECK_OPTIONS and not word.endswith("=false") for word in tool):
        return True
    if tool[0] == "make":
        return not make_switches(tool).isdisjoint("nqt")
    return tool[1:] in (["-V"], ["-h"], ["version"]) or tool[1:2] in (["list"], ["watch"]) or tool == ["tsc", "-v"]


def _named_tasks(tool: list[str]) -> list[str]:
    names = argv.operands(argv.before_dashes(tool), (*FOLDER_OPTIONS, *PART_OPTIONS, "-f", "-x"))
    if names[:1] == ["workspace"]:
        names = names[2:]
    if names and names[0] in _RUN_WORDS:
        names = names[1:]
    return [name for name in names if "=" not in name and not name.isdigit()]


def _kind_of_task(tool: list[str], task: str) -> Kind | None:
    if tool[0] in argv.JAVA_BUILDERS and task in ("package", "install", "build"):  # they run the tests too
        return "all"
    if tool[0] == "make" and task == "all":
        return "build"
    if task in ("fmt", "format") and "--check" in tool:
        return "format"
    return _kind_of_name(task)


def _kind_of_name(name: str) -> Kind | None:
    """Return the kind that a name such as `test:unit`, `type-check` or `compileJava` tells."""
    spaced = "".join(f" {letter}" if letter.isupper() else letter for letter in name).lower()
    parts = "".join(letter if letter.isalnum() else " " for letter in spaced).split()
    if not _NO_CHECK_WORDS.isdisjoint(parts):
        return None
    if "check" in parts and {"type", "format", "fmt"} & set(parts):
        return "types" if "type" in parts else "format"
    kinds = [_TASK_WORDS[part] for part in parts if part in _TASK_WORDS]
    return next((kind for kind in kinds if kind != "all"), "all") if kinds else None


def _kind_of_subcommand(tool: list[str]) -> Kind | None:
    table = CHECKS_BY_SUBCOMMAND.get(tool[0], {})
    operands = [word for word in argv.operands(tool, FOLDER_OPTIONS) if not word.startswith("+")]
    options = [word for word in tool if word.startswith("--")]
    if operands[:1] == ["test"] and tool[0] in ("go", "cargo") and {"-c", "--no-run"} & set(tool):
        return "build"
    return next((table[word] for word in operands[:1] + options if word in table), None)


def _kind_of_script(tool: list[str], words: list[str]) -> Kind | None:
    if tool[0].rstrip("0123456789.") not in argv.INTERPRETERS:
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
    return kind if kind in ("test", "lint") or stem in _TASK_WORDS or ending in ("sh", "bash") else None


# Whether one check's pass clears another's failure

# Options that pick some of the tests, rules or packages. The first take a value.
_PICKERS = words_in(
    "-run -skip -k -m -t -g -e -E -p --grep --testNamePattern --test-name-pattern --testPathPattern --project "
    "--package --test --tests --bin --example --select --ignore --deselect --exclude --shard --enable-only "
    "--new-from-rev -Dtest"
).union(PART_OPTIONS)
_PICKING_FLAGS = words_in("--lf --last-failed --lib --doc --bins --changed --onlyChanged -short --new -DskipTests")
# Options that bring in what a plain run leaves out.
_WIDENERS = ("-tags", "--build-tags", "--features")
_WIDENING_FLAGS = ("-race", "--ignored", "--all-features", "--strict")
_OTHER_VALUE_OPTIONS = words_in(
    "-count -timeout -parallel -o -n -j -coverprofile -ldflags --timeout --tb --maxfail --reporter --config "
    "--color --format --output-format --message-format --max-warnings --test-threads --workers --cov -W -D"
)
_SUBCOMMANDS = words_in("run test t build b check c vet clippy lint fmt format nextest discover workspace ci")
_BREADTH_WORDS = ("all", "ci", "full")
_BROWSER_TESTS = ("playwright", "cypress")
_COMPILED = ("go", "cargo", "dotnet", "swift")


class _Reach:
    """What a check takes in: the paths under it, less what its options pick out."""

    def __init__(self, check: Check) -> None:
        tool = tool_words(check["words"])
        if tool[0] in ("bash", "sh", "zsh"):  # `bash test.sh` is `./test.sh`
            tool = [argv.program_name(argv.operands(tool)[0]), *argv.operands(tool)[1:]]
        self.program = tool[0]
        self.kind = kind_of(check["words"])
        self.only_compiles = self.program in _COMPILED and self.kind in ("build", "types")
        self.tasks = set(tasks_of(check["words"]))
        self.is_opaque = runs_others(check["words"])
        self.folder = check["folder"]
        self.picks: set[str] = set()
        self.extras: set[str] = set()
        self._operands: list[str] = []
        self._read_arguments(tool[1:])
        for name, value in pairwise(check["words"][: -len(tool)]):  # before the tool: `pnpm --filter web exec tsc`
            if name in (*PART_OPTIONS, *FOLDER_OPTIONS):
                self._add_option(name, value)
        self.targets = [self._target(operand) for operand in self._operands or [""]]

    def _read_arguments(self, words: list[str]) -> None:
        rest = (word for word in words if (self.program, word) != ("cargo", "--workspace"))  # it names no part
        for word in rest:
            name, equals, value = word.partition("=")
            if not equals and name in (*_PICKERS, *_WIDENERS, *FOLDER_OPTIONS, *_OTHER_VALUE_OPTIONS):
                value = next(rest, "")
            if name.startswith("-"):
                self._add_option(name, value)
            elif word not in self.tasks and word not in _SUBCOMMANDS and not word.isdigit():
                self._operands.append(word)

    def _add_option(self, name: str, value: str) -> None:
        if name in FOLDER_OPTIONS:
            self.folder = argv.resolve(self.folder, value)
        elif name in (*_WIDENERS, *_WIDENING_FLAGS):
            self.extras.add(f"{name} {value}")
        elif name in (*_PICKERS, *_PICKING_FLAGS) and (self.program, name) != ("pytest", "-p"):
            self.picks.add(f"{name} {value}")

    def _target(self, operand: str) -> str:
        """Return an absolute path. It ends with a slash if all that is under it counts too."""
        if self.program == "unittest" and not operand.endswith(".py"):
            operand = operand.replace(".", "/")
        path = argv.resolve(self.folder, operand.removesuffix("...").replace(".py::", "/").replace("::", "/"))
        is_one_package = self.program == "go" and not operand.endswith("...")
        return path if is_one_package else path.removesuffix(".py").rstrip("/") + "/"


def covers(passed: Check, failed: Check) -> bool:
    """Tell whether this pass shows that the failure is gone."""
    if passed["words"] == failed["words"] and passed["folder"] == failed["folder"]:
        return True
    if not kind_of(passed["words"]) or not kind_of(failed["words"]):
        return False
    broad = _Reach(passed)
    narrow = _Reach(failed)
    picks_as_much = all(any(_selects(pick, other) for other in narrow.picks) for pick in broad.picks)
    folders = tuple(target for target in broad.targets if target.endswith("/"))
    reaches_as_far = all(target in broad.targets or f"{target}/".startswith(folders) for target in narrow.targets)
    return picks_as_much and reaches_as_far and _does_the_same_work(broad, narrow)


def _does_the_same_work(broad: _Reach, narrow: _Reach) -> bool:
    if broad.tasks and narrow.tasks:
        return all(any(_includes(task, other) for task in broad.tasks) for other in narrow.tasks)
    if broad.tasks:
        return any(_stands_for(task, broad, narrow) for task in broad.tasks)
    if broad.program == narrow.program:
        is_compiled_too = narrow.only_compiles and broad.kind != "format"
        return (broad.kind == narrow.kind or is_compiled_too) and narrow.extras <= broad.extras
    # A tool's own run stands for a plain task, as `pytest` does for `make test`, or for a test file.
    if broad.is_opaque or broad.kind != narrow.kind:
        return False
    if narrow.tasks:
        return narrow.tasks <= {"test", "typecheck", "type-check", "build"}
    return broad.program == "pytest" and narrow.program.startswith(("python", "unittest"))


def _includes(task: str, other: str) -> bool:
    """Tell whether a task runs the other, as `lint` runs `lint:go` and `test:all` runs `test`."""
    if task == other:
        return True
    head, *rest = _task_parts(task)
    other_head, *other_rest = _task_parts(other)
    if head in ("ci", "check", "verify") and not rest:
        return other_head in ("test", "lint", "typecheck", "build", "compile") and not other_rest
    if head != other_head:
        return False
    if rest:
        return rest[0] in _BREADTH_WORDS
    return head != "test" or other_rest == ["unit"]  # slower suites have tasks of their own


def _stands_for(task: str, broad: _Reach, narrow: _Reach) -> bool:
    """Tell whether a task plausibly runs what a tool was asked for directly."""
    head, *rest = _task_parts(task)
    if rest and rest[0] in _BREADTH_WORDS:
        rest = []
    elif not rest and (narrow.extras or narrow.program in _BROWSER_TESTS):
        return False
    if rest and narrow.kind == "test":
        usual = {"e2e": narrow.program in _BROWSER_TESTS, "unit": not narrow.extras}
        return usual.get(rest[0]) or any(rest[0] in word for word in (*narrow.targets, *narrow.extras))
    if head == "check" and broad.program in ("npm", "pnpm", "yarn", "bun"):  # there it seldom runs tests
        return narrow.kind != "test"
    if narrow.only_compiles:  # the task has to compile the same
        return broad.kind != "format"
    return broad.kind in ("all", narrow.kind) or (narrow.program == "tsc" and broad.kind == "build")


def _selects(pick: str, other: str) -> bool:
    """Tell whether a pick takes in the other, as `-run Cart` does `-run CartTotal`."""
    name, _, patterns = pick.partition(" ")
    other_name, _, other_patterns = other.partition(" ")
    if name != other_name or name not in ("-run", "-t", "-g", "--grep"):
        return pick == other
    return all(any(part in wanted for part in patterns.split("|")) for wanted in other_patterns.split("|"))


def _task_parts(task: str) -> list[str]:
    return task.replace("-", ":").replace("_", ":").split(":")
