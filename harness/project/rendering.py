"""Filling the templates that are written into a project. Too slow for hooks, which use `messages`."""

import json
import shlex

import jinja2
import tomli_w

from harness.base.errors import HarnessError
from harness.base.text import one_line
from harness.project.paths import PACKAGE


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
