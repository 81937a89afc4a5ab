"""Where MCP and its sign-in are served."""

from urllib.parse import urlsplit

MCP = "/mcp"
CONSENT = "/authorize/consent"
RESOURCE_METADATA = f"/.well-known/oauth-protected-resource{MCP}"

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def offers_oauth(base: str) -> bool:
    """Codes and tokens may cross a network only under TLS."""
    address = urlsplit(base)
    return address.scheme == "https" or address.netloc.removesuffix(f":{address.port}") in LOOPBACK
