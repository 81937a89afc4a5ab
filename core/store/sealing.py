"""Secrets that must be stored are sealed. Those that arrive in a message are not stored at all."""

import contextlib
import re
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from core.errors import Refusal
from core.settings import Settings
from core.store.database import lock
from core.store.secret_key import KEY_LOCK, KeyRecord, key_for, key_record, matching

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

Reseal = Callable[[bytes, str], bytes]
"""From something sealed and its purpose, the same under a new secret key."""

WITHHELD = "(a message that held a key)"

_NONCE_BYTES = 12
_LOOKS_LIKE_A_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk-|gsk_|xai-|xox[abp]-|xapp-|bedrock-api-key-)[\w-]{0,120}?[A-Za-z0-9]{20}"
    r"|sk-(?:ant|proj|svcacct)-[\w-]{30}|sayso_[\w-]{40}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/]{40}"
    r"|(?:hf|gh[opsu])_[A-Za-z0-9]{30}|(?:github_pat_|nvapi-)[\w-]{40}|BEGIN [A-Z ]{0,12}PRIVATE KEY-----"
    r"|(?i:api[ _-]?key|model key|my key|bearer)\b(?s:.){0,40}?(?<![A-Za-z0-9])[A-Za-z0-9]{32})"
    r"|://[^\s:/@]{0,200}:(?!\$\{\w+\}@)(?!\d+[/?#])\S{1,200}@|[?&;](?i:password|pwd)=(?!\$\{)[^\s&;]"
)


def unless_key(text: str) -> str:
    return WITHHELD if _LOOKS_LIKE_A_KEY.search(text) else text


class Seal:
    """A secret opens only for the purpose that it was sealed for, so it cannot be moved to another row or address."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._held_before: set[bytes] = set()
        """A row that was read just before a rotation is opened just after it."""

    def close(self, secret: str, purpose: str, secret_key: bytes | None = None) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + _cipher(secret_key or self._held()[0]).encrypt(nonce, secret.encode(), purpose.encode())

    def close_to_store(self, tx: Connection, secret: str, purpose: str) -> bytes:
        """Under the key in force, which no rotation can change until this transaction has ended."""
        lock(tx, KEY_LOCK)
        return self.close(secret, purpose, self.key_in_force(tx))

    def open(self, sealed: bytes, purpose: str) -> str:
        from cryptography.exceptions import InvalidTag

        for key in dict.fromkeys((*self._held(), *self._held_before)):
            with contextlib.suppress(InvalidTag):
                return _cipher(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], purpose.encode()).decode()
        raise Refusal("A saved key cannot be opened, as Sayso's secret key has changed. Save it again.")

    def key_in_force(self, tx: Connection) -> bytes:
        return self.key_of(key_record(tx))

    def key_of(self, record: KeyRecord | None) -> bytes:
        held = self._held()
        if key := matching((*held, *self._held_before), record.check) if record else held[0]:
            return key
        given = "SAYSO_SECRET_KEY" if self._settings.sayso_secret_key else "The secret key in the home"
        raise Refusal(
            f"{given} is not the key that this Sayso uses. Set SAYSO_SECRET_KEY to that key, "
            "or run `sayso rotate-key --lost` if it is gone for good."
        )

    def _held(self) -> list[bytes]:
        held = self._settings.secret_keys()
        self._held_before = self._held_before.union(held)
        return held


def _cipher(secret_key: bytes) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(key_for(secret_key, "model keys"))
