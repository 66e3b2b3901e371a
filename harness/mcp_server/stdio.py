"""The server: it checks a call's arguments and turns its errors into text. Only this module needs the extra `mcp`."""

import asyncio
import threading
import tomllib

import jsonschema
from mcp import MCPError, stdio_server, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from harness import api
from harness.base import HarnessError, Json, UsageError, both_ends, files, printable
from harness.base.redact import redact, redacted_line
from harness.base.release import VERSION
from harness.mcp_server import callers, tools
from harness.project import PACKAGE, health, say


class Toolbox:
    """The tools of one running server, for the project that holds `folder`."""

    def __init__(self, folder: str) -> None:
        tables = tomllib.loads(files.read_text(f"{PACKAGE}/templates/prompts/tools.toml"))
        self.definitions = {name: _definition(name, table) for name, table in tables.items()}
        self._folder = folder
        self._stand_in = callers.StandIn()

    async def call(self, name: str, arguments: Json, meta: object) -> types.CallToolResult:
        try:
            text = self._run(name, self._checked(name, arguments), meta)
        except (HarnessError, OSError) as error:
            return _result(printable(redact(str(error))), is_error=True)
        except Exception as error:
            cause = redacted_line(f"{type(error).__name__}: {error}", 300)
            return _result(f"{cause}\nAsk the user to run `harness doctor`.", is_error=True)
        self._stand_in.note_served()
        return _result(printable(text))

    def _run(self, name: str, arguments: Json, meta: object) -> str:
        caller = callers.find(self._folder, meta, self._stand_in)
        try:
            return str(getattr(tools, name)(caller, **arguments))
        except api.RecallError as error:
            raise tools.explained(caller, error) from None
        except Exception as error:
            if not isinstance(error, HarnessError):
                health.report(caller.project, f"mcp {name}", error)
            raise
        finally:
            caller.project.back_up()

    def _checked(self, name: str, given: Json) -> Json:
        """Return the arguments as the tool takes them. Models send null for what they leave out, and any case."""
        schema = self.definitions[name].input_schema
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


def _definition(name: str, table: Json) -> types.Tool:
    schema = {
        "type": "object",
        "properties": table.get("arguments", {}),
        "required": table.get("required", []),
        "additionalProperties": False,
    }
    hints = types.ToolAnnotations(read_only_hint=table["only_reads"], destructive_hint=False, open_world_hint=False)
    return types.Tool(name=name, description=table["description"], input_schema=schema, annotations=hints)


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


def serve(folder: str) -> None:
    """Answer on standard input and output until the client leaves.

    The tools run in the main thread, where alone a `Deadline` holds. Another one talks, and answers a ping meanwhile.
    """
    worker = asyncio.new_event_loop()
    server = create(Toolbox(folder), worker)

    async def converse() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    def talk() -> None:
        try:
            asyncio.run(converse())
        finally:
            worker.call_soon_threadsafe(worker.stop)

    threading.Thread(target=talk, daemon=True).start()
    worker.run_forever()


def create(toolbox: Toolbox, worker: asyncio.AbstractEventLoop) -> Server:
    """Return a server whose calls run on `worker`, one after another."""

    async def list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(toolbox.definitions.values()))

    async def call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in toolbox.definitions:
            message = f"There is no tool {redacted_line(params.name, 80)}. There are {', '.join(toolbox.definitions)}."
            raise MCPError(types.INVALID_PARAMS, message)
        call = toolbox.call(params.name, params.arguments or {}, context.meta)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, worker))

    about = say("mcp.instructions")
    return Server("harness", version=VERSION, instructions=about, on_list_tools=list_tools, on_call_tool=call_tool)
