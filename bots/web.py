"""Serves an aiohttp application on a port."""

import contextlib
import os
from collections.abc import AsyncIterator

from aiohttp import web

from core.errors import Refusal


@contextlib.asynccontextmanager
async def listening(site: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Yields the address, whose port is the system's choice if `port` is 0."""
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=1, handler_cancellation=False)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise Refusal(f"Sayso cannot listen on {host}:{port}: {cause}. Check SAYSO_HOST and SAYSO_PORT.") from None
        yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
