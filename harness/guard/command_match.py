"""Whether a command is one that a rule names."""

from itertools import pairwise

from harness.base.redact import MASK
from harness.shell import Command, Parser, argv
from harness.shell.line import commands_of

_SWITCHES = ("-s", "--silent", "-q", "--quiet", "-v", "--verbose", "-y", "--yes", "-g", "--no-pager")
_SPELLINGS = {
    "npm": {"i": "install", "add": "install", "-g": "--global"},
    "pnpm": {"i": "install"},
    "git": {"-f": "--force"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
}
# To these, `-race` is one option and not four.
WHOLE_WORD_OPTIONS = frozenset(
    ("go", "find", "java", "javac", "gcc", "g++", "clang", "terraform", "tofu", "ffmpeg", "openssl", "xcodebuild")
)
_LONGEST_USUAL_BUNDLE = 3


def named_by(texts: list[str], commands: list[Command]) -> list[str]:
    """Return those of the rules' texts that name one of the commands."""
    spelt = [words for command in commands for words in (*spellings(command.words), *command.wrapped) if words]
    # Splitting 50 rules on every call would show in the benchmark.
    programs = {program_of(words) for words in spelt}
    likely = {text: words_of(text) for text in texts if any(program in text for program in programs)}
    return [text for text, wanted in likely.items() if wanted and any(covers(wanted, words) for words in spelt)]


def spellings(words: list[str]) -> list[list[str]]:
    """Return the command, and those that it may pass on: `python -m pip install` is also `pip install`."""
    found = [words]
    for inner in argv.passed_on(words):
        found.append(inner)
        if inner[:2] == ["sh", "-c"] and len(inner) > 2:  # as in `ssh host 'npm install'`
            commands = [command.words for command in commands_of(inner[2], "") if command.words]
            found += [each for own in commands for each in (own, *argv.passed_on(own))]
    return found


def bare(text: str) -> str:
    """Return a rule's text without a prompt before it, or a mark for any arguments after it."""
    for prompt in ("$ ", "% ", "> "):
        text = text.removeprefix(prompt)
    for anything in (" *", " ...", " …"):
        text = text.removesuffix(anything)
    return text.strip()


def words_of(text: str) -> list[str]:
    """Return the words of a rule's command. What was masked in it stands for anything."""
    commands = Parser(bare(text).replace(MASK, "*")).commands
    words = commands[0].words if commands else []
    if words and (len(words) == 1 or words[-1].startswith("-")):  # only an operand can go on after a colon
        words[-1] = words[-1].removesuffix(":*")
    return words


def fixed_words(text: str) -> list[str]:
    """Return the words of a rule's command that stand in every command that it covers."""
    words = words_of(text)
    if not words:
        return []
    program = program_of(words)
    respelt = _SPELLINGS.get(program, {}).values()
    return [program, *(word for word in argv.operands(words) if word not in respelt and "*" not in word)]


def covers(wanted: list[str], words: list[str]) -> bool:
    """Return whether `words` has the wanted program, its operands first and in order, and its flags anywhere."""
    program = program_of(words)
    if program != program_of(wanted) or ("--help" in words and "--help" not in wanted):
        return False
    options = argv.options(words)
    has_options = all(_has_option(program, option, options) for option in argv.options(wanted))
    return has_options and _has_leading_operands(program, words, argv.operands(wanted))


def _has_option(program: str, wanted: str, options: list[str]) -> bool:
    if "*" in wanted:
        return any(_fits(wanted, option) for option in (*options, *_usual_flags(program, options)))
    if program in WHOLE_WORD_OPTIONS:
        names = [option.lstrip("-") for option in options]
        return any(wanted.lstrip("-") in (name, name.partition("=")[0]) for name in names)
    if argv.is_short_options(wanted) and len(wanted[1:]) > _LONGEST_USUAL_BUNDLE:
        # It may be a word, whose letters must not be gathered from other words.
        options = [option for option in options if set(option) <= set(wanted) or set(wanted) <= set(option)]
    return _usual_flags(program, [wanted]) <= _usual_flags(program, options)


def _usual_flags(program: str, options: list[str]) -> set[str]:
    return {usual(program, flag) for flag in argv.flags([program, *options])}


def _has_leading_operands(program: str, words: list[str], operands: list[str]) -> bool:
    remaining = [usual(program, operand) for operand in operands]
    skips_operands = False
    for previous, word in pairwise(words):
        if not remaining:
            break
        may_be_a_value = previous.startswith("-") and "=" not in previous and previous not in _SWITCHES
        if _is_operand(remaining[0], word) or _is_operand(remaining[0], usual(program, word)):
            skips_operands = remaining.pop(0) == "*"
        elif not word.startswith("-") and not may_be_a_value and not skips_operands:
            break  # another operand
    return not remaining


def _is_operand(wanted: str, word: str) -> bool:
    return word == wanted.removesuffix(":*") or ("*" in wanted and not word.startswith("-") and _fits(wanted, word))


def _fits(pattern: str, word: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(word, pattern)


def usual(program: str, word: str) -> str:
    """Return the usual spelling of a subcommand or flag, such as `install` for npm's `i`."""
    return _SPELLINGS.get(program, {}).get(word, word)


def program_of(words: list[str]) -> str:
    """Return the program's name without its folder and its version, as in `npm@10` or `pip3`."""
    name = argv.program_name(words[0]).partition("@")[0]
    return name.rstrip("0123456789.") if name.startswith(("pip", "python")) else name
