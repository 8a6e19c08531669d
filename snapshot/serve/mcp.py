"""The two tools over the Model Context Protocol."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from snapshot.serve import asof
from snapshot.serve.calls import Reply, Tool

Context = ServerRequestContext[Any]

_ANNOTATIONS = types.ToolAnnotations(
    read_only_hint=True, idempotent_hint=True, destructive_hint=False, open_world_hint=False
)


def mcp_server(answer: Callable[[Context, Tool, object], Awaitable[Reply]]) -> Server[Any]:
    """A server on which every outcome of a call is a result, never a protocol error."""
    tools = [
        types.Tool(
            name=name, description=description, input_schema=schema, annotations=_ANNOTATIONS
        )
        for name, description, schema in asof.definitions()
    ]

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = asof.TOOLS.get(params.name)
        reply = await answer(context, tool, params.arguments or {}) if tool else asof.UNKNOWN_TOOL
        content = types.TextContent(type="text", text=reply.text)
        return types.CallToolResult(content=[content], is_error=reply.is_error)

    return Server(
        "snapshot",
        version=version("snapshot-audit"),
        instructions="Find pages with asof_search and read them with asof_read.",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
