"""Secrets that must be stored are sealed. Those that arrive in a message are not stored at all."""

import re
import secrets
from typing import TYPE_CHECKING

from core.errors import Refusal
from core.settings import Settings

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

WITHHELD = "(a message that held a key)"

_NONCE_BYTES = 12
_LOOKS_LIKE_A_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk-|gsk_|xai-|xox[abp]-|xapp-|bedrock-api-key-)[\w-]{0,120}?[A-Za-z0-9]{20}"
    r"|sk-(?:ant|proj|svcacct)-[\w-]{30}|sayso_[\w-]{40}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/]{40}"
    r"|(?i:api[ _-]?key|model key|my key|bearer)\b.{0,40}?(?<![A-Za-z0-9])[A-Za-z0-9]{32})"
    r"|://[^\s:/@]{0,200}:(?!\$\{\w+\}@)(?!\d+/)\S{1,200}@|[?&;](?i:password|pwd)=(?!\$\{)[^\s&;]"
)


def unless_key(text: str) -> str:
    return WITHHELD if _LOOKS_LIKE_A_KEY.search(text) else text


class Seal:
    """A secret opens only for the purpose that it was sealed for, so it cannot be moved to another row or address."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def close(self, secret: str, purpose: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher().encrypt(nonce, secret.encode(), purpose.encode())

    def open(self, sealed: bytes, purpose: str) -> str:
        from cryptography.exceptions import InvalidTag

        try:
            return self._cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], purpose.encode()).decode()
        except InvalidTag:
            raise Refusal("A saved key cannot be opened, as Sayso's secret key has changed. Save it again.") from None

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(self._settings.key_for("model keys"))
