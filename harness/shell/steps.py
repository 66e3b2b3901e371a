"""A shell line as a step: what it looks at, changes and checks, and how that went."""

from harness.base import fingerprint, printable, steps
from harness.base.files import SCRATCH_FOLDERS
from harness.base.redact import redact, redacted_line
from harness.base.steps import TOOK_EFFECT, Act, CallStep, Message, Outcome
from harness.shell import Command, argv, course
from harness.shell.argv import commit_options
from harness.shell.course import act_of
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
        fed = at > 0 and commands[at - 1].piped
        receiver = commands[at + 1].program if command.piped and at + 1 < len(commands) else ""
        _add_command(step, command, fed=fed, receiver=receiver)
        for path, hashes in _added_by(command, commands[at - 1] if fed else command).items():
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
    step["outcome"] = "ok" if succeeded else _outcome_of_failure(step["acts"], ends)
    step["chars"] = len(output) + len(step["summary"])
    step["reads"] = _files_shown(step, ends)
    if "commit" in step["acts"]:
        step["commit_branch"], step["commit"] = _last_commit(ends)
    if step["checks"] or not succeeded:
        _read_reports(step, output, succeeded=succeeded)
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


def _read_reports(step: CallStep, output: str, *, succeeded: bool) -> None:
    """Judge the step's checks, let them decide its outcome, and keep the errors of a failure."""
    from harness.shell import reports  # most calls do without

    lines = reports.lines_of(output)
    if step["checks"]:
        _judge_checks(step, lines, succeeded=succeeded)
    if step["outcome"] not in TOOK_EFFECT:
        step["errors"] = reports.error_lines(lines, of_a_check=bool(step["checks"]))


def _judge_checks(step: CallStep, lines: list[str], *, succeeded: bool) -> None:
    from harness.shell import verdicts

    verdicts.judge(step["checks"], step["chain"], lines, succeeded=succeeded)
    passed = [check["passed"] for check in step["checks"]]
    step["failing"] = succeeded and False in passed
    if False in passed:
        step["outcome"] = "failed"
    elif succeeded or verdicts.only_a_search_failed(step["checks"], step["chain"], lines):
        latest = {(check["folder"], *check["words"]): check["passed"] for check in step["checks"]}
        step["outcome"] = "ok" if all(latest.values()) else "unknown"


def _add_command(step: CallStep, command: Command, *, fed: bool, receiver: str) -> None:
    act = act_of(command, fed=fed, receiver=receiver)
    _add_edits(step, command, act)
    if act is None:
        return
    step["acts"].append(act)
    if act == "read":
        step["reads"] += _paths(command, read_files(command))
        if command.program in _PART_READERS or receiver in _PART_READERS:
            step["partial"] = True
    elif act == "search":
        operands = argv.operands(argv.behind_runner(command.words))
        step["searched"] += _paths(command, operands[1:])  # the first is the pattern
    elif act == "commit":
        _add_commit_message(step, command)
    if act in ("run", "check", "commit", "change") and len(step["runs"]) < _MOST_RUNS:
        step["runs"].append(_words_to_keep(command, act))


def _add_edits(step: CallStep, command: Command, act: Act | None) -> None:
    edited = edited_files(command)
    if not command.folder.startswith(SCRATCH_FOLDERS):  # output that is parked there is no change to the work
        edited = [path for path in edited if not path.startswith(SCRATCH_FOLDERS)]
    paths = _paths(command, edited)
    if not paths:
        return
    if act != "change":  # such as a check whose output is redirected
        step["acts"].append("change")
    step["edits"] += paths
    if not edits_in_place(command) and command.program != "apply_patch":
        step["created"] += paths


def _add_commit_message(step: CallStep, command: Command) -> None:
    _, git_words = argv.split_git(argv.behind_runner(command.words))
    paragraphs = [value for name, value in commit_options(git_words[1:]) if name in ("-m", "--message")]
    if not paragraphs and command.stdin:
        paragraphs = [command.stdin]
    if paragraphs:
        step["title_words"].append(count_words(" ".join(paragraphs)))
        step["commit_title"] = digest(paragraphs[0].strip().partition("\n")[0])


def _words_to_keep(command: Command, act: Act) -> list[str]:
    """Return a command's first words, without git's own options and without free text."""
    words = argv.behind_runner(command.words)
    if act != "check" and words[0] not in ("git", "gh", "glab"):
        words = [command.program, *command.words[1:]]
    if words[0] == "git":
        words = ["git", *argv.split_git(words)[1]]
    return [printable(word)[:80] if word.split() == [word] else "…" for word in words[:_MOST_WORDS]]


def _paths(command: Command, paths: list[str]) -> list[str]:
    """Return these paths as absolute ones, without those that only the shell could work out."""
    resolved = [argv.resolve(command.folder, path) for path in paths[:_MOST_PATHS]]
    return [path for path in resolved if "$" not in path and len(path) < 1000]


def _outcome_of_failure(acts: list[Act], output: str) -> Outcome:
    if acts == ["search"] and not output.strip():  # grep's way of saying "no match"
        return "ok"
    if says_not_found(output) and "check" not in acts:
        return "not_found"
    return "failed"


def _files_shown(step: CallStep, output: str) -> list[str]:
    """Return the step's reads without the files that were not there."""
    if "2>/dev/null" in step["summary"] and len(output.strip()) < 20:  # a silenced read that gave next to nothing
        return []
    if "No such file" not in output:
        return step["reads"]
    complaints = " ".join(line for line in output.split("\n") if "No such file" in line)
    return [path for path in step["reads"] if path.rpartition("/")[2] not in complaints]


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


def _added_by(command: Command, source: Command) -> dict[str, list[str]]:
    """`source` is the command that has the text: the same one, or the one that is piped into it."""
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
        words = argv.behind_runner(command.words)
        if words[:3] in _REQUEST_COMMANDS:
            found.append({"kind": "pr", "text": _request_text(words, commands[: at + 1])})
        elif words[:1] == ["git"]:
            found.append({"kind": "commit", "text": _commit_text(argv.split_git(words)[1], commands[: at + 1])})
    return [message for message in found if message["text"] and not message["text"].startswith("$")]


def _settle_messages(step: CallStep, output: str, *, succeeded: bool) -> None:
    """Keep only the messages of what was really made, and note the URL of a new pull request."""
    lines = [line.strip() for line in output.splitlines()]
    urls = [] if "already exists" in output else list(filter(_is_request_url, lines))
    if urls and _opens_a_request(step):
        step["pull_request"] = urls[-1]
    went_well = succeeded and not _was_refused(step, lines)
    made = {"commit": bool(step["commit"]) or went_well, "pr": bool(urls) or went_well}
    step["messages"] = [message for message in step["messages"] if made[message["kind"]]]


def _is_request_url(line: str) -> bool:
    page, _, number = line.rpartition("/")
    is_url = line.startswith(("https://", "http://")) and "@" not in line and " " not in line
    return is_url and page.endswith(("/pull", "/merge_requests")) and number.isdigit()


def _was_refused(step: CallStep, lines: list[str]) -> bool:
    # A `git status` after a quiet commit says "nothing to commit" too.
    refusals = _REFUSALS if step["acts"][-1:] == ["status"] else _REFUSALS + _NOTHING_STAGED
    return any(line.startswith(refusals) or line.endswith("...Failed") for line in lines)


def _opens_a_request(step: CallStep) -> bool:
    return any(words[1:3] in (["pr", "create"], ["mr", "create"]) for words in step["runs"])


def _commit_text(git_words: list[str], commands: list[Command]) -> str:
    if git_words[:1] != ["commit"] or "--dry-run" in git_words:
        return ""
    options = commit_options(git_words[1:])
    paragraphs = [value for name, value in options if name in ("-m", "--message")]
    paragraphs += [_contents(value, commands) for name, value in options if name in ("-F", "--file")]
    return "\n\n".join(paragraph.strip() for paragraph in paragraphs).strip()


def _request_text(words: list[str], commands: list[Command]) -> str:
    """Return the title and the body. If only the body is changed, the first line is empty."""
    title = _value(words, "--title", "-t")
    body = _value(words, "--body", "-b") if words[0] == "gh" else _value(words, "--description", "-d")
    body = body or _contents(_value(words, "--body-file", "-F"), commands)
    return f"{title.strip()}\n\n{body.strip()}".rstrip()


def _value(words: list[str], long: str, short: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in (long, short):
            return following
        if word.startswith(f"{long}="):
            return word.partition("=")[2]
    return ""


def _contents(path: str, commands: list[Command]) -> str:
    """Return what the last command reads from this file, as far as the line itself shows it."""
    *earlier, reader = commands
    if path not in ("-", "/dev/stdin"):
        return next((_written(command) for command in reversed(earlier) if path in command.writes), "")
    if earlier and earlier[-1].piped:
        return _written(earlier[-1])
    return reader.stdin


def _written(command: Command) -> str:
    if command.program in ("echo", "printf"):
        return command.words[-1].replace("\\n", "\n")
    return command.stdin
