"""A shell line as a step: what it looks at, changes and checks."""

from __future__ import annotations

from itertools import pairwise

from harness.base.redact import redact, redacted_line
from harness.base.text import fingerprint, printable
from harness.shell import argv
from harness.shell.commit_options import commit_options
from harness.shell.edits import edited_files, edits_in_place, sed_files
from harness.shell.line import commands_of, without_contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Act, Outcome, Step
    from harness.shell.syntax import Command


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READERS = _words("cat head tail sed less more nl bat")
_SEARCHERS = _words("grep egrep fgrep rg ag ack ast-grep")
_IDLE = _words("cd pushd popd echo printf true false : sleep set test [ [[ for exit sort uniq cut tr awk jq tee")
_GLANCES = _words("ls pwd wc stat file which type command diff cmp du")
_CHECKERS = _words(
    "pytest unittest tox nox mypy pyright ruff flake8 pylint jest vitest mocha playwright tsc eslint biome rspec "
    "phpunit ctest golangci-lint shellcheck pre-commit"
)
_TASK_RUNNERS = _words("npm pnpm yarn bun deno make just go cargo mvn gradle gradlew dotnet swift mix rake node")
_CHECK_TASKS = ("test", "check", "lint", "typecheck", "type-check", "vet", "clippy", "verify", "build")
_GIT_ACTS: dict[str, Act] = {
    "grep": "search",
    "commit": "commit",
    **dict.fromkeys(("status", "log", "diff", "show", "blame", "branch", "rev-parse", "ls-files"), "status"),
    **dict.fromkeys(("apply", "restore", "revert", "merge", "rebase", "cherry-pick"), "change"),
}
_HARNESS_ACTS: dict[str, Act] = {"recall": "memory", "handoff": "handoff", "gate": "check", "review": "check"}
_FIND_FILTERS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-newer", "-mtime", "-mmin", "-size")
_NOT_FOUND = ("No such file or directory", "command not found", ": not found", "does not exist", "did not match any")
_COUNTED_FAILURES = _words("failed failing failures error errors")
_FAILURE_WORDS = _words("FAIL FAIL: FAILED ERROR ERROR: Traceback error: ERR!")
_MOST_PATHS = 50


def shell_step(line: str, folder: str) -> Step:
    step: Step = {"kind": "call", "summary": redacted_line(without_contents(line), 200), "acts": []}
    step["digest"] = digest(line)
    commands = commands_of(redact(line), folder)  # first, since splitting can part a secret from its cue
    for at, command in enumerate(commands):
        fed = at > 0 and commands[at - 1].piped
        receiver = commands[at + 1].program if command.piped and at + 1 < len(commands) else ""
        _add(step, command, fed=fed, receiver=receiver)
    return step


def finish(step: Step, *, succeeded: bool, output: str) -> Step:
    """Settle a shell step by its result. One exit code covers a whole chain, so the output has a say too."""
    ends = output if len(output) < 4000 else output[:2000] + output[-2000:]
    outcome: Outcome = "ok"
    if not succeeded:
        outcome = "not_found" if says_not_found(ends) and "check" not in step["acts"] else "failed"
        if step["acts"] == ["search"] and not ends.strip():  # grep's way of saying "no match"
            outcome = "ok"
    elif step.get("piped") and _reports_failure(ends):
        step["failing"] = True
    if "2>/dev/null" in step["summary"] and len(ends.strip()) < 20:  # a silenced read that gave next to nothing
        step.pop("reads", None)
    if "reads" in step and "No such file" in ends:
        complaints = " ".join(line for line in ends.split("\n") if "No such file" in line)
        step["reads"] = [path for path in step["reads"] if path.rpartition("/")[2] not in complaints]
    if "commit" in step["acts"]:
        for line in ends.split("\n"):
            last = line.partition("] ")[0].rpartition(" ")[2]
            if line.startswith("[") and len(last) >= 7 and not last.strip("0123456789abcdef"):
                step["commit"] = last
    step["outcome"], step["chars"] = outcome, len(output) + len(step["summary"])
    return step


def _reports_failure(output: str) -> bool:
    words = output.replace(",", " ").split()
    counts = (count for count, word in pairwise(words) if word.rstrip(".;)") in _COUNTED_FAILURES)
    return any(count.isdecimal() and count.strip("0") for count in counts) or not _FAILURE_WORDS.isdisjoint(words)


def digest(arguments: object) -> str:
    """Too short to give a secret away."""
    return fingerprint(str(arguments))[-5:]


def says_not_found(output: str) -> bool:
    return any(phrase in output for phrase in _NOT_FOUND)


def _add(step: Step, command: Command, *, fed: bool, receiver: str) -> None:
    words = argv.behind_runner(command.words)
    act = _act(command, words, fed=fed, receiver=receiver)
    if act == "read":
        step.setdefault("reads", []).extend(_paths(command, _read_files(command)))
        if command.program in ("head", "tail", "sed") or receiver in ("head", "tail", "sed"):
            step["partial"] = True
    elif act == "search":
        step.setdefault("searched", []).extend(_paths(command, argv.operands(words)[1:]))
    elif act == "commit":
        options = commit_options(argv.split_git(words)[1][1:])
        messages = [value for name, value in options if name in ("-m", "--message")] or [command.stdin]
        if messages != [""] or ("-m", "") in options:
            step.setdefault("title_words", []).append(count_words(" ".join(messages)))
            step["commit_title"] = digest(messages[0].strip().partition("\n")[0])
    # Output that is parked in the temporary folder is no change to the work.
    edits = [
        path for path in edited_files(command) if not path.startswith("/tmp/") or command.folder.startswith("/tmp/")
    ]
    edits = _paths(command, edits)
    if edits:
        step["acts"].append("change")
    if act and not (edits and act == "change"):
        step["acts"].append(act)
    if act in ("run", "check", "commit", "change") and len(step.setdefault("runs", [])) < 10:
        step["piped"] = command.piped
        own = words if act == "check" else [command.program, *command.words[1:]]
        own = ["git", *argv.split_git(own)[1]] if own[0] == "git" else own
        step["runs"].append([printable(_bare(word))[:80] for word in own[:16]])
    if edits:
        step.setdefault("edits", []).extend(edits)
        if not edits_in_place(command) and command.program != "apply_patch":
            step.setdefault("created", []).extend(edits)


def count_words(text: str) -> int:
    """Chinese has no spaces: two characters count as a word."""
    return max(len(text.split()), sum(character >= "\u2e80" and character.isalpha() for character in text) // 2)


def _bare(word: str) -> str:
    return word if word.split() == [word] else "…"


def _paths(command: Command, paths: list[str]) -> list[str]:
    resolved = [argv.resolve(command.folder, path) for path in paths[:_MOST_PATHS]]
    return [path for path in resolved if "$" not in path and len(path) < 1000]


def _read_files(command: Command) -> list[str]:
    if command.program == "sed":
        return sed_files(command.words) + command.reads
    counts = ("-n", "-c") if command.program in ("head", "tail") else ()
    return argv.operands(command.words, counts) + command.reads


def _act(command: Command, words: list[str], *, fed: bool, receiver: str) -> Act | None:
    if not words or words[0] in _IDLE:
        return None
    program, operands = words[0], argv.operands(words)
    if "--help" in words or program in ("man", "help") or words[1:] == ["-h"] or words[1:2] == ["help"]:
        return "glance" if program in _GLANCES and "--help" not in words else "help"
    if edits_in_place(command) or program in ("rm", "mv", "cp", "touch", "apply_patch", "patch"):
        return "change"
    if program in _READERS:
        return "read" if _read_files(command) and not command.writes else None
    if fed and (program in _SEARCHERS or program in _GLANCES):
        return None
    if _dumps_tree(words):
        return "search" if receiver in _SEARCHERS else "list"
    if program in _SEARCHERS or program in ("find", "fd"):
        return "search"
    if program == "git":
        return _GIT_ACTS.get("".join(argv.split_git(words)[1][:1]), "run")
    if program == "harness":
        return _HARNESS_ACTS.get("".join(operands[:1]), "run" if "approve" in operands else None)
    if program in _GLANCES:
        return "glance"
    return "check" if _checks(program, words, operands) else "run"


def _dumps_tree(words: list[str]) -> bool:
    if words[0] == "find":
        return not any(word in _FIND_FILTERS and value != "*" for word, value in pairwise(words))
    if words[0] == "rg":
        return "--files" in words and not argv.flags(words) & {"-g", "--glob", "-t", "--type"}
    if words[0] == "ls":
        return bool(argv.flags(words) & {"-R", "--recursive"})
    return words[0] == "tree" or words in (["fd"], ["fd", "."], ["git", "ls-files"])


def _checks(program: str, words: list[str], operands: list[str]) -> bool:
    if program in _CHECKERS:
        return operands[:1] not in (["format"], ["install"]) or "--check" in words
    if program in _TASK_RUNNERS:
        return any(word.lstrip("-").startswith(_CHECK_TASKS) for word in words[1:4])
    script = operands[0] if operands and program.startswith(("python", "sh", "bash")) else program
    return any(word in script.rpartition("/")[2] for word in ("test", "check", "lint")) and " " not in script
