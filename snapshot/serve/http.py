"""One HTTP server for MCP at /mcp and for Exa's /search and /contents."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from snapshot.limits import MIB
from snapshot.serve import exa
from snapshot.serve.access import Door, Refused
from snapshot.serve.calls import Reply, Tool
from snapshot.serve.keys import Grant
from snapshot.serve.mcp import Context, mcp_server
from snapshot.serve.service import Service

MAX_BODY_BYTES = MIB // 4

_GRANT = "snapshot.grant"


def http_app(service: Service, door: Door) -> Starlette:
    async def answer(request: Request, tool: Tool, arguments: object, via: str) -> Reply:
        grant: Grant = request.scope[_GRANT]
        return await anyio.to_thread.run_sync(
            lambda: service.session(*grant).call(tool, arguments, via)
        )

    async def answer_mcp(context: Context, tool: Tool, arguments: object) -> Reply:
        assert isinstance(context.request, Request)
        return await answer(context.request, tool, arguments, "mcp")

    def exa_route(path: str, tool: Tool) -> Route:
        async def endpoint(request: Request) -> Response:
            reply = await answer(request, tool, await _body(request), "exa")
            return Response(reply.text, exa.http_status(reply), media_type="application/json")

        return Route(path, endpoint, methods=["POST"])

    # Stateless, so that no session id can stand in for a key.
    manager = StreamableHTTPSessionManager(
        mcp_server(answer_mcp),
        json_response=True,
        stateless=True,
        max_request_body_size=MAX_BODY_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with manager.run():
            yield

    return Starlette(
        routes=[
            Route("/mcp", StreamableHTTPASGIApp(manager)),
            exa_route("/search", exa.SEARCH),
            exa_route("/contents", exa.CONTENTS),
        ],
        middleware=[Middleware(_Gate, door)],
        exception_handlers={HTTPException: _no_such_route, Refused: _refusal},
        lifespan=lifespan,
    )


class _Gate:
    """Lets a request through to any route only with a grant."""

    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app = app
        self._door = door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                scope[_GRANT] = self._door.admit(request.headers)
            except Refused as refusal:
                return await _refusal(request, refusal)(scope, receive, send)
            # exa-js joins a base URL that ends in a slash to "/search" as it is.
            scope["path"] = "/" + scope["path"].strip("/")
        return await self._app(scope, receive, send)


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise Refused(413, "INVALID_REQUEST_BODY", f"Send at most {MAX_BODY_BYTES} bytes.")
    except ClientDisconnect:
        raise Refused(400, "INVALID_REQUEST_BODY", "The body was cut short.") from None
    return bytes(body)


def _refusal(_request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refused)
    body = exa.error_body(refusal.message, refusal.tag)
    return Response(body, refusal.status, media_type="application/json")


def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = "This server answers POST /search, /contents and /mcp only."
    return _refusal(request, Refused(error.status_code, "INVALID_REQUEST", message))


def http_server(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        date_header=False,  # it would tell the agent today's date
        server_header=False,
        access_log=False,
        log_config=None,
        proxy_headers=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=600,  # a model thinks for minutes between two calls
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def serve_http(service: Service, door: Door, listener: socket.socket) -> None:
    """Answer until a signal ends the process."""
    with suppress(KeyboardInterrupt):  # how a server is meant to be stopped
        http_server(http_app(service, door)).run([listener])
