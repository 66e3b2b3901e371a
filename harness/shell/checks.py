"""Which commands are checks (tests, builds, type checks and linters), and whether one is as broad as another."""

from functools import lru_cache
from itertools import pairwise

from harness.base.steps import Check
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


# Whether one check's pass clears another's failure

# Options that pick some of the tests, rules or packages. The first take a value.
_PICKERS = (
    *PART_OPTIONS,
    *words_in(
        "-run -skip -k -m -t -g -e -E -p --grep --testNamePattern --test-name-pattern --testPathPattern --project "
        "--package --test --tests --bin --example --select --ignore --deselect --exclude --shard --enable-only "
        "--new-from-rev -Dtest"
    ),
)
_PICKING_FLAGS = (
    "--lf",
    "--last-failed",
    "--lib",
    "--doc",
    "--bins",
    "--changed",
    "--onlyChanged",
    "-short",
    "--new",
    "-DskipTests",
)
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
        self.program = tool[0]
        if self.program in ("bash", "sh", "zsh"):  # `bash test.sh` is `./test.sh`
            tool = [argv.program_name(argv.operands(tool)[0]), *argv.operands(tool)[1:]]
            self.program = tool[0]
        self.kind = kind_of(check["words"])
        self.tasks = set(tasks_of(check["words"]))
        self.is_opaque = runs_others(check["words"])
        self.folder = check["folder"]
        self.picks: set[str] = set()
        self.extras: set[str] = set()
        self._operands: list[str] = []
        self._read_arguments(tool[1:])
        self._read_options_of_runner(check["words"][: -len(tool)])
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

    def _read_options_of_runner(self, words: list[str]) -> None:
        """Read what stands before the tool, as in `pnpm --filter web exec tsc`."""
        for name, value in pairwise(words):
            if name in (*PART_OPTIONS, *FOLDER_OPTIONS):
                self._add_option(name, value)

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
    if not _does_the_same_work(broad, narrow) or not _picks_as_much(broad, narrow):
        return False
    return all(any(_holds(outer, inner) for outer in broad.targets) for inner in narrow.targets)


def _does_the_same_work(broad: _Reach, narrow: _Reach) -> bool:
    if broad.tasks and narrow.tasks:
        return all(_is_among(other, broad.tasks) for other in narrow.tasks)
    if broad.tasks:
        return any(_stands_for(task, broad, narrow) for task in broad.tasks)
    if broad.program != narrow.program:
        return _is_what_the_task_runs(broad, narrow)
    return _is_the_same_job(broad, narrow)


def _is_among(other: str, tasks: set[str]) -> bool:
    return any(_includes(task, other) for task in tasks)


def _is_the_same_job(broad: _Reach, narrow: _Reach) -> bool:
    """Tell whether one run of a tool does all that another did."""
    is_compiled_too = broad.program in _COMPILED and broad.kind != "format" and narrow.kind in ("build", "types")
    return (broad.kind == narrow.kind or is_compiled_too) and narrow.extras <= broad.extras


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
        return _is_of_the_suite(narrow, rest[0])
    if head == "check" and broad.program in ("npm", "pnpm", "yarn", "bun"):  # there it seldom runs tests
        return narrow.kind != "test"
    return _is_of_its_kind(broad, narrow)


def _is_of_the_suite(tests: _Reach, suite: str) -> bool:
    usual = {"e2e": tests.program in _BROWSER_TESTS, "unit": not tests.extras}
    return usual.get(suite) or any(suite in word for word in (*tests.targets, *tests.extras))


def _is_of_its_kind(broad: _Reach, narrow: _Reach) -> bool:
    """Tell whether a task is of a tool's kind, or has to compile what the tool does."""
    if narrow.program in _COMPILED and narrow.kind in ("build", "types"):
        return broad.kind != "format"
    return broad.kind in ("all", narrow.kind) or (narrow.program == "tsc" and broad.kind == "build")


def _is_what_the_task_runs(broad: _Reach, narrow: _Reach) -> bool:
    """Tell whether a tool's own run stands for a plain task, as `pytest` does for `make test`, or for a test file."""
    if broad.is_opaque or broad.kind != narrow.kind:
        return False
    if narrow.tasks:
        return narrow.tasks <= {"test", "typecheck", "type-check", "build"}
    return broad.program == "pytest" and narrow.program.startswith(("python", "unittest"))


def _picks_as_much(broad: _Reach, narrow: _Reach) -> bool:
    return all(any(_selects(pick, other) for other in narrow.picks) for pick in broad.picks)


def _selects(pick: str, other: str) -> bool:
    """Tell whether a pick takes in the other, as `-run Cart` does `-run CartTotal`."""
    name, _, patterns = pick.partition(" ")
    other_name, _, other_patterns = other.partition(" ")
    if name != other_name or name not in ("-run", "-t", "-g", "--grep"):
        return pick == other
    return all(any(part in wanted for part in patterns.split("|")) for wanted in other_patterns.split("|"))


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or (outer.endswith("/") and f"{inner}/".startswith(outer))


def _task_parts(task: str) -> list[str]:
    return task.replace("-", ":").replace("_", ":").split(":")
