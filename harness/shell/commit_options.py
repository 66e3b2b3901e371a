"""The options of a `git commit`, read as git reads them, so that `-m "-n"` is a message."""

from collections.abc import Iterator

_SHORT_WITH_VALUE = "mFCct"
_SHORT_WITH_ATTACHED_VALUE = "uS"
_LONG_WITH_VALUE = (
    "--message --file --author --date --reuse-message --reedit-message --fixup --squash --template --cleanup "
    "--trailer --pathspec-from-file"
)


def commit_options(arguments: list[str]) -> list[tuple[str, str]]:
    """Return each option after the word `commit`, with its value."""
    options = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            break
        if word.startswith("--"):
            options.append(_long_option(word, rest))
        elif word.startswith("-"):
            options += _short_options(word, rest)
    return options


def _long_option(word: str, rest: Iterator[str]) -> tuple[str, str]:
    """Return the option, and take its value from `rest` if it stands there."""
    name, equals, value = word.partition("=")
    if not equals and name in _LONG_WITH_VALUE.split():
        value = next(rest, "")
    return name, value


def _short_options(word: str, rest: Iterator[str]) -> list[tuple[str, str]]:
    """Return the options in a word such as `-am`, and take the last one's value from `rest` if it stands there."""
    options: list[tuple[str, str]] = []
    for after, letter in enumerate(word[1:], 2):
        if letter in _SHORT_WITH_VALUE:
            return [*options, (f"-{letter}", word[after:] or next(rest, ""))]
        if letter in _SHORT_WITH_ATTACHED_VALUE:
            return [*options, (f"-{letter}", word[after:])]
        options.append((f"-{letter}", ""))
    return options
