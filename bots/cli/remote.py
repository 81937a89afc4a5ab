"""Acts through a server's API, as whoever is signed in. The standard library alone, as it must start at once."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

from bots.cli.output import Document
from core.errors import Refusal

_PATIENCE_SECONDS = 660
"""A little longer than the server gives its slowest step, the reading of an upload."""


class Remote:
    flags = ""

    def __init__(self, url: str, token: str = "") -> None:
        self._url = url
        self._token = token
        self.folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sayso")

    def ask(self, text: str, mission: str | None, files: Sequence[Path], how: Mapping[str, str]) -> Document:
        parts: list[Document] = []
        for path in files:
            parts.append(self._upload(path, dict(how) | ({"mission": mission} if mission else {})))
            mission = parts[-1]["mission"]
            if parts[-1]["status"] != "answered":
                return _as_one(parts)
        return _as_one(parts if parts and not text else [*parts, self._answer(text or "help", mission)])

    def act(self, action: str, arguments: Mapping[str, object]) -> Document:
        return self.post(f"/actions/{action}?full=true", arguments)

    def missions(self, limit: int, offset: int) -> Document:
        return self.get(f"/missions?limit={limit}&offset={offset}")

    def mission(self, mission_id: str, limit: int, offset: int) -> Document:
        return self.get(f"/missions/{quote(mission_id, safe='')}?limit={limit}&offset={offset}&full=true")

    def get(self, path: str) -> Document:
        with self._open(path) as response:
            return dict(json.load(response))

    def post(self, path: str, body: Mapping[str, object]) -> Document:
        with self._open(path, json.dumps(body).encode()) as response:
            return dict(json.load(response))

    def _answer(self, text: str, mission: str | None) -> Document:
        path = f"/missions/{quote(mission, safe='')}/turns" if mission else "/missions"
        body = json.dumps({"text": text, "full": True}).encode()
        try:
            with self._open(path, body, {"Accept": "text/event-stream"}) as response:
                with contextlib.suppress(OSError, HTTPException):
                    for name, data in _events(response):
                        if name == "answer":
                            return data
                        if name == "error":
                            raise Refusal(data["error"]["message"])
                        mission = data["mission"]
                        _show_progress(f"{data['stage']}…")
                later = f"`sayso get {mission}`" if mission else "`sayso missions`"
                raise Refusal(f"The connection was lost. Sayso carries on with the question: see {later}.")
        except KeyboardInterrupt:
            if mission:
                self.post(f"/actions/stop?mission={quote(mission, safe='')}", {})
            raise
        finally:
            _show_progress("")

    def _upload(self, path: Path, query: Mapping[str, str]) -> Document:
        try:
            file = path.open("rb")
        except OSError as error:
            raise Refusal(f"I cannot open {path.name}: {error.strerror}.") from None
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(path.stat().st_size)}
        with (
            file,
            self._open(
                f"/uploads?{urlencode({'name': path.name, 'full': 'true', **query})}", file, headers
            ) as response,
        ):
            return dict(json.load(response))

    @contextlib.contextmanager
    def _open(
        self, path: str, body: bytes | BinaryIO | None = None, headers: Mapping[str, str] | None = None
    ) -> Iterator[HTTPResponse]:
        request = Request(f"{self._url}/api/v1{path}", body, {"Content-Type": "application/json", **(headers or {})})
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_PATIENCE_SECONDS) as response:
                yield response
        except HTTPError as error:
            raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            raise Refusal(f"{self._url} cannot be reached: {getattr(error, 'reason', error)}.") from None
        except json.JSONDecodeError:
            raise Refusal(f"{self._url} does not answer as Sayso does. Check the address.") from None

    def _refusal(self, error: HTTPError) -> Refusal:
        with contextlib.suppress(ValueError, LookupError, TypeError, OSError):
            return Refusal(json.load(error)["error"]["message"])
        return Refusal(f"{self._url} answered {error.code} {error.reason}, and not as Sayso does. Check the address.")


def _events(response: HTTPResponse) -> Iterator[tuple[str, Document]]:
    name = ""
    for line in response:
        field, _, value = line.decode().partition(": ")
        if field == "event":
            name = value.strip()
        elif field == "data" and value.endswith("\n"):
            yield name, json.loads(value)


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _as_one(parts: Sequence[Document]) -> Document:
    """The last, after what the earlier ones said."""

    def joined(documents: Sequence[Document]) -> Document:
        return documents[-1] | {"text": "\n\n".join(filter(None, (each["text"] for each in documents)))}

    return joined(parts) | {"display": joined([part["display"] for part in parts])}
