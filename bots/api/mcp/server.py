"""The MCP server. It keeps no session, so any replica can answer any request."""

import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version
from importlib.resources import files

from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INVALID_PARAMS, CallToolRequestParams, CallToolResult, ListToolsResult, TextContent

from bots.api.asgi import App
from bots.api.failures import describe
from bots.api.mcp.tools import Tools
from bots.api.service import Service
from core.actions.action import Call


@contextlib.asynccontextmanager
async def running(service: Service) -> AsyncIterator[App]:
    tools = Tools(service)

    async def list_tools(context: ServerRequestContext, _page: object) -> ListToolsResult:
        return ListToolsResult(tools=tools.open_to(_caller(context)))

    async def call_tool(context: ServerRequestContext, asked: CallToolRequestParams) -> CallToolResult:
        if asked.name not in tools.schemas:
            raise MCPError(INVALID_PARAMS, f"There is no such tool. The tools are: {', '.join(tools.schemas)}.")
        arguments = {name: value for name, value in (asked.arguments or {}).items() if value is not None}
        try:
            return await tools.run(_caller(context), asked.name, arguments, context.session.report_progress)
        except Exception as error:
            return CallToolResult(content=[TextContent(text=describe(error)[1].error.message)], is_error=True)

    server = Server(
        "sayso",
        title="Sayso",
        version=version("sayso"),
        instructions=files("bots.api.mcp").joinpath("instructions.md").read_text(encoding="utf-8"),
        get_tool_input_schema=tools.schemas.get,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    transport = StreamableHTTPSessionManager(server, stateless=True)
    async with transport.run():
        yield transport.handle_request


def _caller(context: ServerRequestContext) -> Call:
    assert context.request
    call: Call = context.request.scope["call"]
    return call
