"""The options of a `git commit`, read as git reads them, so that `-m "-n"` is a message."""

_SHORT_WITH_VALUE = "mFCct"
_SHORT_WITH_ATTACHED_VALUE = "uS"
_LONG_WITH_VALUE = (
    "--message --file --author --date --reuse-message --reedit-message --fixup --squash --template --cleanup "
    "--trailer --pathspec-from-file"
)


def commit_options(arguments: list[str]) -> list[tuple[str, str]]:
    """Each option after the word `commit`, with its value."""
    options = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            break
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(rest, "") if not equals and name in _LONG_WITH_VALUE.split() else value))
        elif word.startswith("-"):
            for at, letter in enumerate(word[1:], 2):
                if letter in _SHORT_WITH_VALUE + _SHORT_WITH_ATTACHED_VALUE:
                    options.append((f"-{letter}", word[at:] or (next(rest, "") if letter in _SHORT_WITH_VALUE else "")))
                    break
                options.append((f"-{letter}", ""))
    return options
