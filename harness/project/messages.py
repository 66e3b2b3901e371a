"""What hooks and commands say to a model or at the end of a turn. The wording is in `templates/messages/`."""

from harness.base import files
from harness.project.paths import PACKAGE


def say(name: str, /, **values: object) -> str:
    """`name` is `file.section`. A value that is missing is an error."""
    file, _, section = name.partition(".")
    text = files.read_text(f"{PACKAGE}/templates/messages/{file}.txt")
    return f"\n{text}".split(f"\n== {section}\n")[1].partition("\n== ")[0].strip("\n").format(**values)
