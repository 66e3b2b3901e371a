"""Whether one check is at least as broad as another, so that its pass clears the other's failure."""

from itertools import pairwise

from harness.base.shapes import Check
from harness.shell import argv
from harness.shell.argv import words_in
from harness.shell.check_kinds import FOLDER_OPTIONS, PART_OPTIONS, kind_of, runs_others, tasks_of, tool_words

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
    head, *rest = _parts(task)
    other_head, *other_rest = _parts(other)
    if head in ("ci", "check", "verify") and not rest:
        return other_head in ("test", "lint", "typecheck", "build", "compile") and not other_rest
    if head != other_head:
        return False
    if rest:
        return rest[0] in _BREADTH_WORDS
    return head != "test" or other_rest == ["unit"]  # slower suites have tasks of their own


def _stands_for(task: str, broad: _Reach, narrow: _Reach) -> bool:
    """Tell whether a task plausibly runs what a tool was asked for directly."""
    head, *rest = _parts(task)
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


def _parts(task: str) -> list[str]:
    return task.replace("-", ":").replace("_", ":").split(":")
