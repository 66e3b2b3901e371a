"""A shell line as a step: what it looks at, changes and checks, and how that went."""

from harness.base import fingerprint, printable, steps
from harness.base.files import SCRATCH_FOLDERS
from harness.base.redact import redact, redacted_line
from harness.base.steps import TOOK_EFFECT, Act, CallStep, Message
from harness.shell import Command, argv, course
from harness.shell.line import commands_of, edited_files, edits_in_place, read_files, without_contents

_PART_READERS = ("head", "tail", "sed", "gsed")
_NOT_FOUND = ("No such file or directory", "command not found", ": not found", "does not exist", "did not match any")
_INTERPRETERS = ("python", "node", "ruby", "perl")
_MOST_PATHS = 50
_MOST_RUNS = 10
_MOST_WORDS = 16


def shell_step(line: str, folder: str) -> CallStep:
    """Return the call that runs this line in this folder. It has no outcome until `finish`."""
    step = steps.call(summary=redacted_line(without_contents(line), 200))
    step["shell"] = True
    step["digest"] = digest(line)
    commands = commands_of(redact(line), folder)  # first, since splitting can part a secret from its cue
    for at, command in enumerate(commands):
        receiver = commands[at + 1].program if command.piped and at + 1 < len(commands) else ""
        _add_command(step, command, receiver)
        for path, hashes in _added_by(command).items():
            step["added"].setdefault(path, []).extend(hashes)
    step["deeds"] = course.deeds(commands)
    if "check" in step["acts"]:
        step["checks"], step["chain"] = course.checks_and_chain(commands)
    if "commit" in step["acts"] or any(words[0] in ("gh", "glab") for words in step["runs"]):
        step["messages"] = _messages_of(commands)
    return step


def finish(step: CallStep, *, succeeded: bool, output: str) -> CallStep:
    """Settle a shell step by its result. One exit code covers a whole chain, so the output has a say too."""
    ends = output if len(output) < 4000 else output[:2000] + output[-2000:]
    if succeeded or (step["acts"] == ["search"] and not ends.strip()):  # grep's way of saying "no match"
        step["outcome"] = "ok"
    else:
        step["outcome"] = "not_found" if says_not_found(ends) and "check" not in step["acts"] else "failed"
    step["chars"] = len(output) + len(step["summary"])
    step["reads"] = step["reads"] and _files_shown(step, ends)
    if "commit" in step["acts"]:
        step["commit_branch"], step["commit"] = _last_commit(ends)
    if step["checks"] or not succeeded:
        from harness.shell import reports  # most calls do without

        lines = reports.lines_of(output)
        if step["checks"]:
            _judge_checks(step, lines, succeeded=succeeded)
        if step["outcome"] not in TOOK_EFFECT:
            step["errors"] = reports.error_lines(lines, of_a_check=bool(step["checks"]))
    if step["messages"] or any(words[0] in ("gh", "glab") for words in step["runs"]):
        _settle_messages(step, ends, succeeded=succeeded)
    return step


def digest(arguments: object) -> str:
    """Return a mark that tells inputs apart, and is too short to give a secret away."""
    return fingerprint(str(arguments))[-5:]


def says_not_found(output: str) -> bool:
    return any(phrase in output for phrase in _NOT_FOUND)


def count_words(text: str) -> int:
    """Return the number of words. Chinese has no spaces, so two of its characters count as one."""
    ideographs = [character for character in text if character >= "\u2e80" and character.isalpha()]
    return max(len(text.split()), len(ideographs) // 2)


def _judge_checks(step: CallStep, lines: list[str], *, succeeded: bool) -> None:
    """Judge the step's checks, and let them decide its outcome."""
    from harness.shell import verdicts

    verdicts.judge(step["checks"], step["chain"], lines, succeeded=succeeded)
    passed = [check["passed"] for check in step["checks"]]
    step["failing"] = succeeded and False in passed
    if False in passed:
        step["outcome"] = "failed"
    elif succeeded or (verdicts.ends_with_a_search(step["chain"]) and (not lines or all(passed))):  # no match
        latest = {(check["folder"], *check["words"]): check["passed"] for check in step["checks"]}
        step["outcome"] = "ok" if all(latest.values()) else "unknown"


def _add_command(step: CallStep, command: Command, receiver: str) -> None:
    """`receiver` is the program that its output is piped to."""
    act = course.act_of(command)
    if act == "list" and receiver in course.SEARCHERS:
        act = "search"
    _add_edits(step, command, act)
    if act:
        step["acts"].append(act)
    if act == "read":
        step["reads"] += _paths(command, read_files(command))
        step["partial"] |= command.program in _PART_READERS or receiver in _PART_READERS
    elif act == "search":
        step["searched"] += _paths(command, argv.operands(command.meant)[1:])  # the first is the pattern
    elif act == "commit" and ((given := _commit_values(command, "-m", "--message")) or command.stdin):
        paragraphs = given or [command.stdin]
        step["title_words"].append(count_words(" ".join(paragraphs)))
        step["commit_title"] = digest(paragraphs[0].strip().partition("\n")[0])
    if act in ("run", "check", "commit", "change") and len(step["runs"]) < _MOST_RUNS:
        step["runs"].append(_words_to_keep(command, act))


def _add_edits(step: CallStep, command: Command, act: Act | None) -> None:
    if not (edited := edited_files(command)):
        return
    if not command.folder.startswith(SCRATCH_FOLDERS):  # output that is parked there is no change to the work
        edited = [path for path in edited if not path.startswith(SCRATCH_FOLDERS)]
    paths = _paths(command, edited)
    if paths and act != "change":  # such as a check whose output is redirected
        step["acts"].append("change")
    step["edits"] += paths
    if not edits_in_place(command) and command.program != "apply_patch":
        step["created"] += paths


def _words_to_keep(command: Command, act: Act) -> list[str]:
    """Return a command's first words, without git's own options and without free text."""
    words = command.meant
    if act != "check" and words[0] not in ("git", "gh", "glab"):
        words = [command.program, *command.words[1:]]
    if words[0] == "git":
        words = ["git", *argv.split_git(words)[1]]
    return [printable(word)[:80] if word.split() == [word] else "…" for word in words[:_MOST_WORDS]]


def _paths(command: Command, paths: list[str]) -> list[str]:
    """Return these paths as absolute ones, without those that only the shell could work out."""
    resolved = [argv.resolve(command.folder, path) for path in paths[:_MOST_PATHS]]
    return [path for path in resolved if "$" not in path and len(path) < 1000]


def _files_shown(step: CallStep, output: str) -> list[str]:
    """Return the step's reads without the files that were not there."""
    if "2>/dev/null" in step["summary"] and len(output.strip()) < 20:  # a silenced read that gave next to nothing
        return []
    complaints = " ".join(line for line in output.split("\n") if "No such file" in line)
    return [path for path in step["reads"] if not complaints or path.rpartition("/")[2] not in complaints]


def _last_commit(output: str) -> tuple[str, str]:
    """Return branch and hash in git's last line of the form `[branch hash] title`. A detached HEAD has no branch."""
    for line in reversed(output.split("\n")):
        place, _, word = line.partition("] ")[0].rpartition(" ")
        if line.startswith("[") and len(word) >= 7 and not word.strip("0123456789abcdef"):
            branch = place[1:].partition(" (")[0]
            return "" if " " in branch else branch, word
    return "", ""


# The lines that a command writes, as far as the line itself shows them


def added_by_patch(patch: str, folder: str) -> dict[str, list[str]]:
    """Return the hashes of what a patch in the form of `apply_patch` adds to each file."""
    added = {}
    for section in patch.replace("\n*** End of File", "").split("\n*** "):
        header, _, diff = section.partition("\n")
        if path := header.partition(": ")[2].strip():
            added[redact(argv.resolve(folder, path))] = steps.added_by_diff(diff)
    return added


def _added_by(command: Command) -> dict[str, list[str]]:
    source = command.feeder or command  # the one that has the text
    if command.program == "apply_patch":
        return added_by_patch(source.stdin or command.words[-1], command.folder)
    text = _written(source)
    if not text:
        return {}
    if command.program == "patch" or command.words[:2] == ["git", "apply"]:
        return {"": steps.added_by_diff(text)}
    if command.program.startswith(_INTERPRETERS):  # a script that writes a file holds the new lines among its own
        return {"": steps.added_lines(text)} if "write" in text.lower() else {}
    if command.program in ("cat", "tee", "echo", "printf"):
        return {path: steps.added_lines(text) for path in _paths(command, edited_files(command))}
    return {}


# The messages of the commits and pull requests that a line makes

_REQUEST_COMMANDS = (["gh", "pr", "create"], ["gh", "pr", "edit"], ["glab", "mr", "create"], ["glab", "mr", "update"])
_REFUSALS = ("fatal:", "error:", "husky - ", "GraphQL:", "pull request create failed", "Aborting commit")
_NOTHING_STAGED = ("nothing to commit", "nothing added to commit", "no changes added to commit")


def _messages_of(commands: list[Command]) -> list[Message]:
    """Return the messages that these commands would give."""
    found: list[Message] = []
    for at, command in enumerate(commands):
        words = command.meant
        git_words = argv.split_git(words)[1]
        if words[:3] in _REQUEST_COMMANDS:  # if only the body is changed, the first line is empty
            body = _value(words, "--body", "-b") if words[0] == "gh" else _value(words, "--description", "-d")
            body = body or _contents(_value(words, "--body-file", "-F"), command, commands[:at])
            found.append({"kind": "pr", "text": f"{_value(words, '--title', '-t').strip()}\n\n{body.strip()}".rstrip()})
        elif git_words[:1] == ["commit"] and "--dry-run" not in git_words:
            paragraphs = _commit_values(command, "-m", "--message")
            paragraphs += [_contents(path, command, commands[:at]) for path in _commit_values(command, "-F", "--file")]
            found.append({"kind": "commit", "text": "\n\n".join(map(str.strip, paragraphs)).strip()})
    return [message for message in found if message["text"] and not message["text"].startswith("$")]


def _settle_messages(step: CallStep, output: str, *, succeeded: bool) -> None:
    """Keep only the messages of what was really made, and note the URL of a new pull request."""
    lines = [line.strip() for line in output.splitlines()]
    urls = [] if "already exists" in output else list(filter(_is_request_url, lines))
    if urls and any(words[1:3] in (["pr", "create"], ["mr", "create"]) for words in step["runs"]):
        step["pull_request"] = urls[-1]
    # A `git status` after a quiet commit says "nothing to commit" too.
    refusals = _REFUSALS if step["acts"][-1:] == ["status"] else _REFUSALS + _NOTHING_STAGED
    went_well = succeeded and not any(line.startswith(refusals) or line.endswith("...Failed") for line in lines)
    made = {"commit": bool(step["commit"]) or went_well, "pr": bool(urls) or went_well}
    step["messages"] = [message for message in step["messages"] if made[message["kind"]]]


def _is_request_url(line: str) -> bool:
    page, _, number = line.rpartition("/")
    is_url = line.startswith(("https://", "http://")) and "@" not in line and " " not in line
    return is_url and page.endswith(("/pull", "/merge_requests")) and number.isdigit()


def _commit_values(command: Command, *names: str) -> list[str]:
    return [value for name, value in argv.commit_options(argv.split_git(command.meant)[1][1:]) if name in names]


def _value(words: list[str], long: str, short: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in (long, short):
            return following
        if word.startswith(f"{long}="):
            return word.partition("=")[2]
    return ""


def _contents(path: str, reader: Command, earlier: list[Command]) -> str:
    """Return what a command reads from this file, as far as the line itself shows it."""
    if path in ("-", "/dev/stdin"):
        return _written(reader.feeder) if reader.feeder else reader.stdin
    return next((_written(command) for command in reversed(earlier) if path in command.writes), "")


def _written(command: Command) -> str:
    if command.program in ("echo", "printf"):
        return command.words[-1].replace("\\n", "\n")
    return command.stdin
