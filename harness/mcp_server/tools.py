"""The table of tools, and the boundary where a call's arguments are checked and its errors become text."""

import tomllib
from collections.abc import Callable
from typing import NamedTuple

import jsonschema

from harness.base import files
from harness.base.errors import HarnessError, UsageError
from harness.base.redact import redact, redacted_line
from harness.base.shapes import Json
from harness.base.text import both_ends, printable
from harness.mcp_server import callers, reading, writing
from harness.project import health
from harness.project.paths import PACKAGE

_HANDLERS: dict[str, Callable[..., str]] = {
    "resume": reading.resume,
    "recall": reading.recall,
    "search": reading.search,
    "remember": writing.remember,
    "handoff": writing.handoff,
    "session_log": writing.session_log,
}


class Definition(NamedTuple):
    description: str
    only_reads: bool
    schema: Json


class Answer(NamedTuple):
    text: str
    is_error: bool = False


class Toolbox:
    """The tools of one running server, for the project that holds `folder`."""

    def __init__(self, folder: str) -> None:
        self.definitions = _definitions()
        self._folder = folder
        self._stand_in = callers.StandIn()

    def call(self, name: str, arguments: Json, meta: object) -> Answer:
        try:
            text = self._run(name, self._checked(name, arguments), meta)
        except (HarnessError, OSError) as error:
            return Answer(printable(redact(str(error))), is_error=True)
        except Exception as error:
            cause = redacted_line(f"{type(error).__name__}: {error}", 300)
            return Answer(f"{cause}\nAsk the user to run `harness doctor`.", is_error=True)
        self._stand_in.note_served()
        return Answer(printable(text))

    def _run(self, name: str, arguments: Json, meta: object) -> str:
        caller = callers.find(self._folder, meta, self._stand_in)
        try:
            return _HANDLERS[name](caller, **arguments)
        except Exception as error:
            if not isinstance(error, HarnessError):
                health.report(caller.project, f"mcp {name}", error)
            raise
        finally:
            caller.project.keep_copies()

    def _checked(self, name: str, given: Json) -> Json:
        """Return the arguments as the tool takes them. Models send null for what they leave out, and any case."""
        schema = self.definitions[name].schema
        arguments = {key: value for key, value in given.items() if value is not None}
        for key, value in arguments.items():
            if key not in schema["properties"]:
                known = ", ".join(schema["properties"]) or "nothing"
                raise UsageError(f"{name} has no argument `{redacted_line(key, 80)}`. It takes {known}.")
            if "enum" in schema["properties"][key] and isinstance(value, str):
                arguments[key] = value.strip().lower()
        if mistake := jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(schema).iter_errors(arguments)):
            where = f"`{mistake.path[0]}`" if mistake.path else name
            raise UsageError(f"{where}: {both_ends(redact(mistake.message), 300)}.")
        return arguments


def _definitions() -> dict[str, Definition]:
    tables = tomllib.loads(files.read_text(f"{PACKAGE}/templates/prompts/tools.toml"))
    return {
        name: Definition(table["description"], table["only_reads"], _schema(table)) for name, table in tables.items()
    }


def _schema(table: Json) -> Json:
    return {
        "type": "object",
        "properties": table.get("arguments", {}),
        "required": table.get("required", []),
        "additionalProperties": False,
    }
