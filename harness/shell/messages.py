"""The messages of the commits and pull requests that a shell line makes."""

from harness.base.shapes import CallStep, Message
from harness.shell import argv
from harness.shell.commit_options import commit_options
from harness.shell.syntax import Command

_REQUEST_COMMANDS = (["gh", "pr", "create"], ["gh", "pr", "edit"], ["glab", "mr", "create"], ["glab", "mr", "update"])
_REFUSALS = ("fatal:", "error:", "husky - ", "GraphQL:", "pull request create failed", "Aborting commit")
_NOTHING_STAGED = ("nothing to commit", "nothing added to commit", "no changes added to commit")


def messages_of(commands: list[Command]) -> list[Message]:
    """Return the messages that these commands would give."""
    found: list[Message] = []
    for at, command in enumerate(commands):
        words = argv.behind_runner(command.words)
        if words[:3] in _REQUEST_COMMANDS:
            found.append({"kind": "pr", "text": _request_text(words, commands[: at + 1])})
        elif words[:1] == ["git"]:
            found.append({"kind": "commit", "text": _commit_text(argv.split_git(words)[1], commands[: at + 1])})
    return [message for message in found if message["text"] and not message["text"].startswith("$")]


def settle_messages(step: CallStep, output: str, *, succeeded: bool) -> None:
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
