"""MCP on stdin and stdout."""

import signal
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from snapshot.serve.calls import Reply, Tool
from snapshot.serve.mcp import Context, mcp_server
from snapshot.serve.session import Session

_LAST_REPLY_SECONDS = 10


def serve_stdio(session: Session) -> None:
    """Answer one client until it closes stdin."""

    async def answer(_context: Context, tool: Tool, arguments: object) -> Reply:
        return await anyio.to_thread.run_sync(session.call, tool, arguments, "mcp")

    # KeyboardInterrupt would wait for the thread that reads stdin. The log is on disk already.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(_run_to_last_reply, mcp_server(answer))


async def _run_to_last_reply(server: Server[Any]) -> None:
    """The SDK drops calls in progress when stdin ends, so that piped requests get no reply."""
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[object] = set()

    async def pass_requests() -> None:
        async with to_server:
            async for item in stdin:
                match item:
                    case SessionMessage(message=types.JSONRPCRequest(id=request_id)):
                        unanswered.add(request_id)
                await to_server.send(item)
            with anyio.move_on_after(_LAST_REPLY_SECONDS):
                while unanswered:
                    await anyio.sleep(0.01)

    async def pass_replies() -> None:
        async with stdout, from_server:
            async for item in from_server:
                await stdout.send(item)
                unanswered.discard(getattr(item.message, "id", None))

    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks:
        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_replies)
        async with replies:
            await server.run(requests, replies, server.create_initialization_options())
