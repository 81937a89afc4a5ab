"""URLs name their secrets as `${NAME}`, which the environment fills in at the last moment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from core.errors import Refusal

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_PASSWORD = re.compile(r"^(?!https?://[^/@]*/)[^:]*://[^:/@]*:(.+)@")
_SECRET_OPTION = re.compile(r"[?&;][^=&;]*(?:pass|pwd|secret|token|key|sig|credential)[^=&;]*=([^&;]+)", re.IGNORECASE)
_HARMLESS_OPTION = re.compile(r"[?&;](?:ssl_?key|\w*(?:file|path))=[^&;]*", re.IGNORECASE)


@dataclass(frozen=True)
class SecretUrl:
    written: str
    """As in the workspace, and so safe to show."""
    revealed: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def scrub(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def without_secrets(url: str) -> str:
    """A validator, whose complaint never repeats the URL."""
    if any(not _VARIABLE.fullmatch(secret) for secret in _secrets_in(url)):
        raise ValueError("A URL must not hold a password or key. Put it in an environment variable, and write ${NAME}")
    if "://" not in url and not _VARIABLE.fullmatch(url):
        raise ValueError("A URL looks like postgresql://user:${PASSWORD}@host/database")
    return url


def reveal(url: str, environment: Mapping[str, str]) -> SecretUrl:
    """A variable may stand for the whole URL or for any part of it."""
    values = {name: environment.get(name, "") for name in _VARIABLE.findall(url)}
    if missing := [name for name, value in values.items() if not value]:
        raise Refusal(f"The environment variable {missing[0]} is not set. Set it where Sayso runs.")

    def filled(found: re.Match[str]) -> str:
        is_credential = "@" in url[found.end() :] or "?" in url[: found.start()]
        return quote(values[found[1]], safe="") if is_credential else values[found[1]]

    revealed = _VARIABLE.sub(filled, url)
    secrets = {*values.values(), *_secrets_in(revealed)}
    return SecretUrl(url, revealed, tuple(secrets | {unquote(secret) for secret in secrets}))


def _secrets_in(url: str) -> list[str]:
    return _PASSWORD.findall(url) + _SECRET_OPTION.findall(_HARMLESS_OPTION.sub("", unquote(url)))
