"""The server and token that commands use away from the server."""

import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from core.errors import Refusal


class Login(NamedTuple):
    url: str
    token: str


def current_login() -> Login | None:
    """SAYSO_URL and SAYSO_TOKEN win. A saved token goes only to the address that it was saved for."""
    url, token = os.environ.get("SAYSO_URL", "").strip(), os.environ.get("SAYSO_TOKEN", "").strip()
    if url and token:
        return Login(server_address(url), token)
    saved = saved_login()
    if url and not (saved and saved.url == server_address(url)):
        raise Refusal(f"You are not signed in to {url}. Run `sayso login {url}`, or set SAYSO_TOKEN.")
    if token and not saved:
        raise Refusal("SAYSO_TOKEN is set, so set SAYSO_URL to the server's address too.")
    return Login(saved.url, token or saved.token) if saved else None


def saved_login() -> Login | None:
    try:
        return Login(**json.loads(_path().read_bytes()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError):
        raise Refusal(f"{_path()} cannot be read. Delete it, and run `sayso login URL`.") from None


def save_login(login: Login) -> None:
    """A temporary file is its owner's alone from the start."""
    try:
        _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=_path().parent, delete=False) as draft:
            json.dump(login._asdict(), draft)
        Path(draft.name).replace(_path())
    except OSError as error:
        raise Refusal(f"{_path()} could not be saved: {error.strerror}.") from None


def forget_login() -> None:
    _path().unlink(missing_ok=True)


def server_address(url: str) -> str:
    url = (url.strip() if "://" in url else f"https://{url.strip()}").rstrip("/").removesuffix("/api/v1")
    try:
        parts = urlsplit(url)
        is_address = bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        is_address = False
    if not is_address:
        raise Refusal(f"{url} is not a web address, such as https://sayso.example.com.")
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise Refusal("Over plain http, your token and data could be read on the way. Use https, or an SSH tunnel.")
    return url


def _path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "sayso", "login.json")
