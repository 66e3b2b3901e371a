"""Reading the words of one command: its operands, flags and paths, and the command that it passes on."""

import os
from collections.abc import Generator, Iterator
from itertools import islice, pairwise
from typing import Literal

_GIT_VALUE_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")


def resolve(folder: str, path: str) -> str:
    """Return the path as the shell finds it from the folder, with `~`, `$HOME` and `$PWD` filled in."""
    if _is_of_windows(path) or _is_of_windows(folder):
        import ntpath

        return ntpath.normpath(ntpath.join(folder, path))
    for home in ("~", "$HOME", "${HOME}"):
        if path == home or path.startswith(home + "/"):
            path = os.path.expanduser("~") + path[len(home) :]
    for here in ("$PWD/", "${PWD}/", "$(pwd)/"):
        path = path.removeprefix(here)
    return os.path.normpath(os.path.join(folder, path))


def _is_of_windows(path: str) -> bool:
    """Tell whether a path, as in an imported transcript, starts with a drive or a share."""
    return (path[:1].isalpha() and path[1:3] in (":\\", ":/")) or path.startswith("\\\\")


def operands(words: list[str], value_options: tuple[str, ...] = ()) -> list[str]:
    """Return the words after the first that are neither options nor the values of `value_options`."""
    found: list[str] = []
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            found += rest
        elif word in value_options:
            next(rest, None)
        elif not word.startswith("-"):
            found.append(word)
    return found


def before_dashes(words: list[str]) -> list[str]:
    return words[: words.index("--")] if "--" in words else words


def options(words: list[str]) -> list[str]:
    return [word for word in before_dashes(words)[1:] if word.startswith("-")]


def flags(words: list[str]) -> set[str]:
    """Return long options without their values, and short ones singly: `-rf` is `-r` and `-f`."""
    found: set[str] = set()
    for word in options(words):
        if is_short_options(word):
            found.update(f"-{letter}" for letter in word[1:])
        else:
            found.add(word.partition("=")[0] if word.startswith("--") else word)
    return found


def is_short_options(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha()


def split_git(words: list[str]) -> tuple[list[str], list[str]]:
    """Return git's own options, and the subcommand with its arguments. Any other program has neither."""
    at = after_options(words, _GIT_VALUE_OPTIONS)
    return (words[1:at], words[at:]) if words and program_name(words[0]) == "git" else ([], [])


def git_folder(folder: str, words: list[str]) -> str:
    """Return where a command that starts in the folder works. Each `-C` of git goes on from the one before."""
    for option, value in pairwise(split_git(words)[0]):
        if option == "-C":
            folder = resolve(folder, value)
    return folder


def program_name(word: str) -> str:
    return word.rpartition("/")[2]


def after_options(words: list[str], value_options: tuple[str, ...], start: int = 1) -> int:
    """Return the index of the first word from `start` on that is neither an option nor an option's value."""
    at = start
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in value_options else 1
    return at


# The programs that are known by name

Kind = Literal["test", "build", "types", "lint", "format", "all"]
"""`all` is a task such as `check` or `ci`, which may hold any of the others."""


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


def by_kind(**names_by_kind: str) -> dict[str, Kind]:
    return {name: kind for kind, names in names_by_kind.items() for name in names.split()}  # type: ignore[misc]


CHECKERS = by_kind(
    test="pytest py.test unittest nose2 doctest jest vitest mocha ava tap jasmine rspec phpunit pest ctest "
    "gotestsum ginkgo bats",
    build="py_compile compileall webpack tsup tsdown ninja xcodebuild msbuild sphinx-build rustc javac gcc g++ clang",
    types="mypy pyright basedpyright tsc tsgo vue-tsc svelte-check phpstan",
    lint="flake8 pylint eslint oxlint stylelint shellcheck staticcheck rubocop actionlint hadolint yamllint "
    "markdownlint markdownlint-cli2 swiftlint ktlint lint-imports knip",
    all="tox nox",
)
# For these a subcommand or an option decides.
CHECKS_BY_SUBCOMMAND = {
    "go": by_kind(test="test", build="build", lint="vet"),
    "cargo": by_kind(test="test t nextest", build="build b", types="check c", lint="clippy", format="--check"),
    "golangci-lint": by_kind(lint="run"),
    "ruff": by_kind(lint="check .", format="--check"),
    "biome": by_kind(lint="check lint ci"),
    "pre-commit": by_kind(lint="run"),
    "playwright": by_kind(test="test"),
    "cypress": by_kind(test="run"),
    "node": by_kind(test="--test", build="--check"),
    "tsx": by_kind(test="--test"),
    "dotnet": by_kind(test="test", build="build", format="--verify-no-changes"),
    "cmake": by_kind(build="--build"),
    "harness": by_kind(all="gate"),
    **dict.fromkeys(("ty", "pyrefly"), by_kind(types="check")),
    **dict.fromkeys(("prettier", "black", "isort", "rustfmt", "oxfmt"), by_kind(format="--check --check-only")),
    **dict.fromkeys(
        ("vite", "next", "nuxt", "astro", "ng", "mkdocs", "swift", "zig", "bazel", "flutter", "dart", "mix", "rails"),
        by_kind(test="test", build="build compile", types="check typecheck", lint="lint analyze"),
    ),
}
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "deno", "composer")
JAVA_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew", "sbt")
TASK_RUNNERS = (*PACKAGE_MANAGERS, *JAVA_BUILDERS, "make", "just", "task", "mise", "rake", "turbo", "nx", "poe", "vp")
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
INTERPRETERS = ("python", "node", "tsx", "ts-node", "ruby", "php", *SHELLS)
# These take their words as text or as files.
_EVERYDAY = words_in(
    "echo printf grep rg ag ack sed gsed awk perl jq cat bat head tail less more wc sort uniq cut tr tee "
    "diff ls tree stat file du cp mv rm ln mkdir rmdir touch chmod chown tar cd pushd [ [[ for case alias read unset "
    "man tldr whatis apropos which whereis type command hash ps pkill kill killall logger say open code vi vim "
    "nvim nano curl wget glab psql mysql sqlite3 pip apt apt-get apt-cache dpkg gsutil true false : yes "
    "help info locate basename dirname sd fzf mail wall notify-send osascript cowsay figlet espeak espeak-ng history"
)
# The launchers whose words are known exactly, each with those of its options that take a value.
WRAPPERS = {
    "env": ("-u", "-C", "--unset", "--chdir"),
    "sudo": ("-u", "-g", "-C", "-D", "--user"),
    **dict.fromkeys(("timeout", "gtimeout"), ("-s", "-k", "--signal", "--kill-after")),
    "caffeinate": ("-t", "-w"),
    "arch": ("-arch", "-d", "-e"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a", "-s"),
    "nice": ("-n",),
    "exec": ("-a",),
    **dict.fromkeys(("command", "builtin", "time", "nohup", "stdbuf", "setsid"), ()),
}
_SCRIPT_RUNNERS = ("npx", "uvx", "bunx", "uv", "poetry", "pipenv", "pdm", "hatch", "bundle", "pipx")
# Each known program, with the words after which it takes a command. Any other program may take one anywhere.
_GATES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*CHECKS_BY_SUBCOMMAND, *TASK_RUNNERS), ("exec", "watch", "--command")),
    **dict.fromkeys((*_EVERYDAY, *CHECKERS, "harness"), ()),
    **dict.fromkeys((*PACKAGE_MANAGERS, "mise"), ("exec", "x", "dlx")),
    **dict.fromkeys((*_SCRIPT_RUNNERS[3:], "docker", "docker-compose", "podman", "kubectl"), ("run", "exec")),
    **dict.fromkeys(("python", "node", "tsx", "ts-node", "ruby", "php"), ("--",)),
    **dict.fromkeys(("brew", "aws", "gcloud", "tox"), ("exec", "ssh", "--command")),
    **dict.fromkeys(("nix-shell", "guix"), ("--run", "--command", "--")),
    "gh": ("ssh",),
    "uv": ("run", "pip"),
    "git": ("foreach", "bisect", "--exec", "-x"),
    "find": ("-exec", "-execdir", "-ok"),
    "fd": ("-x", "--exec"),
}


# Launchers, which are told by the shape of the line

_STARTING_WORDS = words_in("run exec x dlx proxy shell foreach test")
# After these a program is only spoken of. After the second sort, `--` may still bring a command.
_NAMING_WORDS = words_in(
    "install uninstall reinstall add remove upgrade update pin search info show view list get which where why "
    "help --help docs explain describe status enable disable log logs --grep --search --query --pattern"
)
_NAMING_UNTIL_DASHES = words_in("use create new init start stop restart --message --title")
_ALSO_SUBCOMMANDS = ("rm", "cp", "mv", "ls", "cat", "diff", "kill", "open")
_VALUE_OPTIONS = ("--with", "--from", "--extra", "--group", "--python", "--package", "--name", "-p", "-u", "-")
_ANNOUNCEMENTS = ("-c", "/c", "--command", "-Command", "--cmd", "--call", "--run", "--exec", "--", *_STARTING_WORDS)
_TAKE_A_NAME = words_in("gosu su-exec setuidgid su sg runuser ssh")  # of a user or a host, which is no verb or program
# What these pass on runs elsewhere, later or many times: their exit code is not its, nor are its files ours.
_KEEP_APART = words_in("ssh watch tmux screen parallel concurrently hyperfine entr watchexec nodemon git find fd aws")
_MOST_STARTS = 64
_Start = tuple[int, bool]  # where a command may start, and whether a word such as `exec` announces it


def passed_on(words: list[str], *, apart_too: bool = True) -> list[list[str]]:
    """Return every command that these words may pass on. A quoted one is given as `sh -c` would take it."""
    if not words or _GATES.get(words[0]) == ():  # most commands
        return []
    found = []
    for at, _ in islice(_starts(words, apart_too=apart_too), _MOST_STARTS):
        script = words[at].partition("=")[2] if words[at].startswith("-") else words[at]
        found.append(["sh", "-c", script] if " " in words[at] else words[at:])
    return found


def behind_runner(words: list[str]) -> list[str]:
    """Return the command that is meant, behind `uv run`, `python -m` or any other launcher, without its folder."""
    if not words or _GATES.get(words[0]) == ():
        return words
    meant = 0
    for at, is_announced in islice(_starts(words, apart_too=False), _MOST_STARTS):
        if words[at - 1] not in _VALUE_OPTIONS and _is_meant(words, at, meant, is_announced):
            meant = at
    return [program_name(words[meant]), *words[meant + 1 :]]


def _is_meant(words: list[str], at: int, launcher: int, is_announced: bool) -> bool:
    name = _known_name(words[at])
    if name in _GATES or name in (*SHELLS, *_SCRIPT_RUNNERS):
        return at + 1 < len(words) or name in CHECKERS or name == "make"
    if is_announced and (words[at - 1] == "--" or (words[at].startswith("./") and words[at].endswith(".sh"))):
        return True
    runner = _known_name(program_name(words[launcher]))
    return runner in (*_SCRIPT_RUNNERS, *PACKAGE_MANAGERS) or (runner == "python" and words[at - 1] == "-m")


def _starts(words: list[str], *, apart_too: bool) -> Iterator[_Start]:
    """Walk from one known program to the next, up to one that passes nothing on."""
    at = 0
    is_apart = False
    while at < len(words) and words[0] != "test":
        program = _known_name(words[at] if at else program_name(words[0]))
        is_apart |= program in _KEEP_APART
        if _GATES.get(program) == () or (is_apart and not apart_too):
            return
        first = _gate(words, at, program) if program in _GATES else at + 1
        is_announced = program in _GATES or program in (*_SCRIPT_RUNNERS, *_TAKE_A_NAME)
        at = yield from _starts_after(words, first, is_announced, is_apart)


def _gate(words: list[str], at: int, program: str) -> int:
    """Return where the word stands after which a known program takes a command, or else the end."""
    if program == "python" and words[at + 1 : at + 2] == ["-m"]:
        return at + 1
    is_given_tools = program == "mise" and words[at + 1 : at + 2] in (["x"], ["exec"])  # they precede the command
    if is_given_tools and (ends := [end for end in range(at, len(words)) if words[end] in ("--", "-c", "--command")]):
        return ends[0]
    for gate in range(at + 1, len(words)):
        if words[gate] in _GATES[program]:
            return gate
        if words[gate] == "--":
            break
    return len(words)


def _starts_after(words: list[str], first: int, is_announced: bool, is_apart: bool) -> Generator[_Start, None, int]:
    """Walk past a launcher's options, paths and names. Return where the next known program stands, or else the end."""
    names = 0  # the plain words so far: the launcher's own subcommand, a profile, a container
    for at in range(first, len(words)):
        word = words[at]
        before = words[at - 1]
        lacks_dashes = word in _NAMING_UNTIL_DASHES and "--" not in words[at : at + _MOST_STARTS]
        if (word in _NAMING_WORDS or lacks_dashes) and (names or not is_announced) and before != "tmux":
            break
        if word in _ANNOUNCEMENTS:
            is_announced |= word in _STARTING_WORDS
            names = 0
        elif " " in word:
            if is_apart or _is_a_script(words, at):
                yield at, is_announced
        elif _may_be_a_program(word) and before not in _TAKE_A_NAME and not _names_a_runtime(words, at):
            # In `tool verb pytest` or `tool verb rm x`, the word is likelier the verb's own.
            if is_announced or not names or (at + 1 < len(words) and word not in _ALSO_SUBCOMMANDS):
                yield at, is_announced
            name = _known_name(word)
            is_known = (name in _GATES or name in _KEEP_APART) and word != "stat"  # likelier a verb, as in `perf stat`
            if is_known and before not in _VALUE_OPTIONS:
                return at
            names += word[0].isalpha() and "." not in word and not before.startswith("-") and name not in WRAPPERS
    return len(words)


def _is_a_script(words: list[str], at: int) -> bool:
    """Tell whether quoted words are to be run: after `-c`, `-qc` or `--command=`, or as an operand of `exec-env`."""
    before = words[at - 1]
    if before in _ANNOUNCEMENTS or words[at].partition("=")[0] in _ANNOUNCEMENTS:
        return True
    if before.startswith("-"):
        return is_short_options(before) and len(before) <= 4 and before.endswith("c")
    earlier = words[max(at - 4, 0) : at]
    return "sg" in earlier or any(word.startswith("exec-") or word.endswith(("-exec", "-shell")) for word in earlier)


def _may_be_a_program(word: str) -> bool:
    return "=" not in word and (word[:1].isalpha() or word.startswith(("./", "/", "@", ".venv/", "~/", "$")))


def _names_a_runtime(words: list[str], at: int) -> bool:
    """Tell the `node` of `docker run node npm test` or of `mise exec node -- npm test` from the program."""
    name = _known_name(words[at])
    if name not in ("python", "node", "ruby", "php", "go", "deno", "bun") or at + 1 == len(words):
        return False
    following = words[at + 1]
    is_program = following.isalnum() and (name in ("python", "node") or following in _GATES)
    precedes_a_script = "@" in words[at] and name != "python" and following in ("-c", "--command")
    return is_program or precedes_a_script or following == "--" or "@" in following[1:]


def _known_name(word: str) -> str:
    """Return the name under which a program is listed here. `src/git` is a file, whereas `.venv/bin/ruff` is `ruff`."""
    name = program_name(word) if "bin/" in word or word.endswith(JAVA_BUILDERS) else word
    name = name.partition("@")[0]
    if name.endswith("grep"):
        return "grep"
    return name.rstrip("0123456789.") if name.startswith(("pip", "python")) else name


# The options of a `git commit`, read as git reads them, so that `-m "-n"` is a message

_SHORT_WITH_VALUE = "mFCct"
_SHORT_WITH_ATTACHED_VALUE = "uS"
_LONG_WITH_VALUE = words_in(
    "--message --file --author --date --reuse-message --reedit-message --fixup --squash --template --cleanup "
    "--trailer --pathspec-from-file"
)


def commit_options(arguments: list[str]) -> list[tuple[str, str]]:
    """Return each option after the word `commit`, with its value."""
    found = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            break
        if word.startswith("--"):
            name, _, value = word.partition("=")
            found.append((name, next(rest, "") if word in _LONG_WITH_VALUE else value))
        elif word.startswith("-"):
            for after, letter in enumerate(word[1:], 2):
                if letter in _SHORT_WITH_VALUE + _SHORT_WITH_ATTACHED_VALUE:
                    value = word[after:] or (next(rest, "") if letter in _SHORT_WITH_VALUE else "")
                    found.append((f"-{letter}", value))
                    break
                found.append((f"-{letter}", ""))
    return found
