"""Keeps other web sites out. The playground has no sign-in, and a question can spend the operator's model key."""

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def guard(site: web.Application) -> None:
    site.middlewares.append(_refuse_foreigners)
    site.on_response_prepare.append(_add_headers)


@web.middleware
async def _refuse_foreigners(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Any site can point its own name at this machine, hence the Host. Its port is free, as a tunnel changes it.
    host = request.headers.get(hdrs.HOST, "")
    own_origin = f"http://{host}"
    if (
        host.rsplit(":", 1)[0] not in (LOOPBACK, "localhost")
        or request.headers.get(hdrs.ORIGIN, own_origin) != own_origin
    ):
        raise web.HTTPForbidden(text=f"The playground answers only its own page, at {LOOPBACK} or localhost.")
    return await handler(request)


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
