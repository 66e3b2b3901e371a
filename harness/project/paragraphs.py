"""Learned paragraphs in a skill or a reviewer agent. They are marked, so `init` keeps them and unlearn finds them."""

import re

from harness.base.errors import HarnessError

_MARKED = re.compile(r"\r?\n<!-- harness-learned (P-\d+) -->\r?\n.*?<!-- /harness-learned -->\r?\n", re.S)


def marked(path: str, pattern_id: str, paragraph: str) -> str:
    """Return the paragraph between its marks, escaped for the file at `path`."""
    paragraph = paragraph.replace("<!--", "<!-")
    if path.endswith(".toml"):
        paragraph = paragraph.replace("\\", "\\\\").replace('"', '\\"')
    return f"\n<!-- harness-learned {pattern_id} -->\n{paragraph}\n<!-- /harness-learned -->\n"


def add(path: str, text: str, block: str) -> str:
    """Return the text with a marked block at the end of its instructions, in the text's own line ends."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    block = block.replace("\r\n", "\n").replace("\n", line_end)
    if not path.endswith(".toml"):
        return text + block
    instructions = re.search(r'instructions\s*=\s*""".*?(?=""")', text, re.S)
    if not instructions:
        raise HarnessError(f'{path} has no instructions in a """ string to add to. Write them as one.')
    return text[: instructions.end()] + block + text[instructions.end() :]


def split(text: str) -> tuple[str, dict[str, str]]:
    """Return the text without its learned paragraphs, and those by pattern id."""
    learned = {match[1]: match[0] for match in _MARKED.finditer(text)}
    return _MARKED.sub("", text), learned
