"""Filling the templates that are written into a project. Too slow for hooks, which use `say`."""

import json
import re
import shlex

import jinja2
import tomli_w

from harness.base import HarnessError, one_line, with_lf, with_line_ends_of
from harness.project import PACKAGE

_MARKED = re.compile(r"\r?\n<!-- harness-learned (P-\d+) -->\r?\n.*?<!-- /harness-learned -->\r?\n", re.S)


def toml_value(value: object) -> str:
    """Return the value as TOML on one line."""
    if isinstance(value, dict):
        pairs = [f"{toml_value(key)} = {toml_value(item)}" for key, item in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def _defined(value: object) -> object:
    str(value)  # raises for an unfilled slot
    return value


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PACKAGE),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    json=lambda value: json.dumps(_defined(value), ensure_ascii=False),
    toml=lambda value: toml_value(_defined(value)),
    shell=lambda value: shlex.quote(str(value)),
    line=lambda value: one_line(str(value)),
)


def render(template: str, /, **values: object) -> str:
    """Return the filled template, whose name starts with `templates/` or `cli_configs/`."""
    try:
        return _ENVIRONMENT.get_template(template).render(values)
    except jinja2.UndefinedError as error:
        raise HarnessError(f"{template} has an unfilled slot: {error}.") from None


# Learned paragraphs in a skill or a reviewer agent. They are marked, so `init` keeps them and unlearn finds them.


def marked_paragraph(path: str, pattern_id: str, paragraph: str) -> str:
    """Return the paragraph between its marks, escaped for the file at `path`."""
    paragraph = paragraph.replace("<!--", "<!-")
    if path.endswith(".toml"):
        paragraph = paragraph.replace("\\", "\\\\").replace('"', '\\"')
    return f"\n<!-- harness-learned {pattern_id} -->\n{paragraph}\n<!-- /harness-learned -->\n"


def add_paragraph(path: str, text: str, block: str) -> str:
    """Return the text with a marked block at the end of its instructions, in the text's own line ends."""
    block = with_line_ends_of(text, with_lf(block))
    if not path.endswith(".toml"):
        return text + block
    instructions = re.search(r'instructions\s*=\s*""".*?(?=""")', text, re.S)
    if not instructions:
        raise HarnessError(f'{path} has no instructions in a """ string to add to. Write them as one.')
    return text[: instructions.end()] + block + text[instructions.end() :]


def split_paragraphs(text: str) -> tuple[str, dict[str, str]]:
    """Return the text without its learned paragraphs, and those by pattern id."""
    learned = {match[1]: match[0] for match in _MARKED.finditer(text)}
    return _MARKED.sub("", text), learned
