"""The tools behind the official SDK's server. This is the only module that needs the extra `mcp`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from mcp import MCPError, stdio_server, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from harness.base import release
from harness.base.redact import redacted_line
from harness.mcp_server.tools import Definition, Toolbox
from harness.project.messages import say


def serve(folder: str) -> None:
    """Answer on standard input and output until the client leaves."""
    asyncio.run(_serve(create(Toolbox(folder))))


def create(toolbox: Toolbox) -> Server:
    worker = ThreadPoolExecutor(max_workers=1)  # calls run one after another, and a ping is answered meanwhile

    async def list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(name, each) for name, each in toolbox.definitions.items()])

    async def call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in toolbox.definitions:
            message = f"There is no tool {redacted_line(params.name, 80)}. There are {', '.join(toolbox.definitions)}."
            raise MCPError(types.INVALID_PARAMS, message)
        answer = await asyncio.wrap_future(
            worker.submit(toolbox.call, params.name, params.arguments or {}, context.meta)
        )
        return types.CallToolResult(content=[types.TextContent(text=answer.text)], is_error=answer.is_error)

    return Server(
        "harness",
        version=release.VERSION,
        instructions=say("mcp.instructions"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _serve(server: Server) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _tool(name: str, definition: Definition) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=definition.only_reads, destructive_hint=False, open_world_hint=False)
    return types.Tool(name=name, description=definition.description, input_schema=definition.schema, annotations=hints)
