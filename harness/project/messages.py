"""What hooks and commands say to a model or at the end of a turn. The wording is in `templates/messages/`."""

from harness.base import files
from harness.project.paths import PACKAGE


def say(name: str, /, **values: object) -> str:
    """Return the message `file.section`, filled in. A value that is missing is an error."""
    file, _, section = name.partition(".")
    text = "\n" + files.read_text(f"{PACKAGE}/templates/messages/{file}.txt")
    from_section_on = text.split(f"\n== {section}\n")[1]
    wording = from_section_on.partition("\n== ")[0].strip("\n")
    return wording.format(**values)
