"""What an OAuth client may register and ask for, as pure rules."""

from collections.abc import Collection

from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from bots.api.mcp.addresses import LOOPBACK
from core.linking.oauth_tokens import OAuthRights
from core.rendering.formats import one_line

SCOPES: dict[OAuthRights, list[str]] = {"read": ["read"], "write": ["read", "write"]}

_NO_APP = {"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"}
_LONGEST_NAME = 60


class RegisteredClient(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Clients add scopes of their own, such as offline_access. Those give nothing, and are no reason to refuse."""
        return (requested_scope or self.scope or "").split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A program on the person's computer listens on whichever port is free (RFC 8252)."""
        if redirect_uri and redirect_uri.host in LOOPBACK:
            known = map(_but_for_port, self.redirect_uris or ())
            if _but_for_port(redirect_uri) in known:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def rights_for(scopes: Collection[str]) -> OAuthRights:
    return "read" if "read" in scopes and "write" not in scopes else "write"


def may_receive_codes(uri: AnyUrl) -> bool:
    if uri.username or uri.password or uri.fragment is not None:
        return False
    return uri.host in LOOPBACK if uri.scheme == "http" else uri.scheme not in _NO_APP


def destination(uri: AnyUrl) -> str:
    """Where the code goes, for the person to judge. A look-alike host shows as punycode."""
    if uri.scheme not in ("http", "https"):
        return f"the app that opens {uri.scheme}://{uri.host or ''}"
    return f"{uri.host} (your own computer)" if uri.host in LOOPBACK else str(uri.host)


def shown_name(name: str | None) -> str:
    """One short line, so that it cannot pass for more of the card."""
    return one_line(name or "", _LONGEST_NAME) or "An unnamed MCP client"


def _but_for_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment
